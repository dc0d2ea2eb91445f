"""The quick ways to make and edit large scenes, each against the slow one, and how their work grows."""

import gc
import json
import math
import random
from fnmatch import fnmatchcase

import numpy as np
import pytest
import trimesh

from pathing import Scene, SceneError, SceneObject, load_scene
from scene.formats.object_columns import read_in_columns
from scene.hierarchy import ROOT, Hierarchy
from scene.objects import given_keys, with_keys
from scene.scene import assemble
from scene.shapes.solids import solid_of
from scene.shapes.transforms import pose_of
from scene.support import values
from tests.support.counting import growth
from tests.support.twins import KINDS, random_object

NAMES = ["a", "A", "b", "", "a[1]", "a[2]", "a/b", "b/a[1]", "c", "d", "é", "ab"]


def outcome(read, *arguments, **keywords):
    try:
        return repr(read(*arguments, **keywords))
    except SceneError as error:
        return str(error)


def test_objects_placed_together_stand_where_they_do_one_by_one():
    rng, objects = np.random.default_rng(0), []
    for number in range(200):
        keys = given_keys(random_object(rng, f"o{number}", KINDS[number % len(KINDS)]))
        if "mesh" in keys and number > 50:
            keys["mesh"] = objects[number % len(KINDS)]._inner.geometry
        if number % 7 == 0:
            keys["rotation"] = rng.normal(size=4) if number > 150 else (0, -0.0, 0)
        objects.append(SceneObject(**keys | {"parent": f"o{rng.integers(number)}" if number > 30 else None}))
    level = Scene(objects)
    for item in level.objects:
        pose = pose_of(item.position, item.rotation, item.scale, item.parent and level[item.parent]._inner.pose)
        alone, together = solid_of(item, pose), item._inner.solid
        for one, other in zip(
            (*pose, alone.bounds, *alone.triangles()),
            (*item._inner.pose, together.bounds, *together.triangles()),
            strict=True,
        ):
            assert np.array_equal(one, other)
        assert (alone.kind, alone.filling, alone.layer) == (together.kind, together.filling, together.layer)


def test_the_object_that_reaches_too_far_is_named():
    near = [SceneObject(f"Near{number}", shape="box") for number in range(3)]
    with pytest.raises(SceneError, match="'Far' reaches beyond"):
        Scene([*near, SceneObject("Far", shape="sphere", radius=1e9, scale=1e9), *near])


def test_plain_lists_are_read_as_any_numbers_are():
    generator = random.Random(0)
    parts = [0, 1, -2, 0.5, -0.0, 1e15, 2.5, 3.0, 1e16, 10**400, math.nan, -math.inf, True, "1", None, np.float32(2)]
    for _ in range(3000):
        value = generator.choice([list, tuple])(generator.choices(parts, k=generator.randint(2, 4)))
        assert outcome(values.vector, "k", value) == outcome(values.numbers, "k", value, "xyz")
        assert outcome(values.stretch, "k", value) == outcome(values.numbers, "k", value, "xyz")
        if any(value):
            assert outcome(values.rotation, "k", value) == outcome(values.numbers, "k", value, "xyz", "xyzw")
        for form in ("xyz", "xz"):
            slow = outcome(values.numbers, "k", value, form, each=values.not_negative)
            assert outcome(values.lengths, "k", value, form) == slow


def test_objects_read_in_columns_are_those_read_one_by_one():
    generator, quick = random.Random(0), 0
    triples = [[1, 2.5, 3], [0.0, -0.0, 7.25], [4, 5, 6]]
    usual = dict.fromkeys(["position", "rotation", "scale", "center", "size"], triples)
    usual |= {"name": NAMES, "layer": [" Wall", "b"], "color": ["Red"], "active": [True, False], "radius": [1, 0.5]}
    odd = [None, True, "", "x", 2, -1, [1, 2], [0, 0, 0, 1], {"x": 1, "y": 2, "z": 3}, [[1], 2, 3]]
    odd += [[1, part, 3] for part in (-1, True, "2", None, math.nan, math.inf, 1e15, -(10**15) - 1, 10**400)]
    for _ in range(1500):
        keys = generator.sample(list(usual), generator.randint(1, 4))
        shape = generator.choice([{"shape": "box"}, {"shape": "Cube"}, {"shape": "sphere"}, {"shape": "plane"}, {}])
        tables = [shape | {key: generator.choice(usual[key]) for key in keys} for _ in range(10)]
        if generator.random() < 0.7:
            generator.choice(tables)[generator.choice([*keys, "shape"])] = generator.choice(odd)
        for table, item in zip(tables, read_in_columns(tables), strict=True):
            if item is not None:
                quick += 1
                assert repr(vars(item)) == repr(vars(SceneObject(**table)))
    assert quick > 4000


def test_the_first_bad_object_among_many_is_named(tmp_path):
    tables = [{"name": f"B{number}", "shape": "box", "size": [1, 1, 1]} for number in range(20)]
    tables[12]["size"], tables[15]["name"] = [1, -1, 1], 7
    (tmp_path / "level.json").write_text(json.dumps({"objects": tables}))
    with pytest.raises(SceneError, match="object 13 'B12': size must be 0 or more, not -1"):
        load_scene(tmp_path / "level.json")


@pytest.mark.parametrize("keys", [{"position": [1, 0, 0]}, {"active": False}, {"layer": "C"}, {"shape": None}])
@pytest.mark.parametrize("name", ["Top", "Under"])
def test_an_edited_scene_has_the_layers_of_one_made_afresh(name, keys):
    top, under = SceneObject("Top", layer="A", shape="box"), SceneObject("Under", layer="B", shape="box", parent="Top")
    edited = Scene([top, under]).update(name, **keys)
    assert edited.layers == Scene(edited.objects).layers


