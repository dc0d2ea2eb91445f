import random
import shutil
import sys

import numpy as np
import pytest

from scene import Scene, SceneError, load_scene
from scene.formats.unity.importer import Importer
from scene.models import blend, blender
from tests.support.blender import make_blend_files, needs_blender
from tests.support.model_files import write

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return make_blend_files(tmp_path_factory.mktemp("模型 files"))


@pytest.fixture
def exports(monkeypatch):
    """The files that Blender has been started on."""
    started = []
    monkeypatch.setattr(blend, "export", lambda path, seconds: started.append(path) or blender.export(path, seconds))
    return started


@needs_blender
def test_a_level_has_its_modifiers_layers_and_ends_and_its_script_is_not_run(files):
    level = load_scene(files / "level.blend")
    assert level["Fence 墙"].mesh.bounds == pytest.approx(np.array([[-3.5, 2.5, -2.5], [-0.5, 3.5, -1.5]]), abs=1e-5)
    assert [level[name].layer for name in ("Fence 墙", "Pond", "Player")] == ["UnWalk", "Water", "Default"]
    assert level.player == pytest.approx((-4, 0, 0))
    assert ["scripts and drivers are not run" in warning for warning in level.warnings] == [True]
    assert not list(files.glob("*.ran"))


@needs_blender
def test_the_cache_goes_by_content_and_is_checked(files, tmp_path, exports, empty_cache):
    copy = shutil.copy(files / "tower.blend", tmp_path / "-copy.BLEND")
    heights = [load_scene(path)["Tower"].mesh.extents[1] for path in (files / "tower.blend", copy)]
    assert (heights, len(exports)) == (pytest.approx([4, 4]), 1)
    (entry,) = (empty_cache / "blend").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"Tower", b"Power"))
    assert (load_scene(copy)["Tower"].name, len(exports)) == ("Tower", 2)


@needs_blender
def test_a_linked_library_is_followed_as_it_changes(files, tmp_path, exports):
    folder = shutil.copytree(files, tmp_path / "moved")
    heights = [load_scene(folder / "linking.blend")["Crate_L_props.blend"].mesh.extents[1] for _ in range(2)]
    (folder / "tall.blend").replace(folder / "props.blend")
    heights.append(load_scene(folder / "linking.blend")["Crate_L_props.blend"].mesh.extents[1])
    assert (heights, len(exports)) == (pytest.approx([1, 1, 5]), 2)
    (folder / "props.blend").unlink()
    assert "left out: 'props.blend'" in load_scene(folder / "linking.blend").warnings[0]


@needs_blender
def test_in_unity_a_camera_counts_unless_an_old_table_lacks_it(files, tmp_path):
    def names(settings):
        write(tmp_path / "Keep.blend.meta", f"guid: 1\nModelImporter:\n  {settings}\n")
        records = Importer(shutil.copy(files / "tower.blend", tmp_path / "Keep.blend"), "1").records()
        return sorted(record.fields["m_Name"] for record in records.values() if "m_Name" in record.fields)

    assert names("internalIDToNameTable: []") == ["Camera", "Keep", "Tower"]
    assert names("fileIDToRecycleName:\n    100000: //RootNode\n    4300000: Tower") == ["Keep"]


@needs_blender
def test_a_file_from_a_newer_blender_is_doubted_and_not_cached(files, tmp_path, empty_cache):
    data = (files / "tower.blend").read_bytes()
    if not data.startswith(b"BLENDER-v"):
        pytest.skip("this Blender writes another header")
    level = load_scene(write(tmp_path / "a.blend", b"BLENDER-v909" + data[12:]))
    assert "Blender 9.9 saved it" in level.warnings[0]
    assert not empty_cache.exists()


@needs_blender
def test_fuzz_gives_a_scene_or_a_scene_error(files, tmp_path):
    data = (files / "tower.blend").read_bytes()
    refused = 0
    for seed in range(3):
        dice = random.Random(seed)
        content = np.frombuffer(data, np.uint8).copy()
        for _ in range(30**seed):
            content[dice.randrange(12, len(data))] = dice.randrange(256)
        path = write(tmp_path / f"{seed}.blend", content.tobytes()[: None if seed else len(data) // 2])
        try:
            assert isinstance(load_scene(path), Scene)
        except SceneError as error:
            assert str(error).startswith(f"{path}: ")
            assert "\n" not in str(error)
            refused += 1
    assert refused


@needs_blender
def test_the_time_limit(files, monkeypatch):
    monkeypatch.setattr(blend, "_SECONDS", -1)
    with pytest.raises(SceneError, match=r"tower\.blend: Blender did not finish"):
        load_scene(files / "tower.blend")


def test_without_blender_the_message_says_how_to_get_it(tmp_path, without_blender):
    with pytest.raises(SceneError, match=r"a\.blend: .*install it from blender\.org, or set UNWALK_BLENDER"):
        load_scene(write(tmp_path / "a.blend", "BLENDER-v402"))


def test_where_blender_is_looked_for(tmp_path, monkeypatch):
    for version in ("4.2", "4.10", "3.6"):
        write(tmp_path / f"Blender Foundation/Blender {version}/blender.exe", "")
    monkeypatch.delenv("UNWALK_BLENDER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    with monkeypatch.context() as other_system:
        other_system.setattr(sys, "platform", "linux")  # Any but macOS reads the variable.
        assert blender.find_blender().parent.name == "Blender 4.10"
    monkeypatch.setenv("UNWALK_BLENDER", sys.executable)
    assert blender.find_blender().samefile(sys.executable)
    monkeypatch.setenv("UNWALK_BLENDER", str(tmp_path))
    with pytest.raises(SceneError, match="not a program"):
        blender.find_blender()


def test_a_model_that_fails_is_not_exported_again_for_each_mesh(tmp_path, without_blender, exports):
    write(tmp_path / "Keep.blend.meta", "guid: 1\nModelImporter:\n  internalIDToNameTable: []\n")
    importer = Importer(write(tmp_path / "Keep.blend", "BLENDER"), "1")
    for key in (1, 2):
        with pytest.raises(SceneError, match=r"^a \.blend file is read through Blender"):
            importer.mesh(key)
    assert len(exports) == 1
