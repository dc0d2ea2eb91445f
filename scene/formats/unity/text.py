"""Unity's text files: YAML bodies under headers that no YAML loader accepts as one stream."""

import re
from functools import cache
from typing import Any

import yaml

from scene.errors import SceneError
from scene.formats.unity import records as unity
from scene.formats.unity.records import FIELDS, PREFAB_LINKS, SCRIPT, Fields, Record, Ref, UnityFile, record_of
from scene.notes import Note
from scene.support.files import line_at
from scene.support.limits import MAX_DEPTH
from scene.support.syntax import quoted

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HEADER = re.compile(r"\n--- !u!(\d{1,10}) &(-?\d{1,20})( stripped)?[ \t]*(?=\n|\Z)")
_MARKER = re.compile(r"^(<{7}|\|{7}|={7}|>{7})(?: .*)?$", re.MULTILINE)
# The references that hold a hierarchy together, which a whole file never leaves dangling.
_LINKS = re.compile(
    r"\n  (?:- component|- \d+|m_GameObject|m_Father|m_PrefabInstance|  m_TransformParent): \{fileID: (-?\d{1,20})\}"
)
_CHILDREN = re.compile(r"\n  m_Children:((?:\n  - \{fileID: -?\d{1,20}\})+)")
_BARE_TEXT = re.compile(r"^( +(?:m_Name|value): )([^'\"\n].*)", re.MULTILINE)
_PAIR = r"(?:fileID: -?\d{1,20}|(?:[xyzw]|guid|type): -?\w[\w.+-]*)"
_PLAIN = re.compile(rf"\n  (\w+): (?:(-?\w[\w.+-]*(?: [\w.()+-]+)*)|\{{({_PAIR}(?:, {_PAIR})*)\}})\n?", re.ASCII)
_SURROGATES = re.compile(r"(?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+")
# The last field that is read of each class.
_LAST_FIELD = {
    unity.GAME_OBJECT: "m_IsActive",
    unity.MESH_COLLIDER: "m_Mesh",
    unity.TERRAIN: "m_TerrainData",
    unity.INSTANCE: "m_SourcePrefab",
    **dict.fromkeys(unity.TRANSFORMS, "m_Father"),
    **dict.fromkeys((unity.BOX, unity.SPHERE, unity.CAPSULE, unity.CHARACTER), "m_Center"),
}
_RESTORE = "restore it from version control, or save it again in Unity"


def read_text(text: str) -> UnityFile:
    """Return the records of a text scene, prefab or asset. Every value in them is still a string."""
    document = UnityFile()
    text = _first_side(text, document.notes)
    headers = list(_HEADER.finditer(text))
    if not headers:
        raise SceneError(f"the file holds no Unity objects, so it seems to be truncated; {_RESTORE}")
    if text.count("\n---") > len(headers) or not text.endswith("\n"):
        _check_ends(text, headers[-1].end())
    line, counted = 1, 0  # The line at offset `counted`, so that no text is counted twice.
    broken = []  # The lines of scripts that cannot be parsed.
    ids = {int(header[2]) for header in headers}
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), len(text)], strict=True):
        kind, key = int(header[1]), int(header[2])
        if kind not in FIELDS or key in document.records:
            continue
        try:
            fields = read_fields(text[header.end() : end], FIELDS[kind])
            document.records[key] = record_of(kind, fields, stripped=bool(header[3]))
        except SceneError as error:
            line, counted = line + text.count("\n", counted, header.end()), header.end()
            if kind != SCRIPT:
                cause = "the file is truncated" if end == len(text) else "the file is damaged"
                raise SceneError(f"the object at line {line} cannot be read ({error}): {cause}; {_RESTORE}") from None
            broken.append(line)
    if broken:
        more = f" and {len(broken) - 1} more" if broken[1:] else ""
        document.notes.append(f"the script at line {broken[0]}{more} could not be parsed, so its fields are not used")
    if repeats := len(headers) - len(ids):
        repeated = f"{repeats} ids are used twice, as after a bad merge; the first of each is kept"
        document.notes.append(Note(repeated, "unread"))
    if sign := _sign_of_loss(text, ids, document.records.get(int(headers[-1][2]))):
        document.notes.append(
            Note(f"{sign}, so it is truncated or badly merged and cells may read as free; {_RESTORE}", "damaged")
        )
    return document


