"""Each algorithm is held to its row of the table, and the table in the docs to the one in the code."""

import dataclasses
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, find_path, find_paths
from pathing.grid import grid_of, with_arrays
from pathing.search import table
from pathing.search.scratch import SCRATCH
from pathing.search.table import ALGORITHMS
from tests.support import ROOT
from tests.support.grids import assert_walks, least_costs, random_grid
from tests.support.sight import any_angle_lengths, plan_cost
from tests.support.towers import random_tower, with_links


def without_its_scene(grid):
    return grid_of(grid._inner.cells, grid.settings)


def with_a_body(seed):
    """A body so slim that it forbids no step, which would be a need of its own."""
    spots = np.random.default_rng(seed).integers(-4, 5, (12, 3)) * (1, 0, 1)
    crates = [SceneObject("Crate", layer="UnWalk", shape="box", position=spot, scale=0.5) for spot in spots]
    return build_grid(Scene(crates), size=[9, 9], agent_radius=0.1)


def plain(seed):
    return random_grid(seed, most=14)


# How to bring about each need: a grid for a seed, and options.
NEEDS = {
    table.FOUR_MOVES: (plain, {"moves": 4}),
    table.EIGHT_MOVES: (plain, {"moves": 8}),
    table.CUT_CORNERS: (plain, {"cut_corners": True}),
    table.KEEP_CORNERS: (plain, {"cut_corners": False}),
    table.HEURISTIC: (plain, {"heuristic": "euclidean"}),
    table.TRACE: (plain, {"trace": True}),
    table.COSTS: (lambda seed: random_grid(seed, most=14, costs=True), {}),
    table.HEIGHTS: (lambda seed: random_grid(seed, most=14, heights=True), {}),
    table.BARRED_STEPS: (lambda seed: random_grid(seed, most=14, heights=True, barred=True), {}),
    table.SWEEPS: (with_a_body, {}),
    table.RADIUS_WITHOUT_SCENE: (lambda seed: without_its_scene(with_a_body(seed)), {}),
}
# What an algorithm that honours these must do is in test_storeys_and_links.py.
BEYOND_STEPS = {
    table.STOREYS: random_tower(1, links=0),
    table.LINKS: with_links(Grid.from_array([[True] * 5]), ((0, 0), (0, 4), 1.0)),
}
# The navmesh is the shortest from above, which need not be the cheapest with these. See test_navmesh.py.
BEYOND_THE_MESH = (table.COSTS, table.HEIGHTS, table.BARRED_STEPS, table.RADIUS_WITHOUT_SCENE)
COLUMNS = {
    "`moves=4`": table.FOUR_MOVES,
    "`cut_corners`": table.CUT_CORNERS,
    "`heuristic`, `weight`": table.HEURISTIC,
    "Costs": table.COSTS,
    "Heights": table.HEIGHTS,
    "Forbidden steps": table.BARRED_STEPS,
    "Storeys": table.STOREYS,
    "Links": table.LINKS,
    "`agent_radius`": table.SWEEPS,
}
every_algorithm = pytest.mark.parametrize("name", ALGORITHMS)


def test_every_need_is_tried():
    assert {*NEEDS, *BEYOND_STEPS} == set().union(*(row.honours for row in ALGORITHMS.values()))


@every_algorithm
@pytest.mark.parametrize("need", NEEDS)
def test_a_need_is_honoured_or_refused_as_the_row_says(name, need):
    row, (make, options) = ALGORITHMS[name], NEEDS[need]
    rules = {"moves": options.get("moves", 8), "cut_corners": options.get("cut_corners", name == "tutorial")}
    for seed in (0, 4):
        grid = make(seed)
        start, *goals = grid.sample(6, seed=seed).tolist()
        if need not in row.honours:
            with pytest.raises(ValueError, match=f"{name} cannot honour .*{re.escape(need)}.*; .*astar.* can"):
                find_path(grid, start, start, algorithm=name, **options)
            continue
        by_steps = least_costs(grid, start, **rules)[tuple(np.transpose(goals))]
        routes = find_paths(grid, start, goals, algorithm=name, **options)
        assert [bool(route) for route in routes] == np.isfinite(by_steps).tolist()
        is_exact = row.optimal and not (row.any_angle and need in BEYOND_THE_MESH)
        is_exact |= row.fewest_moves and need == table.FOUR_MOVES
        if is_exact or not row.optimal:
            assert [route.optimal for route in routes] == [is_exact and bool(route) for route in routes]
        if is_exact:
            assert routes.cost == pytest.approx(any_angle_lengths(grid, start, goals) if row.any_angle else by_steps)
        if row.any_angle and row.optimal and grid._inner.cells.height is not None:
            assert (np.array([plan_cost(route) for route in routes]) <= by_steps + 1e-9).all()
        elif row.any_angle:
            assert (routes.cost <= by_steps + 1e-9).all()
        for route, goal in zip(routes, goals, strict=True):
            if route and not row.any_angle:
                assert_walks(grid, route, start, goal, **rules)


