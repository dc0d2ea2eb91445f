"""Wavefront OBJ. Materials and textures are never opened."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np

from scene.errors import SceneError, located
from scene.models.nodes import NO_PARENT, Model, Node, compact, concatenated, named_like_unwalk
from scene.models.polygons import triangulate
from scene.support.arrays import Floats, Ints
from scene.support.files import read_bytes, text_of, truncated
from scene.support.limits import MAX_MAGNITUDE, MAX_TRIANGLES, check_triangles

_CHUNK = 1 << 20  # Bytes.
_BATCH = 5000  # Lines.
_EDGE = re.compile(r"\s*+f\s++\S++[ \t]++\S++[ \t]*+\n")  # How some exporters write a loose edge, which blocks nothing.
_Mark = tuple[str, int]  # A name, with its first face.


def read_obj(path: Path, *, split: Literal["o", "g"] | None = None) -> Model:
    """Return a node for each `o` line, or each `g` line; by default `o`, unless the file has only groups.

    By default, too, the groups of a file's only object are its children, if there are several. Otherwise a group
    counts only if it is named like UnWalk: an object that is all in it gets that layer, and a part becomes a child.
    Groups of one name are one node. Faces before the first such line are named `default` when split by `g`,
    and after the file otherwise.
    """
    data = read_bytes(path)
    _check_size(data)
    lines = _Lines(text_of(data, errors="replace"))  # Some exporters write comments in a local code page.
    if not lines.faces:
        raise SceneError("there are no faces (`f` lines), so the file is truncated or holds only points and curves")
    vertices = lines.parsed(lines.vertices, _positions, "a vertex of three finite numbers")
    corners, sizes = lines.parsed(lines.faces, _corners, "a face of three or more vertex numbers")
    corners = _from_zero(corners, sizes, lines)
    triangles = triangulate(vertices, corners, sizes)

    objects = lines.marks["o"]
    nodes: list[Node] = []
    if not split and len(objects) == 1 and objects[0][1] == 0 and len(dict(lines.marks["g"])) > 1:
        nodes.append(Node(objects[0][0] or path.stem))
    by = split or ("o" if objects and not nodes else "g")
    parent = 0 if nodes else NO_PARENT
    marks = [("default" if split == "g" else path.stem, 0), *lines.marks[by]]
    starts = np.append(0, np.cumsum(sizes - 2))
    runs: dict[tuple[str, int], dict[str, list[Ints]]] = defaultdict(lambda: defaultdict(list))
    for count, group, first, last in _runs(marks, lines.groups if by == "o" else [], len(sizes)):
        name = marks[count][0] or marks[0][0]
        part = group if named_like_unwalk(group) and not named_like_unwalk(name) else ""
        runs[name, count if by == "o" else 0][part].append(triangles[starts[first] : starts[last]])
    for (name, _), parts in runs.items():
        with located(f"object {name!r}"):
            meshes = {part: compact(vertices, np.concatenate(faces)) for part, faces in parts.items()}
        if "" in meshes:
            own = len(nodes)
            nodes.append(Node(name, parent, mesh=meshes.pop("")))
            nodes += [Node(part, own, mesh=mesh) for part, mesh in meshes.items()]
        else:
            nodes.append(Node(name, parent, mesh=concatenated(meshes.values()), layer="UnWalk"))
    return Model(nodes, blender=b"# Blender" in data[:20], notes=lines.notes())


def _runs(marks: list[_Mark], groups: list[_Mark], faces: int) -> Iterator[tuple[int, str, int, int]]:
    """Each stretch of faces under one mark and in one group: the mark's position, the group, its start and its end."""
    mark_at = {face: count for count, (_, face) in enumerate(marks)}
    group_at = {face: name for name, face in groups}
    count, group = 0, ""
    for first, last in pairwise(sorted({*mark_at, *group_at, faces})):
        count, group = mark_at.get(first, count), group_at.get(first, group)
        yield count, group, first, last


def _check_size(data: bytes) -> None:
    """Refuse too many triangles before parsing, which takes many times the file's size in memory."""
    faces = data.count(b"\nf ")
    check_triangles(faces)
    if data.count(b" ") - 2 * faces > MAX_TRIANGLES:  # Polygons may make up the rest, so count their corners.
        triangles = 0
        for start in range(0, len(data), _CHUNK):
            lines = re.findall(rb"\nf ([^#\n]*)", data[start : start + _CHUNK])
            triangles += len(b" ".join(lines).split()) - 2 * len(lines)
        check_triangles(triangles)


