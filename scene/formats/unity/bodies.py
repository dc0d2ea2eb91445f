"""The fields in the YAML body of a record."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

import yaml

from scene.errors import SceneError
from scene.formats.unity.plain_yaml import Block, NotPlain, field_breaks
from scene.formats.unity.records import FIELDS, PREFAB_LINKS, Fields, Ref
from scene.support.frozen import quickly
from scene.support.limits import MAX_DEPTH
from scene.support.syntax import quoted

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_BARE_TEXT = re.compile(r"^( +(?:m_Name|value): )([^'\"\n].*)", re.MULTILINE)
_SURROGATES = re.compile(r"(?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+")
_OWNER = re.compile(r"\n  m_GameObject: \{fileID: (-?\d{1,20})\}(?=\n  \w)")
_TITLE = re.compile(r"(?:\n\w+:)?")
_FREE_TEXT = re.compile(r"\w+: [^|>&!*#\s].*", re.DOTALL)


class Bodies:
    """Gives what `read_fields` does, in a tenth of the time, for the bodies of one file.

    Components mostly differ only in the line that names their owner, so the pieces round it are each read once.
    """

    def __init__(self) -> None:
        self.owners: set[int] = set()  # The ids in those lines.
        self._pieces: dict[int, dict[str, Fields | None]] = defaultdict(dict)  # By class.
        self._plain = Block(2)

    def fields(self, kind: int, body: str) -> Fields | None:
        """None or nothing leaves the body to `read_fields`."""
        if not (line := _OWNER.search(body)):
            return self._piece(kind, body)
        self.owners.add(owner := int(line[1]))
        before, after = self._piece(kind, body[: line.start()]), self._piece(kind, body[line.end() :])
        if before is None or after is None or "m_GameObject" not in (FIELDS.get(kind) or ("m_GameObject",)):
            return None
        return {**before, "m_GameObject": quickly(Ref, (owner, "")), **after}

    def distinct_text(self) -> str:
        """All that has been read but the owners, with little of it repeated."""
        return "\n".join(chain.from_iterable(self._pieces.values()))

    def _piece(self, kind: int, text: str) -> Fields | None:
        known = self._pieces[kind]
        if text not in known:
            known[text] = self._read(FIELDS[kind], text) if kind in FIELDS else None
        return known[text]

    def _read(self, wanted: tuple[str, ...] | None, text: str) -> Fields | None:
        if wanted:
            chosen = _field_pattern(wanted).findall(text)
        else:
            title, *chosen = field_breaks(2).split(text)
            if not _TITLE.fullmatch(title):
                return None
        try:
            return self._plain.mapping(chosen)
        except NotPlain:
            with suppress(NotPlain, SceneError):
                return dict(map(self._field, chosen))
        return None

    def _field(self, text: str) -> tuple[str, Any]:
        """One field of free text need not slow the rest of a long script."""
        with suppress(NotPlain):
            return self._plain[text]
        parsed = _parse(f"  {text}") if _FREE_TEXT.fullmatch(text) else None
        if not isinstance(parsed, dict) or len(parsed) != 1:
            raise NotPlain
        return parsed.popitem()


def read_fields(body: str, wanted: tuple[str, ...] | None) -> Fields:
    """Return the fields under the one type name in `body`, parsing only those that are wanted (None for all).

    >>> read_fields("Light:\\n  m_Name: No\\n  m_Range: 5\\n  m_Cookie: {fileID: 7}\\n", ("m_Name", "m_Cookie"))
    {'m_Name': 'No', 'm_Cookie': Ref(id=7, guid='')}
    """
    chosen = _field_pattern(wanted).findall(body) if wanted else []
    source = "\n  ".join(["Type:", *chosen]) if chosen else body
    try:
        parsed = _parse(source)
    except SceneError:
        parsed = _parse(_as_strict_yaml(source))
    fields = next(iter(parsed.values()), None) if isinstance(parsed, dict) else None
    if not isinstance(fields, dict):
        raise SceneError("it has no fields")
    return fields


def _as_strict_yaml(source: str) -> str:
    r"""Mend free text that YAML refuses, so that one odd name or override does not cost the whole scene.

    >>> print(_as_strict_yaml('  m_Name: [old] wall: 2\n  value: "\\uD83E\\uDDF1"'))
      m_Name: "[old] wall: 2"
      value: "🧱"
    """

    def decoded(halves: re.Match[str]) -> str:
        return bytes.fromhex(halves[0].replace(r"\u", "")).decode("utf-16-be", errors="replace")

    return _BARE_TEXT.sub(lambda found: found[1] + quoted(found[2].rstrip()), _SURROGATES.sub(decoded, source))


@cache
def _field_pattern(wanted: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a wanted field with the lines that continue it."""
    return re.compile(rf"\n  ((?:{'|'.join(wanted + PREFAB_LINKS)}):.*+(?:\n(?!  \w).*+)*+)")


def _parse(source: str) -> Any:
    """Build values from YAML events. A loader takes several times as long, and deep nesting overflows its C stack."""
    open_items: list[list[Any]] = []
    items: list[Any] = []
    try:
        for event in iter(_LOADER(source).get_event, None):
            kind = type(event)
            if kind is yaml.ScalarEvent:
                items.append(event.value)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                open_items.append(items)
                items = []
                if len(open_items) > MAX_DEPTH:
                    raise SceneError(f"its values nest more than {MAX_DEPTH} deep")
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                value = _mapping(items) if kind is yaml.MappingEndEvent else items
                items = open_items.pop()
                items.append(value)
            elif kind is yaml.AliasEvent:
                items.append(f"*{event.anchor}")  # Unity has no aliases, so this is a name.
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise SceneError(getattr(error, "problem", None) or str(error).partition("\n")[0]) from None
    return items[0] if items else None


def _mapping(items: list[Any]) -> Fields | Ref:
    fields = dict(zip(map(str, items[::2]), items[1::2], strict=True))
    if "fileID" not in fields:
        return fields
    return Ref(int(fields["fileID"]), str(fields.get("guid", "")).lower())
