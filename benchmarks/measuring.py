"""Timing, memory, and tables."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def seconds(work: Callable[[], object]) -> float:
    """Wall time, with the garbage collector paused as `timeit` does."""
    gc.disable()
    try:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began
    finally:
        gc.enable()


def race(passes: int = 3, **entrants: Callable[[], float]) -> dict[str, float]:
    """Each entrant's least time. They take turns, so that a busy spell on the machine slows them all."""
    rounds = [{name: run() for name, run in entrants.items()} for _ in range(passes)]
    return {name: min(times[name] for times in rounds) for name in entrants}


def memory(work: Callable[[], object]) -> tuple[int, int]:
    """The bytes that Python and numpy hold while the result is alive, and the most that they held on the way."""
    tracemalloc.start()
    try:
        result = work()
        gc.collect()
        held = tracemalloc.get_traced_memory()
        del result
        return held
    finally:
        tracemalloc.stop()


def figure(value: float) -> str:
    """Three digits, with no exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"


def ms(value: float) -> str:
    return figure(value * 1e3)


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(str(cell).replace('|', '/') for cell in row)} |" for row in (header, rule, *rows))
