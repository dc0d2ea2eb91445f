"""Objects, their tree, and edits."""

import pickle

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pathing import Scene, SceneError, SceneObject
from scene.notes import Note
from scene.scene import assemble
from scene.shapes.transforms import rotation_matrix
from tests.support.twins import KINDS, box, random_object, random_scene


@given(st.tuples(*[st.floats(-720, 720)] * 3))
def test_euler_angles_turn_about_z_then_x_then_y(angles):
    x, y, z = angles
    expected = Rotation.from_euler("zxy", [z, x, y], degrees=True)
    assert rotation_matrix(angles) == pytest.approx(expected.as_matrix(), abs=1e-12)
    assert rotation_matrix(3 * expected.as_quat()) == pytest.approx(expected.as_matrix(), abs=1e-12)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "plane"])
@pytest.mark.parametrize("seed", range(3))
def test_the_mesh_is_closed_faces_outwards_and_lies_on_what_is_tested(kind, seed):
    level = Scene([random_object(np.random.default_rng(seed), "It", kind)])
    mesh = level["It"].mesh
    assert mesh.is_watertight
    assert mesh.volume > 0
    assert level.check_sphere(mesh.vertices, 1e-7).all()
    assert mesh.bounds.ravel() == pytest.approx(level._inner.index.bounds()[0], abs=0.03)


def test_a_box_does_not_shear_under_its_parent_but_a_mesh_does():
    group = SceneObject("Group", scale=[3, 1, 1])
    keys = {"parent": "Group", "rotation": [0, 45, 0]}
    level = Scene(
        [group, SceneObject("Box", shape="cube", **keys), SceneObject("Mesh", mesh=trimesh.creation.box(), **keys)]
    )
    assert level["Box"].mesh.extents == pytest.approx([2 * 2**0.5, 1, 2 * 2**0.5])
    assert level["Mesh"].mesh.extents == pytest.approx([3 * 2**0.5, 1, 2**0.5])


def test_a_mirroring_parent_mirrors_its_child():
    child = box("Wall", [2, 0, 1], [4, 1, 0.2], rotation=[10, 30, 20], parent="Group")
    plain, mirrored = (Scene([SceneObject("Group", scale=[x, 1, 1]), child]) for x in (1, -1))
    points = np.random.default_rng(0).uniform(-4, 4, (500, 3))
    assert (plain.check_sphere(points, 1) == mirrored.check_sphere(points * (-1, 1, 1), 1)).all()


@pytest.fixture
def walls():
    cubes = [box("Cube", [x, 0, 0], [1, 1, 1], parent="Walls") for x in (0, 3)]
    return Scene([*cubes, SceneObject("Walls", position=[0, 0, 5]), box("Cube", [9, 0, 9], [1, 1, 1])])


def test_paths_are_unique_and_serve_as_names(walls):
    assert [item.path for item in walls.objects] == ["Walls/Cube[1]", "Walls/Cube[2]", "Walls", "Cube[1]"]
    assert all(walls[item.path] is item for item in walls.objects)
    assert [item.path for item in Scene(walls.objects).objects] == [item.path for item in walls.objects]
    with pytest.raises(SceneError, match=r"3 objects are named 'Cube'.*'Walls/Cube\[2\]'"):
        walls["Cube"]
    with pytest.raises(KeyError, match="near names: 'Walls'"):
        walls["Wals"]


@given(st.lists(st.tuples(st.sampled_from(["A", "B", "A/B", "A[1]", ""]), st.integers(0, 9)), max_size=10))
def test_awkward_names_still_get_paths_of_their_own(entries):
    level = Scene()
    for name, parent in entries:
        level = level.add(SceneObject(name, parent=level.objects[parent].path if parent < len(level.objects) else None))
    assert all(level[item.path] is item for item in level.objects)
    assert Scene(level.objects)._inner.tree.parents == level._inner.tree.parents


def test_children_follow_their_parent_and_the_old_scene_stays(walls):
    spots = [[3, 0, 5], [3, 0, -5]]
    assert walls.update("Walls", position=[0, 0, -5]).check_sphere(spots, 0.1).tolist() == [False, True]
    assert not walls.update("Walls", active=False).check_sphere(spots, 0.1).any()
    assert [item.path for item in walls.remove("Walls").objects] == ["Cube"]
    assert walls.update("Walls", name="Fence")["Fence/Cube[2]"].world_position == (3, 0, 5)
    assert walls.update("Walls/Cube[2]", parent=None)["Cube[1]"].world_position == (3, 0, 0)
    assert walls.update("Cube[1]", shape="sphere", radius=2)["Cube[1]"].size is None
    assert walls.check_sphere(spots, 0.1).tolist() == [True, False]
    assert (walls.replace(target=[1, 2, 3]).target, walls.target) == ((1, 2, 3), None)


