"""From a scene to the cells that a bake of it would cover, and from one such scan to the next after an edit."""

from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import Layout
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import Numbers
from pathing.scan.bake.islands import remove_small_islands
from pathing.scan.bake.prisms import Prism, find_inside
from pathing.scan.bake.stitching import Tile, stitched
from pathing.scan.bake.tiles import Baker
from pathing.scan.numbering import Face, numbered
from pathing.scan.rules import Rules
from pathing.scan.surfaces import Surfaces
from pathing.scan.wall_cost import with_wall_cost
from scene import Scene
from scene.bake_input import CARVERS, LEFT_OUT, OBSTACLES, as_scanned, bake_of
from scene.navigation import Bake
from scene.physics.index import Index
from scene.settings import Settings
from scene.shapes.changes import changed_parts
from scene.shapes.solids import Solid
from scene.support.arrays import Bools
from scene.support.kernels import kernel, unsigned


class Baked(NamedTuple):
    """What a rescan starts from."""

    bake: Bake
    solids: frozenset[Solid]
    tiles: dict[Tile, Surfaces]
    uncarved: Cells


def scan_bake(
    level: Scene, settings: Settings, layout: Layout, last: Baked | None = None, *, bake: Bake | None = None
) -> tuple[Cells, Baked]:
    """`last` is an earlier scan with these settings. Only the tiles near what has changed since are baked again.

    `bake` takes the place of the scene's own.
    """
    twin, bake, rules = as_scanned(level, settings), bake or bake_of(level, settings), Rules.of(settings)
    baker, index = Baker(twin, settings, layout, bake), twin._inner.index
    solids = frozenset(twin._inner.owners)
    if last is None or last.bake != bake:
        baker.refuse_if_too_large()
        last, stale = None, baker.all_tiles()
    else:
        changed = _changes(last.solids, solids)
        stale = baker.tiles_near([solid for solid in changed if solid.layer not in (CARVERS, LEFT_OUT)])
    if last and not stale:
        baked = last._replace(solids=solids)
    else:
        tiles = (last.tiles if last else {}) | baker.bake(stale)
        baked = Baked(bake, solids, tiles, _cells(stitched(tiles, layout.shape), layout, rules, bake))
    cells = _carved(baked.uncarved, index, settings)
    return with_wall_cost(cells if settings.stacked else cells.flattened(), rules), baked


def _changes(before: frozenset[Solid], after: frozenset[Solid]) -> list[Solid]:
    """Only obstacles are compared box by box, since any other solid may keep its boxes and change its area."""
    gone, new = ([solid for solid in solids if solid.layer == OBSTACLES] for solids in (before - after, after - before))
    return [*changed_parts(gone, new), *(solid for solid in before ^ after if solid.layer != OBSTACLES)]


def _cells(surfaces: Surfaces, layout: Layout, rules: Rules, bake: Bake) -> Cells:
    remove_small_islands(surfaces, layout, bake)
    face = np.empty(len(surfaces.first) - 1, np.int32)
    _choose_face(surfaces.first, surfaces.walkable, face)
    return numbered(layout, rules.default_height, rules, surfaces, Face(face, rules.default_height))


@kernel
def _choose_face(first: Numbers, walkable: Bools, face: Numbers) -> None:
    """Each column's highest walkable surface, or else its lowest."""
    for column in range(len(face)):
        face[column] = NO_CELL
        for surface in range(unsigned(first[column]), unsigned(first[column + 1])):
            face[column] = surface
            if walkable[surface]:
                break


def _carved(cells: Cells, index: Index, settings: Settings) -> Cells:
    carvers = index.solids([CARVERS])
    if not carvers:
        return cells
    walkable, radius = cells.walkable.copy(), settings.body_radius
    for carver in carvers:
        near = cells.under(np.array(carver.bounds[:3]) - radius, np.array(carver.bounds[3:]) + radius)
        inside = np.empty(len(near), bool)
        find_inside(Prism.of(carver, margin=radius, under=settings["agent_height"]), cells.centers(near), inside)
        walkable[near[inside]] = False
    return cells.but(walkable=walkable)
