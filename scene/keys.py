"""Doors and their keys: what an object's `opened_by` names, and keeping it so while the tree of objects changes."""

from collections.abc import Collection, Iterable, Sequence

from scene.errors import SceneError
from scene.hierarchy import Hierarchy
from scene.link_ends import follow, object_at
from scene.objects import SceneObject
from scene.support.frozen import replaced


def keys_of_doors(objects: Sequence[SceneObject], tree: Hierarchy) -> dict[str, str]:
    """The path of each door's key, by the door's path. A name that means no other object, or several, is an error.

    Edits do not ask, as the key may be added next.
    """
    keys = {}
    for door in objects:
        if door.opened_by is None:
            continue
        try:
            keys[door.path] = tree.paths[tree.find(door.opened_by)]
        except SceneError as error:
            raise SceneError(f"object {door.path!r}: opened_by: {error}") from None
        if keys[door.path] == door.path:
            raise SceneError(f"object {door.path!r}: opened_by names the door itself; name its key or its switch")
    return keys


def following_keys(
    objects: Iterable[SceneObject], old: Hierarchy, new: Hierarchy, renumbered: dict[int, int] | None = None
) -> tuple[SceneObject, ...]:
    """The objects, with a path wherever `opened_by` has stopped meaning the key that it meant in the `old` tree."""
    return tuple(
        replaced(item, opened_by=follow(item.opened_by, old, new, renumbered)) if item.opened_by else item
        for item in objects
    )


def without_keys(
    objects: Iterable[SceneObject], tree: Hierarchy, gone: Collection[int]
) -> tuple[list[SceneObject], list[str]]:
    """The objects, with no `opened_by` that names one at the positions that are `gone`, and a warning for each."""
    kept, warnings = [], []
    for item in objects:
        if item.opened_by and object_at(tree, item.opened_by) in gone:
            warnings.append(f"{item.path!r} was opened by {item.opened_by!r}, which was removed; it now stays shut")
            kept.append(replaced(item, opened_by=None))
        else:
            kept.append(item)
    return kept, warnings
