"""What the mouse can do to a scene. Each function returns a new scene."""

import dataclasses
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.view.drawing.cell_shapes import marker_width
from scene import Scene, SceneObject
from scene.sections import Patrol
from scene.settings import Settings
from scene.shapes.transforms import Pose, quaternion
from scene.support.arrays import Floats
from scene.support.values import Vector, folded

# New obstacles, measured in cells so that they suit any grid.
NEW_SHAPES = {"box": (2.8, 1.6, 2.8), "wall": (6.8, 1.6, 0.8), "cylinder": (2.8, 2.0, 2.8)}


class Handle(NamedTuple):
    """Something that can be held: an end, an agent by its number, or an object by its path."""

    kind: Literal["player", "target", "agent", "object"]
    path: str = ""
    number: int = 0


PLAYER, TARGET = Handle("player"), Handle("target")


def position_of(level: Scene, handle: Handle) -> Vector | None:
    if handle.kind == "object":
        return level[handle.path].world_position
    return level.agents[handle.number].position if handle.kind == "agent" else getattr(level, handle.kind)


def family_of(level: Scene, path: str) -> list[SceneObject]:
    """An object and all that is under it."""
    return [level.objects[member] for member in level._inner.tree.family(level._inner.tree.find(path))]


def moved(level: Scene, handle: Handle, shift: Floats) -> Scene:
    """Shift something by (3,) metres in the world. Its patrol goes with it."""
    if handle.kind == "object":
        item = level[handle.path]
        local = _local(_parent_pose(level, item), shift)
        return level.update(handle.path, position=_plus(item.position, local), patrol=_shifted(item.patrol, local))
    start = position_of(level, handle)
    assert start is not None
    position = _plus(start, shift)
    if handle.kind == "target":
        return level.replace(target=position, target_patrol=_shifted(level.target_patrol, shift))
    if handle.kind == "player":
        # A Unity scene's player is often one of its agents too.
        twins = [dataclasses.replace(a, position=position) if a.position == start else a for a in level.agents]
        return level.replace(player=position, agents=twins)
    agents = list(level.agents)
    agents[handle.number] = dataclasses.replace(agents[handle.number], position=position)
    return level.replace(agents=agents)


def placed(level: Scene, end: Handle, position: Vector) -> Scene:
    """Put the player or the target somewhere, whether or not the scene has it yet."""
    start = position_of(level, end)
    shifted = level if start is None else moved(level, end, np.subtract(position, start))
    return shifted.replace(**{end.kind: position})


def climb(cells: Cells, start: Vector, shift: Floats) -> float:
    """How much higher the grid is after a shift, so that what is dragged keeps to the ground."""
    here, there = cells.at(np.array([start, start + shift]))
    return 0.0 if NO_CELL in (here, there) else float(cells.heights[there] - cells.heights[here])


def turned(level: Scene, path: str, degrees: float) -> Scene:
    """Turn an object clockwise, seen from above, about the vertical through its middle."""
    item = level[path]
    parent = _parent_pose(level, item)
    up = np.array([0.0, 1.0, 0.0])
    if parent is not None:
        mirror = np.copysign(1.0, parent.scale)
        up = parent.rotation[1] * mirror * mirror.prod()
    if len(item.rotation) == 3 and abs(up[1]) > 1 - 1e-12:
        x, y, z = item.rotation
        rotation: tuple[float, ...] = (x, round((y + degrees * up[1]) % 360, 6), z)  # Y is the last to be applied.
    else:
        from scipy.spatial.transform import Rotation

        turn = Rotation.from_rotvec(up * degrees, degrees=True) * Rotation.from_quat(quaternion(item.rotation))
        rotation = tuple(turn.as_quat().tolist())
    after = level.update(path, rotation=rotation)
    # A model's origin is often far from its mesh, which would swing out of sight.
    anchor = _anchor(level, path)
    pose, new_pose = item._inner.pose, after[path]._inner.pose
    assert pose is not None and new_pose is not None
    slip = anchor - new_pose.apply(_local(pose, anchor - pose.origin))
    return moved(after, Handle("object", path), slip) if np.abs(slip).max() > 1e-6 else after


def with_obstacle(level: Scene, grid: Grid, kind: str, foot: Vector) -> Scene:
    """Add a "box", a "wall" or a "cylinder" that stands on `foot` and blocks."""
    x, y, z = (round(cells * marker_width(grid.settings), 6) for cells in NEW_SHAPES[kind])
    name = next(name for number in count(1) if (name := f"{kind.title()} {number}") not in level)
    shape = {"shape": kind, "radius": x / 2, "height": y} if kind == "cylinder" else {"shape": "box", "size": (x, y, z)}
    position = _plus(foot, np.array([0, y / 2, 0]))
    return level.add(SceneObject(name, layer=blocking_layer(grid.settings), position=position, **shape))


def blocking_layer(settings: Settings) -> str:
    """The layer for a new obstacle: one that is not ground too, if there is one."""
    underfoot = set(map(folded, settings.ground or ()))
    return min(settings.unwalkable, key=lambda layer: folded(layer) in underfoot, default="UnWalk")


def relayered(level: Scene, path: str, layer: str) -> Scene:
    """Put an object on a layer. A group has no collider of its own, so its members go with it."""
    for item in family_of(level, path) if level[path].shape is None else [level[path]]:
        level = level if item.layer == layer else level.update(item.path, layer=layer)
    return level


def layer_choices(level: Scene, settings: Settings) -> list[str]:
    """The layers that an object may be put on: those that the grid uses, then Default, then the scene's others."""
    choices: dict[str, str] = {}
    used = (*settings.unwalkable, *(settings.ground or ()), *(settings.costs or ()))
    for layer in (*used, "Default", *sorted(level.layers)):
        choices.setdefault(folded(layer), layer)
    return list(choices.values())


def _anchor(level: Scene, path: str) -> Floats:
    """The point that an object turns about: one that a turn leaves as it is, so that turning back undoes it."""
    item = level[path]
    assert item._inner.pose is not None
    if item._inner.geometry is not None:
        vertices = item._inner.geometry.vertices
        return item._inner.pose.apply((vertices.min(axis=0) + vertices.max(axis=0)) / 2)
    return item._inner.pose.apply(np.array(item.center or (0.0, 0.0, 0.0)))


def _parent_pose(level: Scene, item: SceneObject) -> Pose | None:
    return level[item.parent]._inner.pose if item.parent else None


def _local(pose: Pose | None, offset: Floats) -> Floats:
    """A world offset in a pose's own axes. Least squares, since a scale may be zero."""
    return offset if pose is None else np.asarray(np.linalg.lstsq(pose.linear, offset)[0], np.float64)


def _plus(point: Vector, shift: Floats) -> Vector:
    """Rounded where it changes, so that a saved file has 1.3 and not 1.3000000000000003."""
    x, y, z = (round(at + by, 9) if by else at for at, by in zip(point, shift.tolist(), strict=True))
    return x, y, z


def _shifted(patrol: Patrol | None, shift: Floats) -> Patrol | None:
    return patrol and dataclasses.replace(patrol, points=tuple(_plus(point, shift) for point in patrol.points))
