"""What a drawing holds, which needs no OpenGL."""

import numpy as np
import pytest

from pathing import Grid, Scene, SceneObject, build_grid, check, diff, find_path, find_paths, rescan
from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine, colored
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.framing import angles_for, extent_of, framed
from pathing.view.drawing.replay import Replay
from pathing.view.render.cards import legend_card, text_card
from pathing.view.render.text import font_for
from pathing.view.results.dispatch import draw, draw_panels, flattened, panels_of
from tests.support.grids import random_grid
from tests.support.levels import box, doorway


def drawing_of(*things, **options):
    drawing = Drawing()
    draw(drawing, list(flattened(things)), **options)
    return drawing


def triangles(drawing):
    return sum(len(part.indices) for part in drawing.parts.values() if part.indices.shape[1] == 3)


def test_each_thing_brings_what_it_stands_on(tutorial):
    level, grid, route = (set(drawing_of(thing).parts) for thing in tutorial)
    assert {"scenery still solid", "player", "target"} <= level < grid < route == set(drawing_of(*tutorial).parts)


def test_agents_are_drawn_where_they_start():
    points = drawing_of(Scene(agents=[{"name": "Guard", "position": [4, 0, -2]}])).parts["agents"].points
    assert points.mean(axis=0)[::2] == pytest.approx([4, -2])


def test_a_million_cells_are_a_few_triangles():
    walls = np.random.default_rng(0).random((1024, 1024)) < 0.02
    level = Scene([SceneObject("Walls", layer="UnWalk", tiles=walls)])
    drawing = drawing_of(Grid.from_array(~walls), level)
    assert triangles(drawing) < 100
    assert np.array_equal(drawing.parts["cells"].texture == 0, walls)
    assert np.array_equal(drawing.parts["scenery map 0"].texture != 0, walls)


def test_a_drag_rebuilds_only_what_moves():
    level = Scene([box(f"Crate {n}", [2 * n, 0.5, 0], [1, 1, 1]) for n in range(50)])
    grid = build_grid(level)
    drawing, shown = drawing_of(grid), []
    for z in (0.3, 0.9):
        drawing.set_grid(rescan(grid, level.update("Crate 7", position=[14, 0.5, z])))
        shown.append(dict(drawing.parts))
    assert shown[0]["scenery still solid"] is shown[1]["scenery still solid"]
    assert shown[0]["cells"].points is shown[1]["cells"].points
    assert (len(shown[1]["scenery still solid"].indices), len(shown[1]["scenery loose solid"].indices)) == (49 * 12, 12)


def test_a_box_is_outlined_by_its_twelve_edges_and_an_inactive_one_is_not_drawn():
    level = Scene([box("On", [0, 0, 0], [1, 2, 3]), box("Off", [5, 0, 0], [1, 1, 1], active=False)])
    edges = drawing_of(level).parts["scenery still edges"]
    lengths = np.linalg.norm(np.diff(edges.points[edges.indices], axis=1), axis=2).ravel()
    assert sorted(lengths) == pytest.approx([1] * 4 + [2] * 4 + [3] * 4)


def test_a_scale_runs_from_the_least_walkable_value_to_the_greatest():
    grid = Grid.from_array([[True, True, False, True]], cost=[[1, 3, 99, 5]])
    texels, _, scale = colored(grid, "cost")
    colors = texels.view(np.uint8).reshape(4, 4)
    assert scale == ("cost", "1", "5") and texels[2] == 0
    assert colors[[0, 1, 3], :3] == pytest.approx(palette.ramp([0, 0.5, 1]), abs=2)
    assert colored(grid, "clearance").scale == ("clearance", "1 m", "2 m")


def test_values_with_no_range_are_said_in_words():
    grid = Grid.from_array(np.ones((2, 2), bool))
    said = [colored(grid, name).entries[0].text for name in ("cost", "height", "clearance")]
    assert said == ["cost: 1 everywhere", "height: 0 m everywhere", "clearance: unlimited"]


def test_regions_differ_in_colour():
    texels, entries, _ = colored(Grid.from_array([[True, False, True, True, False, True]]), "region")
    assert texels[2] == texels[3] == palette.texel(palette.WALKABLE)
    assert len({*texels[[0, 1, 2, 5]].tolist()}) == 4
    assert entries[0].text == "region 1: 2 cells"


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("algorithm", ["astar", "dijkstra", "jps", "tutorial"])
def test_a_replay_equals_playing_the_events_one_by_one(seed, algorithm):
    grid = Grid.from_array(np.random.default_rng(seed).random((14, 9)) > 0.2)
    route = find_path(grid, *grid.sample(2, seed=seed), algorithm=algorithm, trace=True)
    replay, latest, step = Replay(route), {}, 0
    for event, (cell, closes) in enumerate(zip(route.trace.cells.tolist(), route.trace.closed, strict=True)):
        if closes:
            assert sorted(latest.values()) == replay.events_at(step).tolist()
            step += 1
        latest[tuple(cell)] = event
    assert (step, sorted(latest.values())) == (replay.steps, replay.events_at(step).tolist())


