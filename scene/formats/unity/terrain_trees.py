"""The colliders of the trees that are painted on a terrain."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from scene.errors import SceneError, located
from scene.formats.unity import records as unity
from scene.formats.unity.assets import Assets, is_model
from scene.formats.unity.prefabs import expand
from scene.formats.unity.primitives import Keys, primitive
from scene.formats.unity.records import Fields, flag, number, vector
from scene.formats.unity.terrain import TerrainData
from scene.formats.unity.tree import GameObject, game_objects

MOST_TREES = 100_000
_SPEEDTREE = (".spm", ".st", ".st9")


class TreeCollider(NamedTuple):
    """A primitive as it stands on a tree of the prefab's own size."""

    name: str
    layer: int
    keys: Keys


def tree_colliders(guid: str, assets: Assets) -> list[TreeCollider]:
    """Those of one kind of tree. A terrain makes no use of a tree's MeshCollider."""
    if not guid:
        return []
    path = assets.project.locate(guid)
    with located(assets.project.label(path)):
        if path.suffix.lower() in _SPEEDTREE:
            raise SceneError("SpeedTree files are not read; paint with a prefab that has a CapsuleCollider")
        if is_model(path):
            return []
        objects = [item for item in game_objects(expand(path, assets))[0] if item.live and not item.unplaced]
        found = [collider for item in objects for collider in _colliders_on(item, objects[0])]
        unread = (part.fields for item in objects for part in item.components if part.kind == unity.UNREAD_PREFAB)
        if not found and (why := next((fields["why"] for fields in unread), None)):
            raise SceneError(why)
    return found


def placing(tree: Fields, terrain: TerrainData) -> dict[str, Any]:
    """An object's keys for one painted tree, relative to its terrain's corner."""
    squares = len(terrain.heights) - 1
    x, y, z = vector(tree, "position")
    width = number(tree, "widthScale", 1)
    return {
        "position": (x * squares * terrain.scale[0], y * terrain.scale[1], z * squares * terrain.scale[2]),
        "rotation": (0.0, math.degrees(number(tree, "rotation")), 0.0),
        "scale": (width, number(tree, "heightScale", 1), width),
    }


def _colliders_on(item: GameObject, root: GameObject) -> Iterator[TreeCollider]:
    for component in item.components:
        fields = component.fields
        is_solid = flag(fields, "m_Enabled", True) and not flag(fields, "m_IsTrigger")
        if component.kind in (unity.BOX, unity.SPHERE, unity.CAPSULE) and is_solid:
            yield TreeCollider(root.name, item.layer, _in_tree_space(primitive(component.kind, fields), item, root))


def _in_tree_space(keys: Keys, item: GameObject, root: GameObject) -> Keys:
    """Fold an object's pose into its primitive, with each axis turned to the nearest of the tree's."""
    pose = item.pose
    stretch = abs(pose.scale)
    axes = abs(pose.rotation).argmax(axis=0).tolist()  # Which of the tree's axes each of its own lies along.
    keys = keys | {"center": (pose.apply(keys["center"]) - root.pose.origin).tolist()}
    if keys["shape"] == "box":
        return keys | {"size": (abs(pose.linear) @ keys["size"]).tolist()}
    if keys["shape"] == "sphere":
        return keys | {"radius": keys["radius"] * stretch.max()}
    along = "xyz".index(keys["direction"])
    across = max(stretch[along - 1], stretch[along - 2])
    sizes = {"radius": keys["radius"] * across, "height": keys["height"] * stretch[along]}
    return keys | sizes | {"direction": "xyz"[axes[along]]}
