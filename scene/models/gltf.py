"""glTF and GLB: nodes under their own names, instances, and `layer` custom properties."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from scene.errors import SceneError, located
from scene.models.gltf_data import GltfFile
from scene.models.nodes import IDENTITY, NO_PARENT, Model, Node, affine, compact, concatenated, reading, transformed
from scene.models.polygons import strip_triangles
from scene.shapes.geometry import Geometry
from scene.shapes.transforms import rotation_matrix
from scene.support import values
from scene.support.arrays import Floats, Ints
from scene.support.limits import MAX_DEPTH, check_triangles
from scene.support.words import chained

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_DRACO, _INSTANCING = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"


def read_gltf(path: Path) -> Model:
    """Return the file's default scene. Morph targets are not applied, and a skin only places its mesh."""
    with reading("the glTF data"):
        document = GltfFile(path)
        tree = _walk(document)
        triangles_in = cache(lambda mesh: sum(_triangle_count(document, part) for part in _parts(document, mesh)))
        entries = [document.entry("nodes", index) for index, _ in tree]
        check_triangles(sum(triangles_in(keys["mesh"]) * _copies(document, keys) for keys in entries if "mesh" in keys))

        mesh_at = cache(lambda mesh: concatenated(_geometry(document, part) for part in _parts(document, mesh)))
        nodes: list[Node] = []
        copies: list[Node] = []
        for (index, parent), keys in zip(tree, entries, strict=True):
            source = document.entry("meshes", keys["mesh"]) if "mesh" in keys else {}
            name = str(keys.get("name") or source.get("name") or f"Node {index}")
            with located(f"node {name!r}"), reading("its data"):
                mesh = mesh_at(keys["mesh"]) if source else None
                color = _color(document, source) if mesh else None
                if mesh and _instancing(keys):
                    copies += [Node(name, len(nodes), at, mesh, color=color) for at in _placements(document, keys)]
                    mesh = None
                nodes.append(Node(name, parent, _matrix(keys), mesh, _layer(keys) or _layer(source), color))
        _place_skins(document, tree, nodes)
        scenes = sum(bool(scene.get("nodes")) for scene in document.keys.get("scenes", []))
        return Model(
            nodes + copies,
            blender="blender" in str(document.keys["asset"].get("generator")).lower(),
            notes=(f"the file holds {scenes} scenes, and only its default one is read",) if scenes > 1 else (),
        )


def _walk(document: GltfFile) -> list[tuple[int, int]]:
    """The scene's nodes, depth first: each one's index in the file, and its parent's position in the result."""
    if document.keys.get("scenes"):
        roots = document.entry("scenes", document.keys.get("scene", 0)).get("nodes", [])
    else:
        nodes = document.keys.get("nodes", [])
        roots = sorted(set(range(len(nodes))).difference(*(keys.get("children", ()) for keys in nodes)))
    tree: list[tuple[int, int]] = []
    seen: set[int] = set()
    pending = [(root, NO_PARENT, 1) for root in reversed(roots)]
    while pending:
        index, parent, depth = pending.pop()
        children = document.entry("nodes", index).get("children", [])
        if index in seen or depth > MAX_DEPTH:
            fault = "is its own ancestor or has two parents" if index in seen else f"nests more than {MAX_DEPTH} deep"
            raise SceneError(f"node {index} {fault}: {_chain(document, tree, index, parent)}")
        seen.add(index)
        pending += [(child, len(tree), depth + 1) for child in reversed(children)]
        tree.append((index, parent))
    return tree


def _chain(document: GltfFile, tree: list[tuple[int, int]], index: int, parent: int) -> str:
    chain = [index]
    while parent != NO_PARENT:
        index, parent = tree[parent]
        chain.append(index)
    names = [repr(document.entry("nodes", index).get("name", index)) for index in reversed(chain)]
    return chained(names)


def _parts(document: GltfFile, mesh: Any) -> list[dict[str, Any]]:
    """A mesh's primitives, less points and lines, which block nothing."""
    parts = document.entry("meshes", mesh)["primitives"]
    return [part for part in parts if part.get("mode") not in range(_TRIANGLES) and "POSITION" in part["attributes"]]


def _triangle_count(document: GltfFile, part: dict[str, Any]) -> int:
    corners = document.count(part.get("indices", part["attributes"]["POSITION"]))
    return max(corners - 2, 0) if part.get("mode") in (_STRIP, _FAN) else corners // 3


