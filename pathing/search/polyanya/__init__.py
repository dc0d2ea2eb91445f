"""Polyanya, the any-angle search behind `algorithm="navmesh"`, and the triangles that it searches."""
