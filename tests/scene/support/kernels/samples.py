"""Small kernels to try the machinery on."""

import math

import numpy as np

from scene.support.kernels import kernel, signed
from scene.support.threads import stop_if_abandoned

FACTOR = 2


@kernel(inner=True)
def scaled(value):
    return value * FACTOR


@kernel
def scale(values):
    for row in range(len(values)):
        values[row] = scaled(values[row])


@kernel
def count_to(limit, counter):
    for _ in range(limit):
        counter[0] += 1
    return counter[0]


@kernel
def spin(started):
    while True:
        started[0] = True
        stop_if_abandoned()


@kernel
def mark_then_root(marks, value):
    marks[0]["count"] += 1
    marks[0].weight += 0.5
    return math.sqrt(value)


@kernel
def awkward_floats(values, out):
    for row, x in enumerate(values):
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = x**2, x**3, abs(x) ** 0.5, abs(x) ** 1.5
        out[row, 4], out[row, 5], out[row, 6] = 1 / x, np.rint(x), math.cos(x) * math.sin(x)


@kernel
def awkward_integers(small, out) -> float:
    for row, x in enumerate(small):
        out[row, 0], out[row, 1], out[row, 2] = x << 12, x * 300 - 70_000, ~(x > 9)
        out[row, 3] = signed(x * 0x2545F4914F6CDD1D) >> 40 & 0xFFFF
        small[row] = x + 200
    return 0 if len(small) else 0.5
