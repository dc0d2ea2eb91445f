"""A prefab instance's overrides: each sets one leaf of one record."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from scene.formats.unity.records import FIELDS, NULL, SCRIPT, Fields, Record, Ref, blob, entries, integers, ref, table

_LONGEST_LIST = 8192  # Each override copies its list. The longest that are used hold a ProBuilder shape.
_DEEPEST_PATH = 32
_LATER_FIELDS = (
    *("m_NavMeshData", "m_MinRegionArea", "m_GenerateLinks", "m_OverrideGenerateLinks", "m_ApplyToChildren"),
    *("m_CostModifier", "m_IsOverridingCost", "m_Activated", "m_StartTransform", "m_EndTransform"),
)
_PACKED = re.compile("(?:[0-9a-f]{8})*")
_BYTES = ["astarData", "data", "Array"]  # The one array that is read whose hex spells bytes, and not integers.
_ITEM = re.compile(r"data\[(\d{1,9})\]")


def overrides_by_target(instance: Record) -> dict[int, list[Fields]]:
    """An instance's overrides, by the id that their target has in the source."""
    grouped = defaultdict(list)
    for change in entries(table(instance.fields, "m_Modification"), "m_Modifications"):
        grouped[ref(change, "target").id].append(change)
    return dict(grouped)


def overridden(kind: int, fields: Fields, changes: list[Fields]) -> Fields:
    """Return the fields with the changes made, sharing what they leave alone. Stale paths are passed over.

    >>> overridden(65, {"m_Size": {"x": "1", "y": "1"}}, [{"propertyPath": "m_Size.y", "value": "4"}])
    {'m_Size': {'x': '1', 'y': '4'}}
    """
    known = fields if kind == SCRIPT else FIELDS.get(kind) or ()
    paths = [(_steps(str(change.get("propertyPath"))), change) for change in changes]
    for (_, steps), change in sorted(paths, key=lambda pair: pair[0][0]):
        if steps[0] == _BYTES[0] and steps[:3] == _BYTES and isinstance(struct := fields.get(steps[0]), dict):
            fields = fields | {steps[0]: struct | {steps[1]: _as_list(struct.get(steps[1]))}}
        # A prefab that was saved with an older NavMesh package lacks fields that its instances may set.
        if (steps[0] in known or (kind == SCRIPT and steps[0] in _LATER_FIELDS)) and len(steps) <= _DEEPEST_PATH:
            fields = _with_leaf(fields, steps, change)
    return fields


@lru_cache(maxsize=4096)
def _steps(path: str) -> tuple[tuple[int, bool], list[str]]:
    """A path's turn, and its steps. A list gets its length before its items, wherever the file has them."""
    steps = path.split(".")
    return (steps.count("Array"), steps[-1] != "size"), steps


def _as_list(array: Any) -> Any:
    is_hex = isinstance(array, str) and re.fullmatch("(?:[0-9a-f]{2})*", array)
    return list(blob({"array": array}, "array")) if is_hex or isinstance(array, bytes) else array


def _with_leaf(old: Any, steps: list[str], change: Fields) -> Any:
    if not steps:
        reference = ref(change, "objectReference")
        if isinstance(old, (dict, list)):
            return old
        return reference if isinstance(old, Ref) or reference != NULL else change.get("value", "")
    if steps[0] == "Array" and isinstance(old, str) and _PACKED.fullmatch(old):
        old = integers({"list": old}, "list")
    if steps[0] == "Array" and steps[1:] and isinstance(old, list | None):
        return _with_item(old or [], steps[1:], change)
    if old is not None and not isinstance(old, dict):
        return old
    old = old or {}
    return old | {steps[0]: _with_leaf(old.get(steps[0]), steps[1:], change)}


def _with_item(old: list[Any], steps: list[str], change: Fields) -> list[Any]:
    size = str(change.get("value"))
    if steps == ["size"] and re.fullmatch(r"\d{1,10}", size):
        length = min(int(size), _LONGEST_LIST)
        return old[:length] + (old[-1:] or [None]) * (length - len(old))  # Unity repeats the last item.
    match = _ITEM.fullmatch(steps[0])
    if not match or int(match[1]) >= len(old) or len(old) > _LONGEST_LIST:
        return old
    row = int(match[1])
    return [*old[:row], _with_leaf(old[row], steps[1:], change), *old[row + 1 :]]
