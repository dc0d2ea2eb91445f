"""Links as arcs with arrowheads. Found ones run all along a ledge, so only some of them are drawn."""

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.links import KINDS, WRITTEN, Links
from pathing.view.drawing import palette
from pathing.view.drawing.cell_shapes import tops
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.parts import Part, merged, tubes
from scene.support.arrays import Floats, Ints

_POINTS = 17  # Along an arc.
_MOST_FOUND = 60  # Of a kind.
_LEAST_APART, _MOST_ACROSS = 5, 10  # Cells between found links that are drawn, and how many along the grid's side.
_HEAD = 2.6  # An arrowhead's radius, as a multiple of its arc's. It is twice as long.


def arcs(cells: Cells, tails: Ints, heads: Ints) -> Floats:
    """(n, points, 3) curves between the tops of cells."""
    return arcs_between(tops(cells, tails), tops(cells, heads), cells.layout.width)


def arcs_between(start: Floats, end: Floats, width: float) -> Floats:
    """Curves between (n, 3) points, for cells this wide. A steep one keeps over its lower end, clear of the ledge."""
    descends = start[:, 1:2] > end[:, 1:2]
    low, high = np.where(descends, end, start), np.where(descends, start, end)
    run, climb = np.linalg.norm((high - low)[:, ::2], axis=1), (high - low)[:, 1]
    steepness = (climb / np.maximum(run, 1e-9)).clip(max=1)
    first, second = low.copy(), high + (low - high) * (0.2 + 0.7 * steepness[:, None])
    first[:, 1] = second[:, 1] = high[:, 1] + 0.5 * width + 0.25 * run
    for control in (first, second):  # A lift would be a line that doubles back on itself.
        control[run < width / 2, 0] += 2 * width
    t = np.linspace(0, 1, _POINTS)[:, None]
    bezier = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    curves = bezier @ np.stack([low, first, second, high], axis=1)
    return np.where(descends[..., None], curves[:, ::-1], curves)


def link_arrows(cells: Cells, seen_under: float = np.inf) -> tuple[Part | None, list[LegendLine]]:
    """A grid's links, and a line of the legend for each kind under a height. A blocked written one is grey."""
    if (links := cells.links) is None:
        return None, []
    is_open = cells.walkable[links.tails] & cells.walkable[links.heads]
    groups = []
    for kind, name in enumerate(KINDS):
        own = links.where(is_open & (links.kind == kind))
        drawn = own if kind == WRITTEN else _thinned(cells, own)
        text = name if len(drawn.tails) == len(own.tails) else f"{name}: {len(drawn.tails)} of {len(own.tails):,} drawn"
        groups.append((drawn, LegendLine(palette.LINKS[kind], text)))
    groups.append((links.where(~is_open & (links.kind == WRITTEN)), LegendLine(palette.PATROL, "blocked link")))
    groups = [(drawn, entry) for drawn, entry in groups if len(drawn.tails)]
    parts = (_arrows(cells, drawn, entry.color, 1.0) for drawn, entry in groups)
    lowest = (cells.heights[np.append(drawn.tails, drawn.heads)].min() for drawn, _ in groups)
    return merged(parts), [entry for (_, entry), y in zip(groups, lowest, strict=True) if y <= seen_under]


def taken_arrows(cells: Cells, rows: Ints) -> Part | None:
    """Those rows of a grid's links that routes take, drawn bolder."""
    if cells.links is None or not len(rows):
        return None
    links = cells.links.where(np.unique(rows))
    kinds = np.unique(links.kind).tolist()
    return merged(_arrows(cells, links.where(links.kind == kind), palette.LINKS[kind], 2.8) for kind in kinds)


def _arrows(cells: Cells, links: Links, color: str, boldness: float) -> Part | None:
    radius = boldness * cells.layout.width * max(0.1, max(cells.layout.shape) / 700)
    return arrows_along(arcs(cells, links.tails, links.heads), radius, color)


def arrows_along(curves: Floats, radius: float, color: str) -> Part | None:
    lengths = np.linalg.norm(np.diff(curves, axis=1), axis=2).cumsum(axis=1)
    radii = np.minimum(radius, lengths[:, -1] / (5 * _HEAD))[:, None]
    # The head takes the place of the arc's last stretch.
    necks = np.maximum(((lengths[:, -1:] - lengths) >= 2 * _HEAD * radii).sum(axis=1), 1)
    shafts = curves[np.arange(len(curves))[:, None], np.minimum(np.arange(_POINTS), necks[:, None])]
    cones = np.stack([shafts[:, -1], shafts[:, -1], curves[:, -1]], axis=1)
    return merged([tubes(shafts, radii, color), tubes(cones, radii * (0, _HEAD, 0), color)])


def _thinned(cells: Cells, links: Links) -> Links:
    """In each cube of space the shortest link, of equal ones that nearest to the middle, and its way back if any."""
    if not len(links.tails):
        return links
    middles = (cells.centers(links.tails) + cells.centers(links.heads)) / 2
    apart = cells.layout.width * max(_LEAST_APART, max(cells.layout.shape) / _MOST_ACROSS)
    while True:
        cubes, within = np.divmod((middles - middles.min(axis=0)) / apart, 1)
        keys = np.ravel_multi_index(tuple(cubes.astype(np.int64).T), tuple(cubes.max(axis=0).astype(np.int64) + 1))
        order = np.lexsort((np.abs(within - 0.5).sum(axis=1), links.cost.round(6), keys))
        chosen = order[np.diff(keys[order], prepend=-1) != 0]
        if len(chosen) <= _MOST_FOUND:
            break
        apart *= 1.4
    pairs = np.minimum(links.tails, links.heads) * len(cells) + np.maximum(links.tails, links.heads)
    return links.where(np.isin(pairs, pairs[chosen]))
