"""Kernels: functions that numba compiles, unless a job is so small that interpreting them is quicker."""

from scene.support.kernels.choice import compile_from_now_on, compiling, interpreted_calls, kernel
from scene.support.kernels.notices import compilations
from scene.support.kernels.primitives import prefetch, signed, unsigned

__all__ = [
    "compilations",
    "compile_from_now_on",
    "compiling",
    "interpreted_calls",
    "kernel",
    "prefetch",
    "signed",
    "unsigned",
]
