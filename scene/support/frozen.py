"""The base of immutable values."""

from typing import Any, NoReturn, TypeVar

import numpy as np

from scene.support.arrays import read_only


class Frozen:
    """A value whose attributes are set once. `functools.cached_property` caches on it, and pickling drops those."""

    def _set(self, **fields: Any) -> None:
        self.__dict__.update(fields)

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
    copy = object.__new__(type(value))
    copy.__dict__.update(value.__dict__, **fields)
    return copy
