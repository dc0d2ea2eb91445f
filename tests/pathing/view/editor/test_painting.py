import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from pathing import Scene, SceneObject, build_grid, load_scene
from pathing.scan.rescan import rescan
from pathing.view.editor.picking import Ray
from pathing.view.editor.strokes import line_of_tiles
from tests.support.editing import Hands, above


@pytest.fixture
def hands():
    hands = Hands(load_scene("blank"))
    hands.do("paint")
    return hands


def blocked(hands):
    return set(map(tuple, np.argwhere(~hands.editor.grid.walkable).tolist()))


def assert_as_scanned(grid):
    assert grid._inner.cells.same_as(build_grid(grid.scene, **grid.settings)._inner.cells)


def on_a_graph(folder, offset=0):
    file = folder / "graph.toml"
    file.write_text(
        f'[grid]\nmethod = "graph"\nsize = [20, 20]\nground = ["Default", "UnWalk"]\n[graph]\noffset = {offset}\n'
        '[[objects]]\nname = "Floor"\nshape = "plane"\nsize = [20, 20]\n'
    )
    return load_scene(file)


def floored(**settings):
    floor = SceneObject("Floor", layer="Ground", shape="box", size=[20, 1, 20], position=[0, -0.3, 0])
    return Scene([floor], settings=settings)


LEVELS = {
    "fine cells": lambda _: Scene(settings={"size": [20.1, 20.1], "center": [0.03, 2, 0], "node_radius": 0.15}),
    "ground": lambda _: floored(ground="Ground"),
    "no layers": lambda _: floored(unwalkable="Ground", floor="auto"),
    "navmesh": lambda _: floored(method="navmesh"),
    "graph": on_a_graph,
    "hills": lambda _: load_scene("hills"),
}


def test_a_line_of_tiles_has_no_gap_and_keeps_near_the_straight_one():
    for start, end in np.random.default_rng(0).integers(-9, 9, (200, 2, 2)):
        tiles = line_of_tiles(start, end)
        assert tiles[[0, -1]].tolist() == [start.tolist(), end.tolist()]
        assert (np.abs(np.diff(tiles, axis=0)).sum(axis=1) == 1).all()
        (x, z), (dx, dz) = (tiles - start).T, end - start
        assert (np.abs(x * dz - z * dx) <= 0.71 * np.hypot(dx, dz)).all()


def test_a_fast_stroke_leaves_no_gap_and_is_one_step_of_the_history(hands):
    hands.drag((6.5, 0.5), (14.5, 25))
    assert hands.editor.routes[0].status == "no_route"
    assert ndimage.label(~hands.editor.grid.walkable)[1] == 1
    hands.do("erase")
    hands.drag((5.5, 9.5), (15.5, 9.5))
    assert hands.editor.routes[0].length == 15 and hands.editor.notice is None
    hands.do("undo", "undo")
    assert (blocked(hands), hands.editor.edited.is_unsaved) == (set(), False)


def test_a_click_paints_one_cell_and_escape_abandons_a_stroke(hands):
    hands.click(3.9, 4.1)
    hands.click(3.5, 4.5)
    hands.drag((8, 8), (12, 12), drop=False)
    hands.do("cancel")
    assert (blocked(hands), len(hands.editor.edited.past), hands.editor.tool) == ({(3, 4)}, 1, "paint")
    assert not hands.pointer.grab(above(-3, 4))  # Off the grid, a drag still orbits.


def test_the_ends_are_not_painted_over_and_can_still_be_dragged(hands):
    hands.drag((2.5, 7.5), (2.5, 11.5))
    assert blocked(hands) == {(2, 7), (2, 8), (2, 10), (2, 11)}
    hands.drag((17.5, 9.5), (12.5, 9.5))
    assert hands.editor.routes[0].length == 10


def test_many_strokes_are_saved_as_one_page_of_tiles_and_painted_on_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hands = Hands(load_scene("blank"))
    hands.do("paint")
    for x in range(4, 16, 2):
        hands.drag((x + 0.5, 0.5), (x + 0.5, 6.5))
    hands.do("save")
    assert '  "....#.#.#.#.#.#.....",\n' in (tmp_path / "blank.edited.toml").read_text()
    again = Hands(load_scene("blank.edited.toml"))
    again.do("paint")
    again.click(0.5, 0.5)
    assert (blocked(again), len(again.level.objects)) == (blocked(hands) | {(0, 0)}, 1)


