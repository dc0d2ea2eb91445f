"""Reading the values of keys, as typed in a file or passed in code. Each reader takes the key's name for its errors."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np

from scene.errors import SceneError
from scene.support.limits import MAX_MAGNITUDE
from scene.support.tables import unlabelled
from scene.support.words import listing, nearest

Vector = tuple[float, float, float]
Reader = Callable[[str, Any], Any]

_NUMBERS: Any = Real  # Takes in numpy's numbers too.
_LISTS = (list, tuple, np.ndarray)
_PLAIN_LISTS = (list, tuple)
_PLAIN_NUMBERS = {int, float}


def wrong(key: str, expected: str, value: object) -> SceneError:
    """The error for a value of the wrong kind."""
    shown = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return SceneError(f"{key} must be {expected}, not {reprlib.repr(shown)}")


def folded(name: str) -> str:
    """The form in which layer names and keywords are compared."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def table(value: Any, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """Read each key of a mapping with its reader. A key set to None counts as absent."""
    if type(value) is not dict and not isinstance(value, Mapping):
        raise wrong("this", "a table of keys", value)
    result = {}
    for written, item in value.items():
        key = written if written in readers else folded(str(written))
        if key not in readers:
            raise SceneError(f"unknown key {written!r}; {_known_instead(key, readers)}")
        if key in result:
            raise SceneError(f"the key {key!r} is given twice")
        if item is not None:
            result[key] = readers[key](key, item)
    return result


def _known_instead(key: str, known: Collection[str]) -> str:
    """The key that was probably meant, or all of them when none is much like it."""
    longer = [name for name in known if len(key) > 2 and key in name]
    if close := nearest(key, known, cutoff=0.7) or nearest(key, longer):
        return f"the nearest known key is {close[0]!r}"
    return f"the keys here are {listing(known, most=30)}"


def require(keys: Mapping[str, Any], *needed: str) -> None:
    for key in needed:
        if key not in keys:
            raise SceneError(f"the key {key!r} is missing")


def anything(key: str, value: Any) -> Any:
    return value


def number(key: str, value: Any) -> float:
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, _NUMBERS)):
        raise wrong(key, "a number", value)
    if not -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
        raise wrong(key, f"a finite number within ±{MAX_MAGNITUDE:g}", value)
    return float(value)


def positive(key: str, value: Any) -> float:
    if number(key, value) <= 0:
        raise wrong(key, "above 0", value)
    return float(value)


def not_negative(key: str, value: Any) -> float:
    if number(key, value) < 0:
        raise wrong(key, "0 or more", value)
    return float(value)


def cost_factor(key: str, value: Any) -> float:
    """A number above 0. Infinity is allowed, and blocks; JSON has to spell it as text."""
    endless = folded(value) in ("inf", "infinity") if isinstance(value, str) else value == math.inf
    return math.inf if endless else positive(key, value)


def numbers(key: str, value: Any, *forms: str, each: Reader = number) -> tuple[float, ...]:
    """A list of numbers, or a table of them, whose axes are spelled by one of `forms`.

    >>> numbers("size", {"z": 2, "x": 1}, "xz", "xy")
    (1.0, 2.0)
    """
    if hasattr(value, "__array__"):
        value = unlabelled(key, value)
    if isinstance(value, Mapping):
        by_axis = {str(axis).lower(): item for axis, item in value.items()}
        for form in forms:
            if set(form) == set(by_axis) and len(value) == len(form):
                return tuple(each(key, by_axis[axis]) for axis in form)
    elif isinstance(value, _LISTS) and getattr(value, "ndim", 1) == 1 and any(len(value) == len(f) for f in forms):
        return tuple([each(key, item) for item in value])
    by_length = {len(form): f"{len(form)} numbers [{', '.join(form)}]" for form in reversed(forms)}
    raise wrong(key, " or ".join(reversed(by_length.values())), value)


def _plain_triple(value: Any) -> Vector | None:
    """A list of three ordinary numbers. None leaves anything else to `numbers`, which takes ten times as long."""
    if type(value) in _PLAIN_LISTS and len(value) == 3:
        x, y, z = value
        if type(x) is type(y) is type(z) is float:
            return (x, y, z) if abs(x) + abs(y) + abs(z) <= MAX_MAGNITUDE else None
        is_plain = type(x) in _PLAIN_NUMBERS and type(y) in _PLAIN_NUMBERS and type(z) in _PLAIN_NUMBERS
        if is_plain and abs(x) <= MAX_MAGNITUDE and abs(y) <= MAX_MAGNITUDE and abs(z) <= MAX_MAGNITUDE:
            return float(x), float(y), float(z)
    return None


def vector(key: str, value: Any) -> Vector:
    return _plain_triple(value) or numbers(key, value, "xyz")  # type: ignore[return-value]


def stretch(key: str, value: Any) -> Vector:
    """A vector, or one number for all three axes."""
    return _plain_triple(value) or vector(key, [value] * 3 if isinstance(value, int | float) else value)


def lengths(key: str, value: Any, *forms: str) -> tuple[float, ...]:
    """`numbers` that are 0 or more."""
    plain = _plain_triple(value) if "xyz" in forms else None
    return plain if plain and min(plain) >= 0 else numbers(key, value, *forms, each=not_negative)


def rotation(key: str, value: Any) -> tuple[float, ...]:
    """Euler angles in degrees, or a quaternion."""
    if angles := _plain_triple(value):
        return angles
    is_plain = type(value) in _PLAIN_LISTS and len(value) == 4
    turn = tuple([number(key, part) for part in value]) if is_plain else numbers(key, value, "xyz", "xyzw")
    if len(turn) == 4 and not any(turn):
        raise wrong(key, "a quaternion of some length", value)
    return turn


def sequence(key: str, value: Any) -> list[Any]:
    if hasattr(value, "__array__"):
        value = unlabelled(key, value)
    if not isinstance(value, _LISTS) or getattr(value, "ndim", 1) == 0:
        raise wrong(key, "a list", value)
    return list(value)


def flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong(key, "true or false", value)
    return bool(value)


def text(key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise wrong(key, "text in quotes", value)
    return str(value)


def keyword(key: str, value: Any, choices: Collection[str]) -> str:
    word = value if type(value) is str and value in choices else folded(text(key, value))
    if word not in choices:
        raise wrong(key, f"one of {listing(choices, most=20)}", value)
    return word


def layer_name(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise wrong(key, 'a layer\'s name, such as "UnWalk"', value)
    return value.strip()


def layer_names(key: str, value: Any) -> tuple[str, ...]:
    """One layer's name, or several."""
    names = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return tuple(dict.fromkeys(layer_name(key, name) for name in names))


def place(key: str, value: Any) -> Vector | str:
    """A position, or the name of something that has one."""
    return value if isinstance(value, str) else vector(key, value)


def color(key: str, value: Any) -> str:
    """A CSS colour name, or #rrggbb."""
    word = folded(text(key, value))
    if not re.fullmatch("#[0-9a-f]{6}", word):
        from PIL.ImageColor import colormap

        if word not in colormap:
            raise wrong(key, f'"#rrggbb" or a colour\'s name, such as {nearest(word, colormap)[0]!r}', value)
    return word
