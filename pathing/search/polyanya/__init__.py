"""Polyanya, the any-angle search behind every NavMesh, and the meshes that it searches.

`polyanya` searches a `mesh`. A flat grid becomes one through `triangles`. Any other grid is cut into `rectangles`, and
those, like the polygons of a bake, go through `rings`. `on_grid` and `on_bake` turn what is found into routes.
"""
