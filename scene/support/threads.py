"""Spreading kernel calls over the cores."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORKER = "unwalk-worker-"
_CHUNK_SECONDS = 0.002
_LARGEST_CHUNK = 256
_LONGEST_WAIT = 0.1
_this_thread = threading.local()


def core_count() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Return `work(job)` for each job, in order.

    Keep each job short: on Ctrl-C the waiting ones are dropped, but those under way run to their end, or to their next
    `stop_if_abandoned`.
    """
    # A worker that waited for other workers could wait for ever, so it does such work itself.
    if len(jobs) < 2 or core_count() < 2 or _is_worker():
        return [work(job) for job in jobs]
    with _while_awaited(work) as awaited_work:
        return list(_pool(core_count(), os.getpid()).map(awaited_work, jobs))


def in_worker(work: Callable[[], Result]) -> Result:
    """Return `work()`, done in a thread where Ctrl-C cannot strike. It ends at its next `stop_if_abandoned` instead."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    pool = ThreadPoolExecutor(1, thread_name_prefix=_WORKER)
    with _while_awaited(lambda _: work()) as awaited_work:
        try:
            outcome = pool.submit(awaited_work, None)
        except RuntimeError:  # There is no room for another thread, or the process is ending.
            return work()
        pool.shutdown(wait=False)
        while not wait([outcome], _LONGEST_WAIT).done:  # On Windows, Ctrl-C does not end a wait.
            pass
        return outcome.result()


def stop_if_abandoned() -> None:
    """In a worker, raise KeyboardInterrupt if the thread that gave it its job has stopped waiting.

    A kernel that may run for long calls this now and then. In the main thread, the call itself lets Ctrl-C in.
    Other modules need not import numba for that, and must not, or every small job would wait for it.
    """
    if hasattr(_this_thread, "abandoned") and _this_thread.abandoned.is_set():
        raise KeyboardInterrupt


def in_chunks(work: Callable[[slice], Result], count: int) -> list[Result]:
    """Return `work(chunk)` for slices that cover `count` items, in order, when it is not known how long an item takes.

    Chunks are sized to last a few milliseconds: long enough to outweigh Python, and short enough for Ctrl-C.
    """
    lock = threading.Lock()
    cores = min(core_count(), count)
    taken = 0
    results: dict[int, Result] = {}

    def serve(_: int) -> None:
        nonlocal taken
        size = 1
        while True:
            with lock:
                chunk = slice(taken, min(taken + min(size, 1 + (count - taken) // (2 * cores)), count))
                taken = chunk.stop
            if chunk.start == count:
                return
            began = time.perf_counter()
            try:
                results[chunk.start] = work(chunk)
            except BaseException:
                abandon()
                raise
            size = min(2 * size, _LARGEST_CHUNK) if time.perf_counter() - began < _CHUNK_SECONDS else (size + 1) // 2

    def abandon() -> None:
        nonlocal taken
        with lock:
            taken = count

    try:
        on_all_cores(serve, range(cores))
    finally:
        abandon()
    return [results[first] for first in sorted(results)]


def _is_worker() -> bool:
    return threading.current_thread().name.startswith(_WORKER)


@contextmanager
def _while_awaited(work: Callable[[Job], Result]) -> Iterator[Callable[[Job], Result]]:
    """`work`, for workers to do. It is abandoned once this block is left."""
    abandoned = threading.Event()

    def serve(job: Job) -> Result:
        _this_thread.abandoned = abandoned
        return work(job)

    try:
        yield serve
    finally:
        abandoned.set()


@cache
def _pool(cores: int, process: int) -> ThreadPoolExecutor:
    """Threads outlive a call so that their search scratch does. A forked process needs its own."""
    return ThreadPoolExecutor(cores, thread_name_prefix=f"{_WORKER}{process}")