@pytest.mark.parametrize("kind", LEVELS)
def test_walls_block_and_are_erased_on_every_kind_of_grid(kind, tmp_path):
    hands = Hands(LEVELS[kind](tmp_path))
    before, original = hands.editor.grid, hands.level
    line = np.linspace((-7.2, -3.2), (7.2, 4.2), 40)
    hands.do("paint")
    hands.drag(line[0], line[-1])
    grid = hands.editor.grid
    assert hands.editor.notice is None
    assert_as_scanned(grid)
    feet = before._inner.cells.centers(before._inner.cells.at(np.insert(line, 1, 99, axis=1)))
    assert (~grid._inner.cells.walkable[grid._inner.cells.at(feet)]).mean() > 0.85
    assert len(hands.level.objects) - len(original.objects) <= (8 if kind == "hills" else 1)
    hands.drag(line[0], line[-1])
    assert len(hands.editor.edited.past) == 1  # No wall is built on top of the last.
    hands.do("erase")
    hands.drag(line[0], line[-1])
    assert hands.level.objects == original.objects
    assert hands.editor.grid._inner.cells.same_as(before._inner.cells)


@pytest.mark.parametrize("radius", [0.5, 0.125])
def test_a_wall_keeps_to_its_storey(radius):
    floors = [SceneObject(layer="Ground", shape="box", size=[12, 0.2, 12], position=[0, y, 0]) for y in (0, 2.7, 5.4)]
    level = Scene(floors, settings={"ground": "Ground", "stacked": True, "agent_height": 2.0, "node_radius": radius})
    hands = Hands(level, below=4.5)
    before = hands.editor.grid._inner.cells
    hands.do("paint")
    hands.drag((-4.5, 0.5), (4.5, 0.5))
    lost = np.flatnonzero(before.walkable & ~hands.editor.grid._inner.cells.walkable)
    assert before.heights[lost] == pytest.approx([2.8] * round(1 + 4.5 / radius))
    hands.do("erase")
    for below, objects in ((np.inf, 4), (1.5, 4), (4.5, 3)):
        hands.editor.cut(below)
        hands.drag((-4.5, 0.5), (4.5, 0.5))
        assert len(hands.level.objects) == objects


def test_an_images_own_walls_are_erased_where_they_are_seen(tmp_path):
    page = np.full((9, 9), 255, np.uint8)
    page[:, 4] = 0
    Image.fromarray(page).save(tmp_path / "map.png")
    hands = Hands(load_scene(tmp_path / "map.png"))
    hands.do("erase")
    direction = np.array([0.8, -0.6, 0])
    hands.pointer.click(Ray(np.array([4.9, 1, 2.5]) - 20 * direction, direction))  # The floor behind is at x = 6.2.
    assert blocked(hands) == {(4, z) for z in range(9) if z != 2}


def test_the_eraser_names_what_it_cannot_erase():
    hands = Hands(load_scene("tutorial"))
    hands.do("erase")
    hands.drag((-5, 3), (0, 3))
    assert "Only walls of tiles can be erased" in hands.editor.notice.text and "'Pillar'" in hands.editor.notice.text
    assert not hands.editor.edited.is_unsaved


def test_paint_that_the_grid_ignores_says_so(tmp_path):
    for level in (Scene(settings={"size": [6, 6], "unwalkable": []}), on_a_graph(tmp_path, offset=1.5)):
        hands = Hands(level)
        hands.do("paint")
        hands.click(0.5, 0.5)
        assert "does not block" in hands.editor.notice.text


@pytest.mark.parametrize("kind", ["fine cells", "ground", "navmesh", "graph"])
def test_a_rescan_of_only_the_tiles_that_changed_equals_a_full_scan(kind, tmp_path):
    random = np.random.default_rng(1)
    walls = random.random((16, 16)) < 0.2
    page = SceneObject("Page", layer="UnWalk", tiles=walls, position=[-8, -0.1, -7], rotation=[0, 10, 0], height=2.5)
    grid = build_grid(LEVELS[kind](tmp_path).add(page))
    for x, z in random.integers(0, 16, (4, 2)):
        walls[x, z] ^= True
        grid = rescan(grid, grid.scene.update("Page", tiles=walls))
        assert_as_scanned(grid)


def test_a_blank_level_takes_the_place_of_another_and_keeps_its_edits(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_dir", lambda *_, **__: str(tmp_path))
    hands = Hands(load_scene("tutorial"), options={"algorithm": "dijkstra"})
    hands.drag((-2.5, 3), (0, 0))
    hands.do("new")
    [kept] = (tmp_path / "unsaved").iterdir()
    assert str(kept) in hands.editor.notice.text
    assert (hands.drawing.grid.shape, blocked(hands), hands.editor.tool) == ((20, 20), set(), "paint")
    assert (hands.editor.routes[0].algorithm, hands.editor.routes[0].length) == ("dijkstra", 15)
