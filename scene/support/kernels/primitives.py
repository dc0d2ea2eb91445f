"""What kernels may call besides each other, `math` and numpy."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

# This widens a small or unsigned integer so that arithmetic on it behaves as Python's does. It also marks where a
# result may overflow 64 bits, which Python's integers never do by themselves.
signed = cast(Callable[[Any], int], np.int64)
# This marks an index as not negative, which spares numba its test for counting from the end.
unsigned = cast(Callable[[Any], int], np.uint64)


def prefetch(array: Any, row: int) -> None:
    """Once compiled, start fetching a row from memory. Any row is safe, and so is None for the array."""
