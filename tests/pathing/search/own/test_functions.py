"""Users' own searches and heuristics, through the Python functions."""

import math
import pickle
import re
from functools import partial

import numpy as np
import pytest

from pathing import Grid, Route, Scene, SceneObject, build_grid, compare, find_path, find_paths, load_scene, smooth
from pathing.routing.teaching import lesson_from
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw
from tests.support import own_searches as own
from tests.support.grids import assert_walks, drawn, least_costs, random_grid
from tests.support.towers import all_costs, moves_of, random_tower, with_links

OPEN = Grid.from_array(np.ones((4, 4), bool))
MUD, START, GOAL = drawn(".....  Smmm.  ..#.G", m=9)


def ledge():
    boxes = [
        SceneObject("Floor", layer="Ground", shape="box", position=[0, -0.5, 0], size=[6, 1, 3]),
        SceneObject("Stage", layer="Ground", shape="box", position=[1.5, 0.75, 0], size=[3, 1.5, 3]),
    ]
    return build_grid(Scene(boxes), ground=["Ground"], size=[6, 3], center=[0, 0, 0])


def drawing_of(route):
    draw(drawing := Drawing(), [route])
    return drawing


@pytest.mark.parametrize("seed", range(4))
def test_neighbors_of_positions_are_the_legal_moves_of_every_storey(seed):
    grid = random_tower(seed, costs=True)
    cells = grid._inner.cells
    expected = {(cells.center(tail), cells.center(head)): cost for (tail, head), cost in moves_of(grid).items()}
    found = {(at, to): cost for at in map(tuple, grid.surfaces.tolist()) for to, cost in grid.neighbors(at)}
    assert expected and found == pytest.approx(expected)


def test_neighbors_of_cells_are_tuples_with_costs_in_metres():
    grid = build_grid(Scene([]), size=[1, 1], center=[0, 0, 0], node_radius=0.25)
    assert grid.neighbors(np.array([0, 0])) == [((1, 0), 0.5), ((1, 1), pytest.approx(0.5**0.5)), ((0, 1), 0.5)]
    assert MUD.neighbors((2, 0)) == []
    assert not any(cell[0] > 2 for cell, _ in ledge().neighbors((2, 1)))
    for end, words in [((9, 0), "outside the grid"), ((0.5, 1), "two integers"), (3, "two integers")]:
        with pytest.raises(ValueError, match=words):
            grid.neighbors(end)


@pytest.mark.parametrize("rules", [{}, {"moves": 4}, {"cut_corners": True}])
@pytest.mark.parametrize("options", [{"algorithm": own.dijkstra}, {"heuristic": lambda a, b: 0.2 * math.dist(a, b)}])
def test_a_right_function_finds_the_least_cost(rules, options):
    for seed in range(3):
        grid = random_grid(seed, most=12, costs=True, heights=True, barred=True)
        start, *goals = grid.sample(5, seed=seed).tolist()
        routes = find_paths(grid, start, goals, **options, **rules)
        assert routes.cost == pytest.approx(least_costs(grid, start, **rules)[tuple(np.transpose(goals))])
        for route, goal in zip(routes, goals, strict=True):
            assert not route.optimal and not lesson_from(route).sentences
            if route:
                assert_walks(grid, route, start, goal, **rules)


@pytest.mark.parametrize("seed", range(3))
def test_on_storeys_a_function_gets_positions_and_takes_links(seed):
    grid = random_tower(seed, costs=True)
    cells, costs = grid._inner.cells, all_costs(grid)
    for start, goal in np.random.default_rng(seed).choice(np.flatnonzero(cells.walkable), (6, 2)):
        ends = cells.center(start), cells.center(goal)
        for options in ({"algorithm": own.dijkstra}, {"heuristic": lambda cell, goal: len(cell) - 3}):
            route = find_path(grid, *ends, **options)
            assert route.cost == pytest.approx(costs[start, goal])
            assert not route or Route.from_cells(grid, route.points).cost == pytest.approx(route.cost)


def test_a_heuristic_that_is_admissible_but_not_consistent_is_enough():
    grid = random_grid(3, costs=True)
    start, goal = (
        tuple(cell) for cell in np.argwhere(grid.regions == np.bincount(grid.regions[grid.walkable]).argmax())[[0, -1]]
    )
    to_go = least_costs(grid, goal)
    guess = to_go * np.random.default_rng(0).integers(0, 2, grid.shape).clip(1e-9)
    assert find_path(grid, start, goal, heuristic=lambda cell, _: guess[cell]).cost == pytest.approx(to_go[start])


