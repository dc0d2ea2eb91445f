"""Small text Unity projects, written as the editor writes them.

project = UnityProject(tmp_path)
scene = project.file("Level.unity")
scene.grid(size=(8, 8))
scene.cube("Wall", position=(0.5, 0, 0.5))
level = scene.load()
"""

import hashlib
from itertools import count
from typing import NamedTuple

import numpy as np

from scene.formats.load import load_scene

PREAMBLE = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
BUILT_IN = "0000000000000000e000000000000000"
UNWALK = 8
CLASSES = {
    "GameObject": 1,
    "Transform": 4,
    "Camera": 20,
    "MeshRenderer": 23,
    "MeshFilter": 33,
    "Mesh": 43,
    "PhysicsManager": 55,
    "BoxCollider2D": 61,
    "MeshCollider": 64,
    "BoxCollider": 65,
    "TagManager": 78,
    "MonoBehaviour": 114,
    "NavMeshProjectSettings": 126,
    "SphereCollider": 135,
    "CapsuleCollider": 136,
    "CharacterController": 143,
    "WheelCollider": 146,
    "TerrainCollider": 154,
    "TerrainData": 156,
    "OffMeshLink": 191,
    "NavMeshAgent": 195,
    "NavMeshSettings": 196,
    "NavMeshObstacle": 208,
    "Terrain": 218,
    "Prefab": 1001,
    "PrefabInstance": 1001,
}


class Ref(NamedTuple):
    id: int
    guid: str = ""


class Handle(NamedTuple):
    """The ids of a GameObject and its Transform."""

    id: int
    transform: int


def mask(bits):
    return {"serializedVersion": 2, "m_Bits": bits}


def _lines(fields, indent):
    """Tuples are vectors, as in `{x: 1, y: 2}`."""
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            yield f"{indent}{name}:"
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list) and value:
            yield f"{indent}{name}:"
            for item in value:
                lines = list(_lines(item, indent + "  ")) if isinstance(item, dict) else [_inline(item)]
                yield from [f"{indent}- {lines[0].lstrip()}", *lines[1:]]
        else:
            yield f"{indent}{name}: {_inline(value)}"


def _inline(value):
    if isinstance(value, Ref):
        return f"{{fileID: {value.id}" + (f", guid: {value.guid}, type: 3}}" if value.guid else "}")
    if isinstance(value, tuple):
        return "{" + ", ".join(f"{axis}: {part}" for axis, part in zip("xyzw", value, strict=False)) + "}"
    return str(value)


class UnityProject:
    def __init__(self, root, layers=None):
        self.root, self.files = root, []
        names = {0: "Default", UNWALK: "UnWalk"} | (layers or {})
        self.settings("TagManager", "TagManager", layers=[names.get(bit, "") for bit in range(32)])

    def settings(self, name, kind, **fields):
        path = self.root / "ProjectSettings" / f"{name}.asset"
        path.parent.mkdir(parents=True, exist_ok=True)
        body = "\n".join(_lines({kind: fields}, ""))
        path.write_text(f"{PREAMBLE}--- !u!{CLASSES[kind]} &1\n{body}\n", encoding="utf-8")

    def asset(self, name, content, **meta):
        """Write a file under Assets with its .meta, and return its guid."""
        path, guid = self.root / "Assets" / name, hashlib.md5(name.encode()).hexdigest()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        lines = _lines({"fileFormatVersion": 2, "guid": guid, **meta}, "")
        path.with_name(f"{path.name}.meta").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return guid

    def file(self, name, *, old=False):
        """A scene, prefab or asset to fill. `old` uses the prefab names from before Unity 2018.3."""
        self.files.append(UnityFile(self, name, old))
        return self.files[-1]

    def save(self):
        for file in self.files:
            self.asset(file.name, file.text())


