"""Spreading kernel calls over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Return `work(job)` for each job, in order. `work` must not call this again.

    Keep each job short: on Ctrl-C the waiting ones are dropped, but those under way run to their end.
    """
    cores = core_count()
    if len(jobs) < 2 or cores < 2:
        return [work(job) for job in jobs]
    return list(_pool(cores, os.getpid()).map(work, jobs))


@cache
def _pool(cores: int, process: int) -> ThreadPoolExecutor:
    """Threads outlive a call so that their search scratch does. A forked process needs its own."""
    return ThreadPoolExecutor(cores, thread_name_prefix=f"unwalk-{process}")
