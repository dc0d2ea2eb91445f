"""Measuring work by counting, which gives the same answer on any machine."""

import sys


def calls(work):
    """How many functions this thread calls, and how many times it resumes a generator."""
    made = 0

    def count(frame, event, argument):
        nonlocal made
        made += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return made


def growth(prepare, small, large):
    """How many times the calls grow, for each time that the size does. `prepare(size)` returns the work."""
    prepare(small - 1)()  # Imports and compiles.
    return calls(prepare(large)) / calls(prepare(small)) / (large / small)
