"""STL, binary and text."""

import re
from pathlib import Path

import numpy as np

from scene.errors import SceneError, located
from scene.models.nodes import Model, Node
from scene.shapes.geometry import Geometry
from scene.support.arrays import Floats
from scene.support.files import decode, read_bytes, text_of, truncated
from scene.support.limits import check_triangles

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(path: Path) -> Model:
    """Return one node named after the file, or one for each named solid of a text file."""
    data = read_bytes(path)
    count = int.from_bytes(data[_HEADER - 4 : _HEADER], "little")
    size = _HEADER + count * _FACET.itemsize
    # A binary file may start with "solid" too, but then zeros follow.
    start = decode(data[:512], errors="replace").lstrip().lower()
    if size != len(data) and start.startswith(("solid", "<<<<<<<")) and "\0" not in start:
        check_triangles(data.count(b"endfacet"))
        return Model(_solids(text_of(data, errors="replace"), path.stem))
    if size > len(data):
        raise truncated(f"it has {len(data):,} bytes, and the {count:,} triangles in its header need {size:,}")
    check_triangles(count)
    return Model(
        [Node(path.stem, mesh=_triangle_soup(np.frombuffer(data, _FACET, count, _HEADER)["corners"].reshape(-1, 3)))]
    )


def _solids(text: str, unnamed: str) -> list[Node]:
    nodes = []
    _, *pieces = re.split(r"(?im)^[ \t]*solid\b(.*)", text)
    for name, body in zip(pieces[::2], map(str.lower, pieces[1::2]), strict=True):
        with located(f"solid {name.strip()!r}"):
            if "endsolid" not in body:
                raise truncated("there is no 'endsolid'")
            rows = re.findall(r"vertex\s+(\S+\s+\S+\s+\S+)", body.partition("endsolid")[0])
            try:
                corners = np.array(" ".join(rows).split(), dtype=np.float64).reshape(-1, 3)
            except ValueError as error:
                raise SceneError(f"a vertex is not three numbers ({str(error)[:100]})") from None
            if len(corners) != 3 * body.count("endloop"):
                raise SceneError(f"its {body.count('endloop')} facets have {len(corners)} vertices, not three each")
            nodes.append(Node(name.strip() or unnamed, mesh=_triangle_soup(corners)))
    return nodes


def _triangle_soup(corners: Floats) -> Geometry | None:
    return Geometry(corners, np.arange(len(corners)).reshape(-1, 3)) if len(corners) else None
