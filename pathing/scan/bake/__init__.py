"""Scanning by the rules that Unity bakes a NavMesh by, which are Recast's: a voxel to a cell, a tile at a time."""
