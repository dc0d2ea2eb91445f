"""What is in the world: objects, their colliders, and the files that they come from."""

from scene.errors import SceneError, SceneWarning
from scene.formats.load import load_scene
from scene.formats.writer import save_scene
from scene.objects import SceneObject
from scene.scene import Scene

__all__ = ["Scene", "SceneError", "SceneObject", "SceneWarning", "load_scene", "save_scene"]
