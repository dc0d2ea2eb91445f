"""Operators and library functions for interpreted kernels, which give what compiled ones do to the last bit.

Only what is listed here can be interpreted. A kernel that uses anything else is compiled.
"""

import builtins
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scene.support.kernels.plain_values import to_numpy, to_plain


def divide(top: float, bottom: float) -> float:
    if bottom:
        return top / bottom
    return top * math.copysign(math.inf, bottom)


def power(base: Any, exponent: Any) -> Any:
    """numba multiplies out a whole power, and LLVM takes a root for a half. Either can round otherwise than `pow`."""
    if exponent == 2 and type(exponent) is int:
        return base * base
    if type(exponent) is float:
        return math.sqrt(base) + 0.0 if exponent == 0.5 else base * base if exponent == 2 else math.pow(base, exponent)
    if exponent < 0:
        raise NotImplementedError("a negative power")
    result = type(base)(1)
    while exponent:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


def lesser(a: Any, b: Any) -> Any:
    """`min` of two, in a third of the time."""
    return b if b < a else a


def greater(a: Any, b: Any) -> Any:
    return b if b > a else a


def invert(value: int) -> int:
    return not value if type(value) is bool else ~value


def _integer_type(dtype: type[np.integer]) -> Callable[[Any], int]:
    """A cast that wraps round. numpy takes it for its dtype, too."""
    least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)

    def cast(value: Any) -> int:
        if type(value) is int and least <= value <= most:
            return value
        return (int(value) - least) % (most - least + 1) + least

    cast.dtype = np.dtype(dtype)  # type: ignore[attr-defined]
    return cast


class _Float64(float):
    """`np.float64(x)`, whose bits a kernel may view as an integer."""

    dtype = np.dtype(np.float64)

    def view(self, dtype: Any) -> Any:
        return to_plain(np.float64(self).view(dtype))


def _through_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **keywords: to_plain(function(*to_numpy(arguments), **keywords))


_BUILTINS = "abs bool divmod enumerate float int len max min range round zip"
_MATH = "acos asin atan atan2 ceil copysign cos floor isfinite isinf isnan sin sqrt tan"
_NUMPY = "array ceil empty empty_like floor full ones rint searchsorted sign zeros zeros_like"
_INTEGERS = np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64

BUILTINS = {name: getattr(builtins, name) for name in _BUILTINS.split()}
# What stands in for each function of `math` and numpy.
STAND_INS: dict[Any, Any] = {getattr(math, name): getattr(math, name) for name in _MATH.split()}
STAND_INS |= {getattr(np, name): _through_numpy(getattr(np, name)) for name in _NUMPY.split()}
STAND_INS |= {dtype: _integer_type(dtype) for dtype in _INTEGERS}
STAND_INS |= {np.float64: _Float64, np.float32: np.dtype(np.float32), np.bool_: bool}