def test_the_calls_to_neighbors_are_the_trace():
    asked = []

    def spying(graph, start, goal):
        class Spy:
            def neighbors(self, cell):
                asked.append(list(cell))
                return graph.neighbors(cell)

        assert graph.shape == MUD.shape
        return own.dijkstra(Spy(), start, goal)

    route = find_path(MUD, START, GOAL, algorithm=spying, trace=True)
    trace = route.trace
    assert (route.algorithm, route.expanded) == ("spying", len(asked))
    assert trace.cells[trace.closed].tolist() == asked
    assert trace.g[trace.closed] == pytest.approx(least_costs(MUD, START)[tuple(np.transpose(asked))])
    assert "Number: G, the cost the way it came" in [entry.text for entry in drawing_of(route).legend]


@pytest.mark.parametrize(
    ("grid", "cells", "words"),
    [
        (MUD, [(1, 0), (2, 0)], "step 1 of the route, from (1, 0) to (2, 0), is illegal: that cell is blocked"),
        (MUD, [(0, 0), (1, 0), (2, 1)], "step 2 of the route, from (1, 0) to (2, 1), is illegal: it cuts a corner"),
        (MUD, [(0, 0), (-1, 0)], "it leaves the grid"),
        (MUD, [(0, 0), (0, 2)], "they are not neighbours"),
        (MUD, [(0, 0), (0, 0)], "it names one cell twice"),
        (ledge(), [(2, 1), (3, 1)], "it goes up 1.5 m"),
        (with_links(OPEN, ((0, 0), (3, 3), 1.0)), [(3, 3), (0, 0)], "only the other way"),
    ],
)
def test_an_illegal_step_is_named_and_drawn(grid, cells, words):
    with pytest.raises(ValueError, match=re.escape(words)) as caught:
        Route.from_cells(grid, cells)
    route = caught.value.route
    assert not route and route.cells.tolist() == [list(cell) for cell in cells[:-1]]
    drawing = drawing_of(route)
    assert "route illegal step" in drawing.parts and words in drawing.status
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([(1, 1), (0, 0)], "runs backwards"),
        ([(1, 1)], "runs backwards|must start on the start"),
        ([(0, 0), (0, 1)], r"ends on \(0, 1\), but it must end on the goal, \(1, 1\)"),
        ({(0, 0): None}, "not a dict"),
        (([(0, 0), (1, 1)], 1.41), "Return the list alone"),
        (True, "not True"),
        ([(0, 0), (1, 1)], "diagonal, and moves=4"),
    ],
)
def test_an_answer_that_is_no_route_is_explained(answer, words):
    with pytest.raises(ValueError, match=words):
        find_path(OPEN, (0, 0), (1, 1), algorithm=lambda *_: answer, moves=4)


def test_a_route_may_be_any_sequence_and_an_empty_one_is_none():
    for answer in (np.array([[0, 0], [1, 1]]), iter([[0, 0], [1, 1]]), [(0.5, 0, 0.5), (1.5, 0, 1.5)]):
        assert find_path(OPEN, (0, 0), (1, 1), algorithm=lambda *_, answer=answer: answer).length == math.sqrt(2)
    missed = find_path(OPEN, (0, 0), (0, 3), algorithm=lambda *_: [])
    assert missed.status == "no_route" and "missed a route that costs 3.00" in drawing_of(missed).status


def test_code_gets_its_own_exception_back():
    with pytest.raises(ZeroDivisionError) as caught:
        find_path(OPEN, (0, 0), (1, 1), algorithm=own.dividing)
    assert caught.traceback[-1].name == "dividing" and caught.value.__context__ is None
    for run in (partial(find_path, algorithm=own.interrupted), partial(compare, algorithms=own.interrupted)):
        with pytest.raises(KeyboardInterrupt):
            run(OPEN, (0, 0), (1, 1))


def test_a_limit_stops_an_endless_loop():
    route = find_path(OPEN, (0, 0), (3, 3), algorithm=own.forgetful, max_expanded=100)
    assert (route.status, route.expanded) == ("gave_up", 100)


