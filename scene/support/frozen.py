"""The base of immutable values."""

from typing import Any, NoReturn, Self, TypeVar

import numpy as np

from scene.support.arrays import read_only


class Frozen:
    """A value whose attributes are set once. `functools.cached_property` caches on it, and pickling drops those."""

    def _set(self, **fields: Any) -> None:
        self.__dict__.update(fields)

    def _but(self, **fields: Any) -> Self:
        """Return a copy with some fields changed. Caches are copied too, so the caller must replace stale ones."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, **fields)
        return copy

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable, so {name!r} cannot be changed")

    __delattr__ = __setattr__

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if not hasattr(type(self), name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**{name: read_only(v) if isinstance(v, np.ndarray) else v for name, v in state.items()})


Value = TypeVar("Value", bound=Frozen)


def replaced(value: Value, /, **fields: Any) -> Value:
    """Return a copy with some fields changed. Caches are copied too, so the caller must replace stale ones."""
    return value._but(**fields)


class Door:
    def __init__(self, value: Frozen) -> None:
        self._value = value

    def __getattr__(self, name: str) -> Any:
        return getattr(self._value, f"_{name}")
