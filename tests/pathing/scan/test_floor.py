"""Following the floor of a level that has no layers."""

import numpy as np
import pytest
import trimesh

from pathing import Scene, SceneObject, SceneWarning, build_grid, find_path, load_scene, rescan
from tests.support.twins import box, terrain


def scanned(parts, *, joined=False, player=None, **settings):
    objects = [box(name, position, size, "Default") for name, position, size in parts]
    if joined:  # As an STL file has it: one hollow mesh.
        objects = [SceneObject("All", mesh=trimesh.util.concatenate([item.mesh for item in objects]))]
    return build_grid(Scene(objects, player=player, settings={"unwalkable": "Default", "floor": "auto"}), **settings)


def standing(grid, x, z):
    """The height of the cell at a place, or None if it is blocked."""
    cell = grid.cell_at([x, 0, z])
    return round(float(grid.height[cell]), 6) if grid.walkable[cell] else None


HOUSE = [
    ("Floor", [0, 9, 0], [20, 2, 12]),
    ("Roof", [0, 15, 0], [24, 0.2, 16]),
    ("Wall", [-4, 12.4, -2], [0.2, 4.8, 8]),
    ("Table", [-7.5, 10.72, 0], [3, 0.06, 3]),
    ("Crate", [-1, 10.3, 4], [2, 0.6, 2]),
    ("Stage", [8, 10.75, 0], [4, 1.5, 12]),
    *(("Stair", [4.35 + 0.3 * n, 10 + 0.125 * n, -4], [0.3, 0.25 * n, 4]) for n in range(1, 6)),
]


@pytest.mark.parametrize("joined", [False, True])
def test_the_floor_has_its_stairs_but_no_void_roof_or_table(joined):
    grid = scanned(HOUSE, joined=joined)
    places = {"floor": (0.5, 0.5), "stage": (8.5, 3.5), "void": (11.5, 0.5), "table": (-7.5, 0.5), "crate": (-0.5, 4.5)}
    heights = {name: standing(grid, *place) for name, place in places.items()}
    assert heights == {"floor": 10, "stage": 11.5, "void": None, "table": None, "crate": None}
    route = find_path(grid, (-7.5, 0, -4.5), (8.5, 0, 3.5))
    assert route.points[:, 2].max() > 2  # Round the wall.
    assert grid.settings.floor == 10


STOREYS = [
    ("Ground floor", [0, -0.1, 0], [10, 0.2, 10]),
    ("Upstairs", [0, 2.9, 0], [10, 0.2, 10]),
    ("Roof", [0, 6, 0], [10, 0.2, 10]),
]


@pytest.mark.parametrize(
    ("keys", "height"), [({}, 0), ({"ground_below": 5}, 3), ({"player": [0, 4, 0]}, 3), ({"floor": 6.1}, 6.1)], ids=str
)
def test_the_storey_is_the_lowest_unless_something_says_otherwise(keys, height):
    assert standing(scanned(STOREYS, **keys), 0.5, 0.5) == height


def test_rooms_that_are_sealed_off_are_still_floor():
    grid = scanned([STOREYS[0], ("Wall", [1, 1.4, 0], [0.2, 2.8, 10]), STOREYS[1]])
    assert find_path(grid, (-3, 0, 0), (4, 0, 0)).status == "no_route"


def test_hills_are_floor_all_over():
    grid = build_grid(Scene([terrain(3, "Default")]), unwalkable="Default", floor="auto", size=[17, 17])
    assert grid.walkable.mean() > 0.95
    assert np.ptp(grid.height) > 1.5


def test_walls_with_no_floor_get_a_flat_grid_at_their_feet():
    grid = scanned([("Wall", [x, 6, 0], [2, 2, 6]) for x in (-4, 4)])
    assert (grid.settings.floor, standing(grid, 4.5, 0.5), standing(grid, 0.5, 0.5)) == (None, None, 5.501)


def test_naming_the_layers_ends_the_following():
    assert scanned(HOUSE, unwalkable="Default").settings.floor is None


SLAB, WALL = ("Floor", [0, -0.1, 0], [16, 0.2, 12]), ("Wall", [-4, 1.4, -3.5], [0.2, 2.8, 5])
ROUND = [("Wall", [x, 1.4, 0], [0.2, 2.8, 12]) for x in (-7.9, 7.9)] + [
    ("Wall", [0, 1.4, z], [16, 2.8, 0.2]) for z in (-5.9, 5.9)
]
STAIRS = [("Stair", [0.3 * n - 1.65, 0.1 * n, 4.5], [0.3, 0.2 * n, 3]) for n in range(1, 16)]
UPSTAIRS = [("Upstairs", [0, 2.9, -1.5], [16, 0.2, 9]), ("Landing", [5.5, 2.9, 4.5], [5, 0.2, 3])]
TABLE, ROOF = ("Table", [-6, 0.72, 3], [2, 0.06, 2]), ("Roof", [0, 2.9, 0], [16, 0.2, 12])


