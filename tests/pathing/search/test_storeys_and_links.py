"""Every search on grids with storeys, links or both, held to scipy's Dijkstra over directed moves."""

import pickle
import warnings
from itertools import pairwise

import numpy as np
import pytest

from pathing import Grid, Replanner, SceneWarning, build_navmesh, compare, find_path, find_paths, flow_field, smooth
from pathing.cells.links import all_links, links_of
from pathing.cells.neighbours import NO_CELL
from pathing.grid import cells_of, grid_of, with_arrays
from pathing.routing.ends import place_of
from pathing.search.scratch import SCRATCH
from pathing.search.table import ALGORITHMS, HEURISTICS, LINKS, STOREYS
from tests.support.grids import random_grid
from tests.support.towers import all_costs, assert_moves, moves_of, random_tower, stack_of, with_links

pytestmark = pytest.mark.slow  # Each search is compiled anew for each kind of grid.

ABLE = [row.name for row in ALGORITHMS.values() if row.honours >= {STOREYS, LINKS}]
EXACT = [name for name in ABLE if ALGORITHMS[name].optimal and not ALGORITHMS[name].any_angle]
SEEK_THE_CHEAPEST = [name for name in ABLE if name not in ("bfs", "greedy")]
UNABLE = [name for name in ALGORITHMS if name not in ABLE]


def random_case(seed):
    """A tower, a tower with no links or a flat grid with some; rules; and some walkable cells."""
    rng = np.random.default_rng(seed)
    if seed % 3:
        grid = random_tower(seed, most=7, links=rng.choice([0, 3, 12]), costs=rng.random() < 0.5)
    else:
        grid = random_grid(seed, most=12, costs=rng.random() < 0.3)
        pairs = rng.integers(0, grid.walkable.size, (8, 2)).tolist()
        grid = with_links(grid, *((*pair, rng.choice([0.1, 1, 3, 5, 8])) for pair in pairs))
    rules = {"moves": rng.choice([4, 8, 8]), "cut_corners": rng.random() < 0.3}
    return grid, rules, rng.choice(np.flatnonzero(grid._inner.cells.walkable), 12).tolist()


def between(grid, start, goal, **options):
    return find_path(grid, place_of(grid, start), place_of(grid, goal), **options)


@pytest.mark.parametrize("algorithm", EXACT)
def test_exact_searches_find_the_least_cost(algorithm):
    taken = 0
    for seed in range(60):
        grid, rules, cells = random_case(seed)
        least, moves = all_costs(grid, **rules), moves_of(grid, **rules)
        for start, goal in zip(cells, cells[::-1], strict=True):
            route = between(grid, start, goal, algorithm=algorithm, **rules)
            assert route.cost == pytest.approx(least[start, goal]), seed
            if route:
                assert route.optimal
                assert route._inner.cells[[0, -1]].tolist() == [start, goal]
                assert_moves(route, moves)
            taken += len(route.links)
    assert taken > 100


@pytest.mark.parametrize("heuristic", HEURISTICS)
@pytest.mark.parametrize("weight", [0.5, 1, 2])
def test_heuristics_and_weights_keep_their_bounds(heuristic, weight):
    for seed in range(18):
        grid, rules, cells = random_case(seed)
        least = all_costs(grid, **rules)
        bound = max(1, weight) * (2**0.5 if heuristic == "manhattan" and rules["moves"] == 8 else 1)
        for start, goal in pairwise(cells):
            cost = between(grid, start, goal, heuristic=heuristic, weight=weight, **rules).cost
            assert least[start, goal] - 1e-9 <= cost <= bound * least[start, goal] + 1e-9, seed


@pytest.mark.parametrize("algorithm", EXACT)
def test_links_a_little_cheaper_than_the_heuristic_are_not_missed(algorithm):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        pairs = rng.integers(0, 14, (25, 2, 2))
        links = [(tuple(a), tuple(b), np.hypot(*(a - b)) * rng.uniform(1.5, 2.2)) for a, b in pairs]
        grid = with_links(Grid.from_array(np.ones((14, 14), bool), cost=np.full((14, 14), 2)), *links)
        least = all_costs(grid)
        for start, goal in rng.integers(0, 196, (20, 2)):
            assert between(grid, start, goal, algorithm=algorithm).cost == pytest.approx(least[start, goal])


