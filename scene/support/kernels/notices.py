"""Telling the user why there is a pause."""

import sys
from contextlib import suppress
from functools import cache

_compilations = 0


def announce_compiling() -> None:
    global _compilations
    _compilations += 1
    say_once("compiling kernels, to make later runs faster.")


def compilations() -> int:
    """How many kernels this process has begun to compile."""
    return _compilations


@cache
def say_once(notice: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError, ValueError):  # It is closed.
            print(f"unwalk: {notice}", file=sys.stderr, flush=True)
