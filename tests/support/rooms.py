"""Small levels for scans by the rules of a NavMesh bake."""

import numpy as np

from pathing import Scene, SceneObject


def box(name, position, size, **keys):
    return SceneObject(name, shape="box", position=position, size=size, **keys)


def plane(name="Floor", size=(10, 10), **keys):
    return SceneObject(name, shape="plane", size=size, **keys)


def baked(*objects, settings=None, **fields):
    return Scene(objects, settings={"method": "navmesh", **(settings or {})}, **fields)


def two_rooms(door, *more, **fields):
    """A wall across X = 0, with a doorway `door` metres wide in its middle."""
    walls = [box(name, [0, 1.5, side * (door / 2 + 2)], [0.4, 3, 4]) for name, side in (("Left", 1), ("Right", -1))]
    return baked(plane(size=(14, 8)), *walls, *more, **{"player": [-4, 0, 1], "target": [4, 0, 2]} | fields)


def holds(grid, *point):
    """Whether a walkable cell lies at a point."""
    cells = grid._inner.cells
    cell = cells.at(np.array(point, float))
    return bool(cell >= 0 and cells.walkable[cell] and abs(cells.heights[cell] - point[1]) < 0.2)