@pytest.mark.parametrize("algorithm", SEEK_THE_CHEAPEST)
def test_a_teleport_behind_the_start_is_taken_one_way(algorithm):
    grid = with_links(Grid.from_array(np.ones((16, 3), bool)), ((1, 1), (15, 1), 0.5))
    there = find_path(grid, (4, 1), (13, 1), algorithm=algorithm)
    back = find_path(grid, (13, 1), (4, 1), algorithm=algorithm)
    assert (there.cost, there.length, back.cost, back.links) == (5.5, 19, 9, ())
    (link,) = there.links
    assert (link.name, link.kind) == ("L0", "link")
    assert there.points[link.index :][:2].tolist() == [[1.5, 0, 1.5], [15.5, 0, 1.5]]


@pytest.mark.parametrize("algorithm", ABLE)
def test_links_that_cost_next_to_nothing_make_no_endless_route(algorithm):
    ring = [((0, a), (0, b), 1e-300) for a in (10, 20, 30) for b in (10, 20, 30)]
    grid = with_links(Grid.from_array(np.ones((1, 40), bool)), *ring)
    assert find_path(grid, (0, 0), (0, 39), algorithm=algorithm).cost == pytest.approx(19)
    assert flow_field(grid, (0, 39)).route((0, 0)).cost == pytest.approx(19)


@pytest.mark.parametrize("algorithm", ABLE)
@pytest.mark.parametrize(("cost", "links"), [(0.5, 1), (1, 0), (3, 0)])
def test_of_a_step_and_a_link_between_two_cells_the_cheaper_counts(algorithm, cost, links):
    grid = with_links(Grid.from_array([[True, True]]), ((0, 0), (0, 1), 9.0), ((0, 0), (0, 1), cost))
    route = find_path(grid, (0, 0), (0, 1), algorithm=algorithm)
    assert (route.cost, [link.name for link in route.links]) == (min(cost, 1), ["L1"] * links)


@pytest.mark.parametrize("algorithm", ABLE)
def test_a_hub_with_more_links_than_the_queue_has_room(algorithm):
    islands = np.arange(2, 12_000, 2)
    spokes = [links_of(islands * 0, islands, islands), links_of(islands, islands * 0 + 12_000, 12_001 - islands / 2)]
    grid = with_arrays(Grid.from_array([np.arange(12_001) % 2 == 0]), links=all_links(spokes))
    SCRATCH.rows = 1
    SCRATCH.grow()
    route = find_path(grid, (0, 0), (0, 12_000), algorithm=algorithm, trace=True)
    assert route.cells[:, 1].tolist() == [0, 11_998 if algorithm == "greedy" else 2, 12_000]
    assert route.trace.closed.sum() == route.expanded


def test_a_long_chain_of_regions_is_reached_one_way():
    islands = np.arange(0, 200_000, 2)
    chain = all_links([links_of(islands[:-1], islands[1:], 2.0)])
    graph = with_arrays(Grid.from_array([np.arange(200_000) % 2 == 0]), links=chain)._inner.graph()
    assert graph.reaches(1000, islands).tolist() == (islands >= 1000).tolist()
    assert graph.reached_from(1000, islands).tolist() == (islands <= 1000).tolist()


def assert_lines(route, moves):
    """Under the route's line are legal moves, and its points and links agree with those."""
    cells, (rows, at_cells, _) = route._inner.cells, route._inner.links
    all_cells = route._inner.grid._inner.cells
    assert all(pair in moves for pair in pairwise(cells.tolist()))
    assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum())
    assert route.points[[0, -1]] == pytest.approx(all_cells.centers(cells[[0, -1]]))
    for link, row, at in zip(route.links, rows, at_cells, strict=True):
        assert cells[at : at + 2].tolist() == [all_cells.links.tails[row], all_cells.links.heads[row]]
        assert route.points[link.index :][:2] == pytest.approx(all_cells.centers(cells[at : at + 2]))


