"""A model file as Unity's importer sees it: its scale, pivots and root, and the ids that scenes know its parts by."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import xxhash

from scene.errors import SceneError, located
from scene.formats.model_scene import split_transform
from scene.formats.unity import records as unity
from scene.formats.unity.bodies import read_fields
from scene.formats.unity.records import GAME_OBJECT, MESH, MESH_COLLIDER, NULL, TRANSFORM, Fields, Record, Ref
from scene.models.load import READERS, read_model
from scene.models.nodes import IDENTITY, MIRROR, NO_PARENT, Model, Node, affine, transformed
from scene.shapes.geometry import Geometry
from scene.support.arrays import Floats
from scene.support.files import read_bytes, text_of
from scene.support.limits import MAX_DEPTH

_ROOT_NAME = "//RootNode"
_TYPES = {
    GAME_OBJECT: "GameObject",
    TRANSFORM: "Transform",
    MESH: "Mesh",
    MESH_COLLIDER: "MeshCollider",
    unity.MESH_FILTER: "MeshFilter",
    unity.MESH_RENDERER: "MeshRenderer",
}
_SETTINGS = ("meshes", "fileIDToRecycleName", "internalIDToNameTable", "fileIdsGeneration", "animationType")
# Unity splits an OBJ by its groups, and its Transforms can inherit a scale in only one way.
_READER_OPTIONS: dict[str, dict[str, object]] = {".obj": {"split": "g"}, ".fbx": {"inherit_types": False}}


class Importer:
    """A model with the settings in its .meta file. Errors give the cause; the caller adds the file's name."""

    def __init__(self, path: Path, guid: str) -> None:
        self.path = path
        self.guid = guid
        with located("its .meta file"):
            meta = text_of(read_bytes(path.with_name(f"{path.name}.meta")), errors="replace")
            # glTF comes in through packages, whose settings and ids are their own.
            self.native = "\nModelImporter:" in meta
            body = meta[meta.find("\nModelImporter:") :]
            fields = read_fields(body, _SETTINGS) if self.native and "\n  " in body else {}
            self._settings = fields | unity.table(fields, "meshes")
            self._named_ids = _name_table(fields)
            # Only the Unity versions from before Blender 2.80 write this table, and it lists every object.
            self._from_old_blender = path.suffix.lower() == ".blend" and bool(fields.get("fileIDToRecycleName"))
            self._scale = unity.number(self._settings, "globalScale", 1)
            self._full_paths = unity.whole(self._settings, "fileIdsGeneration", 1) >= 2
        self.adds_colliders = unity.flag(self._settings, "addColliders")
        self.notes: tuple[str, ...] = ()

    @property
    def root_ids(self) -> tuple[int, int]:
        """The ids of the root's GameObject and Transform, which are known even if the model cannot be read."""
        return self._id(GAME_OBJECT, _ROOT_NAME, "", Counter()), self._id(TRANSFORM, _ROOT_NAME, "", Counter())

    def mesh(self, key: int) -> Geometry:
        distinct = set(self._meshes.values())
        if key not in self._meshes and len(distinct) > 1:
            raise SceneError(f"none of its {len(distinct)} meshes has this id; export the mesh to a file of its own")
        return self._meshes.get(key) or distinct.pop()

    def records(self) -> dict[int, Record]:
        """The model as the prefab that Unity makes of it."""
        records: dict[int, Record] = {}
        used: Counter[object] = Counter()
        mesh_ids = {mesh: key for key, mesh in self._meshes.items()}
        placed: list[tuple[Ref, str]] = []  # Each part's Transform, and its path below the root.
        for part, unique in zip(self._parts, _unique_names(self._parts), strict=True):
            is_root = part.parent == NO_PARENT
            father, path = (NULL, "") if is_root else (placed[part.parent][0], f"{placed[part.parent][1]}/{unique}")
            if path.count("/") > MAX_DEPTH:
                raise SceneError(f"its nodes nest more than {MAX_DEPTH} deep")
            name = _ROOT_NAME if is_root else self._listed_name(GAME_OBJECT, unique, part)
            owner, transform = (Ref(self._id(kind, name, path, used)) for kind in (GAME_OBJECT, TRANSFORM))
            placed.append((transform, path))
            records[owner.id] = Record(GAME_OBJECT, {"m_Name": self.path.stem if is_root else unique})
            records[transform.id] = Record(TRANSFORM, {"m_GameObject": owner, "m_Father": father} | _local(part.matrix))
            if part.mesh:
                fields = {"m_GameObject": owner, "m_Mesh": Ref(mesh_ids[part.mesh], self.guid)}
                colliders = [MESH_COLLIDER] if self.adds_colliders else []
                # A rigged mesh gets a SkinnedMeshRenderer in place of these, which no bake uses.
                is_rigged = part.is_skinned and unity.flag(self._settings, "animationType", True)
                for kind in colliders if is_rigged else (unity.MESH_FILTER, unity.MESH_RENDERER, *colliders):
                    records[self._id(kind, name, path, used)] = Record(kind, fields)
        return records

    @cached_property
    def _meshes(self) -> dict[int, Geometry]:
        used: Counter[object] = Counter()
        meshes = {}
        for part, unique in zip(self._parts, _unique_names(self._parts), strict=True):
            if part.mesh:
                meshes[_hashed(MESH, part.name, used)] = part.mesh
                meshes[self._id(MESH, self._listed_name(MESH, unique, part), None, used)] = part.mesh
                meshes.setdefault(_hashed(MESH, unique, Counter()), part.mesh)
        return meshes

    def _listed_name(self, kind: int, unique: str, part: Node) -> str:
        """The name that the .meta file's table has for a part. It may list a namesake under its own name once more."""
        names = [unique, part.name]
        if self._from_old_blender or (kind == MESH and self.path.suffix.lower() == ".blend"):
            names.append(re.sub(rb"\W", b"_", part.name.encode()).decode())  # As exported before Blender 2.80.
        return next((name for name in names if (kind, name) in self._named_ids), part.name)

    def _id(self, kind: int, name: str, path: str | None, used: Counter[object]) -> int:
        """The id from the .meta file's table, or else the hash of a path. Namesakes are counted in `used`."""
        listed = self._named_ids.get((kind, name), [])
        turn = used[kind, name]
        used[kind, name] += 1
        if turn < len(listed):
            return listed[turn]
        if path is None:
            return _hashed(kind, name, Counter({f"Type:Mesh->{name}": turn}))
        component = "" if kind == GAME_OBJECT else f"/{_TYPES[kind]}"
        return _hashed(kind, f"{_ROOT_NAME}/root{path}{component}" if self._full_paths else _ROOT_NAME + path, used)

    @cached_property
    def _parts(self) -> list[Node]:
        """A node for each GameObject. Matrices are in metres and still right-handed; meshes are ready to collide."""
        suffix = self.path.suffix.lower()
        model = self._model
        if isinstance(model, str):
            raise SceneError(model)
        self.notes = model.notes
        if unity.flag(self._settings, "bakeAxisConversion"):
            self.notes += ("Bake Axis Conversion is not applied, so its colliders may be turned wrongly",)
        # A .meta file from before the option existed has the whole factor in its globalScale.
        uses_unit = unity.flag(self._settings, "useFileScale", "globalScale" not in self._settings)
        # Unity takes a COLLADA file's unit for a metre, whatever the file says.
        parts = _parts_of(model, self._scale * (model.unit if uses_unit and suffix != ".dae" else 1))
        if self._from_old_blender:
            parts = self._without_unlisted(parts)
        tops = sum(part.parent == NO_PARENT for part in parts)
        if tops == 1 and suffix != ".obj" and not unity.flag(self._settings, "preserveHierarchy"):
            return parts
        return [Node(""), *(replace(part, parent=part.parent + 1) for part in parts)]

    @cached_property
    def _model(self) -> Model | str:
        """The model, or why it cannot be read, so that Blender is not started again for each mesh."""
        suffix = self.path.suffix.lower()
        try:
            if suffix not in READERS:
                read_bytes(self.path)
                return f"{suffix} models are not read; export it as FBX"
            return read_model(self.path, **_READER_OPTIONS.get(suffix, {}))
        except SceneError as error:
            return str(error)

    def _without_unlisted(self, parts: list[Node]) -> list[Node]:
        """Before Blender 2.80, Unity's export left out cameras and lights, so a lone mesh beside them was the root."""
        parents = {part.parent for part in parts}
        positions = {NO_PARENT: NO_PARENT}
        kept: list[Node] = []
        for position, part in enumerate(parts):
            listed = (GAME_OBJECT, self._listed_name(GAME_OBJECT, part.name, part)) in self._named_ids
            if listed or part.mesh or position in parents:
                positions[position] = len(kept)
                kept.append(replace(part, parent=positions[part.parent]))
        return kept


