"""Public projects, against grids that a separate importer and PhysX worked out."""

import json
from contextlib import closing

import numpy as np
import pytest

from scene.formats.load import load_scene
from scene.formats.unity.project import Project
from scene.formats.unity.records import TERRAIN_DATA
from scene.formats.writer import save_scene
from tests.support import SHARED, needs_shared
from tests.support.blender import needs_blender
from tests.support.unity import blocked_mask

pytestmark = needs_shared
UNITY = SHARED / "unity"
CASES = json.loads((UNITY / "expected.json").read_text(encoding="utf-8")) if UNITY.is_dir() else []
# That importer did not look at tags.
TAGGED = {"5_sliding_window_terrain.unity": {"player": (755, 42, 1277)}}


def opened(scene, **options):
    pytest.importorskip("UnityPy")
    return load_scene(UNITY / scene, **options)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["scene"].split("/")[1])
def test_scene_matches_cell_for_cell(case):
    level = opened(case["scene"], navigation=None if case["grid"] else "colliders")
    case = case | TAGGED.get(case["scene"].rpartition("/")[2], {})
    for end in ("player", "target"):
        assert getattr(level, end) == (case[end] and pytest.approx(case[end], abs=0.006))
    assert len(level.agents) == case["agents"]
    if case["grid"]:
        assert list(level.settings.unwalkable) == case["layers"]
        for key, value in case["grid"].items():
            assert level.settings[key] == pytest.approx(value)
    else:
        assert level.settings.size is None
    for scan in filter(lambda scan: scan and scan["grid"], (case, case.get("probe"))):
        assert sum(item.layer in scan["layers"] for item in level._inner.owners.values()) == scan["colliders_on_mask"]
        expected = np.array([list(line) for line in (UNITY / scan["mask"]).read_text().split()])
        blocked = blocked_mask(level, **scan["grid"], unwalkable=scan["layers"])
        assert blocked.shape == expected.shape
        assert (blocked == (expected == "#"))[expected != "?"].all()


def test_penalties_and_the_blend_road_are_reported(without_blender):
    warnings = "\n".join(opened("projects/lague-episode-10/Assets/Pathfinding.unity").warnings)
    assert 'ground = ["Road", "Grass"]\n[grid.costs]\nRoad = 1.0\nGrass = 1.5' in warnings
    assert "penalties are incomplete" in warnings
    assert "Assets/Models/Road.blend" in warnings


@needs_blender
def test_the_blend_road_lies_on_the_grass():
    level = opened("projects/lague-episode-10/Assets/Pathfinding.unity")
    assert "Road.blend" not in "".join(level.warnings)
    (road,) = (item.mesh for item in level.objects if item.layer == "Road" and len(item.mesh.faces))
    assert road.extents[1] < 1
    assert (np.abs(road.bounds) < 60).all()
    assert (road.extents[[0, 2]] > 40).all()


def test_model_instances_survive_saving(tmp_path):
    level = opened("projects/lague-boids/Assets/Scenes/Obstacles.unity")
    save_scene(level, tmp_path / "copy.toml")
    probe = {"center": [0, 4, 0], "size": [22, 22], "node_radius": 0.125, "unwalkable": "Obstacle"}
    assert (blocked_mask(load_scene(tmp_path / "copy.toml"), **probe) == blocked_mask(level, **probe)).all()


@pytest.mark.parametrize("kept", [60, 5000, 25000])
def test_truncated_binary_scene(tmp_path, kept):
    data = (UNITY / "projects/lague-episode-02/Assets/Pathfinding Test.unity").read_bytes()
    (tmp_path / "cut.unity").write_bytes(data[:kept])
    with pytest.raises(ValueError, match=f"truncated: it has {kept:,} of its 25,252 bytes"):
        load_scene(tmp_path / "cut.unity")


def test_a_binary_file_that_aborts_unitypy_is_a_scene_error(tmp_path):
    data = (UNITY / "projects/lague-episode-02/Assets/Pathfinding Test.unity").read_bytes()
    (tmp_path / "bad.unity").write_bytes(data.replace(b"m_LocalScale", b"m_Local\xffcale"))
    with pytest.raises(ValueError, match="binary Unity file cannot be read"):
        opened(tmp_path / "bad.unity")


def test_a_binary_terrain_knows_its_version():
    pytest.importorskip("UnityPy")
    with closing(Project(UNITY / "projects/navmesh-components/Assets/Examples/Terrains/Islands.asset")) as project:
        (terrain,) = (item for item in project.document(project.scene).records.values() if item.kind == TERRAIN_DATA)
    assert terrain.fields["m_Heightmap"]["serializedVersion"] == 3
