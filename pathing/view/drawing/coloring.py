"""Colours for a grid's cells, with the legend that explains them."""

import reprlib
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, overload

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.given_arrays import check_shape, numbers_in
from pathing.grid import Grid
from pathing.scan.wall_cost import clearance_by_cell
from pathing.view.drawing import palette
from pathing.view.drawing.parts import Indices, Texels
from scene.support.arrays import Bools, Floats
from scene.support.words import counted, listing, one_line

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


@dataclass(frozen=True, eq=False)
class OwnValues:
    """Numbers that a user gave to colour by, indexed [x, z]."""

    array: Floats

    def __str__(self) -> str:
        return "your values"


ColorBy = str | OwnValues | None  # A string is one of `COLORINGS`.


@overload
def checked_coloring(color_by: str | None) -> str | None: ...
@overload
def checked_coloring(color_by: object) -> ColorBy: ...
def checked_coloring(color_by: Any) -> ColorBy:
    if color_by is None or isinstance(color_by, OwnValues):
        return color_by
    if isinstance(color_by, str) and color_by.lower() in COLORINGS:
        return color_by.lower()
    if isinstance(color_by, str) or not np.iterable(color_by):
        expected = f"one of {listing(COLORINGS)}, or an [x, z] array of numbers"
        raise ValueError(f"color_by must be {expected}, not {reprlib.repr(color_by)}")
    return OwnValues(numbers_in("color_by", color_by))


def check_fit(color_by: ColorBy, grid: Grid) -> None:
    if isinstance(color_by, OwnValues):
        check_shape("color_by", color_by.array, "the grid", grid.shape)


def colored(grid: Grid, color_by: ColorBy) -> Coloring:
    cells = grid._inner.cells
    if isinstance(color_by, OwnValues):
        by_cell = np.full(len(cells), np.nan)
        if color_by.array.shape == grid.shape:  # An edit in the window may have resized the grid.
            cells.face(by_cell)[:] = color_by.array
        return heat(cells, by_cell, str(color_by), None, endless="no finite value")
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
                causes = [
                    one_line(layer) for layer, factor in (grid.settings.costs or {}).items() if compare(factor, 1)
                ]
                causes += ["near walls"] * bool(grid.settings.wall_cost and compare(grid.settings.wall_cost, 1))
                entries.append(LegendLine(color, f"costs {words}" + f": {', '.join(causes)}" * bool(causes)))
    if cells.stack is not None and grid.settings.floor is not None and (cut_off := _cut_off(grid)).any():
        texels[cut_off] = palette.texel(palette.CUT_OFF)  # Or the tops of a model's walls would pass for its floor.
        entries.append(LegendLine(palette.CUT_OFF, "walkable, but cut off from the floor"))
    return Coloring(texels, tuple(entries))


def heat(cells: Cells, values: Floats, title: str, unit: str | None, *, endless: str = "") -> Coloring:
    """Colour the walkable cells by a value each. `endless` says what an infinite one means.

    With a `unit`, even an empty one, they are shown to a hundredth. With None they may be of any magnitude.
    """
    texels = _grey(cells)
    finite = cells.walkable & np.isfinite(values)
    known = values[finite]
    unlimited = LegendLine(palette.WALKABLE, endless or f"{title}: unlimited")
    entries = (unlimited,) if len(known) < cells.walkable.sum() else ()
    if not len(known):
        return Coloring(texels, entries)
    low, high = known.min(), known.max()
    spread = high - low if high - low > (0 if unit is None else 1e-6) else np.inf
    texels[finite] = _blend(*palette.RAMP)[((known - low) / spread * 255).astype(np.uint8)]
    ends = _told_apart(low, high) if unit is None else [f"{round(end, 2) + 0.0:,.10g}{unit}" for end in (low, high)]
    if ends[0] == ends[1] and spread == np.inf:
        return Coloring(texels, (LegendLine(palette.RAMP[0], f"{title}: {ends[0]} everywhere"), *entries))
    return Coloring(texels, entries, Scale(title, *ends))


def _told_apart(low: float, high: float) -> list[str]:
    """Two numbers to five digits, or to as many as it takes to show that they differ."""
    digits = next((digits for digits in range(5, 18) if f"{low:.{digits}g}" != f"{high:.{digits}g}"), 5)
    return [f"{end + 0.0:,.{digits}g}" for end in (low, high)]


def _by_region(cells: Cells, regions: Indices) -> Coloring:
    """The largest region keeps the usual grey, and the smallest share one colour."""
    sizes = np.bincount(regions[cells.walkable])
    order, colors = np.argsort(-sizes, kind="stable"), palette.REGIONS
    ranks = np.argsort(order)
    slots = ranks.clip(max=len(colors) - 1)
    texels = np.array([*map(palette.texel, colors), 0], np.uint32)[np.append(slots, -1)][regions]
    named = order if len(order) <= len(colors) else order[: len(colors) - 1]
    texts = [f"region {region}: {counted(sizes[region], 'cell')}" for region in named]
    if len(order) > len(named):
        texts.append(f"{len(order) - len(named):,} smaller regions")
    apart = [LegendLine(palette.NO_SWATCH, "No step leads between regions")] * (len(sizes) > 1)
    return Coloring(texels, (*map(LegendLine, colors, texts), *apart))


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
