"""A script's fields by shape and by loosely spelled name, since script files are not read and people misspell."""

import re
from contextlib import suppress
from functools import lru_cache

from scene.errors import SceneError
from scene.formats.unity.records import Fields, number, whole


@lru_cache(maxsize=4096)
def spelled(name: str) -> str:
    """The form in which field names are compared.

    >>> spelled("m_Node_Radius"), spelled("<Target>k__BackingField")
    ('noderadius', 'target')
    """
    return re.sub("^m_|k__backingfield$|[^a-z]", "", name.lower())


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """A field's name as words, so that a tile is not found in a projectile.

    >>> words("m_Node_Radius"), words("<gridXSize>k__BackingField")
    ('node radius', 'grid x size')
    """
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.sub("^m_|k__BackingField$", "", name))).lower()


def masks(fields: Fields) -> dict[str, list[int]]:
    """Each layer mask, as its layers' numbers."""
    found = {}
    for name, value in fields.items():
        if isinstance(value, dict) and "m_Bits" in value:
            with suppress(SceneError):
                bits = whole(value, "m_Bits")
                found[name] = [layer for layer in range(32) if bits >> layer & 1]
    return found


def numbers(fields: Fields) -> dict[str, float]:
    found = {}
    for name in fields:
        with suppress(SceneError):
            found[name] = number(fields, name)
    return found


def sizes(fields: Fields) -> dict[str, tuple[float, float]]:
    """Each Vector2 or Vector3, as lengths along X and Z."""
    found = {}
    for name, value in fields.items():
        axes = {spelled(axis): part for axis, part in numbers(value).items()} if isinstance(value, dict) else {}
        if axes.keys() in ({"x", "y"}, {"x", "y", "z"}):
            found[name] = axes["x"], axes.get("z") or axes["y"]
    return found
