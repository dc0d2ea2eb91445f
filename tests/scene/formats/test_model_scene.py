"""A model as a whole scene: its ends, its axes, and the guess when it has no layers."""

import numpy as np
import pytest

from pathing import build_grid, find_path
from scene import Scene, SceneObject, load_scene, save_scene
from scene.formats.unlayered import settle_layers
from scene.notes import Note
from scene.scene import assemble
from tests.support.model_files import Gltf, obj_boxes, write
from tests.support.scene_files import ROOM


@pytest.fixture
def room(tmp_path):
    return write(tmp_path / "room.obj", ROOM)


def test_z_up_and_scale(tmp_path):
    path = write(tmp_path / "part.obj", obj_boxes(("Post", (1000, 2000, 3000), (200, 400, 6000))))
    over = write(tmp_path / "over.toml", 'base = "part.obj"')
    for source in (path, over):
        mesh = load_scene(source, up="Z", scale=0.001)["Post"].mesh
        assert mesh.bounds == pytest.approx(np.array([[-1.1, 0, -2.2], [-0.9, 6, -1.8]]))


def test_the_ends_are_the_objects_named_so(tmp_path, room):
    assert (load_scene(room).player, load_scene(room).target) == ((-3.5, 1, 0.5), None)
    nodes = [
        {"name": name, "mesh": 0, "translation": [x, 0, 1]} for x, name in enumerate(["player", "TARGET", "Target"])
    ]
    level = load_scene(write(tmp_path / "ends.glb", Gltf(nodes).glb()))
    assert (level.player, level.target) == ((0, 0, 1), (-1, 0, 1))
    assert "2 objects could be the target" in level.warnings[0]


def test_with_no_layers_the_wall_blocks_and_the_floor_and_player_do_not(room):
    level = load_scene(room)
    (note,) = level.warnings
    assert "everything is an obstacle" in note
    assert "Blender" not in note
    assert level["Player"].layer not in level.settings.unwalkable
    grid = build_grid(level)
    assert not grid.walkable[grid.cell_at((-0.5, 0, 0.5))]
    assert 7 < find_path(grid, level.player, (3.5, 0, 0.5)).length < 10


def test_blenders_options_are_named_for_its_files(tmp_path):
    gltf = Gltf([{"mesh": 0}], generator="Khronos glTF Blender I/O v4.2.57")
    (note,) = load_scene(write(tmp_path / "a.glb", gltf.glb())).warnings
    assert "Full Collection Hierarchy" in note
    assert "Custom Properties" in note
    assert "Custom Properties" in load_scene(write(tmp_path / "a.obj", "# Blender 4.2.1\n" + ROOM)).warnings[0]


@pytest.mark.parametrize(
    ("keys", "mask", "floor", "warnings"),
    [
        ("", ("Default", "UnWalk"), "auto", 1),
        ('layers = { UnWalk = "Wall*" }', ("UnWalk",), None, 0),
        ('grid = { unwalkable = "UnWalk" }', ("UnWalk",), None, 0),
        ("grid = { center = [0, 1, 0] }", ("Default", "UnWalk"), "auto", 1),
        ("grid = { size = [4, 4], floor = 2 }", ("Default", "UnWalk"), 2, 1),
        ('grid = { ground = "Ground" }\nlayers = { Ground = "Floor" }', ("Default", "UnWalk"), None, 1),
    ],
)
def test_a_scene_file_has_its_say_before_the_guess(tmp_path, room, keys, mask, floor, warnings):
    level = load_scene(write(tmp_path / "over.toml", f'base = "room.obj"\n{keys}'))
    assert (level.settings.unwalkable, level.settings.floor, len(level.warnings)) == (mask, floor, warnings)


def test_layers_given_later_replace_a_saved_guess_but_not_an_edited_mask(tmp_path, room):
    saved = tmp_path / "saved.toml"
    save_scene(load_scene(room), saved)
    level = load_scene(saved, layers={"UnWalk": "Wall*"})
    assert (level.settings.unwalkable, level.settings.floor, level.warnings) == (("UnWalk",), None, ())
    write(saved, saved.read_bytes().replace(b'["Default", "UnWalk"]', b'["Walls"]'))
    assert load_scene(saved, layers={"Walls": "Wall*"}).settings.unwalkable == ("Walls",)


@pytest.mark.parametrize(("scale", "radius"), [(1, 0.5), (150, 0.5), (200, 1), (1000, 5), (0.01, 0.001)])
def test_the_node_radius_suits_the_size(tmp_path, room, scale, radius):
    level = load_scene(room, scale=scale)
    assert level.settings.node_radius == radius
    assert (f"node_radius {radius}" in level.warnings[0]) == (radius != 0.5)
    over = write(tmp_path / "over.toml", 'base = "room.obj"\ngrid = { node_radius = 0.5 }')
    assert load_scene(over, scale=scale).settings.node_radius == 0.5


def test_a_guessed_radius_ends_with_the_guess(room):
    level = load_scene(room, scale=0.1)
    assert build_grid(level).settings.node_radius == 0.01
    assert build_grid(level, unwalkable="Default").settings.node_radius == 0.5
    assert build_grid(level, unwalkable="Default", node_radius=0.2).settings.node_radius == 0.2
    assert build_grid(level.replace(settings={"node_radius": 0.1}), unwalkable="Default").settings.node_radius == 0.1


def test_a_body_is_known_by_where_it_stands():
    objects = [
        SceneObject("Ground", shape="plane"),
        SceneObject("Seeker", shape="capsule"),
        SceneObject("Hat", shape="sphere", parent="Seeker", position=[0, 1, 0]),
        SceneObject("Crate", shape="box", center=[3, 0, 0]),
        SceneObject("Statue", shape="box", position=[0, 0, 3], layer="Characters"),
    ]
    level = settle_layers(Scene(objects, player=[0, 0, 0]))
    assert [item.name for item in level.objects if item.layer not in level.settings.unwalkable] == ["Seeker", "Hat"]


def test_an_unread_collider_counts_towards_the_mask():
    level = settle_layers(
        assemble([SceneObject(shape="plane")], notes=[Note("a mesh is missing", "unread", "Unwalkable")])
    )
    assert (level.settings.unwalkable, level.warnings) == (("Unwalkable",), ("a mesh is missing",))
