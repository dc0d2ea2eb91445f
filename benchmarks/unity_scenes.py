"""Seeded Unity projects with many colliders, written with all the fields that the editor writes."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

STYLES = {
    "boxes": "Bare boxes",
    "props": "Nested props with renderers and scripts",
    "prefabs": "Instances of nested prefabs",
}
_START = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
_LINKS = """\
  m_ObjectHideFlags: 0
  m_CorrespondingSourceObject: {fileID: 0}
  m_PrefabInstance: {fileID: 0}
  m_PrefabAsset: {fileID: 0}
"""
_CUBE = "{fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}"
_COLLIDER = "  m_Material: {fileID: 0}\n  m_IsTrigger: 0\n  m_Enabled: 1\n  serializedVersion: 2\n"
_RENDERER = """\
  m_Enabled: 1
  m_CastShadows: 1
  m_ReceiveShadows: 1
  m_DynamicOccludee: 1
  m_MotionVectors: 1
  m_LightProbeUsage: 1
  m_ReflectionProbeUsage: 1
  m_RayTracingMode: 2
  m_RenderingLayerMask: 1
  m_RendererPriority: 0
  m_Materials:
  - {fileID: 10303, guid: 0000000000000000f000000000000000, type: 0}
  m_StaticBatchInfo:
    firstSubMesh: 0
    subMeshCount: 0
  m_StaticBatchRoot: {fileID: 0}
  m_ProbeAnchor: {fileID: 0}
  m_LightProbeVolumeOverride: {fileID: 0}
  m_ScaleInLightmap: 1
  m_ReceiveGI: 1
  m_PreserveUVs: 0
  m_IgnoreNormalsForChartDetection: 0
  m_ImportantGI: 0
  m_StitchLightmapSeams: 1
  m_SelectedEditorRenderState: 3
  m_MinimumChartSize: 4
  m_AutoUVMaxDistance: 0.5
  m_AutoUVMaxAngle: 89
  m_LightmapParameters: {fileID: 0}
  m_SortingLayerID: 0
  m_SortingLayer: 0
  m_SortingOrder: 0
"""
_UNWALK = 8
Component = tuple[int, str, str]  # Its class's id and name, and its own fields.


class _File:
    """A scene or a prefab. The id of a Transform is the next after its GameObject's."""

    def __init__(self, random: Random, ids: Iterator[int]) -> None:
        self.random, self._ids = random, ids
        self._records: dict[int, str] = {}
        self._children: dict[int, list[int]] = {}

    def add(self, name: str, father: int, spread: float, components: list[Component]) -> int:
        """Add a GameObject somewhere near its father, and return its Transform's id."""
        key = next(self._ids)
        stretch = [round(self.random.uniform(0.5, 2), 4) if components else 1 for _ in "xyz"]
        placing = _transform(self._placing(spread), stretch, father)
        parts = dict(enumerate([(4, "Transform", placing), *components], key + 1))
        listed = "".join(f"  - component: {{fileID: {part}}}\n" for part in parts)
        self._records[key] = (
            f"--- !u!1 &{key}\nGameObject:\n{_LINKS}  serializedVersion: 6\n  m_Component:\n{listed}"
            f"  m_Layer: {_UNWALK}\n  m_Name: {name}\n  m_TagString: Untagged\n  m_Icon: {{fileID: 0}}\n"
            "  m_NavMeshLayer: 0\n  m_StaticEditorFlags: 0\n  m_IsActive: 1\n"
        )
        for part, (kind, title, fields) in parts.items():
            self._records[part] = (
                f"--- !u!{kind} &{part}\n{title}:\n{_LINKS}  m_GameObject: {{fileID: {key}}}\n{fields}"
            )
        self._children.setdefault(father, []).append(key + 1)
        return key + 1

    def instance(self, name: str, father: int, spread: float, guid: str, root: int) -> None:
        """Add an instance of the prefab whose root has this Transform."""
        key = next(self._ids)
        changes = [(root - 1, "m_Name", name), (root, "m_RootOrder", len(self._children.get(father, ())))]
        changes += [(root, path, value) for path, value in self._placing(spread).items()]
        listed = "".join(
            f"    - target: {{fileID: {target}, guid: {guid},\n        type: 3}}\n      propertyPath: {path}\n"
            f"      value: {value}\n      objectReference: {{fileID: 0}}\n"
            for target, path, value in changes
        )
        self._records[key] = (
            f"--- !u!1001 &{key}\nPrefabInstance:\n  m_ObjectHideFlags: 0\n  serializedVersion: 2\n  m_Modification:\n"
            f"    m_TransformParent: {{fileID: {father}}}\n    m_Modifications:\n{listed}    m_RemovedComponents: []\n"
            f"  m_SourcePrefab: {{fileID: 100100000, guid: {guid}, type: 3}}\n"
        )
        self._records[key + 1] = (
            f"--- !u!4 &{key + 1} stripped\nTransform:\n"
            f"  m_CorrespondingSourceObject: {{fileID: {root}, guid: {guid},\n    type: 3}}\n"
            f"  m_PrefabInstance: {{fileID: {key}}}\n  m_PrefabAsset: {{fileID: 0}}\n"
        )
        self._children.setdefault(father, []).append(key + 1)

    def prop(self) -> list[Component]:
        """What is drawn, a collider of any kind, and on every fourth a script."""
        size = round(self.random.uniform(0.3, 1), 3)
        centre = "  m_Center: {x: 0, y: 0, z: 0}\n"
        colliders = [
            _box(size),
            (135, "SphereCollider", f"{_COLLIDER}  m_Radius: {size}\n{centre}"),
            (136, "CapsuleCollider", f"{_COLLIDER}  m_Radius: {size}\n  m_Height: 2\n  m_Direction: 1\n{centre}"),
            (64, "MeshCollider", f"{_COLLIDER}  m_Convex: 0\n  m_CookingOptions: 30\n  m_Mesh: {_CUBE}\n"),
        ]
        script = (
            f"  m_Enabled: 1\n  m_EditorHideFlags: 0\n  m_Script: {{fileID: 11500000, guid: {'5c' * 16}, type: 3}}\n"
            f"  m_Name: \n  m_EditorClassIdentifier: \n  health: {self.random.randrange(500)}\n  dropRadius: {size}\n"
            f"  label: 'Loot: {self.random.randrange(50)}'\n  tint: {{r: 1, g: {size}, b: 0, a: 1}}\n"
            "  onBreak:\n    m_PersistentCalls:\n      m_Calls: []\n  drops:\n  - item: Coin\n    chance: 0.5\n"
        )
        return [
            (33, "MeshFilter", f"  m_Mesh: {_CUBE}\n"),
            (23, "MeshRenderer", _RENDERER),
            *self.random.choices(colliders, (6, 1, 1, 2)),
            *[(114, "MonoBehaviour", script)] * (self.random.random() < 0.25),
        ]

    def save(self, path: Path) -> None:
        for father, children in self._children.items():
            if father:
                listed = "".join(f"\n  - {{fileID: {child}}}" for child in children)
                self._records[father] = self._records[father].replace("m_Children: []", f"m_Children:{listed}")
        path.write_text(_START + "".join(self._records.values()), encoding="utf-8")

    def _placing(self, spread: float) -> dict[str, float]:
        x, z = (round(self.random.uniform(-spread, spread), 5) for _ in "xz")
        half_sine = self.random.uniform(-1, 1)
        turn = (0, round(half_sine, 7), 0, round((1 - half_sine**2) ** 0.5, 7))
        vectors = {"m_LocalPosition": (x, 0, z), "m_LocalRotation": turn, "m_LocalEulerAnglesHint": (0, 0, 0)}
        return {f"{name}.{'xyzw'[axis]}": part for name in vectors for axis, part in enumerate(vectors[name])}


