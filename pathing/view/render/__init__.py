"""From a drawing to pixels, with pyvista."""
