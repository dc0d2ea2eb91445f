"""Users' own [x, z] arrays: checking them, and finding the steps that their heights forbid."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pathing.cells.cells import Cells
from pathing.cells.neighbours import DX, DZ
from scene.support.arrays import Bools, Bytes, Floats
from scene.support.limits import MAX_CELLS, MAX_MAGNITUDE
from scene.support.words import counted

_SLACK = 1e-6  # Of a limit, so that a rise which meets it on paper is within it.


def checked_walkable(walkable: ArrayLike) -> Bools:
    """Return a copy. A masked cell is blocked."""
    free = np.asarray(walkable)
    if free.ndim != 2 or not 0 < free.size <= MAX_CELLS:
        raise ValueError(f"walkable must be a 2D array of 1 to {MAX_CELLS:,} cells, not of shape {free.shape}")
    if free.dtype != bool:
        raise ValueError(
            f"walkable must hold booleans, not {free.dtype}: 1 means wall to some and floor to others, "
            "so pass `array == 0` or `array == 1`"
        )
    return np.array(_filled(walkable, False), order="C")


def checked_costs(cost: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Return a copy of cost factors, refusing any that a search could not honour. A masked cell is blocked."""
    factors = numbers_in("cost", cost, masked=np.inf)
    check_shape("cost", factors, "walkable", shape)
    usable = (factors > 0) & ((factors < 1e100) | (factors == np.inf))  # NaN fails too; sums must stay finite.
    if not usable.all():
        x, z = np.argwhere(~usable)[0].tolist()
        raise ValueError(f"cell ({x}, {z}) has cost {factors[x, z]}; a cost must be above 0, or infinite to block")
    return factors


def checked_heights(height: ArrayLike, walkable: Bools) -> Floats:
    """Return a copy of heights. A blocked cell that has none is put level with the lowest that has."""
    heights = numbers_in("height", height)
    check_shape("height", heights, "walkable", walkable.shape)
    known = np.abs(heights) <= MAX_MAGNITUDE
    if (lacking := walkable & ~known).any():
        x, z = np.argwhere(lacking)[0].tolist()
        raise ValueError(f"cell ({x}, {z}) is walkable but has height {heights[x, z]}; block the cells that have none")
    heights[~known] = heights[known].min() if known.any() else 0.0
    return heights


def numbers_in(key: str, array: Any, masked: float = np.nan) -> Floats:
    """Return a copy as floats, with `masked` where a masked array has no value."""
    try:
        if np.iscomplexobj(array):
            raise TypeError("they are complex")
        return np.array(_filled(np.asanyarray(array, np.float64), masked), order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{key} must be an array of numbers, indexed [x, z]: {error}") from None


def check_shape(key: str, array: NDArray[Any], owner: str, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        advice = "; arrays are indexed [x, z], so it may need transposing" if array.shape == shape[::-1] else ""
        raise ValueError(f"{key} has shape {array.shape} but {owner} has shape {shape}{advice}")


def too_steep(cells: Cells, max_step: float | None, max_slope: float | None) -> Bytes:
    """The `barred` bits of the steps that are within neither limit. One that is None allows no rise."""
    grade = math.inf if max_slope == 90 else math.tan(math.radians(max_slope or 0))
    passable, steep = [], []
    for direction in range(8):
        run = math.hypot(DX[direction], DZ[direction]) * cells.layout.width
        rise = np.abs(cells.of_neighbours(cells.heights, direction, 0.0) - cells.heights)
        between_free = cells.walkable & cells.of_neighbours(cells.walkable, direction, False)
        steep.append(between_free & (rise > max(max_step or 0, grade * run) * (1 + _SLACK)))
        passable.append(between_free & ~steep[-1])
    barred = np.zeros(len(cells), np.uint8)
    for diagonal in (1, 3):
        # A diagonal's longer run does not make a ledge climbable, so one that only a ledge lies beside is barred too.
        ways_round = (diagonal - 1, diagonal + 1), (diagonal + 1, diagonal - 1)
        meets_a_ledge = np.any([steep[a] | cells.of_neighbours(steep[b], a, False) for a, b in ways_round], axis=0)
        goes_round = np.any([passable[a] & cells.of_neighbours(passable[b], a, False) for a, b in ways_round], axis=0)
        steep[diagonal] |= passable[diagonal] & meets_a_ledge & ~goes_round
    for direction in range(4):
        barred |= steep[direction].view(np.uint8) << direction
    return barred


def ledge_warnings(cells: Cells) -> tuple[str, ...]:
    """For heights with no limit on steps: a warning if any straight step rises more than it runs."""
    count, highest = 0, (0.0, 0)
    for direction in (0, 2):
        between_free = cells.walkable & cells.of_neighbours(cells.walkable, direction, False)
        rise = np.abs(cells.of_neighbours(cells.heights, direction, 0.0) - cells.heights) * between_free
        count += int(np.count_nonzero(rise > cells.layout.width * (1 + _SLACK)))
        highest = max(highest, (float(rise.max()), int(rise.argmax())))
    warning = (
        f"routes may climb {counted(count, 'step')} steeper than 45°, such as one of {highest[0]:.3g} m beside cell "
        f"{cells.column(highest[1])}; give max_step or max_slope to forbid ledges, or max_slope=90 to allow them"
    )
    return (warning,) if count else ()


def _filled(array: Any, masked: Any) -> Any:
    return array.filled(masked) if np.ma.isMaskedArray(array) else array
