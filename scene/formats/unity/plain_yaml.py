"""A quick reader for the YAML that Unity's editor writes. Whatever else it meets, it leaves to a real parser.

Most lines of a scene are the same in thousands of objects, so each distinct piece of text is read only once, and its
value is shared.
"""

import re
from functools import cache
from typing import Any

from scene.formats.unity.records import Fields, Ref
from scene.support.frozen import quickly

_DEEPEST_INDENT = 16
_KEY = r"(?!fileID)[\w<][\w<>]{0,200}"
_WORD = r"-?\w[\w.+-]*"
_TEXT = r"-?\w[\w.()\[\]/+-]*(?: [\w.()\[\]/+-]+)*"
_COMMA = r",(?: |\n {4,})"  # The editor wraps long lines.
_ONE_LINE = re.compile(
    rf"({_TEXT})"
    rf"|\{{fileID: (-?\d{{1,20}})(?:{_COMMA}guid: (\w+){_COMMA}type: \d)?\}}"
    rf"|\{{x: ({_WORD}), y: ({_WORD}), z: ({_WORD})(?:, w: ({_WORD}))?\}}"
    rf"|\{{({_KEY}: {_WORD}(?:, {_KEY}: {_WORD})*)\}}"
    r"|'([ -&(-~]*)'"
    r"|(\[\]|)",
    re.ASCII,
)
_FIELD = re.compile(rf"({_KEY}):(?: |(?=\n)|\Z)", re.ASCII)


class NotPlain(Exception):
    """The text needs a real YAML parser."""


class Block(dict[str, tuple[str, Any]]):
    """The name and the value of each field at one indent, by its text. A field is read when it is first looked up.

    >>> Block(2)["drops:\\n  - item: {fileID: 7}\\n    odds: 0.5"]
    ('drops', [{'item': Ref(id=7, guid=''), 'odds': '0.5'}])
    """

    def __init__(self, indent: int) -> None:
        self._bullet = "\n" + " " * indent + "- "
        self._deeper = "\n" + " " * (indent + 2)
        self._split_deeper = field_breaks(indent + 2).split
        self._inner = Block(indent + 2) if indent < _DEEPEST_INDENT else None
        self._items: dict[str, Any] = {}

    def mapping(self, fields: list[str]) -> Fields:
        return dict(map(self.__getitem__, fields))

    def __missing__(self, text: str) -> tuple[str, Any]:
        if not (start := _FIELD.match(text)):
            raise NotPlain
        end = start.end()
        if line := _ONE_LINE.fullmatch(text, end):
            value = _one_line(line)
        elif text.startswith(self._bullet, end):
            known = self._items
            value = [known.get(item) or self._item(item) for item in text[end:].split(self._bullet)[1:]]
        elif text.startswith(self._deeper, end):
            value = self._nested(text[end + len(self._deeper) :])
        else:
            raise NotPlain
        field = self[text] = start[1], value
        return field

    def _item(self, text: str) -> Any:
        line = _ONE_LINE.fullmatch(text)
        value = self._items[text] = _one_line(line) if line else self._nested(text)
        return value

    def _nested(self, text: str) -> Fields:
        if self._inner is None:
            raise NotPlain
        return self._inner.mapping(self._split_deeper(text))


@cache
def field_breaks(indent: int) -> re.Pattern[str]:
    """Matches what lies between the fields at an indent."""
    return re.compile("\n" + " " * indent + r"(?=[\w<])")


def _one_line(value: re.Match[str]) -> Any:
    text, key, guid, x, y, z, w, pairs, quoted, empty = value.groups()
    if key:
        return quickly(Ref, (int(key), guid.lower() if guid else ""))
    if x:
        return {"x": x, "y": y, "z": z, "w": w} if w else {"x": x, "y": y, "z": z}
    if pairs:
        return dict(pair.split(": ") for pair in pairs.split(", "))
    return [] if empty else text or quoted or ""
