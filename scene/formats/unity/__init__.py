"""Unity scenes and prefabs, read without Unity. Start at `load`."""
