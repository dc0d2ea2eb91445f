"""What is in the world: objects, their colliders, and the files that they come from."""

from scene.errors import SceneError
from scene.formats import load_scene, save_scene
from scene.level import Scene
from scene.objects import SceneObject

__all__ = ["Scene", "SceneError", "SceneObject", "load_scene", "save_scene"]
