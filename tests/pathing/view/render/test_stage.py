"""What the pixels show."""

import numpy as np
import pytest
import trimesh

from pathing import Grid, Scene, SceneObject, build_grid, find_path, load_scene, rescan
from pathing.view.drawing import palette
from pathing.view.drawing.camera import TOP
from pathing.view.drawing.framing import extent_of
from pathing.view.render.cards import MARGIN, legend_card, text_card
from tests.support.levels import box
from tests.support.pictures import middle_of, near


def lopsided(shape, seed=0):
    return Grid.from_array(np.random.default_rng(seed).random(shape) > 0.3)


def all_cells(grid):
    return np.argwhere(np.ones(grid.shape, bool))


@pytest.mark.parametrize("shape", [(17, 11), (130, 90)], ids=["cubes", "sheet"])
def test_each_cell_is_grey_or_left_out(look, shape):
    grid = lopsided(shape)
    camera = look(grid, size=(1000, 600))
    seen = camera.on(all_cells(grid)).reshape(*shape, 3)
    assert np.array_equal(near(seen, palette.WALKABLE, 30), grid.walkable)
    assert np.array_equal(near(seen, palette.SLAB, 30), ~grid.walkable)


def test_the_tutorials_picture(look, tutorial):
    level, grid, route = tutorial
    camera = look(route, size=(640, 480))
    assert near(camera.on(route.cells[2:-2]), palette.ROUTES[0]).all()
    tops = [np.add(level.player, (0, 1.87, 0)), np.add(level.target, (0, 1.87, 0)), (8, 2, -7)]
    assert camera.at(tops).tolist() == [
        palette.rgb(c).tolist() for c in (palette.PLAYER, palette.TARGET, palette.OBSTACLE)
    ]
    texts = [entry.text for entry in camera.stage.legend]
    assert texts == ["player", "target", "route", "walkable", "blocked", "obstacle", "Thin line: a route, hidden"]
    assert camera.stage.status.endswith(f"{(~grid.walkable).sum()} blocked  ·  route {route.length:.2f} m")


@pytest.mark.parametrize("view", [None, TOP])
@pytest.mark.parametrize("shift", [0, 400_000])
def test_x_is_to_the_right_and_z_away(look, view, shift):
    marks = [box(name, [x + shift, 0.5, z], [2, 1, 2], color=name) for name, x, z in MARKS]
    camera = look(build_grid(Scene(marks)))
    camera.stage.reset_camera(view)
    origin, along_x, along_z = (np.array(middle_of(camera.shoot(), name)) for name, _, _ in MARKS)
    (right, drop), (drift, down) = along_x - origin, along_z - origin
    assert right > 2 * abs(drop) and -down > 2 * abs(drift)


MARKS = (("black", 0, 0), ("magenta", 8, 0), ("cyan", 0, 8))


def test_dragging_orbits_with_y_kept_up(look, tutorial):
    stage = look(*tutorial).stage
    stage.reset_camera()
    mouse, lens = stage.plotter.iren.interactor, stage.plotter.camera
    before = np.array(lens.position)
    events = ("LeftButtonPressEvent", "MouseMoveEvent", "MouseMoveEvent", "LeftButtonReleaseEvent")
    for event, spot in zip(events, [(200, 200), (300, 230), (380, 215), (380, 215)], strict=True):
        mouse.SetEventInformation(*spot)
        mouse.InvokeEvent(event)
    assert np.linalg.norm(before - lens.position) > 10
    foot, head = stage.to_pixels([np.multiply(lens.focal_point, (1, 1, -1)) + np.array([0, y, 0]) for y in (0, 3)])
    assert head[0] == pytest.approx(foot[0], abs=0.01) and head[1] > foot[1]


def test_a_pixels_ray_passes_through_what_it_shows(look, tutorial):
    stage = look(*tutorial).stage
    stage.reset_camera()
    point = np.array([7.0, 1.5, -3.0])
    origin, direction = stage.ray(*stage.to_pixels(point)[0])
    assert origin + direction * np.linalg.norm(point - origin) == pytest.approx(point, abs=1e-6)


def test_routes_get_their_own_colours_even_on_shared_cells(look, tutorial):
    level, grid, right = tutorial
    wrong = find_path(grid, level.player, level.target, algorithm="tutorial")
    camera = look(right, wrong, size=(800, 640))
    assert (
        near(camera.at(grid.center_of(wrong.cells[2:-2]) + np.array([0, 0.77, 0])), palette.ROUTES[1], 60).mean() > 0.9
    )
    own = [cell for cell in right.cells[2:-2].tolist() if cell not in wrong.cells.tolist()]
    assert near(camera.on(own), palette.ROUTES[0], 60).all()
    assert (palette.ROUTES[1], f"tutorial: {wrong.length:.2f} m") in camera.stage.legend


def test_an_any_angle_route_is_a_line(look):
    grid = Grid.from_array(np.ones((12, 8), bool))
    route = find_path(grid, (0, 0), (11, 4), algorithm="theta")
    camera = look(route)
    line = np.linspace(*route.points[[0, -1]], 12)[2:-2] + np.array([0, 0.32, 0])
    assert near(camera.at(line), palette.ROUTES[0]).all()
    assert not near(camera.at(line + np.array([0, 0, 0.45])), palette.ROUTES[0], 60).any()


def house():
    """One mesh: four walls and a roof."""
    pieces = [((8, 3, 0.2), (0, 1.5, z)) for z in (-4, 4)] + [((0.2, 3, 8), (x, 1.5, 0)) for x in (-4, 4)]
    pieces.append(((8, 0.2, 8), (0, 3.1, 0)))
    return trimesh.util.concatenate([trimesh.creation.box(size).apply_translation(at) for size, at in pieces])