def test_lines_stop_at_links_and_keep_to_their_storey():
    shorter = 0
    for seed in range(150):
        grid, _, cells = random_case(seed)
        least, moves = all_costs(grid), moves_of(grid)
        for start, goal in pairwise(cells):
            stepped, theta = between(grid, start, goal), between(grid, start, goal, algorithm="theta")
            assert bool(theta) == bool(stepped)
            if stepped:
                for route in (theta, smooth(grid, stepped), smooth(grid, theta)):
                    assert route.cost <= least[start, goal] + 1e-9, seed
                    assert route._inner.cells[[0, -1]].tolist() == [start, goal]
                    assert_lines(route, moves)
                assert [link.name for link in smooth(grid, stepped).links] == [link.name for link in stepped.links]
                shorter += theta.cost < stepped.cost - 1e-6
    assert shorter > 100


def test_routes_by_other_rules_can_be_smoothed():
    for seed in range(60):
        grid, rules, cells = random_case(seed)
        moves = moves_of(grid, cut_corners=True)
        for route in filter(None, (between(grid, *ends, **rules) for ends in pairwise(cells))):
            smoothed = smooth(grid, route)
            assert smoothed.cost <= route.cost
            assert_lines(smoothed, moves)


def test_smoothing_on_an_edited_grid_needs_the_link_still():
    plain = Grid.from_array([[True, True, True, False, True]])
    route = find_path(with_links(plain, ((0, 2), (0, 4), 1.0)), (0, 0), (0, 4))
    dearer = smooth(with_links(plain, ((0, 0), (0, 2), 5.0), ((0, 2), (0, 4), 7.0)), route)
    assert (dearer.cost, [(link.name, link.index) for link in dearer.links]) == (9, [("L1", 1)])
    with pytest.raises(ValueError, match=r"cannot get to its cell \(0, 4\)"):
        smooth(plain, route)


@pytest.mark.parametrize("algorithm", ABLE)
def test_traces_and_limits(algorithm):
    for seed in range(20):
        grid, _, cells = random_case(seed)
        least, moves = all_costs(grid), moves_of(grid)
        for start, goal in pairwise(cells[:5]):
            route = between(grid, start, goal, algorithm=algorithm, trace=True)
            trace, (events, parents) = route.trace, route.trace._inner
            assert route.cost == between(grid, start, goal, algorithm=algorithm).cost
            assert trace.closed.sum() == route.expanded
            assert between(grid, start, goal, algorithm=algorithm, max_expanded=route.expanded - 1).status == "gave_up"
            if algorithm in EXACT:
                ends = (events[trace.closed], goal) if algorithm == "dstar" else (start, events[trace.closed])
                assert trace.g[trace.closed] == pytest.approx(least[ends])
                pairs = np.column_stack([events, parents] if algorithm == "dstar" else [parents, events])
                assert all(tuple(pair) in moves for pair in pairs[parents != NO_CELL].tolist())


def test_a_partial_route_ends_on_the_nearest_cell_that_can_be_reached():
    cut_off = 0
    for seed in range(60):
        grid, rules, cells = random_case(seed)
        least, centers = all_costs(grid, **rules), grid._inner.cells.centers(np.arange(len(grid._inner.cells)))
        for start, goal in pairwise(cells):
            if least[start, goal] == np.inf:
                route = between(grid, start, goal, partial=True, **rules)
                gaps, last = np.linalg.norm(centers - centers[goal], axis=1), route._inner.cells[-1]
                assert route.status == "partial"
                assert (gaps[last], route.cost) == pytest.approx(
                    (gaps[least[start] < np.inf].min(), least[start, last])
                )
                cut_off += 1
    assert cut_off > 30


