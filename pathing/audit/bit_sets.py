"""Sets of doors or of colliders, as the bits of an integer."""

from collections.abc import Iterator


def members(bits: int) -> Iterator[int]:
    """The numbers in a set, rising.

    >>> list(members(0b10110))
    [1, 2, 4]
    """
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
