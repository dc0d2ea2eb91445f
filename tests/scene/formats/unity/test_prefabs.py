from itertools import pairwise

import pytest

from scene.errors import SceneError
from scene.notes import is_unread
from tests.support.unity import UNWALK, Handle, Ref, UnityProject, blocked_cells, mask, moved


@pytest.fixture
def project(tmp_path):
    return UnityProject(tmp_path)


def within(instance, original):
    return (instance ^ original) & 0x7FFFFFFFFFFFFFFF


def crate(project, **options):
    prefab = project.file("Crate.prefab", **options)
    root = prefab.cube("Crate", position=(0.5, 0, 0.5))
    box = list(prefab.records)[-1]
    return prefab, root, box, prefab.cube("Lid", parent=root, position=(0, 0, 1))


@pytest.mark.parametrize("old", [False, True])
def test_instances_keep_their_own_overrides_and_additions(project, old):
    prefab, root, box, lid = crate(project, old=old)
    if old:
        prefab.record("Prefab", m_ParentPrefab=Ref(0))
    scene = project.file("Level.unity", old=old)
    scene.grid()
    scene.instance(prefab.guid, [(99, "m_Layer", 0), (box, "m_Gone.x", 1), (box, "m_Size.x.y", 1), (box, "m_Size", 1)])
    changes = [(root.transform, "m_LocalPosition.x", 1.5), (box, "m_Size.x", 2.8), (lid.id, "m_IsActive", 0)]
    instance = scene.instance(prefab.guid, changes, parent=scene.add("Left", position=(-4, 0, 0)))
    handle = scene.placeholder(instance, prefab.guid, root)
    scene.cube("Added", parent=handle, position=(0, 0, -2))
    scene.attach(handle, "SphereCollider", m_Radius=0.2, m_Center=(0, 0, 3))
    level = scene.load()
    assert blocked_cells(level) == {(4, 4), (4, 5), (0, 4), (1, 4), (2, 4), (1, 2), (1, 7)}
    assert level["Added"].path == "Left/Crate/Added"
    assert level.warnings == ()
    assert prefab.path in level._inner.files


def test_nested_variants_are_addressed_through_their_instances(project):
    prefab, root, _, lid = crate(project)
    variant = project.file("Variant.prefab")
    inner = variant.instance(prefab.guid, [(lid.transform, "m_LocalPosition.z", 2)])
    room = project.file("Room.prefab")
    outer = room.instance(variant.guid, parent=room.add("Room", position=(1, 0, 0)))
    scene = project.file("Level.unity")
    scene.grid()
    scene.instance(room.guid, [(within(outer, within(inner, root.id)), "m_Layer", 0)])
    assert blocked_cells(scene.load()) == {(5, 6)}
    assert room.load()["Room/Crate/Lid"].world_position == (1.5, 0, 2.5)


def test_removed_components_and_objects(project):
    prefab, _, box, lid = crate(project)
    prefab.cube("Handle", parent=lid, position=(0, 0, 1))
    scene = project.file("Level.unity")
    scene.grid()
    scene.instance(prefab.guid, m_RemovedComponents=[box])
    scene.instance(prefab.guid, m_RemovedGameObjects=[lid.id], parent=scene.add("Right", position=(1, 0, 0)))
    assert blocked_cells(scene.load()) == {(4, 5), (4, 6), (5, 4)}


def test_a_grid_script_in_a_prefab(project):
    prefab = project.file("Grid.prefab")
    prefab.grid(target=Ref(0), regions=[{"terrainMask": mask(1), "terrainPenalty": 10}])
    script = list(prefab.records)[-1]
    scene = project.file("Level.unity")
    changes = {
        "gridWorldSize.y": 20,
        "unwalkableMask.m_Bits": 1 << 9,
        "target": Ref(scene.add("Flag", position=(1, 2, 3)).transform),
        "regions.Array.data[1].terrainMask.m_Bits": 16,
        "regions.Array.data[7].terrainPenalty": 1,
        "regions.Array.size": 2,
    }
    scene.instance(prefab.guid, [(script, path, value) for path, value in changes.items()])
    level = scene.load()
    assert (level.settings.size, level.settings.unwalkable, level.target) == ((8, 20), ("Layer 9",), (1, 2, 3))
    assert level.warnings[-1].endswith('Default = 2.0\n"Layer 4" = 2.0')


