"""COLLADA (.dae): the nodes of the file's scene, with its unit and its up axis."""

import math
from dataclasses import replace
from functools import cache, reduce
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from scene.errors import SceneError, located
from scene.models.collada_data import ColladaFile, child, exactly, numbers
from scene.models.collada_meshes import read_geometry
from scene.models.nodes import IDENTITY, NO_PARENT, Z_UP, Model, Node, affine, concatenated, reading, transformed
from scene.shapes.geometry import Geometry
from scene.shapes.transforms import rotation_matrix
from scene.support import values
from scene.support.arrays import Floats
from scene.support.limits import MAX_DEPTH, check_triangles
from scene.support.words import chained, listing

_AXES = {"x_up": np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), "y_up": IDENTITY[:3, :3], "z_up": Z_UP}
_MAX_NODES = 1_000_000


def read_collada(path: Path) -> Model:
    """Return the file's scene. Morph targets are not applied, a skin only places its mesh, and no other file opens."""
    document = ColladaFile(path)
    with reading("the COLLADA data"):
        root = document.root
        unit = root.find("asset/unit")
        metres = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
        up = values.keyword("up_axis", root.findtext("asset/up_axis", "").strip() or "Y_UP", _AXES)
        shown = root.find("scene/instance_visual_scene")
        scene = root.find(".//visual_scene") if shown is None else document.find(shown.attrib["url"], "visual_scene")
        tree = _Tree(document)
        nodes = [] if scene is None else tree.nodes(scene)
        notes = tuple(f"{cause}: {listing(names)}" for cause, names in tree.left_out.items())
        return Model(nodes, values.positive("the unit", metres), _AXES[up], notes=notes)


