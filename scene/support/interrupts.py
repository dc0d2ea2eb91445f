"""Letting Ctrl-C into a kernel that may run for long.

Python handles a signal only while it runs Python code. So such a kernel counts its work, and now and then calls back
into Python. Whatever is raised there leaves the kernel as any exception would.
"""

from scene.support.kernels import kernel
from scene.support.threads import stop_if_abandoned

_PERIOD = 1 << 18  # Cells of work, which take from a millisecond to a tenth of a second.


@kernel(inner=True)
def checkpoint(work: int) -> int:
    """Use as `work = checkpoint(work + cells)`, from 0, with the number of cells looked at since the last call."""
    if work < _PERIOD:
        return work
    stop_if_abandoned()  # In the main thread, merely being called lets a signal's handler run.
    return 0