def _unique_names(parts: list[Node]) -> list[str]:
    """Unity numbers the later of siblings that share a name.

    >>> _unique_names([Node("Door"), Node("Door"), Node("Door", 0), Node("Door")])
    ['Door', 'Door 1', 'Door', 'Door 2']
    """
    names = []
    taken: set[tuple[int, str]] = set()
    numbers: Counter[tuple[int, str]] = Counter()
    for part in parts:
        name = part.name
        while (part.parent, name) in taken:
            numbers[part.parent, part.name] += 1
            name = f"{part.name} {numbers[part.parent, part.name]}"
        taken.add((part.parent, name))
        names.append(name)
    return names


def _parts_of(model: Model, scale: float) -> list[Node]:
    """Move each node's origin to its rotation pivot, as Unity does.

    A file with another axis up is stood upright by its top nodes' transforms, and its meshes stay as they are.
    """
    parts: list[Node] = []
    upright = IDENTITY if model.axes[1, 1] == 1 else affine(model.axes)
    to_metres = MIRROR @ affine(np.eye(3) * scale)
    placed = cache(lambda mesh, *pivot: transformed(mesh, to_metres @ _from_pivot(np.array(pivot))))
    for node in model.nodes:
        above = upright if node.parent == NO_PARENT else _from_pivot(model.nodes[node.parent].pivot)
        matrix = above @ node.matrix
        origin = (matrix[:3, :3] @ node.pivot + matrix[:3, 3]) * scale
        mesh = placed(node.mesh, *node.pivot.tolist()) if node.mesh else None
        parts.append(
            Node(node.name, node.parent, affine(matrix[:3, :3], origin.tolist()), mesh, is_skinned=node.is_skinned)
        )
    return parts