@pytest.mark.parametrize(
    "changes", [{"position": [1, 2, 3], "color": None}, {"layer": None}, {"navmesh": []}, {"scale": "big"}, {}]
)
def test_changing_a_few_keys_is_making_the_object_again(changes):
    item = SceneObject("It", layer="Wall", shape="capsule", radius=2, color="red", navmesh={"role": "carver"})
    again = outcome(lambda: given_keys(SceneObject(**given_keys(item) | changes)))
    assert outcome(lambda: given_keys(with_keys(item, changes))) == again


def test_a_tree_that_grows_is_the_tree_made_afresh():
    generator, quick = random.Random(0), 0
    for _ in range(150):
        objects, parents, tree = [], [], Hierarchy([])
        for position in range(25):
            objects.append(SceneObject(generator.choice(NAMES)))
            parents.append(generator.randrange(ROOT, min(position, 4)))
            afresh = Hierarchy(objects, parents)
            if grown := tree.grown(objects[-1].name, parents[-1]):
                quick += 1
                assert vars(grown) == vars(afresh)
                assert all(tree.get(name) in (None, afresh.get(name)) for name in (*tree.names, *tree.paths))
            tree = afresh
    assert quick > 500


def test_a_renamed_tree_is_the_tree_made_afresh():
    generator, quick = random.Random(0), 0
    for _ in range(2000):
        objects = [SceneObject(generator.choice([*NAMES, *"efghijklmnopq"])) for _ in range(8)]
        parents = [generator.randrange(ROOT, position) for position in range(8)]
        tree, position = Hierarchy(objects, parents), generator.randrange(8)
        objects[position] = SceneObject(generator.choice(NAMES))
        if renamed := tree.renamed(position, objects[position].name):
            quick += 1
            assert vars(renamed) == vars(Hierarchy(objects, parents))
    assert quick > 100


@pytest.mark.parametrize("seed", range(10))
def test_edits_of_the_tree_give_the_scene_made_afresh(seed):
    def described(level):
        objects = [(item.path, item.parent, item.world_position) for item in level.objects]
        return objects, sorted(solid.bounds for solid in level._inner.index.solids()), level._inner.triangles

    generator, level = random.Random(seed), Scene()
    for number in range(80):
        name, paths = generator.choice([*NAMES[: seed + 3], f"Own{number}"]), [item.path for item in level.objects]
        path, edit = generator.choice([*paths, None]), generator.random()
        if path is None or edit < 0.5:
            keys = {"mesh": trimesh.creation.box()} if edit < 0.2 else {"shape": "box"}
            level = level.add(SceneObject(name, parent=path, position=[number, 0, 1], **keys))
        elif edit < 0.9:
            level = level.update(path, **{"name": name} if edit < 0.8 else {"parent": None})
        else:
            level = level.remove(path)
        assert described(level) == described(assemble(level.objects, level._inner.tree.parents))


def test_patterns_match_what_fnmatch_does():
    generator = random.Random(0)
    objects = [SceneObject(generator.choice(NAMES)) for _ in range(60)]
    tree = Hierarchy(objects, [generator.randrange(ROOT, position) for position in range(60)])
    labels = [(name.casefold(), path.casefold()) for name, path in zip(tree.names, tree.paths, strict=True)]
    for _ in range(500):
        pattern = "".join(generator.choices([*NAMES, "*", "?", "/", "[ab]", "["], k=generator.randint(1, 3)))
        wanted = pattern.casefold()
        assert tree.matching(pattern) == [
            position
            for position, (name, path) in enumerate(labels)
            if wanted in (name, path) or fnmatchcase(name, wanted) or ("/" in wanted and fnmatchcase(path, wanted))
        ]


@pytest.mark.parametrize("name", ["Crate{}", "Crate"])
def test_adding_one_by_one_is_linear(name):
    def adding(count):
        def work():
            level = Scene(links=[{"from": "Later", "to": [0, 0, 0]}])
            for number in range(count):
                level = level.add(SceneObject(name.format(number), shape="plane"))
            assert len(level._inner.index.solids()) == count

        return work

    assert growth(adding, 260, 1040) < 1.3


@pytest.mark.parametrize(
    "keys",
    [
        lambda names: {"layers": {"UnWalk": names}},
        lambda names: {"layers": {"UnWalk": [f"{name}*" for name in names]}},
        lambda names: {"objects": [{"name": name, "opened_by": names[0]} for name in names[1:]]},
        lambda names: {"links": [{"from": name, "to": names[0]} for name in names[1:]]},
    ],
    ids=["names", "patterns", "locks", "links"],
)
def test_a_file_that_names_every_object_of_its_base_loads_in_linear_work(keys, tmp_path):
    def loading(count):
        names = [f"B{number} of {count}x" for number in range(count)]
        (tmp_path / "base.json").write_text(json.dumps({"objects": [{"name": n, "shape": "box"} for n in names]}))
        (tmp_path / "level.json").write_text(json.dumps({"base": "base.json", **keys(names)}))
        return lambda: load_scene(tmp_path / "level.json")

    assert growth(loading, 30, 300) < 1.3


@pytest.mark.parametrize("running", [True, False])
def test_a_load_leaves_the_garbage_collector_as_it_was(running, tmp_path):
    (gc.enable if running else gc.disable)()
    try:
        load_scene("tutorial")
        with pytest.raises(SceneError):
            load_scene(tmp_path / "absent.json")
        assert gc.isenabled() == running
    finally:
        gc.enable()