def _transform(placing: dict[str, float], stretch: list[float], father: int) -> str:
    return (
        f"  m_LocalRotation: {{x: 0, y: {placing['m_LocalRotation.y']}, z: 0, w: {placing['m_LocalRotation.w']}}}\n"
        f"  m_LocalPosition: {{x: {placing['m_LocalPosition.x']}, y: 0, z: {placing['m_LocalPosition.z']}}}\n"
        f"  m_LocalScale: {{x: {stretch[0]}, y: {stretch[1]}, z: {stretch[2]}}}\n  m_Children: []\n"
        f"  m_Father: {{fileID: {father}}}\n  m_RootOrder: 0\n  m_LocalEulerAnglesHint: {{x: 0, y: 0, z: 0}}\n"
    )


def _box(size: float) -> Component:
    return 65, "BoxCollider", f"{_COLLIDER}  m_Size: {{x: {size}, y: 1, z: 1}}\n  m_Center: {{x: 0, y: 0, z: 0}}\n"


def make_project(folder: Path, style: str, colliders: int, seed: int = 1) -> Path:
    """Write a project in one of the `STYLES`, and return the path of its scene."""
    assets, settings = folder / "Assets", folder / "ProjectSettings"
    assets.mkdir(parents=True)
    settings.mkdir()
    layers = "".join(f"  - {name}\n" for name in ["Default", *[""] * (_UNWALK - 1), "UnWalk"])
    (settings / "TagManager.asset").write_text(f"{_START}--- !u!78 &1\nTagManager:\n  layers:\n{layers}")
    random, ids = Random(seed), count(1_000_000_000, 10)
    scene = _File(random, ids)
    prefabs = _prefabs(assets, random, ids) if style == "prefabs" else []
    made = district = room = 0
    for number in count():
        if made >= colliders:
            break
        if style != "boxes" and number % 20 == 0:
            district = district if number % 400 else scene.add(f"District {number // 400}", 0, 400, [])
            room = scene.add(f"Room ({number // 20})", district, 60, [])
        if prefabs:
            guid, root, held = random.choice(prefabs)
            scene.instance(f"Prop ({number})", room, 10, guid, root)
        else:
            scene.add(f"Prop ({number})", room, 10 if room else 400, scene.prop() if room else [_box(1)])
            held = 1
        made += held
    scene.save(assets / "Level.unity")
    return assets / "Level.unity"


def _prefabs(assets: Path, random: Random, ids: Iterator[int]) -> list[tuple[str, int, int]]:
    """Each prefab's guid, its root's Transform and its colliders. The last few hold instances of the first."""
    prefabs: list[tuple[str, int, int]] = []
    for number in range(20):
        prefab, guid = _File(random, ids), f"{random.getrandbits(128):032x}"
        root = prefab.add(f"Kit {number}", 0, 0, prefab.prop())
        inner = random.choices(prefabs[:15], k=4) if number >= 15 else []
        for inner_guid, inner_root, _ in inner:
            prefab.instance("Part", root, 2, inner_guid, inner_root)
        prefab.save(assets / f"Kit {number}.prefab")
        (assets / f"Kit {number}.prefab.meta").write_text(f"fileFormatVersion: 2\nguid: {guid}\n")
        prefabs.append((guid, root, 1 + len(inner)))
    return prefabs