def test_a_long_run_of_edits_answers_like_a_new_scene():
    rng, level = np.random.default_rng(0), random_scene(0, count=150, most=0.6)
    points = rng.uniform(-1, 1, (300, 3)) * (8, 1, 8)
    for step in range(400):
        name = level.objects[rng.integers(len(level.objects))].path
        match step % 8:
            case 0:
                level = level.remove(name)
            case 1:
                level = level.add(random_object(rng, f"new{step}", "box", most=0.6))
            case 2:
                level = level.update(name, layer=rng.choice(["UnWalk", "Other"]), active=bool(rng.integers(2)))
            case _:
                level = level.update(name, position=rng.uniform(-7, 7, 3) * (1, 0, 1))
        if step % 57 == 0:
            assert (
                level.check_sphere(points, 0.3, "UnWalk") == Scene(level.objects).check_sphere(points, 0.3, "UnWalk")
            ).all()


def test_a_pickle_keeps_what_notes_are_about_and_drops_caches():
    notes = [Note("a road is missing", "unread", "Road"), Note("is it in cells?", "unsure", keys=("size",)), "advice"]
    level = assemble([SceneObject(shape="box")], notes=notes)
    assert level.overlap_sphere([0, 0, 0], 1)
    copy = pickle.loads(pickle.dumps(level))
    assert vars(copy._inner).keys().isdisjoint({"index", "owners", "leaks"})
    assert copy.warnings == ("is it in cells?", "advice")
    assert copy._inner.settled_by(["size"]).warnings == ("advice",)
    assert [copy.settings.concerns(note) for note in notes] == [False, True, True]


def test_scenes_are_immutable_and_pickle_whole():
    mesh, position = trimesh.creation.box(), [0, 0, 0]
    level = Scene([SceneObject("It", mesh=mesh, position=position)], settings={"costs": {"Mud": 2}})
    mesh.vertices += 50
    position[0] = 50
    level["It"].mesh.vertices[:] = 0
    assert level.check_sphere([0.5, 0, 0], 0.1)
    copy = pickle.loads(pickle.dumps(level))
    assert copy.check_sphere([0.5, 0, 0], 0.1)
    assert copy.settings == level.settings
    assert not copy["It"]._inner.geometry.vertices.flags.writeable
    for value, name in ((level, "player"), (level["It"], "layer"), (level.settings, "node_radius")):
        with pytest.raises(AttributeError):
            setattr(value, name, 1)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"postion": [0, 0, 0]}, "unknown key 'postion'; the nearest known key is 'position'"),
        ({"shape": "sphere", "radius": 0}, "radius must be above 0"),
        ({"shape": "box", "radius": 1}, "a box has no 'radius'"),
        ({"size": [1, 1, 1]}, "needs a shape"),
        ({"shape": "cone"}, "shape must be one of"),
        ({"position": [0, float("nan"), 0]}, "position must be a finite number"),
        ({"position": [0, True, 0]}, "position must be a number"),
        ({"rotation": [0, 0, 0, 0]}, "a quaternion of some length"),
        ({"vertices": np.eye(3), "faces": [[0, 1, 3]]}, r"face 0 is \[0, 1, 3\], out of range"),
        ({"vertices": np.eye(3), "faces": [[0, 1, -1]]}, "out of range"),
        ({"vertices": np.eye(3)}, "'faces' is missing"),
        ({"color": "redd"}, "such as 'red'"),
        ({"tiles": ["#.", "#"]}, "row 2 of tiles"),
    ],
)
def test_a_bad_key_is_named_with_its_object(keys, cause):
    with pytest.raises(SceneError, match=f"object 'It': .*{cause}"):
        SceneObject("It", **keys)


def test_bad_parents_are_named(walls):
    with pytest.raises(SceneError, match="cycle: A -> B -> A"):
        Scene([SceneObject("A", parent="B"), SceneObject("B", parent="A")])
    with pytest.raises(SceneError, match="cycle"):
        walls.update("Walls", parent="Walls/Cube[1]")
    with pytest.raises(SceneError, match="object 'A': parent: no object is named 'Z'"):
        Scene([SceneObject("A", parent="Z")])
    chain = [SceneObject(f"n{n}", parent=f"n{n - 1}" if n else None) for n in range(257)]
    assert len(Scene(chain[:256]).objects) == 256
    with pytest.raises(SceneError, match="more than 256 deep: n0/n1"):
        Scene(chain)


def test_a_key_like_no_other_gets_the_list():
    with pytest.raises(SceneError, match="unknown key 'via'; the keys here are 'name', 'layer'"):
        SceneObject(via=1)
    with pytest.raises(SceneError, match="the nearest known key is 'position'"):
        SceneObject(pos=1)
