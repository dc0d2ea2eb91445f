"""The tutorial's flat grid: which cells are blocked, where they lie, and the warnings."""

import numpy as np
import pytest
import trimesh

from pathing import Scene, SceneError, SceneObject, build_grid, find_path
from scene.errors import SceneWarning
from tests.support.twins import all_cells, box, least_gaps, random_scene


@pytest.mark.parametrize("seed", range(10))
def test_cells_equal_the_numpy_twin(seed):
    rng = np.random.default_rng(seed)
    level = random_scene(seed, center=rng.uniform(-1, 1, 3), node_radius=rng.uniform(0.3, 0.7))
    grid = build_grid(level)
    blocked = least_gaps(level.objects, grid.center_of(all_cells(grid))) <= grid.settings.node_radius
    assert (grid.walkable.ravel() != blocked).all()


@pytest.mark.parametrize("seed", range(4))
def test_no_cell_is_lost_at_the_seams_of_tiles(seed):
    level = random_scene(seed, count=30, node_radius=0.025)
    grid = build_grid(level)
    assert (grid.walkable.ravel() != level.check_sphere(grid.center_of(all_cells(grid)), 0.025)).all()


def test_a_grid_far_from_the_origin():
    level = Scene([box("Box", [101.5, 0, -50.5], [0.8] * 3)], settings={"center": [100, 0, -50], "size": [8, 4]})
    grid = build_grid(level)
    route = find_path(grid, (96.1, 0, -51.9), (103.9, 0, -48.1))
    assert (grid.shape, np.argwhere(~grid.walkable).tolist()) == ((8, 4), [[5, 1]])
    assert (route.cells[[0, -1]].tolist(), round(route.length, 4)) == ([[0, 0], [7, 3]], 8.2426)
    assert find_path(grid, (95.9, 0, -51), (0, 0)).status == "start_outside"


@pytest.mark.parametrize(("collider", "blocked"), [("surface", 20), ("convex", 36), ("solid", 36)])
def test_only_a_surface_mesh_is_hollow(collider, blocked):
    house = SceneObject("House", layer="UnWalk", mesh=trimesh.creation.box([5.6, 4, 5.6]), collider=collider)
    grid = build_grid(Scene([house]), size=[10, 10])
    assert (~grid.walkable).sum() == blocked
    assert find_path(grid, (0, 0), (5, 5)).status == ("no_route" if collider == "surface" else "goal_blocked")


@pytest.mark.parametrize(("size", "radius", "cells"), [(4.5, 0.5, 4), (5.5, 0.5, 6), (0.9, 0.1, 4), (30, 0.3, 50)])
def test_the_count_of_cells_rounds_as_unity_does(size, radius, cells):
    assert build_grid(Scene(), size=[size, size], node_radius=radius).shape == (cells, cells)


def test_a_fitted_grid_has_two_cells_to_spare():
    hidden = box("Hidden", [99, 0, 99], [1, 1, 1], active=False)
    level = Scene([box("Box", [10, 0, 3], [1, 1, 2]), hidden], player=[4.2, 0, 3])
    assert (build_grid(level).settings.center, build_grid(level).settings.size) == ((7.5, 0, 3), (11, 6))
    assert build_grid(level, center=[0, 1, 0]).settings.size == (26, 12)
    assert (build_grid(level, **build_grid(level).settings).walkable == build_grid(level).walkable).all()


@pytest.mark.parametrize("size", [(9000, 9000), (1e9, 1), (1e15, 1e15)])
def test_an_oversized_grid_is_refused_with_a_radius_that_fits(size):
    with pytest.raises(SceneError, match=r"beyond the limit.*would fit") as refusal:
        build_grid(Scene(), size=size)
    radius = float(str(refusal.value).split()[-3])
    assert 8192**2 / 2 < np.prod(np.maximum(np.divide(size, 2 * radius), 1)) <= 8192**2


@pytest.mark.parametrize(
    ("item", "settings", "words"),
    [
        (box("Wall", [0, 0, 0], [1, 1, 1], "Walls"), {}, "nothing lies on the unwalkable.*layers are 'Walls'"),
        (box("Wall", [0, 5, 0], [1, 1, 1]), {}, "no obstacle reaches the grid's height.*4.5 and 5.5"),
        (box("Wall", [50, 0, 0], [1, 1, 1]), {}, "every obstacle lies outside the grid"),
        (box("Floor", [0, -1, 0], [9, 1, 9]), {}, "every cell is blocked: 'Floor'"),
        (box("Wall", [0, 0, 0], [1, 1, 1]), {"ground": "Grund"}, "nothing lies on 'Grund', named in ground"),
        (box("Wall", [0, 0, 0], [1, 1, 1]), {"ground_below": 2}, "ground_below can have no effect on a flat grid"),
        (box("Wall", [0, 0, 0], [1, 1, 1]), {"costs": {"Mud": 2}}, "nothing lies on 'Mud', named in costs"),
    ],
)
def test_a_suspect_grid_says_why(item, settings, words):
    with pytest.warns(SceneWarning, match=words) as caught:
        grid = build_grid(Scene([item]), size=[4, 4], **settings)
    assert grid.warnings == tuple(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        (["UnWalk", "Fenses"], ["nothing lies on 'Fenses', named in unwalkable; did you mean 'Fences'?"]),
        (["UnWalk", "Fenses", "fences"], []),
        (["UnWalk", "Water", "Storey2"], []),
    ],
)
def test_one_misspelt_layer_among_several_is_noticed(mask, expected):
    level = Scene([box(layer, [0, 0, 0], [1, 1, 1], layer) for layer in ("UnWalk", "Fences", "Storey1")])
    assert list(build_grid(level, size=[6, 6], unwalkable=mask).warnings) == expected


def test_a_good_grid_has_no_warnings():
    assert build_grid(random_scene(1)).warnings == ()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"node_radius": 0}, "node_radius must be above 0"),
        ({"size": [0.2, 5]}, "has no cells"),
        ({"radius": 1}, "nearest known key is 'node_radius'"),
        ({"unwalkable": 8}, "a layer's name"),
        ({"costs": {"Mud": 0}}, "the cost of 'Mud' must be above 0"),
        ({"costs": {"Mud": float("nan")}}, "the cost of 'Mud' must be a finite"),
        ({"agent_height": 0.5}, "at least twice"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(SceneError, match=cause):
        build_grid(Scene(), **settings)


@pytest.mark.parametrize(
    ("layer", "is_slip"),
    [
        ("Unwalkable.", True),
        ("Unwlakable", True),
        ("Ｕｎｗａｌｋａｂｌｅ", True),
        ("Walkable", False),
        ("Unwalkable2", False),
    ],
)
def test_a_misspelt_layer_is_noticed_beside_the_right_one(layer, is_slip):
    objects = [SceneObject("Wall", layer="Unwalkable", shape="box"), SceneObject("Hedge", layer=layer, shape="box")]
    warnings = build_grid(Scene(objects), size=(5, 5), unwalkable="Unwalkable").warnings
    assert warnings == (f"what lies on {layer!r} blocks nothing; did you mean 'Unwalkable'?",) * is_slip
