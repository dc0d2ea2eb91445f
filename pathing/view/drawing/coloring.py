"""Colours for a grid's cells, with the legend that explains them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from pathing.grid import Grid
from pathing.scan.wall_cost import clearance_by_cell
from pathing.view.drawing import palette
from pathing.view.drawing.parts import Indices, Texels
from scene.support.arrays import Bools, Floats
from scene.support.words import counted, listing

COLORINGS = ("cost", "height", "clearance", "region")


class LegendLine(NamedTuple):
    """A line of the legend."""

    color: str
    text: str


class Scale(NamedTuple):
    """What the two ends of `palette.RAMP` stand for."""

    title: str
    low: str
    high: str


class Coloring(NamedTuple):
    texels: Texels  # One for each cell, with holes for the blocked ones.
    entries: tuple[LegendLine, ...] = ()
    scale: Scale | None = None


def checked_coloring(color_by: str | None) -> str | None:
    if color_by is not None and str(color_by).lower() not in COLORINGS:
        raise ValueError(f"color_by must be one of {listing(COLORINGS)}, not {color_by!r}")
    return color_by and color_by.lower()


def colored(grid: Grid, color_by: str | None) -> Coloring:
    cells = grid._inner.cells
    if color_by == "region":
        return _by_region(cells, grid._inner.graph().regions)
    if color_by == "cost":
        return heat(cells, cells.costs, color_by, "")
    if color_by is not None:
        return heat(cells, cells.heights if color_by == "height" else clearance_by_cell(cells), color_by, " m")
    texels = _grey(cells)
    entries = [LegendLine(palette.WALKABLE, "walkable")]
    if cells.cost is not None:  # Or a route that goes round a marsh would look like a mistake.
        for compare, color, words in ((np.less, palette.CHEAP, "less"), (np.greater, palette.DEAR, "more")):
            which = cells.walkable & compare(cells.cost, 1)
            if which.any():
                doublings = np.abs(np.log2(cells.cost[which]))
                texels[which] = _blend(palette.WALKABLE, color)[(255 * doublings / doublings.max()).astype(np.uint8)]
                entries.append(LegendLine(color, f"costs {words}"))
    if cells.stack is not None and grid.settings.floor is not None and (cut_off := _cut_off(grid)).any():
        texels[cut_off] = palette.texel(palette.CUT_OFF)  # Or the tops of a model's walls would pass for its floor.
        entries.append(LegendLine(palette.CUT_OFF, "walkable, off the floor"))
    return Coloring(texels, tuple(entries))


def heat(cells: Cells, values: Floats, title: str, unit: str, *, endless: str = "") -> Coloring:
    """Colour the walkable cells by a value each. `endless` says what an infinite one means."""
    texels = _grey(cells)
    finite = cells.walkable & np.isfinite(values)
    known = values[finite]
    unlimited = LegendLine(palette.WALKABLE, endless or f"{title}: unlimited")
    entries = (unlimited,) if len(known) < cells.walkable.sum() else ()
    if not len(known):
        return Coloring(texels, entries)
    low, high = known.min(), known.max()
    spread = high - low if high - low > 1e-6 else np.inf
    texels[finite] = _blend(*palette.RAMP)[((known - low) * (255 / spread)).astype(np.uint8)]
    ends = [f"{round(end, 2) + 0.0:,.10g}{unit}" for end in (low, high)]
    if ends[0] == ends[1] and spread == np.inf:
        return Coloring(texels, (LegendLine(palette.RAMP[0], f"{title}: {ends[0]} everywhere"), *entries))
    return Coloring(texels, entries, Scale(title, *ends))


def _by_region(cells: Cells, regions: Indices) -> Coloring:
    """The largest region keeps the usual grey, and colours repeat among the smallest."""
    sizes = np.bincount(regions[cells.walkable])
    order, colors = np.argsort(-sizes, kind="stable"), palette.REGIONS
    ranks = np.argsort(order)
    slots = np.where(ranks == 0, 0, 1 + (ranks - 1) % (len(colors) - 1))
    texels = np.array([*map(palette.texel, colors), 0], np.uint32)[np.append(slots, -1)][regions]
    texts = [f"region {region}: {counted(sizes[region], 'cell')}" for region in order[:5]]
    if len(sizes) > len(texts):
        texts.append(f"and {len(sizes) - len(texts):,} more")
    return Coloring(texels, tuple(map(LegendLine, colors, texts)))


def _cut_off(grid: Grid) -> Bools:
    """The walkable cells from which no steps lead to the face, which is the floor that the scan found, or to a link."""
    cells, regions = grid._inner.cells, grid._inner.graph().regions
    is_joined = np.zeros(regions.max() + 2, bool)  # The last is for the blocked cells' -1.
    is_joined[regions[: cells.face_count]] = True
    if cells.links is not None:
        is_joined[regions[cells.links.heads]] = True
    return cells.walkable & ~is_joined[regions]


def _grey(cells: Cells) -> Texels:
    return cells.walkable * palette.texel(palette.WALKABLE)


@cache
def _blend(*colors: str) -> Texels:
    """256 texels that run through some colours."""
    return np.insert(palette.ramp(np.linspace(0, 1, 256), colors), 3, 255, axis=1).view(np.uint32).ravel()