def test_many_queries_by_position_and_their_pickles():
    for seed in range(9):
        grid, rules, cells = random_case(seed)
        starts, goals = np.repeat(cells, 4), np.tile(cells, 4)
        ends = [grid._inner.cells.centers(some) for some in (starts, goals)]
        singly = [find_path(grid, *pair, snap=True, **rules).cost for pair in zip(*ends, strict=True)]
        assert find_paths(grid, *ends, snap=True, **rules).cost.tolist() == singly
        routes = find_paths(grid, *ends, **rules)
        assert routes.cost == pytest.approx(all_costs(grid, **rules)[starts, goals])
        for route, copy in zip(routes, pickle.loads(pickle.dumps(routes)), strict=True):
            assert (copy.links, copy.points.tolist()) == (route.links, route.points.tolist())


def test_the_replanner_follows_edits_of_links_and_cells():
    for seed in range(45):
        rng = np.random.default_rng(seed)
        grid, rules, cells = random_case(seed)
        count, goal, links = len(grid._inner.cells), cells[0], []
        planner, walkable = Replanner(grid, place_of(grid, goal), **rules), grid._inner.cells.walkable
        for start in cells[1:]:
            links = [(a, b, cost * rng.choice([1, 1, 0.5, 3])) for a, b, cost in links if rng.random() < 0.7]
            links += [(*rng.integers(0, count, 2), rng.choice([1, 4, 20])) for _ in range(rng.integers(0, 4))]
            free = walkable & (rng.random(count) > 0.04)
            free[[start, goal]] = True
            grid = with_arrays(with_links(grid, *links), walkable=free)
            route = planner.plan(place_of(grid, start), grid=grid)
            assert route.cost == pytest.approx(all_costs(grid, **rules)[start, goal]), seed
            if route:
                assert_moves(route, moves_of(grid, **rules))


def test_the_replanner_repairs_a_changed_link_and_does_not_start_afresh():
    corridor = Grid.from_array([np.arange(400) != 5])
    planner = Replanner(with_links(corridor, ((0, 4), (0, 6), 2.0)), (0, 399))
    first = planner.plan((0, 0))
    second = planner.plan((0, 0), grid=with_links(corridor, ((0, 4), (0, 6), 7.0)))
    assert (second.cost - first.cost, second.expanded < 20 < first.expanded) == (5, True)


def test_the_replanner_starts_afresh_on_other_storeys():
    towers = [random_tower(seed, most=3) for seed in range(12)]
    planner = Replanner(towers[0], (1, 1))
    for grid in towers:
        assert planner.plan((0, 2), grid=grid).cost == pytest.approx(find_path(grid, (0, 2), (1, 1)).cost)


def under_a_deck(*, open_deck, by_default=False):
    """A flat floor with a wall on it, and a second storey 3 m over each of its columns."""
    floor = Grid.from_array(np.arange(9 * 9).reshape(9, 9) % 27 != 13)
    faces = np.arange(81)
    beside = np.array([floor._inner.cells.neighbours(faces, direction) for direction in range(4)])
    forward = np.hstack([beside, np.where(beside == NO_CELL, NO_CELL, beside + 81)]).astype(np.int32)
    cells = cells_of(
        floor.settings,
        stack=stack_of((9, 9), faces.astype(np.int32), forward, np.zeros(81, bool)),
        walkable=np.append(floor.walkable, np.full(81, open_deck)),
        height=np.repeat([0.0, 3.0], 81),
    )
    return floor, grid_of(cells, floor.settings, stacked_by_default=by_default)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_hidden_cells_that_are_all_blocked_are_no_need(algorithm):
    floor, grid = under_a_deck(open_deck=False)
    ends = floor.sample(80, seed=1).reshape(2, 40, 2)
    with warnings.catch_warnings(action="error"):
        routes = find_paths(grid.prepare(), *ends, algorithm=algorithm)
    for route, expected in zip(routes, find_paths(floor.prepare(), *ends, algorithm=algorithm), strict=True):
        assert (route.points.tolist(), route.optimal) == (expected.points.tolist(), expected.optimal)
    if algorithm != "tutorial":
        upstairs = find_paths(grid, np.tile([0.5, 3, 0.5], (40, 1)), ends[1], algorithm=algorithm)
        assert set(upstairs.status) == {"start_blocked"}


