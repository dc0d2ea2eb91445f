"""The base of immutable values."""

from collections.abc import Callable
from typing import Any, Generic, NoReturn, Self, TypeVar

import numpy as np

from scene.support.arrays import read_only


class Frozen:
    """A value whose attributes are set once. `functools.cached_property` caches on it, and pickling drops those."""

    def _set(self, **fields: Any) -> None:
        self.__dict__.update(fields)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable, so {name!r} cannot be changed")

    __delattr__ = __setattr__

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if not hasattr(type(self), name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**{name: read_only(v) if isinstance(v, np.ndarray) else v for name, v in state.items()})


Result = TypeVar("Result")
Value = TypeVar("Value", bound=Frozen)


# `set_fields(value, fields)` gives a new value all its fields at once. The dictionary becomes the value's own.
set_fields: Callable[[Frozen, dict[str, Any]], None] = vars(Frozen)["__dict__"].__set__


def replaced(value: Value, /, **fields: Any) -> Value:
    """Return a copy with some fields changed. Caches are copied too, so the caller must replace stale ones."""
    copy = object.__new__(type(value))
    set_fields(copy, value.__dict__ | fields)
    return copy


class cached(Generic[Result]):
    """`functools.cached_property` without the lock that Python 3.11 gives it, which is a tenth of a short query."""

    def __init__(self, work_out: Callable[[Any], Result]) -> None:
        self._work_out = work_out
        self._name = work_out.__name__
        self.__doc__ = work_out.__doc__

    def __get__(self, owner: Any, kind: Any = None) -> Result:
        if owner is None:
            return self  # type: ignore[return-value]
        value = owner.__dict__[self._name] = self._work_out(owner)
        return value


# `quickly(Kind, fields)` makes a NamedTuple from all its fields, in a third of the time that calling it takes.
quickly: Callable[[Any, tuple[Any, ...]], Any] = tuple.__new__
