"""Everything that draws.

A `Drawing` turns scenes, grids and routes into named parts, in plain numpy. A `Stage` is a drawing that keeps a
pyvista plotter in step with itself, and `page` writes a drawing as a web page. `things` says how each type is drawn.
"""
