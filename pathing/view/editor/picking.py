"""What lies under the mouse: a ray against the markers, the scene and the grid."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.grid import Grid, scanned_scene
from pathing.scan.rules import HAIR, Rules
from pathing.view.drawing.cell_shapes import marker_width, surfaces_of
from pathing.view.editor.edits import Handle
from scene import SceneObject
from scene.bake_input import opaque_layers
from scene.support.arrays import Floats, Ints
from scene.support.values import Vector, folded

_MARKER_HEIGHT, _MARKER_REACH = 1.8, 0.65  # Cells.
_LEAST_REACH = 0.008  # Radians, about ten pixels, so that a marker on a large grid can still be caught.
_HORIZON = 0.02  # A ray flatter than this meets the ground too far away to mean anything.


class Ray(NamedTuple):
    """In the scene's coordinates, with a direction of unit length."""

    origin: Floats
    direction: Floats

    def at_height(self, y: float) -> Floats | None:
        if abs(self.direction[1]) < _HORIZON or (distance := (y - self.origin[1]) / self.direction[1]) < 0:
            return None
        return self.origin + distance * self.direction


class Pick(NamedTuple):
    handle: Handle
    point: Floats
    # A floor or a whole maze fills the view. If a drag moved it at once, there would be nowhere left to orbit from.
    is_backdrop: bool = False


def pick(grid: Grid, markers: Iterable[tuple[Handle, Vector]], ray: Ray, below: float) -> Pick | None:
    """The marker, or else the object under the cut at `below`, that a ray meets.

    Markers win, so that one can be pulled out of a wall or from under a floor.
    """
    met = [found for handle, foot in markers if (found := _marker_met(grid, handle, foot, ray))]
    if met:
        return min(met, key=lambda found: found[0])[1]
    if grid.scene is None:
        return None
    level = scanned_scene(grid)
    if ray.origin[1] > below:
        if (entry := ray.at_height(below + HAIR)) is None:
            return None
        ray = ray._replace(origin=entry)
        for item in level.overlap_sphere(entry, HAIR / 2, opaque_layers(level))[
            :1
        ]:  # The pointer is on the face of the cut.
            return Pick(Handle("object", item.path), entry, _is_backdrop(grid, item, entry))
    if not (hit := level.raycast(*ray, opaque_layers(level))) or hit.point[1] > below + HAIR:
        return None
    point = np.array(hit.point)
    return Pick(Handle("object", hit.object.path), point, _is_backdrop(grid, hit.object, point))


def cell_under(cells: Cells, ray: Ray, below: float = math.inf) -> int | None:
    """The first cell no higher than `below` whose surface a ray comes down on."""
    met = cells_under(cells, ray, below)
    return int(met[0]) if len(met) else None


def cells_under(cells: Cells, ray: Ray, below: float) -> Ints:
    """The cells no higher than `below` that a ray comes down on, from the first to the last."""
    low, high = cells.height_range
    enters, leaves = ray.at_height(min(high, ray.origin[1], below)), ray.at_height(low)
    if enters is None or leaves is None:
        return np.empty(0, np.int64)
    samples = min(math.ceil(4 * math.dist(enters, leaves) / cells.layout.width) + 1, 40_000)
    points = np.linspace(leaves, enters, samples)[::-1]
    faces = cells.in_columns(cells.layout.columns_at(points))
    rows, hidden = cells.hidden_in(faces)
    rows, passed = np.concatenate([np.arange(samples), rows]), np.concatenate([faces, hidden])
    heights = cells.heights[passed]
    depths = heights - points[rows, 1]
    is_met = (passed != NO_CELL) & (heights <= below) & (depths >= -1e-9 * (1 + abs(low)))
    # A cell with no ground has the grid's own height, which may be anywhere, so it is the last choice.
    has_ground = cells.walkable[passed] | (heights != cells.default_height)
    if cells.stack is not None:
        # Under a floor there may be air, so a ray that is far beneath one has not met it.
        is_met &= depths <= (enters[1] - leaves[1]) / max(samples - 1, 1) + SUNK
        has_ground = surfaces_of(cells)[passed]
    return passed[is_met][np.lexsort((-heights[is_met], rows[is_met], ~has_ground[is_met]))]


def _marker_met(grid: Grid, handle: Handle, foot: Vector, ray: Ray) -> tuple[float, Pick] | None:
    """How near the ray passes to a marker's axis, if that is near enough."""
    width = marker_width(grid.settings)
    axis = np.array(foot) + np.linspace(0, _MARKER_HEIGHT * width, 7)[:, None] * (0, 1, 0)
    along = (axis - ray.origin) @ ray.direction
    passing = ray.origin + along[:, None] * ray.direction
    gaps = np.linalg.norm(passing - axis, axis=1)
    best = int(gaps.argmin())
    if along[best] <= 0 or gaps[best] > max(_MARKER_REACH * width, _LEAST_REACH * along[best]):
        return None
    return float(gaps[best]), Pick(handle, passing[best])


def _is_a_wall_top(grid: Grid, item: SceneObject, cell: int) -> bool:
    """A graph's nodes often stand on its walls too, where they are blocked or cut off from the largest area."""
    regions = grid._inner.graph().regions
    is_cut_off = regions[cell] >= 0 and regions[cell] != np.bincount(regions[regions >= 0]).argmax()
    return bool(is_cut_off) or folded(item.layer) in map(folded, grid.settings.unwalkable)


def _is_backdrop(grid: Grid, item: SceneObject, point: Floats) -> bool:
    """Whether an object covers most of the grid, or is underfoot at this point of it."""
    assert item._inner.solid is not None
    cells, width = grid._inner.cells, grid._inner.layout.width
    x, _, z, far_x, _, far_z = item._inner.solid.bounds
    if min((far_x - x) / grid.shape[0], (far_z - z) / grid.shape[1]) > 0.6 * width:
        return True
    if grid.settings.method == "navmesh":  # Every object's top has cells, and every floor has a blocked rim.
        reach = np.array([1, 0, 1]) * (grid.settings.body_radius + 2 * width)
        near = cells.under(point - reach, point + reach)
        return bool((cells.walkable[near] & (np.abs(cells.heights[near] - point[1]) < width)).any())
    cell = cells.at(point)
    if grid.settings.method == "graph" and cell != NO_CELL and _is_a_wall_top(grid, item, int(cell)):
        return False
    is_ground = cells.height is not None and item._inner.solid.layer in map(folded, Rules.of(grid.settings).ground)
    is_underfoot = point[1] < cells.heights[cell] + 0.1 * width or (is_ground and cells.walkable[cell])
    return bool(cell != NO_CELL and is_underfoot)
