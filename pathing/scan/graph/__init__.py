"""Scanning by the rules of the A* Pathfinding Project's grid graphs."""