class _Lines:
    """A file's lines, sorted by kind. Vertices and faces are kept as text, to be converted in bulk."""

    def __init__(self, text: str) -> None:
        if "\\\n" in text:  # It continues a line, unless it ends a comment or a name, as it may a Windows path.
            text = re.sub(r"(?m)^[ \t]*[vf]\s(?:[^#\n]*\\\n)+", lambda line: line[0].replace("\\\n", " "), text)
        self._data = text.encode()
        self.vertices: list[str] = []
        self.faces: list[str] = []
        self.vertices_before: list[int] = []  # For each face, as a negative index counts back from there.
        self.marks: dict[str, list[_Mark]] = {"o": [], "g": []}
        self.groups: list[_Mark] = []  # The `g` marks, and a nameless one wherever an object ends its group.
        self._outer = False  # Whether the present group holds whole objects.
        self.curved = False
        self.last = ""  # The kind of the last line of geometry.
        for line in self._all():
            words = line.split(None, 1)
            kind = words[0] if words else ""
            if kind == "v":
                self.vertices.append(line)
            elif kind == "f" and not _EDGE.fullmatch(line):
                self.faces.append(line)
                self.vertices_before.append(len(self.vertices))
            elif kind in self.marks:
                self.marks[kind].append((line.strip()[1:].strip(), len(self.faces)))
                self._follow_groups(kind)
            elif kind == "surf":
                self.curved = True
            elif kind not in ("f", "l", "p", "curv"):
                continue
            self.last = kind

    def _follow_groups(self, kind: str) -> None:
        """A group that starts just before an object holds those that follow. Any other ends with its own object."""
        if kind == "g":
            self.groups.append(self.marks["g"][-1])
            self._outer = False
        elif self.groups and self.groups[-1][1] == len(self.faces):
            self._outer = True
        elif not self._outer:
            self.groups.append(("", len(self.faces)))

    def parsed(self, lines: list[str], parse: Callable[[list[str]], Any], expected: str) -> Any:
        """Convert all the lines at once; if that fails, halve them until the culprit is found."""
        try:
            return parse(lines)
        except ValueError:
            while len(lines) > 1:
                try:
                    parse(lines[: len(lines) // 2])
                    lines = lines[len(lines) // 2 :]
                except ValueError:
                    lines = lines[: len(lines) // 2]
        if not lines[0].endswith("\n"):
            raise truncated(f"its last line is {lines[0][:60]!r}")
        raise SceneError(f"line {self.number_of(lines[0])}: {lines[0].strip()[:60]!r} is not {expected}")

    def number_of(self, line: str) -> int:
        return next(number for number, other in enumerate(self._all(), 1) if other == line)

    def _all(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8")  # StringIO would take four bytes a character.

    def notes(self) -> tuple[str, ...]:
        notes = {
            "free-form (NURBS) surfaces are left out; export them as polygons": self.curved,
            "the file ends with vertices that have no faces, so it may be truncated": self.last in ("v", "o"),
        }
        return tuple(note for note, applies in notes.items() if applies)


def _batches(lines: list[str]) -> Iterator[list[str]]:
    """Ctrl-C cannot stop numpy's parser, so it is given a little at a time."""
    return (lines[start : start + _BATCH] for start in range(0, len(lines), _BATCH))


def _positions(lines: list[str]) -> Floats:
    batches = (np.loadtxt(batch, usecols=(1, 2, 3), ndmin=2) for batch in _batches(lines))
    vertices = np.concatenate([np.empty((0, 3)), *batches])
    if not (np.abs(vertices) <= MAX_MAGNITUDE).all():
        raise ValueError
    return vertices


def _corners(lines: list[str]) -> tuple[Ints, Ints]:
    """The faces' vertex numbers end to end, and how many each face has."""
    numbers = np.concatenate([_numbers(batch) for batch in _batches(lines)])
    starts = np.flatnonzero(numbers == 0)
    sizes = np.diff(starts, append=numbers.size) - 1
    if len(sizes) != len(lines) or sizes.min() < 3:
        raise ValueError
    return numbers[numbers != 0], sizes


def _numbers(lines: list[str]) -> Ints:
    """The faces' vertex numbers, with a 0 before each face, as no vertex has that number."""
    bare = re.sub(r"/\S*", "", re.sub("#.*", "", "".join(lines)))
    if re.search("[.eEnN]", bare):  # Before numpy 2.3, a fraction, an exponent or nan would be cut to an integer.
        raise ValueError
    return np.loadtxt([bare.replace("f", "0").replace("\n", " ")], np.int64, ndmin=1)


def _from_zero(corners: Ints, sizes: Ints, lines: _Lines) -> Ints:
    indices = np.where(corners > 0, corners - 1, corners + np.repeat(lines.vertices_before, sizes))
    out_of_range = np.flatnonzero((indices < 0) | (indices >= len(lines.vertices)))
    if out_of_range.size:
        line = lines.faces[np.searchsorted(np.cumsum(sizes), out_of_range[0], side="right")]
        raise SceneError(
            f"line {lines.number_of(line)}: face index {corners[out_of_range[0]]} is out of range: "
            f"there are {len(lines.vertices)} vertices"
        )
    return indices
