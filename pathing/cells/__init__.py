"""What a grid is made of: where cells lie, their numbers and neighbours, and the steps between them."""
