"""Whether the NavMesh that Unity last baked still matches its scene."""
