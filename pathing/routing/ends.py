"""The two ends of a query: reading them as users give them, and finding their cells."""

import math
import operator
import re
from collections.abc import Set, Sized
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np

from pathing.cells.layout import Column
from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid
from pathing.routing.standing import (
    are_astray,
    cell_off_a_head,
    cell_to_snap_to,
    is_plainly_on,
    is_table_top,
    placer_of,
)
from scene import Scene, SceneObject
from scene.errors import emit
from scene.formats.load import is_robot_map
from scene.support import values
from scene.support.arrays import Floats
from scene.support.frozen import quickly
from scene.support.tables import unlabelled
from scene.support.values import Vector
from scene.support.words import point

End = Any  # A cell (two integers), a world position (three numbers), an object or its name, or a Place.
NEAR_THE_MESH = 1.5  # Metres beyond the agent's radius.
_PLAIN = (tuple, list)


class InScene(Protocol):
    """A grid, or whatever else may have a scene in which to look names up."""

    @property
    def scene(self) -> Scene | None: ...


class Place(NamedTuple):
    """An end that has been found on a grid."""

    cell: int  # NO_CELL outside the grid.
    column: Column
    position: Vector | None = None  # If it was given as one, or if its column would mean another cell.
    walled_in: bool = False  # Whether colliders part that position from every cell near it, so that it is blocked.

    @property
    def end(self) -> Column | Vector:
        """The same end, to be found on any grid."""
        return self.position or self.column


def locate(grid: Grid, end: End, role: str = "end") -> Place:
    """Find an end on a grid. `role` names it in errors."""
    if type(end) is Place:
        return end
    cells = grid._inner.cells
    is_plain_cell = type(end) is tuple and len(end) == 2 and type(end[0]) is type(end[1]) is int
    given: Any = end if is_plain_cell else read_end(grid, end, role)
    if len(given) == 2:
        return quickly(Place, (cells.in_column(given[0], given[1]), given, None, False))
    column = cells.layout.column_at(given[0], given[2])
    place = Place(cells.at_height(cells.in_column(*column), given[1]), column, given)
    if grid.settings.method == "navmesh" and role != "cell" and _is_unity_s_own(grid, given):
        return near_on_the_mesh(grid, place)
    is_graph = grid.scene is not None and grid.settings.method == "graph"
    if is_graph and (cell := cell_off_a_head(grid, np.array(given), place.cell)) != NO_CELL:
        return Place(cell, cells.column(cell), given)
    if grid.scene is None or place.cell == NO_CELL or is_plainly_on(grid, given, place.cell, column):
        return place
    spot = np.array(given)
    if not are_astray(grid, spot[None], np.array([place.cell]))[0]:
        return place
    cell = placer_of(grid).cell_in_sight(spot, place.cell)
    return place._replace(walled_in=True) if cell == NO_CELL else Place(cell, cells.column(cell), given)


def plain_cells(shape: tuple[int, int], start: End, goal: End) -> tuple[int, int] | None:
    """The numbers of the usual ends, two cells inside the grid, in a fraction of `locate`'s time. Otherwise None."""
    if type(start) is type(goal) is np.ndarray:
        start, goal = start.tolist(), goal.tolist()
    if type(start) not in _PLAIN or type(goal) not in _PLAIN or not len(start) == len(goal) == 2:
        return None
    (x, z), (goal_x, goal_z), (nx, nz) = start, goal, shape
    are_whole = type(x) is type(z) is type(goal_x) is type(goal_z) is int
    if not (are_whole and 0 <= x < nx and 0 <= z < nz and 0 <= goal_x < nx and 0 <= goal_z < nz):
        return None
    return x * nz + z, goal_x * nz + goal_z


def _is_unity_s_own(grid: Grid, position: Vector) -> bool:
    """Whether a point is the player or the target of a Unity scene, whose agents go as near to it as the mesh does."""
    level = grid.scene
    return bool(level and position in (level.player, level.target) and level._inner.navigation_for(grid.settings))


