"""The log that a search writes when it is asked for a trace."""

import numpy as np

from scene.support.arrays import Floats
from scene.support.kernels import kernel

# The columns of an event. PARENT is NO_CELL where there is none.
IS_CLOSING, CELL, PARENT, G, H = range(5)


def new_log(rows: int = 4096) -> Floats:
    return np.empty((rows, 5))


@kernel(inner=True)
def record(log: Floats | None, count: int, closing: bool, cell: int, parent: int, g: float, h: float) -> int:
    """Add an event and return the new count. It goes on counting when the log is full; with None it compiles away."""
    if log is None:
        return count
    if count < len(log):
        log[count, IS_CLOSING], log[count, CELL], log[count, PARENT] = closing, cell, parent
        log[count, G], log[count, H] = g, h
    return count + 1


def in_cell_widths(events: Floats | None, unit: float) -> Floats | None:
    """Events as `Found` holds them, given the size in cell widths of the kernel's unit of cost."""
    return None if events is None else events * (1, 1, 1, unit, unit)
