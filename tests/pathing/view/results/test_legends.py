"""A picture says what it shows: its legend, the names of its routes, and what does not belong together."""

import itertools

import numpy as np
import pytest

from pathing import (
    Grid,
    Scene,
    SceneObject,
    SceneWarning,
    Simulation,
    build_grid,
    check,
    compare,
    diff,
    explain,
    find_path,
    load_scene,
    smooth,
)  # fmt: skip
from pathing.view.drawing import palette
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw_panels, flattened, panels_of
from tests.support.grids import drawn
from tests.support.vision import LEAST_APART, apart


def box(name, position, size, layer="UnWalk", **keys):
    return SceneObject(name, layer=layer, shape="box", position=position, size=size, **keys)


ROOM = Scene([box("Wall", [0, 1, 0], [0.8, 2, 6])], player=[-4, 0, 0], target=[4, 0, 0], settings={"size": [12, 10]})
OPENED = ROOM.remove("Wall").add(box("Crate", [4, 1, 4], [1, 2, 1]))
SHUT = ROOM.update("Wall", size=[0.8, 2, 12])


def route_in(level, **options):
    return find_path(level if isinstance(level, Grid) else build_grid(level), "player", "target", **options)


def drawings_of(*things, is_still=True, **options):
    panels = panels_of(list(flattened(things)))
    drawings = [Drawing() for _ in panels]
    for drawing in drawings:
        drawing.is_still = is_still
    draw_panels(drawings, panels, **options)
    return drawings


def texts_of(*things, **options):
    (drawing,) = drawings_of(*things, **options)
    return [entry.text for entry in drawing.legend]


def ran(name):
    (simulation := Simulation(load_scene(name))).run(3)
    return simulation


def six_routes():
    grid = build_grid(ROOM)
    return [route_in(grid, algorithm=name) for name in ("astar", "dijkstra", "bfs", "greedy", "dstar", "bstar")]


