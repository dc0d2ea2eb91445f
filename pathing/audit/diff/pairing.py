"""Pairing the objects of two versions of a scene, and saying how each has changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from pathing.wording import position
from scene import Scene, SceneObject
from scene.hierarchy import ROOT
from scene.shapes.solids import Solid
from scene.support.arrays import Floats

_SAME = 1e-6  # Metres.


class Edit(NamedTuple):
    old: SceneObject | None
    new: SceneObject | None
    what: str


def edits(old: Scene, new: Scene) -> list[Edit]:
    """The objects whose collider differs. Deleting `Cube[1]` renumbers the rest, so equal colliders pair first."""
    before, after = list(old._inner.owners.values()), list(new._inner.owners.values())
    for same in (lambda item: (item.name, _fingerprint(item)), _fingerprint):
        _, before, after = _paired(before, after, same)
    pairs = []
    for key in (lambda item: (item.path, _form(item)), lambda item: (item.name, _form(item)), lambda item: item.path):
        found, before, after = _paired(before, after, key)
        pairs += found
    inactive = [{item.path for item in level.objects if not item._inner.live} for level in (old, new)]
    return [
        *(
            Edit(first, second, _how(first, second, _moved_ancestor(old, new, first, second)))
            for first, second in pairs
        ),
        *(Edit(item, None, "switched off" if item.path in inactive[1] else "removed") for item in before),
        *(Edit(None, item, "switched on" if item.path in inactive[0] else "added") for item in after),
    ]


def _paired(
    before: list[SceneObject], after: list[SceneObject], key: Callable[[SceneObject], Hashable]
) -> tuple[list[tuple[SceneObject, SceneObject]], list[SceneObject], list[SceneObject]]:
    """The pairs that share a key, in order, and what is left of each list."""
    waiting = defaultdict(list)
    for item in reversed(before):
        waiting[key(item)].append(item)
    pairs, unpaired = [], []
    for item in after:
        if alike := waiting[key(item)]:
            pairs.append((alike.pop(), item))
        else:
            unpaired.append(item)
    taken = {item for item, _ in pairs}
    return pairs, [item for item in before if item not in taken], unpaired


def solid_of(item: SceneObject) -> Solid:
    assert item._inner.solid is not None
    return item._inner.solid


def _fingerprint(item: SceneObject) -> Hashable:
    solid = solid_of(item)
    arrays = (array for array in (solid.parts, solid.vertices) if array is not None)
    return solid.layer, solid.kind, solid.filling, solid.bounds, *(hash(array.tobytes()) for array in arrays)


def _form(item: SceneObject) -> tuple[Hashable, ...]:
    return item.shape, item.size, item.radius, item.height, item.scale


def _moved_ancestor(old: Scene, new: Scene, first: SceneObject, second: SceneObject) -> str | None:
    """The path of the nearest ancestor that was itself moved, turned or scaled, if the object itself was not."""
    for before, after in zip(_lineage(old, first), _lineage(new, second), strict=False):
        if before.path != after.path:
            break
        if (before.position, before.rotation, before.scale) != (after.position, after.rotation, after.scale):
            return None if after is second else after.path
    return None


def _lineage(level: Scene, item: SceneObject) -> Iterator[SceneObject]:
    """An object, its parent, and so on up."""
    place = level._inner.tree.find(item.path)
    while place != ROOT:
        yield level.objects[place]
        place = level._inner.tree.parents[place]


def _how(old: SceneObject, new: SceneObject, ancestor: str | None) -> str:
    before, after = old._inner.pose, new._inner.pose
    assert before is not None and after is not None
    words = []
    if _differ(before.origin, after.origin):
        words.append(f"moved from {position(old.world_position)} to {position(new.world_position)}")
    if _differ(before.rotation, after.rotation):
        words.append("turned")
    if _differ(before.scale, after.scale) or (old.shape == new.shape and _form(old)[:4] != _form(new)[:4]):
        words.append("resized")
    if words and ancestor is not None:
        words[-1] += f" along with {ancestor!r}"
    if solid_of(old).layer != solid_of(new).layer and old.layer == new.layer:
        words.append("given another part in the bake")
    elif solid_of(old).layer != solid_of(new).layer:
        words.append(f"put on layer {new.layer!r} from {old.layer!r}")
    return " and ".join(words) or "reshaped"


def _differ(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() > _SAME)