class UnityFile:
    def __init__(self, project, name, old):
        self.project, self.name, self.old, self.records = project, name, old, {}
        self.path, self.guid = project.root / "Assets" / name, project.asset(name, PREAMBLE)
        self._ids = count(int(self.guid[:12], 16), 7919)

    def record(self, kind, *, stripped=False, **fields):
        key = next(self._ids)
        self.records[key] = kind, fields if stripped else {"m_ObjectHideFlags": 0} | fields, stripped
        return key

    def add(self, name, *, layer=0, active=1, parent=None, position=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1)):
        key = self.record("GameObject", m_Component=[], m_Layer=layer, m_Name=name, m_IsActive=active)
        local = {"m_LocalRotation": rotation, "m_LocalPosition": position, "m_LocalScale": scale}
        father = Ref(parent.transform if parent else 0)
        return Handle(key, self.attach(Handle(key, 0), "Transform", **local, m_Father=father))

    def set(self, owner, **fields):
        """Give a GameObject more fields of its own, such as a tag."""
        self.records[owner.id][1].update(fields)
        return owner

    def attach(self, owner, kind, **fields):
        if kind in ("BoxCollider", "SphereCollider", "CapsuleCollider", "CharacterController"):
            fields.setdefault("m_Center", (0, 0, 0))
        key = self.record(kind, m_GameObject=Ref(owner.id), **fields)
        self.records[owner.id][1].get("m_Component", []).append({"component": Ref(key)})
        return key

    def cube(self, name="Cube", *, layer=UNWALK, size=(0.8, 0.8, 0.8), **keys):
        owner = self.add(name, layer=layer, **keys)
        self.attach(owner, "BoxCollider", m_IsTrigger=0, m_Enabled=1, m_Size=size)
        return owner

    def grid(self, *, size=(8, 8), radius=0.5, bits=1 << UNWALK, position=(0, 0, 0), **fields):
        owner = self.add("A*", position=position)
        self.attach(owner, "MonoBehaviour", unwalkableMask=mask(bits), gridWorldSize=size, nodeRadius=radius, **fields)
        return owner

    def instance(self, guid, changes=(), *, parent=None, **lists):
        """`changes` are (id in the source, property path, value or Ref); `lists` are m_Removed… ids."""
        overrides = [
            {"target": Ref(target, guid), "propertyPath": path}
            | (
                {"value": "", "objectReference": new}
                if isinstance(new, Ref)
                else {"value": new, "objectReference": Ref(0)}
            )
            for target, path, new in changes
        ]
        modification = {"m_TransformParent": Ref(parent.transform if parent else 0), "m_Modifications": overrides}
        modification |= {name: [Ref(key, guid) for key in keys] for name, keys in lists.items()}
        kind, source = ("Prefab", "m_ParentPrefab") if self.old else ("PrefabInstance", "m_SourcePrefab")
        return self.record(kind, m_Modification=modification, **{source: Ref(100100000, guid)})

    def placeholder(self, instance, guid, original):
        """Stripped records for an object inside an instance, so that things can be attached to it."""
        names = ("m_PrefabParentObject", "m_PrefabInternal")
        names = names if self.old else ("m_CorrespondingSourceObject", "m_PrefabInstance")
        return Handle(
            *(
                self.record(kind, stripped=True, **{names[0]: Ref(key, guid), names[1]: Ref(instance)})
                for kind, key in zip(("GameObject", "Transform"), original, strict=True)
            )
        )

    def text(self):
        return PREAMBLE + "".join(
            "\n".join([f"--- !u!{CLASSES[kind]} &{key}{' stripped' * stripped}", *_lines({kind: fields}, ""), ""])
            for key, (kind, fields, stripped) in self.records.items()
        )

    def load(self, **options):
        self.project.save()
        return load_scene(self.path, **options)


def moved(transform, position):
    """The overrides that put an instance somewhere."""
    return [(transform, f"m_LocalPosition.{axis}", value) for axis, value in zip("xyz", position, strict=True)]


def blocked_mask(level, **overrides):
    """The tutorial's scan, by [x, z], with nothing but `check_sphere`."""
    grid = level.settings.overridden(overrides)
    x, z = (
        middle - size / 2 + (2 * np.arange(round(size / (2 * grid.node_radius))) + 1) * grid.node_radius
        for middle, size in zip(grid.center[::2], grid.size, strict=True)
    )
    centres = np.stack(np.broadcast_arrays(x[:, None], grid.center[1], z), axis=-1)
    return level.check_sphere(centres.reshape(-1, 3), grid.node_radius, grid.unwalkable).reshape(len(x), len(z))


def blocked_cells(level, **overrides):
    return set(map(tuple, np.argwhere(blocked_mask(level, **overrides)).tolist()))
