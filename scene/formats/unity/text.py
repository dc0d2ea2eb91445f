"""Unity's text files: YAML bodies under headers that no YAML loader accepts as one stream."""

import re

from scene.errors import SceneError
from scene.formats.unity import records as unity
from scene.formats.unity.bodies import Bodies, read_fields
from scene.formats.unity.records import FIELDS, SCRIPT, Record, UnityFile, record_of
from scene.notes import Note
from scene.support.files import line_at

_HEADER = re.compile(r"\n--- !u!(\d{1,10}) &(-?\d{1,20})( stripped)?[ \t]*(?=\n|\Z)")
_MARKER = re.compile(r"^(<{7}|\|{7}|={7}|>{7})(?: .*)?$", re.MULTILINE)
# The references that hold a hierarchy together, which a whole file never leaves dangling.
_LINKS = re.compile(
    r"\n  (?:- component|- \d+|m_GameObject|m_Father|m_PrefabInstance|  m_TransformParent): \{fileID: (-?\d{1,20})\}"
)
_CHILDREN = re.compile(r"\n  m_Children:((?:\n  - \{fileID: -?\d{1,20}\})+)")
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
    bodies = Bodies()
    broken = []  # The lines of scripts that cannot be parsed.
    keys = [int(header[2]) for header in headers]
    ends = [*(header.start() for header in headers[1:]), len(text)]
    for header, key, end in zip(headers, keys, ends, strict=True):
        kind, body = int(header[1]), text[header.end() : end]
        fields = bodies.fields(kind, body)
        if kind not in FIELDS or key in document.records:
            continue
        try:
            document.records[key] = record_of(kind, fields or read_fields(body, FIELDS[kind]), bool(header[3]))
        except SceneError as error:
            line, counted = line + text.count("\n", counted, header.end()), header.end()
            if kind != SCRIPT:
                cause = "the file is truncated" if end == len(text) else "the file is damaged"
                raise SceneError(f"the object at line {line} cannot be read ({error}): {cause}; {_RESTORE}") from None
            broken.append(line)
    if broken:
        more = f" and {len(broken) - 1} more" if broken[1:] else ""
        document.notes.append(f"the script at line {broken[0]}{more} could not be parsed, so its fields are not used")
    ids = set(keys)
    if repeats := len(headers) - len(ids):
        repeated = f"{repeats} ids are used twice, as after a bad merge; the first of each is kept"
        document.notes.append(Note(repeated, "unread"))
    if sign := _sign_of_loss(text, _linked(bodies) - ids, document.records.get(keys[-1])):
        document.notes.append(
            Note(f"{sign}, so it is truncated or badly merged and cells may read as free; {_RESTORE}", "damaged")
        )
    return document


def _linked(bodies: Bodies) -> set[int]:
    text = bodies.distinct_text()
    linked = [*_LINKS.findall(text), *re.findall(r"-?\d+", "".join(_CHILDREN.findall(text)))]
    return {*map(int, linked), *bodies.owners} - {0}


def _sign_of_loss(text: str, absent: set[int], last: Record | None) -> str:
    """What shows that part of a file is gone, although the rest parses."""
    if absent:
        return f"the file lacks {len(absent)} of the objects that it refers to"
    closing = _LAST_FIELD.get(last.kind) if last and not last.stripped else None
    # The editor writes every field, but other programs may leave out those that have their default.
    expected = closing in ("m_SourcePrefab", "m_Father") or "m_ObjectHideFlags" in text or not text.endswith("\n")
    if last and closing and closing not in last.fields and expected:
        return f"the file's last object has no {closing}"
    return ""


def _first_side(text: str, notes: list[str]) -> str:
    """Settle merge conflicts in favour of their first side. Dropped lines are left blank, to keep line numbers."""
    if "<" not in text or ("\n<<<<<<<" not in text and not text.startswith("<<<<<<<")):  # The first test is quicker.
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
