"""Running each kernel call both interpreted and compiled, and noting where they differ."""

import numpy as np

from scene.support import threads
from scene.support.kernels import choice
from scene.support.kernels.compiler import dispatcher_for
from scene.support.kernels.interpreter import NotInterpretedError, interpret


class Twins:
    def __init__(self, monkeypatch, kernels, seconds=60):
        self.seconds = seconds
        self.compared = set()
        self.faults = set()
        monkeypatch.setattr(threads, "core_count", lambda: 1)  # No other thread may write between the two runs.
        for kernel in kernels:
            monkeypatch.setattr(kernel, "__call__", lambda *arguments, kernel=kernel: self.run(kernel, arguments))

    def run(self, kernel, arguments):
        arrays = [leaf for leaf in leaves(arguments) if isinstance(leaf, np.ndarray) and leaf.flags.writeable]
        before = [array.copy() for array in arrays]
        try:
            interpreted = exactly((interpret(kernel, arguments, self.seconds), *arrays))
        except NotInterpretedError as error:
            self.faults.add((kernel.name, repr(error)))
            return dispatcher_for(kernel)(*arguments)
        for array, copy in zip(arrays, before, strict=True):
            array[...] = copy
        result = dispatcher_for(kernel)(*arguments)
        self.compared.add(kernel.name)
        for at, (one, other) in enumerate(zip(interpreted, exactly((result, *arrays)), strict=True)):
            if one != other:
                self.faults.add((kernel.name, f"value {at}: {one!r:.60} is {other!r:.60} compiled"))
        return result


def leaves(value):
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, tuple) else [value]


def exactly(value):
    """Each number and array in a form that is equal only if its type and all its bits are."""
    return [bits(leaf) if isinstance(leaf, np.ndarray) else repr(leaf) for leaf in leaves(value)]


def bits(array):
    if array.dtype.names:  # The padding between fields means nothing.
        return [bits(array[name]) for name in array.dtype.names]
    return array.dtype, array.shape, array.tobytes()


def kernels_of(modules):
    return {value for module in modules for value in vars(module).values() if isinstance(value, choice.Kernel)}


def anew(kernel):
    """The same kernel as another process would find it: neither compiled nor loaded."""
    return choice.Kernel(kernel.function, inner=False, allocates=kernel.allocates)
