"""From an object's keys to its collider in the world: meshes, built-in shapes and Unity's transforms."""
