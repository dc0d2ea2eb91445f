"""Model files: their meshes and nodes, before any of it becomes a scene. `load` has the table of readers."""
