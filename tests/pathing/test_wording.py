import numpy as np

from pathing import Grid, Scene, SceneObject, build_grid, find_path
from pathing.cells.links import DROP, JUMP, all_links, links_of
from pathing.grid import with_arrays
from pathing.wording import describe_grid, describe_route, describe_turns, position
from tests.support.towers import random_tower, with_links


def test_a_change_of_slope_is_not_a_turn():
    flat = Grid.from_array(np.ones((9, 4), bool))
    height = np.repeat([[0.0]] * 3 + [[0.2]] * 6, 4, axis=1)
    route = find_path(with_arrays(flat, height=height), (0, 0), (8, 3), algorithm="theta")
    assert len(route.points) > 2
    assert describe_turns(route) == "(0.5, 0, 0.5) -> (8.5, 0.2, 3.5)"


def test_a_route_names_its_links():
    links = all_links([links_of([2], [4], 1.0, name="Lift"), links_of([4], [6], 2.0, kind=JUMP)])
    route = find_path(with_arrays(Grid.from_array([[c == "." for c in "...#.#.."]]), links=links), (0, 0), (0, 7))
    assert describe_route(route) == "found: 7.00 m over 6 cells, cost 6.00, by Lift, then a jump"
    assert describe_turns(route) == (
        "(0.5, 0, 0.5) -> (0.5, 0, 2.5) -> Lift to (0.5, 0, 4.5) -> a jump to (0.5, 0, 6.5) -> (0.5, 0, 7.5)"
    )


def test_many_links_are_counted():
    links = all_links([links_of(np.arange(0, 10, 2), np.arange(2, 12, 2), 2.0, kind=[JUMP] * 4 + [DROP])])
    grid = with_arrays(Grid.from_array([np.arange(11) % 2 == 0]), links=links)
    assert describe_route(find_path(grid, (0, 0), (0, 10))).endswith("by 1 drop, 4 jumps")
    assert describe_grid(grid).endswith("\n1 drop, 4 jumps")


def test_a_ladder_has_no_run():
    tower = random_tower(1, links=0)
    cells = tower._inner.cells
    top = next(
        cell
        for cell in range(cells.face_count, len(cells))
        if cells.walkable[[cell, *cells.faces_of(np.array([cell]))]].all()
    )
    foot = cells.in_column(*cells.column(top))
    route = find_path(with_links(tower, (foot, top, 0.1)), cells.center(foot), cells.center(top))
    with np.errstate(all="raise"):
        assert describe_turns(route) == f"{position(cells.center(foot))} -> L0 to {position(cells.center(top))}"
    hidden = len(tower.surfaces) - tower.walkable.sum()
    assert f"{len(tower.surfaces)} walkable surfaces, {hidden} of them on other storeys" in describe_grid(tower)


def test_two_ends_in_one_column_are_told_apart_by_their_heights():
    floors = [SceneObject(shape="plane", layer="Ground", position=[0, y, 0]) for y in (0, 3)]
    route = find_path(build_grid(Scene(floors), ground="Ground", stacked=True), (0, 0, 0), (0, 3, 0))
    assert describe_route(route) == "no_route: nothing leads from cell (7, 7) at y = 0 to cell (7, 7) at y = 3"
