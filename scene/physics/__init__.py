"""Overlap and ray tests. An rtree picks objects, each object's own tree picks its parts, and kernels test those."""