@every_algorithm
@pytest.mark.parametrize("need", BEYOND_STEPS)
def test_storeys_and_links_are_honoured_or_refused_as_the_row_says(name, need):
    grid = BEYOND_STEPS[need]
    cell = grid.sample(1, seed=0)[0]
    if need in ALGORITHMS[name].honours:
        assert find_path(grid, cell, cell, algorithm=name)
    else:
        with pytest.raises(ValueError, match=f"{name} cannot honour .*{need}; auto, astar, dijkstra, dstar.* can"):
            find_path(grid, cell, cell, algorithm=name)


@every_algorithm
def test_the_same_cost_everywhere_is_no_need_at_all(name):
    free = np.random.default_rng(2).random((12, 9)) > 0.1
    ends = np.argwhere(free)[[0, -1]]
    one, three = (
        find_path(Grid.from_array(free, cost=np.full(free.shape, cost)), *ends, algorithm=name, trace=True)
        for cost in (1, 3)
    )
    assert (three.length, three.cost) == pytest.approx((one.length, 3 * one.cost))
    assert three.trace.g == pytest.approx(one.trace.g * (1 if name == "tutorial" else 3))


@every_algorithm
def test_a_search_that_outgrows_its_buffers_gives_the_same_route(name):
    grid = Grid.from_array(np.random.default_rng(8).random((70, 60)) > 0.2)
    queries = grid.sample(8, seed=1).reshape(-1, 2, 2)
    roomy = [find_path(grid, *ends, algorithm=name) for ends in queries]
    for ends, expected in zip(queries, roomy, strict=True):
        SCRATCH.rows = 1
        SCRATCH.grow()
        cramped = find_path(grid, *ends, algorithm=name)
        assert (cramped.cells.tolist(), cramped.expanded) == (expected.cells.tolist(), expected.expanded)


@every_algorithm
def test_long_searches_on_several_threads_keep_apart(name):
    grid = Grid.from_array(np.random.default_rng(9).random((150, 140)) > 0.2)
    queries = grid.sample(48, seed=2).reshape(-1, 2, 2)

    def cells(ends):
        return find_path(grid, *ends, algorithm=name).cells.tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(cells, queries)) == list(map(cells, queries))


@every_algorithm
@pytest.mark.parametrize("shape", [(1, 20_000), (20_000, 1)])
def test_a_grid_one_cell_wide(name, shape):
    assert (
        find_path(Grid.from_array(np.ones(shape, bool)), (0, 0), np.subtract(shape, 1), algorithm=name).length == 19_999
    )


def test_the_docs_say_what_the_table_says():
    lines = (ROOT / "docs" / "algorithms.md").read_text(encoding="utf-8").splitlines()
    documented = {}
    for first in (number for number, line in enumerate(lines) if line.startswith("| `algorithm` |")):
        headings, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in lines[first : lines.index("", first)]
        )
        for row in rows:
            documented.setdefault(row[0].strip("`"), {}).update(zip(headings, row, strict=True))
    assert list(documented) == list(ALGORITHMS)
    for name, row in ALGORITHMS.items():
        said = documented[name]
        assert {heading: said[heading] != "–" for heading in COLUMNS} == {
            heading: need in row.honours for heading, need in COLUMNS.items()
        }, name
        assert said["Promise"].startswith("least cost") == row.optimal
        assert ("any angle" in said["Promise"]) == row.any_angle
        assert (said["`cut_corners`"] == "always") == (table.KEEP_CORNERS not in row.honours)
        assert table.TRACE in row.honours


def test_the_tutorial_minds_a_barred_corner_cut_only_for_a_swept_body():
    free, barred = np.array([[True, False], [False, True]]), np.array([[0b10, 0], [0, 0]], np.uint8)
    grid = with_arrays(Grid.from_array(free), barred=barred)
    assert find_path(grid, (0, 0), (1, 1), algorithm="tutorial")
    swept = grid_of(grid._inner.cells, dataclasses.replace(grid.settings, agent_radius=0.1))
    with pytest.raises(ValueError, match=table.BARRED_STEPS):
        find_path(swept, (0, 0), (1, 1), algorithm="tutorial")
