"""Grids and navmeshes as files."""
