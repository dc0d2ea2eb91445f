"""ALT: a heuristic that knows about walls, costs, storeys and links, from landmarks and the triangle inequality.

Goldberg and Harrelson 2005, "Computing the Shortest Path: A* Search Meets Graph Theory".
"""