@pytest.mark.parametrize(
    "cover",
    [
        SceneObject("Floor", shape="plane", size=[400, 400], color="black"),
        box("Thick floor", [0, -0.45, 0], [40, 1, 40], "Default", color="black"),
        box("Platform", [0, 0, 0], [40, 1, 40], "Default"),
        box("Roof off the mask", [0, 3, 0], [12, 0.2, 12], "Default"),
        box("Roof on the mask", [0, 3, 0], [12, 0.2, 12]),
        SceneObject("House", layer="UnWalk", mesh=house()),
    ],
    ids=lambda item: item.name,
)
def test_nothing_hides_the_cells_or_the_route(look, cover):
    grid = build_grid(Scene([cover]), size=[10, 10])
    route = find_path(grid, (2, 2), (7, 2))
    camera = look(route)
    assert near(camera.on([(x, z) for x in range(3, 7) for z in range(4, 7)]), palette.WALKABLE, 30).all()
    assert near(camera.on(route.cells[2:-2]), palette.ROUTES[0], 70).all()
    assert not np.array_equal(camera.pixels, look(route, Scene()).pixels), "the cover is drawn too"


@pytest.mark.parametrize("node_radius", [0.5, 0.2], ids=["cubes", "sheet"])
def test_cells_lie_on_hills_and_show_their_height(look, node_radius):
    hills = load_scene("hills")
    bare = Scene([item for item in hills.objects if item.layer == "Ground"], settings=hills.settings)
    grid = build_grid(bare, node_radius=node_radius)
    camera = look(grid, color_by="height", size=(800, 640))
    cells = grid.sample(300, seed=1)
    heights = grid.height[grid.walkable]
    wanted = palette.ramp((grid.height[tuple(cells.T)] - heights.min()) / np.ptp(heights)).astype(float)
    seen = camera.on(cells).astype(float)
    # Slopes are shaded, which keeps the hue.
    hues = [colors / colors.sum(axis=1, keepdims=True) for colors in (wanted, seen)]
    assert (np.abs(hues[0] - hues[1]).max(axis=1) < 0.04).mean() > 0.95
    assert camera.stage.scale == ("height", *(f"{round(end, 2):g} m" for end in (heights.min(), heights.max())))


def test_an_edited_stage_equals_a_fresh_one_and_gains_no_actors(look):
    random = np.random.default_rng(3)
    crates = [box(f"Crate {n}", [n % 8 * 3 - 11, 0.5, n // 8 * 3 - 11], [1, 1, 1]) for n in range(64)]
    level = Scene(crates, settings={"size": [26, 26]})
    grid = build_grid(level)
    camera, counts = look(grid), []
    stage = camera.stage
    for edit in range(150):
        item = level.objects[random.integers(len(level.objects))]
        if edit % 10 == 4:
            level = level.remove(item.path)
        elif edit % 10 == 7:
            level = level.update(item.path, color="teal", rotation=[0, 30, 0])
        else:
            level = level.update(item.path, position=np.add(item.position, (0.05, 0, -0.04)))
        grid = rescan(grid, level)
        route = find_path(grid, (0, 0), (25, 25))
        stage.set_grid(grid)
        stage.set_routes([route])
        stage.set_ends(*route.points[[0, -1]])
        stage.set_highlight(level.objects[edit % 5 :][: edit % 2 == 0])
        counts.append(sum(r.GetViewProps().GetNumberOfItems() for r in (stage.renderer, stage.overlay)))
    assert len(set(counts[3:])) == 1
    fresh = look(route)
    for one in (camera, fresh):
        one.stage.reset_camera(TOP)
    assert np.abs(camera.shoot().astype(int) - fresh.shoot()).max(axis=2).mean() < 0.1


def test_numbers_give_way_as_cells_shrink(look):
    route = find_path(Grid.from_array(np.ones((6, 6), bool)), (0, 0), (5, 3), algorithm="astar", trace=True)
    camera = look(route, step=2)
    stage, events = camera.stage, camera.stage.replay.events_at(2)
    g, h = stage.replay.scores[events].T
    digits = [sum(len(str(value)) for value in values) for values in ([*g, *h, *(g + h)], g + h)]
    assert near(camera.pixels[60:-40, 100:-100], palette.INK, 50).sum() > 200
    seen = []
    for factor in (1, 0.26, 0.65, 0.3):
        stage.plotter.camera.Dolly(factor)
        camera.shoot()
        seen.append(
            (len(stage.parts["scores"].indices) // 2 if "scores" in stage.parts else 0, "parent arrows" in stage.parts)
        )
    assert seen == [(digits[0], True), (digits[1], True), (0, True), (0, False)]


@pytest.mark.parametrize("view", [None, TOP])
def test_the_cards_cover_none_of_the_level(look, tutorial, view):
    stage = look(*tutorial, size=(420, 360)).stage
    stage.zoom = 1
    stage.reset_camera(view)
    width, height = legend_card(stage.legend, None, 1).size
    x, y = stage.to_pixels(np.vstack([extent_of(stage), stage.parts["cells"].points])).T
    assert not ((x > 420 - MARGIN - width) & (y > 360 - MARGIN - height)).any()
    wide, high = text_card("", stage.caption, 420 - width - 3 * MARGIN, 1).size
    assert not ((x < MARGIN + wide) & (y > 360 - MARGIN - high)).any()
    assert x.min() > 0 and np.ptp(x) > 160
