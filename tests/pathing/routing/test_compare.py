"""compare: every algorithm on one query."""

import pickle
from itertools import chain, count
from types import SimpleNamespace

import numpy as np
import pytest

from pathing import Grid, build_grid, compare, find_path, load_scene
from pathing.search.table import ALGORITHMS
from tests.support.grids import drawn, least_costs


@pytest.fixture(scope="module")
def tutorial():
    grid = build_grid(load_scene("tutorial"))
    return grid, compare(grid, "player", "target")


def test_each_row_holds_what_find_path_gives(tutorial):
    grid, rows = tutorial
    assert [row.algorithm for row in rows] == list(ALGORITHMS)
    for row in rows:
        alone = find_path(grid, "player", "target", algorithm=row.algorithm)
        assert (row.route.cells.tolist(), row.route.expanded) == (alone.cells.tolist(), alone.expanded)
        assert (row.reason, row.route.trace, row.trace.closed.sum()) == (None, None, alone.expanded)
        assert sorted(row.explored.tolist()) == np.unique(row.trace.cells[row.trace.closed], axis=0).tolist()
        assert row.explored[0].tolist() == row.trace.cells[0].tolist()
        assert row.seconds > 0


def test_excess_is_over_the_shortest_under_the_row_s_own_rules(tutorial):
    grid, rows = tutorial
    for row in rows:
        start, goal = row.route.cells[[0, -1]]
        least = least_costs(grid, start, cut_corners=row.algorithm == "tutorial")[tuple(goal)]
        least = rows["navmesh"].route.length if row.algorithm in ("theta", "navmesh") else least
        assert row.excess == pytest.approx(row.route.length / least - 1, abs=1e-8)
    assert min(rows[name].excess for name in ("tutorial", "theta", "bstar")) > 0


def test_those_that_cannot_run_are_listed_with_the_reason():
    rows = compare(*drawn("rrrrrrr ....... S.....G", r=0.2))
    assert {row.algorithm: row.reason for row in rows if row.route is None} == dict.fromkeys(
        ("jps", "bstar", "tutorial"), "cannot honour cells that differ in cost"
    )
    assert (rows["theta"].excess, rows["dstar"].excess) == (None, 0)  # Nothing exact runs at any angle here.
    assert (rows["jps"].trace, rows["jps"].explored.shape) == (None, (0, 2))
    assert "jps        cannot honour cells that differ in cost" in str(rows).splitlines()


def test_a_long_reason_is_wrapped_within_its_own_column():
    hills = load_scene("hills")
    rows = compare(build_grid(hills), "player", "target", algorithms=["astar", "jps"])
    _, _, first, *rest = str(rows).splitlines()
    assert " ".join([first, *rest]).split() == ["jps", *rows["jps"].reason.split()]
    assert {len(line) - len(line.lstrip()) for line in rest} == {first.index("cannot")}
    assert max(map(len, [first, *rest])) <= 72


def test_with_no_route_every_search_still_does_its_own_work():
    rows = compare(*drawn("S..#.. ...#.G ...#.."))
    assert {(row.route.status, row.excess) for row in rows} == {("no_route", None)}
    assert all(row.route.expanded == row.trace.closed.sum() > 0 for row in rows)


def test_ends_that_meet_are_blocked_or_are_out_of_reach():
    grid, start, goal = drawn("S..#.. ...#.G ...#..")
    assert {row.excess for row in compare(grid, start, start)} == {0}
    blocked = [row for row in compare(grid, (3, 1), goal) if row.algorithm != "tutorial"]
    assert {(row.excess, len(row.explored)) for row in blocked} == {(None, 0)}
    assert {row.route.status for row in compare(grid, (-1, 1), goal, snap=True, partial=True)} == {"partial"}


def test_algorithms_can_be_chosen_and_a_wrong_name_is_an_error():
    query = Grid.from_array([[True, True]]), (0, 0), (0, 1)
    assert [row.algorithm for row in compare(*query, algorithms=["Theta", "astar"])] == ["theta", "astar"]
    assert len(compare(*query, algorithms="bstar")) == 1
    with pytest.raises(ValueError, match="algorithm must be one of"):
        compare(*query, algorithms=["cstar"])


def test_a_run_that_stalls_once_is_not_the_time_given(monkeypatch):
    clock = chain([0, 5], count(6, 0.25))
    monkeypatch.setattr("pathing.routing.entry.time", SimpleNamespace(perf_counter=clock.__next__))
    assert compare(*drawn("S.G"), algorithms="jps")["jps"].seconds == 0.25


def test_a_comparison_survives_pickling(tutorial):
    copy = pickle.loads(pickle.dumps(tutorial[1]))
    assert str(copy) == str(tutorial[1])
    assert copy["bstar"].explored.tolist() == tutorial[1]["bstar"].explored.tolist()
