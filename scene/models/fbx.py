"""FBX 6 and 7, binary and text: the nodes, their meshes and their `layer` custom properties."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from scene.errors import SceneError, located
from scene.models.fbx_binary import MAGIC, read_binary
from scene.models.fbx_records import FbxRecord, Properties, damaged
from scene.models.fbx_text import read_text
from scene.models.fbx_transforms import UNSCALED, Scales, geometric_matrix, header_axes, local_matrix, number, vector
from scene.models.nodes import IDENTITY, NO_PARENT, Model, Node, concatenated, reading, transformed
from scene.models.polygons import polygon_mesh
from scene.shapes.geometry import Geometry
from scene.support import values
from scene.support.files import read_bytes, text_of, truncated
from scene.support.limits import MAX_DEPTH, check_triangles
from scene.support.words import listing

_FIRST_READABLE = 6000
_ROOTS = (0, "Model::Scene")  # FBX 7 knows an object by a number, and FBX 6 by its name.
_CURVED = ("Nurb", "NurbsSurface", "TrimNurbsSurface", "Patch")


def read_fbx(path: Path, *, inherit_types: bool = True) -> Model:
    """Return the nodes below the file's root. No matrix includes the header's unit or axes.

    Without `inherit_types` every node takes on its parent's whole transform, whatever its InheritType says.
    """
    return parse_fbx(read_bytes(path), inherit_types=inherit_types)


def parse_fbx(data: bytes, *, inherit_types: bool = True) -> Model:
    version, root = read_binary(data) if data.startswith(MAGIC) else read_text(text_of(data, errors="replace"))
    if version < _FIRST_READABLE:
        raise SceneError(f"FBX {version / 1000:g} is too old to read; export it again as FBX 2011 or later")
    if not root.all("Connections"):
        raise truncated("it has no Connections section")
    with reading("the FBX data"):
        header = root.all("GlobalSettings") or root.all("Objects", "GlobalSettings")
        settings = header[0].properties() if header else {}
        unit = values.positive("UnitScaleFactor", number(settings, "UnitScaleFactor", 1)) / 100
        objects = _Objects(root)
        nodes = _nodes(objects, inherit_types)
        return Model(nodes, unit, header_axes(settings), blender=b"Blender" in data[:2000], notes=objects.omissions())


class _Objects:
    """A file's models and geometries, and how they are connected."""

    def __init__(self, root: FbxRecord) -> None:
        self._models = {record.values[0]: record for record in root.all("Objects", "Model")}
        geometries = {record.values[0]: record for record in root.all("Objects", "Geometry")}
        # In FBX 6 a model holds its own mesh, under a name by which others may share it.
        for model in self._models.values():
            geometries |= {name.values[0]: model for name in model.all("NodeAttributeName")}
        self.geometries = {model: [model] if model.all("Vertices") else [] for model in self._models.values()}
        skins = {record.values[0] for record in root.all("Objects", "Deformer") if record.values[-1:] == ["Skin"]}
        self.skinned: set[FbxRecord | None] = set()  # Geometries.
        parents = {}
        for link in root.all("Connections", "C") + root.all("Connections", "Connect"):
            if link.values[0] != "OO":  # It leads to or from a property.
                continue
            child, parent = link.values[1:3]
            if child in self._models and (parent in self._models or parent in _ROOTS):
                parents[child] = None if parent in _ROOTS else parent
            elif child in skins:
                self.skinned.add(geometries.get(parent) or self._models.get(parent))
            elif child in geometries and parent in self._models:
                shown = self.geometries[self._models[parent]]
                shown += [] if geometries[child] in shown else [geometries[child]]
        self.tree = self._walk(parents)
        kinds = [kind for kind in root.all("Definitions", "ObjectType") if kind.values == ["Model"]]
        templates = [template for kind in kinds for template in kind.all("PropertyTemplate")]
        self.defaults = templates[0].properties() if templates else {}

    def _walk(self, parents: dict[Any, Any]) -> list[tuple[FbxRecord, int]]:
        """The models in the scene, depth first, each with its parent's position in the result."""
        children = defaultdict(list)
        for child, parent in parents.items():
            children[parent].append(child)
        tree: list[tuple[FbxRecord, int]] = []
        pending = [(key, NO_PARENT, 1) for key in reversed(children[None])]
        while pending:
            key, parent, depth = pending.pop()
            if depth > MAX_DEPTH:
                raise SceneError(f"node {_name(self._models[key])!r} nests more than {MAX_DEPTH} deep")
            pending += [(child, len(tree), depth + 1) for child in reversed(children[key])]
            tree.append((self._models[key], parent))
        return tree

    def omissions(self) -> tuple[str, ...]:
        """Warnings about the surfaces that give no triangles."""
        placed = dict(self.tree)
        kinds = {model: [record.values[-1] for record in (model, *shown)] for model, shown in self.geometries.items()}
        curved = [_name(model) for model in placed if any(kind in _CURVED for kind in kinds[model])]
        loose = [_name(model) for model in kinds if model not in placed and "Mesh" in kinds[model]]
        notes = {
            f"NURBS and patch surfaces are left out; convert them to polygons: {listing(curved)}": curved,
            f"meshes that are not connected to the file's scene are left out: {listing(loose)}": loose,
        }
        return tuple(note for note, names in notes.items() if names)