def near_on_the_mesh(grid: Grid, place: Place) -> Place:
    """For a position just off a NavMesh or a graph, the nearest cell that it can get to. Otherwise the same place."""
    nearest = snapped(grid, place)
    if place.position is None or nearest is place or not is_free(grid, nearest):
        return place
    (x, y, z), settings = grid._inner.cells.center(nearest.cell), grid.settings
    is_near = math.dist((x, z), place.position[::2]) <= settings.body_radius + NEAR_THE_MESH
    height = settings["agent_height"] if settings.method == "navmesh" else math.inf  # A graph has one storey.
    return nearest._replace(position=(x, y, z)) if is_near and abs(y - place.position[1]) <= height else place


def place_of(grid: Grid, cell: int) -> Place:
    """A cell's number as an end."""
    cells = grid._inner.cells
    return Place(int(cell), cells.column(cell), cells.center(cell) if cell >= cells.face_count else None)


def point_of(grid: Grid, place: Place) -> Floats:
    """Where in the world an end was asked for."""
    if place.position:
        return np.array(place.position)
    cells = grid._inner.cells
    x, z = cells.layout.to_world(np.array(place.column, dtype=np.float64))
    return np.array([x, cells.default_height if place.cell == NO_CELL else cells.heights[place.cell], z])


def is_free(grid: Grid, place: Place) -> bool:
    return place.cell != NO_CELL and not place.walled_in and bool(grid._inner.cells.walkable[place.cell])


def snapped(grid: Grid, place: Place) -> Place:
    """A free place itself, and for any other the nearest walkable cell that it can get to, if there is one."""
    is_position = place.position is not None
    if is_free(grid, place) and not (is_position and is_table_top(grid, place.cell)):
        return place
    cell = cell_to_snap_to(grid, point_of(grid, place), keeps_its_side=is_position)
    return place if cell == NO_CELL else place_of(grid, cell)


def read_end(grid: InScene, end: End, role: str) -> Column | Vector:
    """Return an end as two integers if it is a cell, and otherwise as a position of three numbers."""
    if isinstance(end, str):
        return position_named(grid, end, role)
    if end is None:
        raise ValueError(f"the {role} is None: the scene has no {'player' if role == 'start' else 'target'}")
    if isinstance(end, Place):
        return end.end
    if isinstance(end, SceneObject):
        return grid.scene._inner.place_of(end.path) if grid.scene and end in grid.scene.objects else end.world_position
    end = unlabelled(f"the {role}", end)
    if isinstance(end, np.ndarray) and end.shape[:1] == (1,):  # A table of one row.
        return read_end(grid, end.tolist()[0], role)
    if not isinstance(end, Set):  # Which has no order.
        with suppress(TypeError, ValueError):
            x, z = end
            return operator.index(x), operator.index(z)
    if not isinstance(end, Sized) or getattr(end, "ndim", 1) != 1 or len(end) != 3:
        position = "(x, 0, y for the map's x, y)" if is_robot_map(grid.scene) else "(three numbers)"
        raise values.wrong(f"the {role}", f"a cell (two integers), a position {position} or a name", end)
    x, y, z = values.vector(f"the {role}", end)
    if y and not z and is_robot_map(grid.scene):
        emit([f"the {role}, {point((x, y, z))}, is in the air: a robot's (x, y) is (x, 0, y) here, since Y is up"])
    return x, y, z


def many_ends(ends: Any, key: str = "ends") -> Any:
    """The ends as an array or a list, or None if this is a single end. `key` names them in errors."""
    ends = unlabelled(key, ends)
    if isinstance(ends, str) or not np.iterable(ends):
        return None
    items = ends if isinstance(ends, np.ndarray) and ends.dtype.kind in "iuf" else list(ends)
    if len(items) and isinstance(items[0], int | float | np.number):
        return None
    if isinstance(items, np.ndarray) or set(map(type, items)) <= {tuple, list, str}:
        return items
    return [str(item) if isinstance(item, str) else unlabelled(key, item) for item in items]


def position_named(grid: InScene, name: str, role: str) -> Vector:
    """Where an object is. "player" and "target" mean the scene's own, unless an object has that very name."""
    level = grid.scene
    if re.fullmatch(r"[(\[][-\d\s.,]+[)\]]", name) and name not in (level or ()):
        raise ValueError(f"the {role} is the text {name!r}, and not numbers; keep x and z in columns of their own")
    if level is None:
        raise ValueError(f"the {role} is named {name!r}, but this grid has no scene to look names up in")
    return level._inner.position_of(name)