@pytest.mark.parametrize("function", [own.circling, own.waiting])
def test_compare_stops_a_function_that_falls_silent(function, monkeypatch):
    monkeypatch.setattr("pathing.search.own.running._MOST_SILENCE", 0.05)
    rows = compare(OPEN, (0, 0), (3, 3), algorithms=[function, "astar"])
    assert re.search(r"(?s)may never end.*own_searches.py, line \d+", rows[0].reason) and rows[1].route


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda graph, start, goal: graph.neighbors(graph.neighbors(start)[0]), "is a pair, not a cell"),
        (lambda graph, start, goal: graph.cost(start, goal), "Each neighbour comes with its cost"),
        (lambda graph, start, goal: graph[start], "ask graph.neighbors"),
        (lambda graph, start, goal: graph.neighbours(start), "did you mean 'neighbors'"),
    ],
)
def test_a_usual_slip_is_named(function, words):
    assert words in compare(OPEN, (0, 0), (3, 3), algorithms=function)[0].reason


@pytest.mark.parametrize("options", [{"algorithm": own.beeline}, {"algorithm": "bfs"}, {"algorithm": "greedy"}])
def test_a_dear_route_is_drawn_beside_the_cheapest(options):
    grid, start, goal = drawn("..... SmmmG", m=9)
    drawing = drawing_of(find_path(grid, start, goal, **options))
    assert drawing.lesson.cheapest.cost == pytest.approx(least_costs(grid, start)[goal])
    assert "route cheapest" in drawing.parts and "not the cheapest" in drawing.status


@pytest.mark.parametrize("heuristic", [own.manhattan, "manhattan"])
def test_an_overestimate_is_shown_at_a_cell_where_it_is_one(heuristic):
    drawing = drawing_of(find_path(OPEN, (0, 0), (3, 3), heuristic=heuristic))
    assert (
        "manhattan overestimates at (0, 0): it says 6.00, but the cheapest way from there costs 4.24" in drawing.status
    )
    assert "route overestimate" in drawing.parts
    assert not lesson_from(find_path(OPEN, (0, 0), (3, 3), heuristic=heuristic, moves=4)).sentences


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"heuristic": np.zeros((4, 4))}, r"lambda cell, goal: array\[cell\]"),
        ({"heuristic": [1, 2]}, r"or a function\(cell, goal\), not \[1, 2\]"),
        ({"heuristic": lambda *_: None}, r"must return a number of metres, but at \(0, 0\) it gave None"),
        ({"heuristic": math.dist, "algorithm": "jps"}, "jps cannot honour a heuristic"),
        ({"heuristic": "octile", "algorithm": own.astar}, "your astar cannot honour a heuristic"),
    ],
)
def test_a_heuristic_that_cannot_be_used_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        find_path(OPEN, (0, 0), (1, 1), **options)


def test_compare_lists_functions_by_name_with_their_faults():
    rows = compare(MUD, START, GOAL, algorithms=["dijkstra", own.dijkstra, own.beeline, own.dividing, own.hopeless])
    assert [row.algorithm for row in rows] == ["dijkstra", "dijkstra (yours)", "beeline", "dividing", "hopeless"]
    assert rows["dijkstra (yours)"].excess == 0 and len(rows["dijkstra (yours)"].explored)
    assert "cuts a corner" in rows["beeline"].reason or "blocked" in rows["beeline"].reason
    assert "return 1 / 0" in rows["dividing"].reason and rows["dividing"].explored.tolist() == [list(START)]
    assert "hopeless missed a route" in repr(rows)


def test_a_function_may_share_a_built_in_name_and_is_not_kept():
    def navmesh(graph, start, goal):
        return own.dijkstra(graph, start, goal)

    grid = build_grid(load_scene("tutorial"))
    route = find_path(grid, "player", "target", algorithm=navmesh)
    assert smooth(grid, route).length < route.length
    assert not any(query.is_own for query in grid._inner.routers)


@pytest.mark.parametrize("seed", range(4))
def test_bfs_takes_the_fewest_moves_and_greedy_matches_its_plain_twin(seed):
    grid = random_tower(seed, costs=True)
    cells, moves = grid._inner.cells, moves_of(grid)
    start, *goals = np.random.default_rng(seed).choice(np.flatnonzero(cells.walkable), 6).tolist()
    rings, ring = {}, {start}
    for count in range(len(cells)):
        rings |= dict.fromkeys(ring, count)
        ring = {head for tail, head in moves if tail in ring and head not in rings}
    for goal in goals:
        route = find_path(grid, cells.center(start), cells.center(goal), algorithm="bfs")
        assert len(route.cells) - 1 == rings.get(goal, -1)
    flat = random_grid(seed)
    ends = flat.sample(2, seed=seed)
    fast, plain = (find_path(flat, *ends, algorithm="greedy", heuristic=h) for h in ("manhattan", own.manhattan))
    assert (fast.cells.tolist(), fast.expanded) == (plain.cells.tolist(), plain.expanded)