def _nodes(objects: _Objects, inherit_types: bool) -> list[Node]:
    triangles_in = cache(lambda geometry: int(np.maximum(_sizes(geometry) - 2, 0).sum()))
    check_triangles(sum(triangles_in(shown) for model, _ in objects.tree for shown in objects.geometries[model]))

    @cache
    def mesh_of(geometries: tuple[FbxRecord, ...], offset: bytes) -> Geometry | None:
        mesh = concatenated(_mesh(geometry) for geometry in geometries if triangles_in(geometry))
        matrix = np.frombuffer(offset).reshape(4, 4)
        return transformed(mesh, matrix) if mesh and (matrix != IDENTITY).any() else mesh

    nodes: list[Node] = []
    scales: dict[int, Scales] = {NO_PARENT: UNSCALED}
    layer_of = cache(lambda record: _layer(record.properties()))
    for model, parent in objects.tree:
        name = _name(model) or f"Node {len(nodes)}"
        with located(f"node {name!r}"):
            properties = objects.defaults | model.properties()
            geometries = objects.geometries[model]
            matrix, scales[len(nodes)] = local_matrix(properties, scales[parent] if inherit_types else UNSCALED)
            mesh = mesh_of(tuple(geometries), geometric_matrix(properties).tobytes())
            layer = _layer(properties) or next(filter(None, map(layer_of, geometries)), None)
            pivot, is_skinned = vector(properties, "RotationPivot"), not objects.skinned.isdisjoint(geometries)
            nodes.append(Node(name, parent, matrix, mesh, layer, pivot=pivot, is_skinned=is_skinned))
    return nodes


def _name(model: FbxRecord) -> str:
    return next(value for value in [*model.values, ""] if isinstance(value, str)).removeprefix("Model::")


def _sizes(geometry: FbxRecord) -> Any:
    """How many corners each polygon has. Its last is written as a negative number, which some files forget once."""
    ends = geometry.array("PolygonVertexIndex") < 0
    ends[-1:] = True
    return np.diff(np.flatnonzero(ends), prepend=-1)


def _mesh(geometry: FbxRecord) -> Geometry | None:
    coordinates = geometry.array("Vertices")
    if len(coordinates) % 3:
        raise damaged(f"{len(coordinates):,} coordinates are not three to a vertex")
    written = geometry.array("PolygonVertexIndex")
    return polygon_mesh(coordinates.reshape(-1, 3), np.where(written < 0, -1 - written, written), _sizes(geometry))


def _layer(properties: Properties) -> str | None:
    for name, written in properties.items():
        if name.lower() == "layer" and written and isinstance(written[0], str | int):
            return str(written[0]).strip() or None
    return None
