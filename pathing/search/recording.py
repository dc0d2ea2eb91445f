"""The log that a search writes when it is asked for a trace."""

import numpy as np

from scene.support.arrays import Floats
from scene.support.kernels import kernel

# The columns of an event. Cells are graph indices, with -1 for no parent. G and H end up in cell widths.
CLOSED, CELL, PARENT, G, H = range(5)


def new_log(rows: int = 4096) -> Floats:
    return np.empty((rows, 5))


@kernel(inner=True)
def record(log: Floats | None, count: int, closed: bool, cell: int, parent: int, g: float, h: float) -> int:
    """Add an event and return the new count. It goes on counting when the log is full; with None it compiles away."""
    if log is None:
        return count
    if count < len(log):
        log[count, CLOSED], log[count, CELL], log[count, PARENT] = closed, cell, parent
        log[count, G], log[count, H] = g, h
    return count + 1


def finished(log: Floats | None, count: int, unit: float) -> Floats | None:
    """The events of a log that held them all, given the size in cell widths of the kernel's unit of cost."""
    return None if log is None else log[:count] * (1, 1, 1, unit, unit)