def test_a_missing_prefab_is_named_and_keeps_its_place(project):
    scene, guid = project.file("Level.unity"), "c" * 32
    scene.grid()
    instance = scene.instance(guid, [(11, "m_Name", "Player"), *moved(12, (2.5, 0, 0.5))])
    scene.cube(parent=scene.placeholder(instance, guid, Handle(11, 12)))
    scene.cube("Sword", parent=scene.placeholder(instance, guid, Handle(13, 14)))
    level = scene.load()
    assert (level.player, blocked_cells(level)) == ((2.5, 0, 0.5), {(6, 4)})
    prefab, sword = level.warnings
    assert is_unread(prefab)
    assert prefab.layer is None
    assert "'Player'" in prefab
    assert guid in prefab
    assert "'Player/?/Sword' on layer 'UnWalk'" in sword


def chain(project, length, copies=1):
    files = [project.file(f"P{number}.prefab") for number in range(length)]
    for upper, lower in pairwise(files):
        root = upper.add("Group") if copies > 1 else None
        for _ in range(copies):
            upper.instance(lower.guid, parent=root)
    files[-1].cube(layer=UNWALK)
    return files


def test_nesting_is_limited(project):
    files = chain(project, 258)
    assert files[1].load()["Cube"].shape == "box"
    with pytest.raises(SceneError, match=r"more than 256 deep: Assets/P0.prefab -> .* -> Assets/P257.prefab"):
        files[0].load()


def test_a_cycle_is_refused_by_its_chain(project):
    files = chain(project, 3)
    files[2].instance(files[1].guid)
    with pytest.raises(SceneError, match=r"cycle: .*P1.prefab -> Assets/P2.prefab -> Assets/P1.prefab"):
        files[0].load()


def test_an_exponential_expansion_is_refused_before_it_is_made(project):
    with pytest.raises(SceneError, match=r"prefabs expand to [\d,]+ objects and components; the limit"):
        chain(project, 40, copies=10)[0].load()


@pytest.mark.parametrize("is_missing", [True, False])
def test_an_old_scenes_whole_copy_needs_no_prefab(scene, is_missing):
    other = scene.project.file("Rebuilt.prefab")
    other.cube("Other")
    guid = "cc" * 16 if is_missing else other.guid
    gate, instance = scene.cube("Gate", position=(2.5, 0, 0.5)), scene.instance(guid)
    for key, original in zip(gate, (100000, 400000), strict=True):
        scene.records[key][1].update(m_PrefabParentObject=Ref(original, guid), m_PrefabInternal=Ref(instance))
    level = scene.load()
    assert ([item.path for item in level.objects], level.warnings) == (["A*", "Gate"], ())


@pytest.mark.parametrize("folder", ["Game/Library/PackageCache/com.example.walls@01", "Shared/walls"])
def test_a_prefab_from_a_package(tmp_path, folder):
    project = UnityProject(tmp_path / "Game")
    scene, block = project.file("Level.unity"), UnityProject(tmp_path / "Elsewhere").file("Block.prefab")
    block.cube("Block")
    block.project.save()
    (tmp_path / folder).parent.mkdir(parents=True)
    block.path.parent.rename(tmp_path / folder)
    (tmp_path / folder / "package.json").write_text("{}")
    (project.root / "Packages").mkdir()
    manifest = '{"dependencies": {"a": "1.0.0", "b": "file:../../Shared/walls", "c": "file:../..", "d": 5}}'
    (project.root / "Packages/manifest.json").write_text(manifest, encoding="utf-8-sig")
    scene.instance(block.guid)
    level = scene.load()
    assert (level["Block"].shape, level.warnings) == ("box", ())