@pytest.mark.parametrize("algorithm", UNABLE)
def test_storeys_that_nobody_asked_for_leave_the_face_to_search(algorithm):
    floor, grid = under_a_deck(open_deck=True, by_default=True)
    ends = [1.5, 3, 4.5], [3.5, 3, 3.5]
    warning = f"{algorithm} cannot honour storeys, so .*; auto, astar, dijkstra, dstar, theta, navmesh, bfs, greedy can"
    with pytest.warns(SceneWarning, match=warning) as caught:
        routes = [search(grid, *ends, algorithm=algorithm, snap=True) for search in (find_path, find_paths)]
    assert [note.filename for note in caught] == [__file__] * 2
    expected = find_path(floor, *ends, algorithm=algorithm, snap=True)
    for route in (routes[0], routes[1][0]):
        assert (route.points.tolist(), route.optimal) == (expected.points.tolist(), False)
        assert smooth(grid, route).length == pytest.approx(smooth(floor, expected).length)


def test_the_navmesh_of_a_grid_with_storeys():
    for by_default in (True, False):
        grid = under_a_deck(open_deck=True, by_default=by_default)[1]
        assert build_navmesh(grid).area == len(grid.surfaces) > 78
    assert build_navmesh(under_a_deck(open_deck=False)[1]).area == 78


def test_compare_lists_only_answers_to_the_same_question():
    _, grid = under_a_deck(open_deck=True, by_default=True)
    with pytest.warns(SceneWarning) as caught:
        downstairs = compare(grid, (0, 0), (8, 7))
    assert len(caught) == len(UNABLE)
    assert all(entry.route for entry in downstairs)
    assert downstairs["jps"].excess == downstairs["navmesh"].excess == 0 < downstairs["theta"].excess
    upstairs = compare(grid, [0.5, 3, 0.5], [8.5, 3, 7.5])
    assert {entry.algorithm: entry.reason for entry in upstairs if not entry.route} == dict.fromkeys(
        UNABLE, "cannot honour storeys"
    )


def test_reachability_follows_links_one_way():
    for seed in range(40):
        grid, rules, cells = random_case(seed)
        graph, leads = grid._inner.graph(**rules), np.isfinite(all_costs(grid, **rules))
        moves = moves_of(grid, **rules)
        for cell in cells:
            assert graph.reaches(cell, slice(None)).tolist() == leads[cell].tolist()
            assert graph.reached_from(cell, slice(None)).tolist() == leads[:, cell].tolist()
            assert [graph.known_apart(cell, other) for other in cells] == (~leads[cell, cells]).tolist()
            allowed = graph.allows(np.array([(cell, other) for other in range(len(leads))]).reshape(-1))[::2]
            assert allowed.tolist() == [(cell, other) in moves for other in range(len(leads))]


def test_flow_fields_follow_links_backwards():
    for seed in range(40):
        grid, rules, cells = random_case(seed)
        goals, least, moves = cells[:2], all_costs(grid, **rules), moves_of(grid, **rules)
        field = flow_field(grid, [place_of(grid, goal) for goal in goals], **rules)
        assert field._inner.cost == pytest.approx(least[:, goals].min(axis=1)), seed
        for start in cells:
            route = field.route(place_of(grid, start))
            assert route.cost == pytest.approx(field._inner.cost[start])
            if route:
                assert_moves(route, moves)
            if route and start < grid.walkable.size:
                column = tuple(route.cells[0])
                assert goals[field.nearest[column]] == route._inner.cells[-1]
                by_step = len(route.cells) > 1 and not (route.links and route.links[0].index == 0)
                assert field.direction[column].tolist() == (route.cells[int(by_step)] - column).tolist()
