"""`kernel`, and the choice between interpreting a call and compiling it.

Compiling a kernel takes seconds, and interpreting it is some hundred times slower than running it compiled. So a kernel
is interpreted until the time lost, in this run and earlier ones, is a fair share of what compiling it would take.
"""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar, overload

import numpy as np

from scene.support.kernels import cache
from scene.support.kernels.definition import Definition
from scene.support.kernels.interpreter import NotInterpretedError, interpret

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel's allowance is about half of the time that it takes to compile, which goes by its length.
_LEAST_ALLOWANCE = 0.1
_ALLOWANCE_PER_CODE_BYTE = 1e-4
# An array with more items than this belongs to a large job, which is not worth trying to interpret.
_LARGEST_SMALL_ARRAY = 500_000
# Work that is done in a second run is likely to be done in many more, so an earlier run's time counts this often.
_WEIGHT_OF_EARLIER_RUNS = 8
# A run that interprets for less than this, and so never loads numba, has lost no time. Nor has a kernel that took
# less than it takes to load.
_SECONDS_TO_LOAD_NUMBA = 0.7
_SECONDS_TO_LOAD_KERNEL = 0.01

_lock = threading.RLock()
_interpreted: dict["Kernel", float] = {}  # The seconds spent on each, in this process.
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
    def allowance(self) -> float:
        """The seconds for which this process may interpret it."""
        if cache.has_code(self):
            return 0.0
        size = sum(len(code.co_code) for member in self.family for code in member.codes)
        used = _WEIGHT_OF_EARLIER_RUNS * cache.seconds_interpreted(self)
        return _LEAST_ALLOWANCE + _ALLOWANCE_PER_CODE_BYTE * size - used

    def _choose(self, *arguments: Any) -> Any:
        if _has_large_array(arguments):
            compile_from_now_on()
        with _lock:
            left = 0 if _must_compile() else self.allowance - _interpreted.get(self, 0.0)
            if left > 0:
                began = time.thread_time()
                _this_thread.calls = interpreted_calls() + 1
                try:
                    return interpret(self, arguments, left)
                except NotInterpretedError:  # It has changed nothing, so it can start again.
                    self.allowance = 0.0
                finally:
                    _interpreted[self] = _interpreted.get(self, 0.0) + time.thread_time() - began
            from scene.support.kernels.compiler import dispatcher_for  # Importing numba outlasts many a small job.

            self.__call__ = dispatcher_for(self)
        return self(*arguments)


def _must_compile() -> bool:
    return _always_compile or getattr(_this_thread, "compiles", False)


def _has_large_array(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_has_large_array, value))
    return isinstance(value, np.ndarray) and value.size > _LARGEST_SMALL_ARRAY


@atexit.register
def _record_lost_time() -> None:
    """So that work which is done again and again ends up compiled."""
    if "numba" in sys.modules or sum(_interpreted.values()) > _SECONDS_TO_LOAD_NUMBA:
        for interpreted, seconds in list(_interpreted.items()):
            if seconds > _SECONDS_TO_LOAD_KERNEL:
                cache.add_seconds_interpreted(interpreted, seconds)