def _geometry(document: GltfFile, part: dict[str, Any]) -> Geometry | None:
    positions = part["attributes"]["POSITION"]
    if _DRACO in part.get("extensions", ()):
        if find_spec("DracoPy"):
            points, faces = _decompressed(document.view(part["extensions"][_DRACO]["bufferView"]))
            return compact(document.scaled(positions, points), faces)
        if "bufferView" not in document.entry("accessors", positions):  # Otherwise there is plain data too.
            raise SceneError("its mesh is Draco-compressed; run `pip install DracoPy`, or export it uncompressed")
    vertices = document.array(positions, "VEC3")
    corners = document.array(part["indices"], "SCALAR")[:, 0] if "indices" in part else np.arange(len(vertices))
    return compact(vertices, _faces(corners.astype(np.int64, casting="safe"), part.get("mode", _TRIANGLES)))


def _faces(corners: Ints, mode: Any) -> Ints:
    if mode == _TRIANGLES:
        return corners.reshape(-1, 3)
    if mode not in (_STRIP, _FAN):
        raise values.wrong("a primitive's mode", "from 0 to 6", mode)
    return strip_triangles(corners, np.array([len(corners)]), fans=mode == _FAN)


def _decompressed(data: memoryview) -> tuple[Floats, Ints]:
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except Exception as error:  # Its errors share no narrower base.
        raise SceneError(f"its Draco-compressed mesh is damaged ({error})") from None
    return np.asarray(mesh.points), np.asarray(mesh.faces, dtype=np.int64)


def _matrix(keys: dict[str, Any]) -> Floats:
    if "matrix" in keys:
        entries = [values.number("each entry of matrix", entry) for entry in keys["matrix"]]
        columns = np.array(entries).reshape(4, 4)
        return affine(columns[:3, :3].T, entries[12:15])
    if keys.keys().isdisjoint(("translation", "rotation", "scale")):
        return IDENTITY
    turn = values.numbers("rotation", keys.get("rotation", (0.0, 0.0, 0.0, 1.0)), "xyzw")
    if not any(turn):
        raise values.wrong("rotation", "a quaternion of some length", turn)
    linear = rotation_matrix(turn) * values.vector("scale", keys.get("scale", (1.0, 1.0, 1.0)))
    return affine(linear, values.vector("translation", keys.get("translation", (0.0, 0.0, 0.0))))


def _place_skins(document: GltfFile, tree: list[tuple[int, int]], nodes: list[Node]) -> None:
    """A skinned mesh is placed by its joints, not its node. At rest they all agree, so the first is used."""
    positions = {index: position for position, (index, _) in enumerate(tree)}
    skinned = [(position, keys) for i, position in positions.items() if "skin" in (keys := document.entry("nodes", i))]
    world = Model(nodes).world_matrices() if skinned else []
    for position, keys in skinned:
        node, skin = nodes[position], document.entry("skins", keys["skin"])
        if node.mesh and skin["joints"][0] in positions:
            matrix = np.linalg.pinv(world[position]) @ world[positions[skin["joints"][0]]]
            if "inverseBindMatrices" in skin:
                matrix = matrix @ document.array(skin["inverseBindMatrices"], "MAT4")[0].reshape(4, 4).T
            nodes[position] = replace(node, mesh=transformed(node.mesh, matrix), is_skinned=True)


def _instancing(keys: dict[str, Any]) -> dict[str, Any]:
    """The accessors that place a node's GPU instances, by the name of the node's own key."""
    attributes = keys.get("extensions", {}).get(_INSTANCING, {}).get("attributes", {})
    return {name.lower(): attributes[name] for name in ("TRANSLATION", "ROTATION", "SCALE") if name in attributes}


def _copies(document: GltfFile, keys: dict[str, Any]) -> int:
    return max(map(document.count, _instancing(keys).values()), default=1)


def _placements(document: GltfFile, keys: dict[str, Any]) -> Iterator[Floats]:
    accessors = _instancing(keys)
    arrays = [document.array(index, "VEC4" if key == "rotation" else "VEC3") for key, index in accessors.items()]
    for rows in zip(*arrays, strict=True):
        yield _matrix(dict(zip(accessors, rows, strict=True)))


def _layer(keys: dict[str, Any]) -> str | None:
    extras = keys.get("extras")
    for key, value in extras.items() if isinstance(extras, dict) else ():
        if values.folded(key) == "layer" and isinstance(value, str | int):
            return str(value).strip() or None
    return None


def _color(document: GltfFile, mesh: dict[str, Any]) -> str | None:
    """The first material's plain colour. Whatever is wrong with a material, it only costs the colour."""
    try:
        surface = document.entry("materials", mesh["primitives"][0]["material"])["pbrMetallicRoughness"]
        linear = values.vector("color", surface["baseColorFactor"][:3])
    except (LookupError, TypeError, SceneError):
        return None
    if "baseColorTexture" in surface:
        return None
    return "#" + "".join(f"{round(255 * min(max(level, 0), 1) ** (1 / 2.2)):02x}" for level in linear)
