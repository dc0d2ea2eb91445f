"""Overlap and ray tests. An rtree picks objects, each object's own BVH picks its parts, and kernels test those."""
