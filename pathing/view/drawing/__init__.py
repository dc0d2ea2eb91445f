"""What is in a picture, as named parts in plain numpy. Nothing here needs OpenGL."""
