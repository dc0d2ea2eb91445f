"""The table of landmarks, and the bound that it gives on the cost between two cells.

The table has a row for each cell. No move lowers any column by more than the move costs, so no route costs less than
a column falls from its start to its goal. The cost to a landmark is such a column, and so is minus the cost from one.
Where every move costs the same both ways, one column serves as both, and its rise counts as well as its fall.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scene.support.kernels import kernel, prefetch, signed, unsigned

Table = NDArray[np.uint32]  # (cells, columns), in grains.
# The table, the size of a grain in WHOLE_UNITS, and whether a column's fall and its rise count. Both do where every
# move costs the same both ways. Otherwise the first half of the columns are costs to landmarks, and the rest from them.
Landmarks = tuple[Table, float, bool, bool]
FAR = 2**32 - 1  # The entry for a cost that is too great for the table, or infinite.
NO_LANDMARKS: Landmarks = np.empty((0, 0), np.uint32), 1.0, True, True


def turned_round(landmarks: Landmarks) -> Landmarks:
    """For a search that goes from the goal to the start, against the links."""
    table, grain, by_falls, by_rises = landmarks
    return table, grain, by_rises, by_falls


@kernel(inner=True)
def at_least_bound(h: Any, landmarks: Landmarks | None, cell: int, goal: int) -> Any:
    """The greater of h and the landmarks' bound, in WHOLE_UNITS."""
    if landmarks is None:
        return h
    table, grain, by_falls, by_rises = landmarks
    if_falls, if_rises = np.uint32(FAR if by_falls else 0), np.uint32(FAR if by_rises else 0)
    bound = np.uint32(0)
    # This keeps to 32 bits and has no branch, so that it takes many columns at once.
    for column in range(unsigned(table.shape[1])):
        here, there = table[unsigned(cell), column], table[unsigned(goal), column]
        higher = max(np.uint32(here & if_falls), np.uint32(there & if_rises))
        bound = max(bound, np.uint32(higher - min(here, there)))
    return max(float(h), signed(bound) * grain)


@kernel
def favour_backwards(landmarks: Landmarks, start: int, goal: int) -> bool:
    """Whether the landmark with the best bound lies behind the start, and not beyond the goal.

    Routes merge on their way to a landmark and fan out on their way from it, so a search does better to head for it.
    """
    table, _, _, symmetric = landmarks
    beyond = behind = 0
    for column in range(table.shape[1]):
        fall = signed(table[start, column]) - signed(table[goal, column])
        if symmetric or 2 * column < table.shape[1]:
            beyond = max(beyond, fall)
        if symmetric or 2 * column >= table.shape[1]:
            behind = max(behind, -fall if symmetric else fall)
    return behind > beyond


@kernel(inner=True)
def prefetch_row(landmarks: Landmarks | None, cell: int) -> None:
    if landmarks is not None:
        prefetch(landmarks[0], cell)
        prefetch(landmarks[0][:, 16:], cell)  # The second line of the cache.