class _Tree:
    """Expands a scene's instances. `left_out` gains the names of the nodes that each warning is about."""

    def __init__(self, document: ColladaFile) -> None:
        self._document = document
        self._geometry = cache(lambda geometry: read_geometry(document, geometry))
        self._sizes: dict[Element, tuple[int, int]] = {}
        self.left_out: dict[str, dict[str, None]] = {}

    def nodes(self, scene: Element) -> list[Node]:
        self._measure([scene])
        plain = cache(self._plain)
        placed: list[Element] = []
        nodes: list[Node] = []
        pending = [(element, NO_PARENT) for element in reversed(self._children(scene))]
        while pending:
            element, parent = pending.pop()
            pending += [(below, len(nodes)) for below in reversed(self._children(element))]
            placed.append(element)
            nodes.append(replace(plain(element), parent=parent))
        self._place_skins(placed, nodes)
        return nodes

    def _measure(self, chain: list[Element]) -> tuple[int, int]:
        """Count the nodes and triangles from the last of a chain down, so that limits refuse before any is copied."""
        element = chain[-1]
        if element in chain[:-1] or len(chain) > MAX_DEPTH + 1:
            fault = "form a cycle" if element in chain[:-1] else f"nest more than {MAX_DEPTH} deep"
            raise SceneError(f"its nodes {fault}: {chained([repr(_name(link)) for link in chain[1:]])}")
        if element not in self._sizes:
            nodes = 1
            meshes = [self._mesh(instance) for instance in self._instances(element, "geometry", "controller")]
            triangles = sum(len(mesh.faces) for mesh in meshes if mesh)
            for below in self._children(element):
                more_nodes, more_triangles = self._measure([*chain, below])
                nodes += more_nodes
                triangles += more_triangles
            check_triangles(triangles)
            if nodes > _MAX_NODES:
                raise SceneError(f"there are at least {nodes:,} nodes after instancing; the limit is {_MAX_NODES:,}")
            self._sizes[element] = nodes, triangles
        return self._sizes[element]

    def _instances(self, node: Element, *kinds: str) -> list[Element]:
        """The elements of these kinds that a node shows."""
        found = []
        for kind in kinds:
            for url in (instance.attrib["url"] for instance in node.iterfind(f"instance_{kind}")):
                if url.find("#") > 0:
                    self._leave_out("parts kept in other files are left out; export the model as one file", node)
                else:
                    found.append(self._document.find(url, kind))
        if any(element.find("brep") is not None for element in found):
            self._leave_out("B-rep surfaces are left out; convert them to polygons", node)
        return found

    def _children(self, node: Element) -> list[Element]:
        return self._instances(node, "node") + node.findall("node")

    def _mesh(self, shown: Element) -> Geometry | None:
        """The mesh of a geometry, or the one that a controller deforms. A skin may deform a morph."""
        for deformer in ("skin", "morph"):
            if (found := shown.find(deformer)) is not None:
                shown = self._document.find(found.attrib["source"], "geometry", "controller")
        return self._geometry(shown)

    def _plain(self, node: Element) -> Node:
        """A node without its parent or its skins."""
        with located(f"node {_name(node)!r}"):
            if any(numbers(skew)[:1].any() for skew in node.iterfind("skew")):
                self._leave_out("<skew> is not applied; export the transforms as matrices", node)
            steps = [_STEPS[element.tag](element) for element in node if element.tag in _STEPS]
            shown = self._instances(node, "geometry", "controller")
            mesh = concatenated(self._mesh(element) for element in shown if element.find("skin") is None)
            return Node(_name(node), matrix=reduce(np.matmul, steps, IDENTITY), mesh=mesh)

    def _place_skins(self, placed: list[Element], nodes: list[Node]) -> None:
        """A skinned mesh is placed by its joints, not its node. At rest they all agree, so the first is used."""
        skinned = [
            (position, controller)
            for position, element in enumerate(placed)
            for controller in self._instances(element, "controller")
            if controller.find("skin") is not None
        ]
        if not skinned:
            return
        world = Model(nodes).world_matrices()
        joints = {element.get(key): at for key in ("id", "sid") for element, at in zip(placed, world, strict=True)}
        for position, controller in skinned:
            if mesh := self._mesh(controller):
                matrix = np.linalg.pinv(world[position]) @ self._rest_pose(child(controller, "skin"), joints)
                joined = concatenated([nodes[position].mesh, transformed(mesh, matrix)])
                nodes[position] = replace(nodes[position], mesh=joined, is_skinned=True)

    def _rest_pose(self, skin: Element, joints: dict[str | None, Floats]) -> Floats:
        """The matrix from a skinned mesh's coordinates to the scene's."""
        matrix = reduce(np.matmul, map(_matrix, skin.iterfind("bind_shape_matrix")), IDENTITY)
        inputs = child(skin, "joints")
        names = "".join(self._document.source(inputs, "JOINT").itertext()).split()
        if not names or names[0] not in joints:
            return matrix
        inverse_binds = numbers(child(self._document.source(inputs, "INV_BIND_MATRIX"), "float_array"))
        return joints[names[0]] @ inverse_binds[:16].reshape(4, 4) @ matrix

    def _leave_out(self, cause: str, node: Element) -> None:
        self.left_out.setdefault(cause, {})[_name(node)] = None


def _name(node: Element) -> str:
    return node.get("name") or node.get("id") or node.get("sid") or "Node"


def _matrix(element: Element) -> Floats:
    rows = exactly(16, element).reshape(4, 4)
    return affine(rows[:3, :3], rows[:3, 3].tolist())


def _rotate(element: Element) -> Floats:
    *axis, degrees = exactly(4, element).tolist()
    length = math.hypot(*axis)
    if not length:
        return IDENTITY
    half = math.radians(degrees) / 2
    return affine(rotation_matrix([*(part / length * math.sin(half) for part in axis), math.cos(half)]))


def _look_at(element: Element) -> Floats:
    """A node looks along its -Z."""
    eye, interest, up = exactly(9, element).reshape(3, 3)
    back = eye - interest
    right = np.cross(up, back)
    axes = np.column_stack([right, np.cross(back, right), back])
    return affine(axes / np.linalg.norm(axes, axis=0) if right.any() else np.eye(3), eye.tolist())


# The (4, 4) matrix of each kind of step in a node's transform.
_STEPS = {
    "matrix": _matrix,
    "translate": lambda element: affine(np.eye(3), exactly(3, element).tolist()),
    "rotate": _rotate,
    "scale": lambda element: affine(np.diag(exactly(3, element))),
    "lookat": _look_at,
}
