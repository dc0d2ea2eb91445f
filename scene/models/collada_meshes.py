"""The triangles of a COLLADA <geometry>, from each kind of primitive."""

from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from scene.errors import SceneError, located
from scene.models.collada_data import ColladaFile, child, numbers
from scene.models.nodes import compact, concatenated
from scene.models.polygons import checked_indices, outline_triangles, strip_triangles, triangulate
from scene.shapes.geometry import Geometry
from scene.support.arrays import Floats, Ints
from scene.support.limits import check_triangles

_SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")  # Lines block nothing.


def read_geometry(document: ColladaFile, geometry: Element) -> Geometry | None:
    """One mesh with all its materials joined, or None if it has no surface."""
    faces: dict[Element, list[Ints]] = {}
    positions: dict[Element, Floats] = {}
    total = 0
    with located(f"geometry {geometry.get('name') or geometry.get('id')!r}"):
        for primitive in geometry.iterfind("mesh/*"):
            if primitive.tag not in _SURFACES or primitive.find(".//p") is None:
                continue
            vertices = document.find(child(primitive, "input[@semantic='VERTEX']").attrib["source"], "vertices")
            if vertices not in positions:
                positions[vertices] = document.positions(vertices)
            triangles = _triangles(primitive, positions[vertices])
            total += len(triangles)
            check_triangles(total)
            faces.setdefault(vertices, []).append(triangles)
        return concatenated(compact(positions[vertices], np.concatenate(found)) for vertices, found in faces.items())


def _triangles(primitive: Element, positions: Floats) -> Ints:
    # Each corner has an index for its position, and others for its normal, its colour and so on.
    stride = 1 + max(int(entry.get("offset", 0)) for entry in primitive.iterfind("input"))
    offset = int(child(primitive, "input[@semantic='VERTEX']").get("offset", 0))

    def corners_of(indices: Element) -> Ints:
        written = numbers(indices)
        if offset < 0 or len(written) % stride:
            raise SceneError(f"<{primitive.tag}> has {len(written):,} indices, which are not {stride} to a corner")
        return checked_indices(written[offset::stride], len(positions))

    runs = [corners_of(indices) for indices in primitive.iterfind("p")]
    corners = np.concatenate([np.empty(0, np.int64), *runs])
    sizes = _sizes(primitive, runs)
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise SceneError(f"<{primitive.tag}> has {len(corners):,} corners, and its faces need {sizes.sum():,.0f}")
    sizes = sizes.astype(np.int64)
    if primitive.tag in ("tristrips", "trifans"):
        return strip_triangles(corners, sizes, fans=primitive.tag == "trifans")
    pierced = [
        outline_triangles(positions, corners_of(child(polygon, "p")), [corners_of(h) for h in polygon.iterfind("h")])
        for polygon in primitive.iterfind("ph")
    ]
    if not all(map(len, pierced)):
        raise SceneError("a polygon with holes crosses itself; export the model with its faces triangulated")
    return np.concatenate([triangulate(positions, corners[np.repeat(sizes >= 3, sizes)], sizes[sizes >= 3]), *pierced])


def _sizes(primitive: Element, runs: list[Ints]) -> Any:
    """How many corners each face, strip or fan has."""
    if primitive.tag == "triangles":
        return np.full((sum(map(len, runs)) + 2) // 3, 3)
    if primitive.tag == "polylist":
        return numbers(child(primitive, "vcount"))
    return np.array([len(run) for run in runs], dtype=np.int64)