def _from_pivot(pivot: Floats) -> Floats:
    return affine(np.eye(3), (-pivot).tolist())


def _local(matrix: Floats) -> Fields:
    """A Transform's fields. Unity cannot hold a shear either, so only the lengths of sheared axes are kept."""
    keys = {"scale": np.linalg.norm(matrix[:3, :3], axis=0).tolist()} | split_transform(matrix)[0]
    names = {"position": "m_LocalPosition", "rotation": "m_LocalRotation", "scale": "m_LocalScale"}
    return {names[key]: dict(zip("xyzw", value, strict=False)) for key, value in keys.items() if value}


def _hashed(kind: int, path: str, used: Counter[object]) -> int:
    """The id that Unity 2019 and later derive from a type and a path.

    >>> _hashed(GAME_OBJECT, "//RootNode/root", Counter())
    919132149155446097
    """
    text = f"Type:{_TYPES[kind]}->{path}"
    used[text] += 1
    return int.from_bytes(xxhash.xxh64(f"{text}{used[text] - 1}".encode(errors="replace")).digest(), signed=True)


def _name_table(fields: Fields) -> dict[tuple[int, str], list[int]]:
    """The ids that an older .meta file lists for each class and name."""
    ids = defaultdict(list)
    for written, name in unity.table(fields, "fileIDToRecycleName").items():
        key = unity.whole({"an id": written}, "an id")
        ids[key // 100_000, str(name)].append(key)
    for entry in unity.entries(fields, "internalIDToNameTable"):
        for kind in unity.table(entry, "first"):
            ids[unity.whole({"a class": kind}, "a class"), str(entry.get("second"))].append(
                unity.whole(entry["first"], kind)
            )
    return dict(ids)