def _sign_of_loss(text: str, ids: set[int], last: Record | None) -> str:
    """What shows that part of a file is gone, although the rest parses."""
    linked = [*_LINKS.findall(text), *re.findall(r"-?\d+", "".join(_CHILDREN.findall(text)))]
    if absent := set(map(int, linked)) - ids - {0}:
        return f"the file lacks {len(absent)} of the objects that it refers to"
    closing = _LAST_FIELD.get(last.kind) if last and not last.stripped else None
    # The editor writes every field, but other programs may leave out those that have their default.
    expected = closing in ("m_SourcePrefab", "m_Father") or "m_ObjectHideFlags" in text or not text.endswith("\n")
    if last and closing and closing not in last.fields and expected:
        return f"the file's last object has no {closing}"
    return ""


def read_fields(body: str, wanted: tuple[str, ...] | None) -> Fields:
    """Return the fields under the one type name in `body`, parsing only those that are wanted (None for all).

    >>> read_fields("Light:\\n  m_Name: No\\n  m_Range: 5\\n  m_Cookie: {fileID: 7}\\n", ("m_Name", "m_Cookie"))
    {'m_Name': 'No', 'm_Cookie': Ref(id=7, guid='')}
    """
    chosen = _field_pattern(wanted).findall(body) if wanted else []
    if plain := _plain_fields(chosen):
        return plain
    source = f"Type:{''.join(chosen)}" if chosen else body
    try:
        parsed = _parse(source)
    except SceneError:
        parsed = _parse(_as_strict_yaml(source))
    fields = next(iter(parsed.values()), None) if isinstance(parsed, dict) else None
    if not isinstance(fields, dict):
        raise SceneError("it has no fields")
    return fields


def _plain_fields(chosen: list[str]) -> Fields | None:
    """The fields, if each is one line of a word, a vector or a reference. Most are, and YAML takes twice as long."""
    fields: Fields = {}
    for line in chosen:
        if not (match := _PLAIN.fullmatch(line)):
            return None
        name, scalar, pairs = match.groups()
        fields[name] = scalar or _mapping(pairs.replace(",", ":").split(": "))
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
    return re.compile(rf"\n  (?:{'|'.join(wanted + PREFAB_LINKS)}):.*(?:\n(?!  \w).*)*")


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


def _first_side(text: str, notes: list[str]) -> str:
    """Settle merge conflicts in favour of their first side. Dropped lines are left blank, to keep line numbers."""
    if "\n<<<<<<<" not in text and not text.startswith("<<<<<<<"):
        return text
    lines, first = text.split("\n"), 0
    depth = dropped_at = 0  # How many conflicts are open, and which of them is past its first side.
    for row, line in enumerate(lines):
        marker = line[0] if _MARKER.match(line) else ""
        if marker == "<":
            depth, first = depth + 1, first or row + 1
        elif marker == ">" and depth:
            dropped_at = 0 if dropped_at == depth else dropped_at
            depth -= 1
        elif marker:
            dropped_at = dropped_at or depth
        if marker or dropped_at:
            lines[row] = ""
    if first:
        conflict = f"line {first} starts an unresolved merge conflict; the first side is used: resolve it"
        notes.append(Note(conflict, "unread"))
    return "\n".join(lines)


def _check_ends(text: str, last_body: int) -> None:
    """Refuse a header that is not whole, and a last line that stops short."""
    for start in re.finditer(r"\n--- !u", text):
        if not _HEADER.match(text, start.start()):
            line = line_at(text, start.end())
            raise SceneError(f"line {line} is not a whole header: the file is truncated or damaged; {_RESTORE}")
    last_line = text[last_body:].rpartition("\n")[2]
    has_value = re.fullmatch(r" +(- |[^:]+: (?=.)|\w*(?:Name|Identifier): ).*|.*['\"}]", last_line)
    if not text.endswith("\n") and (not has_value or last_line.count("{") > last_line.count("}")):
        raise SceneError(f"the file stops in the middle of a line, so it is truncated; {_RESTORE}")
