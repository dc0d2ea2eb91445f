"""Warnings for the ends of a route whose heights the grid cannot honour."""

from collections.abc import Mapping

from pathing.cells.neighbours import NO_CELL
from pathing.grid import Grid, scanned_scene
from pathing.routing.ends import End, locate
from pathing.scan.end_heights import height_doubt
from pathing.scan.rules import Rules
from scene import Scene, SceneObject
from scene.errors import UnknownObjectError
from scene.support.values import Vector
from scene.support.words import point


def height_warnings(grid: Grid, ends: Mapping[str, End]) -> tuple[str, ...]:
    """A sentence for each end, given under what to call it, that is on a floor the grid lacks or far from any.

    An end that is None, a cell, outside the grid or not in the scene has no height to doubt.
    """
    level, warnings = grid.scene and scanned_scene(grid), []
    for role, end in ends.items():
        if level is None or end is None:
            continue
        try:
            place = locate(grid, end, role)
        except UnknownObjectError:
            continue
        if place.position is None or place.cell == NO_CELL:
            continue
        where = grid._inner.cells, place.cell, place.position
        if doubt := height_doubt(level._inner.index, Rules.of(grid.settings), *where, _extent(level, end, where[2])):
            warnings.append(f"the {role}, at {point(place.position)}, {doubt}")
    return tuple(warnings)


def _extent(level: Scene, end: End, position: Vector) -> tuple[float, float] | None:
    """The lowest and the highest Y of the object that an end names. A tall one has its origin far off the ground."""
    name = end.path if isinstance(end, SceneObject) else end
    if not isinstance(name, str) or name not in level or level._inner.place_of(name) != position:
        return None
    family = level._inner.tree.family(level._inner.tree.find(name))
    bounds = [solid.bounds for member in family if (solid := level.objects[member]._inner.solid)]
    return (min(one[1] for one in bounds), max(one[4] for one in bounds)) if bounds else None
