import numpy as np

from pathing import Grid, Scene, SceneObject, build_grid, load_scene
from pathing.audit.blockers import Blocker, blockers_at, blockers_of, join_phrases
from pathing.audit.subject import Subject
from pathing.cells.neighbours import NO_CELL
from tests.support.levels import box


def test_every_cell_names_what_overlap_sphere_finds():
    level = load_scene("tutorial")
    grid = build_grid(level)
    cells = np.argwhere(np.ones(grid.shape, bool))
    expected = level.overlap_sphere(grid.center_of(cells), 0.5, "UnWalk")
    found = blockers_of(Subject(grid), grid._inner.cells.in_columns(cells))
    assert [sorted(b.object for b in own) for own in found] == [[o.path for o in own] for own in expected]


def test_the_deepest_overlap_comes_first():
    objects = [box("Edge", [1, 0, 0], [1, 1, 1]), box("Near", [0, 0, 0.7], [1, 1, 1]), box("On", [0, 0, 0], [1, 1, 1])]
    assert join_phrases(blockers_at(build_grid(Scene(objects), size=[1, 1]), 0)) == (
        "'On' on layer 'UnWalk' covers its centre; "
        "'Near' on layer 'UnWalk' overlaps it by 0.3 m; 'Edge' on layer 'UnWalk' just touches it"
    )


def test_a_capsule_is_blocked_by_a_beam_that_a_sphere_clears():
    level = Scene([box("Beam", [0, 2.2, 0], [1, 1, 1])])
    assert blockers_at(build_grid(level, size=[1, 1]), 0) == ()
    grid = build_grid(level, size=[1, 1], agent_height=1.8)
    assert blockers_at(grid, 0) == (Blocker("overlap", "Beam", "UnWalk", depth=0.1),)


def test_ground_that_is_steep_missing_or_forbidden():
    objects = [
        SceneObject("Cliff", layer="Ground", shape="plane", size=[1, 1], position=[-1, 3, 0], rotation=[0, 0, 60]),
        SceneObject("Pool", layer="Lava", shape="plane", size=[0.8, 1], position=[1, -2, 0]),
    ]
    grid = build_grid(Scene(objects), size=[3, 1], ground=["Ground", "Lava"], costs={"Lava": float("inf")})
    assert [join_phrases(blockers_at(grid, x)) for x in range(3)] == [
        "its ground, 'Cliff' on layer 'Ground', is too steep at 60.0 degrees",
        "it has no ground",
        "'Pool' on layer 'Lava' has an infinite cost",
    ]


def test_an_infinite_cost_on_a_flat_grid():
    grid = build_grid(Scene([box("Pool", [0, 0, 0], [1, 1, 1], "Lava")]), size=[1, 1], costs={"Lava": float("inf")})
    assert blockers_at(grid, 0) == (Blocker("cost", "Pool", "Lava"),)


def test_a_followed_floor_tells_walls_pits_and_voids_apart():
    objects = [
        box("Floor", [-3, -0.5, 0], [8, 1, 1]),
        box("Wall", [-3.5, 1, 0], [0.4, 2, 1]),
        box("Pit", [1.5, -3, 0], [1, 1, 1]),
    ]
    grid = build_grid(Scene(objects), size=[14, 1], floor=0, agent_radius=0.3)
    causes = [[(b.cause, b.object) for b in blockers_at(grid, x)] for x in (0, 3, 8, 10)]
    assert causes == [[], [("overlap", "Wall")], [("off_floor", "Pit")], [("no_ground", None)]]


def test_cells_with_no_object_to_name():
    grid = Grid.from_array([[True, False]])
    assert [[b.cause for b in blockers_at(grid, cell)] for cell in (NO_CELL, 0, 1)] == [["outside"], [], ["marked"]]
    assert join_phrases(blockers_at(grid, NO_CELL)) == "it is outside the grid"