PICTURES = {
    "routes": lambda: drawings_of(six_routes()),
    "replay": lambda: drawings_of(find_path(*drawn("..#.. SmmmG", m=9), algorithm="bfs", trace=True), is_still=False),
    "overestimate": lambda: drawings_of(route_in(ROOM, heuristic="manhattan", weight=3, trace=True)),
    "regions": lambda: drawings_of(Grid.from_array(np.arange(21)[None] % 2 == 0), ROOM, color_by="region"),
    "storeys": lambda: drawings_of(route_in(load_scene("tower")), below=4.4),
    "costs": lambda: drawings_of(route_in(load_scene("hills"))),
    "agents": lambda: drawings_of(ran("doors")),
    "explain": lambda: drawings_of(explain(SHUT)) + drawings_of(explain(ROOM)),
    "check": lambda: drawings_of(check(SHUT)) + drawings_of(check(load_scene("dungeon"))),
    "diff": lambda: drawings_of(diff(ROOM, ROOM.update("Wall", position=[1.5, 1, 1]))),
    "compare": lambda: drawings_of(compare(build_grid(ROOM), "player", "target", algorithms=["astar", "bfs"])),
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_colours_of_a_legend_are_apart_for_every_reader(name):
    for drawing in PICTURES[name]():
        own = {item.color for item in drawing.scene.objects} if drawing.scene else set()
        colors = {entry.color: entry.text for entry in drawing.legend if entry.color and entry.color not in own}
        assert len(colors) >= 4
        pairs = itertools.combinations(colors, 2)
        assert [(colors[a], colors[b]) for a, b in pairs if apart(a, b) < LEAST_APART] == []


def test_the_measure_sees_what_colour_blindness_merges():
    assert apart("#c04a20", "#5f8a20") < LEAST_APART < apart("#0072b2", "#e69f00")


def test_a_legend_leaves_out_what_is_not_on_show():
    floor = SceneObject("Floor", shape="plane", scale=[1.2, 1, 1])
    assert texts_of(build_grid(ROOM.remove("Wall").add(floor))) == ["player", "target", "walkable"]
    search = route_in(ROOM, algorithm="astar", trace=True)
    first, last = texts_of(search, step=0), texts_of(search)
    assert "open: waiting" in first and not {"closed: explored", "route"} & set(first)
    assert "route" in last and "just closed" not in last
    assert "just closed" in texts_of(search, is_still=False)
    tower = build_grid(load_scene("tower"))
    assert {"link"} <= set(texts_of(tower, below=np.inf)) - set(texts_of(tower, below=1.4))


def test_a_legend_accounts_for_every_colour():
    rugs = [box(f"Rug {at}", [at - 4, 1, 4], [0.5, 2, 0.5], color=f"#{at}0{at}0f0") for at in range(9)]
    assert "Rug" in texts_of(build_grid(ROOM.add(rugs[0])))
    assert "Other colours are the objects' own" in texts_of(build_grid(Scene([*ROOM.objects, *rugs])))
    assert {"costs less: Road", "costs more: Marsh"} <= set(texts_of(build_grid(load_scene("hills"))))
    (drawing,) = drawings_of(Grid.from_array(np.arange(41)[None] % 2 == 0), color_by="region")
    used = set(drawing.cell_colors().texels.tolist()) - {0}
    assert used == {palette.texel(entry.color) for entry in drawing.legend if "region" in entry.text and entry.color}


def test_routes_are_named_by_what_they_differ_in():
    grid = build_grid(ROOM)
    plain = route_in(grid, algorithm="astar")
    others = route_in(grid, algorithm="astar", weight=2), smooth(grid, plain), route_in(grid, algorithm="bfs")
    names = [text.partition(":")[0] for text in texts_of(plain, *others)]
    assert names[2:6] == ["astar", "astar at weight 2", "astar, smoothed", "bfs"]
    names = [text.partition(":")[0] for text in texts_of(plain, find_path(grid, "player", (0, 0), algorithm="astar"))]
    assert names[2:4] == ["astar to (10, 5)", "astar to (0, 0)"]


def test_two_traced_searches_each_show_what_they_explored():
    grid = build_grid(ROOM)
    routes = [route_in(grid, algorithm=name, trace=True) for name in ("astar", "dijkstra")]
    for drawing, route in zip(drawings_of(*routes), routes, strict=True):
        explored = drawing.cell_colors().texels == palette.texel(palette.CLOSED)
        assert (drawing.title, explored.sum()) == (route.algorithm, route.expanded)


def test_a_comparison_says_what_each_figure_is_against():
    rows = compare(build_grid(load_scene("maze")), "player", "target")
    panels = {drawing.title: drawing.status for drawing in drawings_of(rows)}
    assert "auto" not in panels and "astar, which auto chooses here" in panels
    assert f"over the best at any angle, {rows['navmesh'].route.cost:.2f}" in panels["theta"]
    assert f"over the best from cell to cell, {rows['astar'].route.cost:.2f}" in panels["bstar"]
    assert "its goal on the blocked cell" in panels["tutorial"]


def test_routes_among_different_walls_go_side_by_side():
    assert [drawing.scene for drawing in drawings_of(route_in(ROOM), route_in(OPENED))] == [ROOM, OPENED]
    assert len(drawings_of(route_in(ROOM), route_in(build_grid(ROOM, agent_radius=0.8)))) == 1
    (drawing,) = drawings_of(grid := build_grid(ROOM), route_in(grid), route_in(OPENED))
    assert "One route was found on another grid" in drawing.status


def test_a_grid_of_another_scene_is_called_that():
    grid = build_grid(ROOM)
    with pytest.warns(SceneWarning, match="grid is of another scene"):
        (drawing,) = drawings_of(OPENED, grid, route_in(grid))
    assert "grid is of another scene" in drawing.status
    assert not drawings_of(ROOM.update("Wall", color="red"), grid)[0].cautions


def test_an_end_on_a_corner_is_marked_on_one_cell():
    grid = build_grid(ROOM)
    (drawing,) = drawings_of(grid)
    for name, position in (("player", ROOM.player), ("target", ROOM.target)):
        assert {*map(tuple, grid.cell_at(drawing.parts[name].points).tolist())} == {grid.cell_at(position)}


def test_the_pointer_reads_out_the_numbers_in_the_cell():
    (drawing,) = drawings_of(route_in(ROOM, algorithm="astar", trace=True))
    assert drawing.replay.describe_scores(0) == "G 0 + H 80 = F 80, or 8.00 m"
