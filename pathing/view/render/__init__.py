"""From a drawing to pixels: its parts with pyvista, and its text with Pillow."""