@pytest.mark.parametrize("node_radius", [0.5, 0.2])
def test_scores_count_ten_straight_and_fourteen_diagonal(tutorial, node_radius):
    level = tutorial[0]
    route = find_path(build_grid(level, node_radius=node_radius), "player", "target", algorithm="astar", trace=True)
    trace, known = route.trace, {}

    def distance(a, b):
        short, long = sorted(abs(p - q) for p, q in zip(a, b, strict=True))
        return 14 * short + 10 * (long - short)

    for cell, parent, scores in zip(trace.cells.tolist(), trace.parent.tolist(), Replay(route).scores, strict=True):
        known[tuple(cell)] = 0 if parent[0] < 0 else known[tuple(parent)] + distance(cell, parent)
        assert scores.tolist() == [known[tuple(cell)], distance(cell, route.cells[-1])]


def test_a_replay_colours_its_cells_and_ends_on_the_route():
    route = find_path(Grid.from_array(np.ones((5, 3), bool)), (0, 1), (4, 1), algorithm="astar", trace=True)
    texels = drawing_of(route, step=2).parts["cells"].texture
    wanted = (palette.CLOSED, palette.CURRENT, palette.OPEN, palette.WALKABLE, palette.WALKABLE)
    assert texels[:, 1].tolist() == [*map(palette.texel, wanted)]
    assert (drawing_of(route).parts["cells"].texture[:, 1] == palette.texel(palette.ON_ROUTE)).all()


@pytest.mark.parametrize("seed", range(40))
def test_any_grid_and_any_outcome_can_be_drawn(seed):
    grid, random = random_grid(seed, costs=seed % 2, heights=seed % 3 == 0), np.random.default_rng(seed)
    ends = random.integers(-1, np.add(grid.shape, 1), (2, 1 + seed % 5, 2))
    routes = find_paths(grid, *ends, algorithm="astar", partial=seed % 4 == 0, trace=seed % 10 == 0)
    drawing = drawing_of(routes, color_by=(None, "cost", "height", "clearance", "region")[seed // 8])
    for part in drawing.parts.values():
        assert np.isfinite(part.points).all() and part.indices.max() < len(part.points) == len(part.colors)
    assert np.isfinite(framed(drawing, angles_for(drawing), 1.6).eye).all()


def test_two_grids_go_side_by_side_each_with_its_routes(tutorial):
    level, grid, route = tutorial
    other = build_grid(level, node_radius=1)
    assert panels_of([level, grid, route]) == [[level, grid, route]]
    assert panels_of([level, grid, other, route]) == [[grid, route], [other]]


def test_what_colours_the_cells_of_another_grid_gets_its_own_panel(tutorial):
    level, grid, route = tutorial
    coarse = build_grid(level, node_radius=1)
    plain, traced = (find_path(coarse, "player", "target", algorithm="astar", trace=trace) for trace in (False, True))
    here, there, again = diff(grid, grid), diff(coarse, coarse), diff(level, level)
    for apart in ([grid, traced], [grid, there], [here, there], [here, again]):
        assert panels_of(apart) == [[thing] for thing in apart]
    for together in ([route, plain], [grid, plain], [level, grid, route, again]):
        assert panels_of(together) == [together]


def test_a_failed_check_keeps_its_ends_beside_one_that_passed():
    level = doorway(0).replace(checks=[{}, {"to": [3, 0, -3]}])
    assert [route.status for route in drawing_of(check(level)).routes] == ["no_route", "found"]


def test_panels_are_framed_to_hold_the_largest():
    drawings = [Drawing(), Drawing()]
    draw_panels(drawings, [[Grid.from_array(np.ones((side, side), bool))] for side in (3, 40)])
    assert extent_of(drawings[0])[:, 0].max() >= 40


def test_chinese_is_drawn_or_else_escaped_but_never_dropped():
    font, shown = font_for("大门\x1b", 14)
    assert shown in ("大门\\x1b", "\\u5927\\u95e8\\x1b")
    assert font.getlength(shown) > 0
    first, second = (np.array(legend_card([LegendLine("red", name)], None, 1)) for name in ("大门", "墙壁"))
    assert not np.array_equal(first, second)


def test_a_long_status_is_wrapped():
    card = text_card("", "word " * 60 + "x" * 200, 300, 1)
    assert card.width <= 300 and card.height > 200
