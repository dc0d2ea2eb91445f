"""`kernel`, and the choice between interpreting a call and compiling it.

Compiling a kernel takes seconds, and interpreting it is some hundred times slower than running it compiled. So a kernel
is interpreted until the time lost is as much as compiling it would take. Time lost in earlier runs counts too, but a
run then compiles only the few kernels that lost the most, so that no run is far slower than the first.
"""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar, overload

import numpy as np

from scene.support.kernels import cache
from scene.support.kernels.definition import Definition
from scene.support.kernels.interpreter import NotInterpretedError, interpret
from scene.support.kernels.notices import compilations

Function = TypeVar("Function", bound=Callable[..., Any])

# The seconds that a kernel takes to compile go by its length. The first in a process takes longer.
_LEAST_SECONDS_TO_COMPILE = 0.2
_SECONDS_PER_CODE_BYTE = 2e-4
_SECONDS_TO_START_COMPILER = 1.0
# Every run that uses a compiled kernel pays this, so compiling has to save more.
_SECONDS_TO_LOAD_NUMBA = 0.7
# Work that is done again is likely to be done many more times, so the time that it has lost counts this often.
_LIKELY_REPEATS = 3
# An array with more items than this belongs to a large job, which is not worth trying to interpret.
_LARGEST_SMALL_ARRAY = 500_000

_lock = threading.RLock()
_interpreted: dict["Kernel", float] = {}  # The seconds spent on each that is not compiled yet.
_this_thread = threading.local()
_always_compile = os.environ.get("UNWALK_COMPILE", "") not in ("", "0")


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, inner: bool = False, allocates: bool = False) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, inner: bool = False, allocates: bool = False) -> Any:
    """Compile a function once that is worth it. It then releases the GIL, and checks no index.

    An `inner` kernel is inlined into other kernels and cannot be called from Python.
    Only a kernel that `allocates` may create arrays; the rest are spared numba's reference counting.
    """

    def define(function: Any) -> Definition:
        return (Definition if inner else Kernel)(function, inner=inner, allocates=allocates)

    return define(function) if function else define


def compile_from_now_on() -> None:
    """Interpret nothing more in this process."""
    global _always_compile
    _always_compile = True


@contextmanager
def compiling() -> Iterator[None]:
    """Interpret nothing in this thread meanwhile."""
    before = getattr(_this_thread, "compiles", False)
    _this_thread.compiles = True
    try:
        yield
    finally:
        _this_thread.compiles = before


def interpreted_calls() -> int:
    """How many calls this thread has interpreted. If it rises during some work, that work's time says little."""
    return getattr(_this_thread, "calls", 0)


class Kernel(Definition):
    """A kernel that Python can call."""

    # Calling it calls whatever is in this slot, so a compiled kernel is reached with no Python in between.
    __slots__ = ("__call__",)
    __call__: Callable[..., Any]

    def __init__(self, function: Any, *, inner: bool, allocates: bool) -> None:
        super().__init__(function, inner=inner, allocates=allocates)
        self.__call__ = self._choose

    @cached_property
    def seconds_to_compile(self) -> float:
        """A rough guess."""
        size = sum(len(code.co_code) for member in self.family for code in member.codes)
        return _LEAST_SECONDS_TO_COMPILE + _SECONDS_PER_CODE_BYTE * size

    @cached_property
    def was_chosen_before(self) -> bool:
        return cache.is_worth_compiling(self)

    def _seconds_left(self) -> float:
        """How much longer it may be interpreted."""
        if _always_compile or getattr(_this_thread, "compiles", False) or self.was_chosen_before:
            return 0.0
        allowance = self.seconds_to_compile + (0 if compilations() else _SECONDS_TO_START_COMPILER)
        return allowance - _interpreted.get(self, 0.0)

    def _choose(self, *arguments: Any) -> Any:
        if _has_large_array(arguments):
            compile_from_now_on()
        with _lock:
            # Another thread may have chosen while this one waited.
            if self.__call__ == self._choose and (left := self._seconds_left()) > 0:
                began = time.thread_time()
                _this_thread.calls = interpreted_calls() + 1
                try:
                    with suppress(NotInterpretedError):  # Then it has changed nothing, and can start again.
                        return interpret(self, arguments, left)
                finally:
                    _interpreted[self] = _interpreted.get(self, 0.0) + time.thread_time() - began
            from scene.support.kernels.compiler import dispatcher_for  # Importing numba outlasts many a small job.

            _interpreted.pop(self, None)
            self.__call__ = dispatcher_for(self)
        return self(*arguments)


def _has_large_array(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_has_large_array, value))
    return isinstance(value, np.ndarray) and value.size > _LARGEST_SMALL_ARRAY


@atexit.register
def _choose_for_next_run() -> None:
    """Have the next run compile the kernels that most deserve it, for about as long as this run has lost."""
    spent = _interpreted.copy()
    toll = 0.0 if "numba" in sys.modules else _SECONDS_TO_LOAD_NUMBA
    budget = sum(spent.values()) - toll
    if budget <= 0:
        return
    merits = {
        interpreted: _LIKELY_REPEATS
        * cache.add_seconds_interpreted(interpreted, seconds)
        / interpreted.seconds_to_compile
        for interpreted, seconds in spent.items()
    }
    chosen = []
    for interpreted in sorted(merits, key=merits.__getitem__, reverse=True):
        if budget > 0 and merits[interpreted] > 1:
            chosen.append(interpreted)
            budget -= interpreted.seconds_to_compile
    if sum(spent[interpreted] for interpreted in chosen) > toll:
        for interpreted in chosen:
            cache.mark_worth_compiling(interpreted)