@pytest.mark.parametrize(
    ("parts", "keys", "heights"),
    [
        ([SLAB, TABLE, *STAIRS, ("Deck", [5.5, 1.5, 0], [5, 3, 12])], {}, {(-5.5, 2.5): None, (6.5, 0.5): 3}),
        ([SLAB, WALL, *STAIRS, *UPSTAIRS], {}, {(-3.5, -3.5): None, (0.5, 0.5): 0}),
        ([SLAB, *STAIRS, *UPSTAIRS, ("Wall", [2, 1.4, -1.5], [0.2, 2.8, 9])], {}, {(1.5, 1.5): None}),
        ([SLAB, WALL, *STAIRS, *UPSTAIRS], {"ground_below": 5}, {(-3.5, -3.5): 3, (6.5, 4.5): 3}),
        ([SLAB, WALL, ("Sea", [0, -3, 0], [80, 0.2, 80])], {}, {(0.5, 0.5): 0, (-3.5, -3.5): None, (20.5, 0.5): None}),
        ([SLAB, *ROUND, ROOF, ("Lawn", [0, -0.7, 0], [40, 0.2, 40])], {}, {(0.5, 0.5): 0, (15.5, 0.5): -0.6}),
        ([SLAB, WALL, ("Sea", [0, -1.1, 0], [80, 0.2, 80])], {}, {(0.5, 0.5): 0, (-3.5, -3.5): None}),
        ([SLAB, *ROUND, ROOF], {"node_radius": 0.1}, {(0.5, 0.5): 0}),
        ([SLAB, WALL], {"center": [0, 0, 0]}, {(0.5, 0.5): 0, (9.5, 0.5): None}),
    ],
    ids=[
        "table by stairs",
        "wall under a storey",
        "wall by stairs",
        "upstairs",
        "sea",
        "raised house",
        "raft",
        "thin roof",
        "center",
    ],
)
@pytest.mark.parametrize("joined", [False, True])
def test_what_is_floor_and_what_only_looks_like_it(parts, keys, heights, joined):
    grid = scanned(parts, joined=joined, **keys)
    assert {place: standing(grid, *place) for place in heights} == heights


def test_a_roof_as_high_as_the_hill_behind_it_is_not_floor():
    hill = SceneObject("Hill", shape="plane", size=[40, 40], position=[0, 3, 0], rotation=[0, 0, 8.5])
    grid = build_grid(
        Scene([hill, box("Hut", [-16, 1.5, 0], [6, 3, 6], "Default")]), unwalkable="Default", floor="auto"
    )
    assert (standing(grid, -15.5, 0.5), standing(grid, 15.5, 0.5) > 5) == (None, True)


@pytest.mark.parametrize("extra", [TABLE, ROOF, ("Crate", [2, 0.5, 2], [2, 1, 2])], ids=lambda part: part[0])
def test_furniture_and_roofs_are_no_floor_for_walls_that_lack_one(extra):
    grid = scanned([*ROUND, extra], player=[-2, 0, -2])
    assert (grid.settings.floor, standing(grid, -2.5, -2.5)) == (None, 0.501)


def test_a_guessed_mask_is_still_warned_of_where_there_is_no_floor(tmp_path):
    walls = trimesh.util.concatenate([box(name, position, size).mesh for name, position, size in ROUND])
    walls.export(tmp_path / "walls.stl")
    with pytest.warns(SceneWarning, match="everything is an obstacle"):
        level = load_scene(tmp_path / "walls.stl")
    grid = build_grid(level)
    assert grid.settings.floor is None
    assert grid.warnings == rescan(grid, level).warnings == level.warnings
    assert not build_grid(level, unwalkable="Default", center=[0, 1, 0]).warnings


@pytest.mark.parametrize("body", [{}, {"agent_radius": 0.4, "agent_height": 1.8}])
@pytest.mark.parametrize(("height", "crossed"), [(0.39, True), (0.45, False), (0.85, False)])
def test_a_thin_fence_between_cells_is_crossed_only_if_it_is_a_step(height, crossed, body):
    grid = scanned([SLAB, ("Fence", [0, height / 2, 0], [0.1, height, 12])], **body)
    assert bool(find_path(grid, (-4, 0, 0), (4, 0, 0))) == crossed
