"""The exported page, in a real browser."""

import numpy as np
import pytest

from pathing import Grid, Scene, Simulation, build_grid, compare, explain, find_path, load_scene
from pathing.view.drawing import palette
from pathing.view.drawing.camera import TOP
from pathing.view.drawing.framing import angles_for, framed
from pathing.view.drawing.replay import Replay
from tests.support.browsing import drag, seen
from tests.support.levels import box, doorway
from tests.support.pictures import middle_of, near


def test_the_page_shows_the_windows_picture(visit, look, tutorial):
    page = visit(*tutorial)
    legend = page.inner_text("aside .legend").splitlines()
    pixels = seen(page)
    camera = look(*tutorial, size=pixels.shape[1::-1])
    camera.stage.aim(framed(camera.stage, angles_for(camera.stage), pixels.shape[1] / len(pixels)))
    camera.shoot()
    for color in (palette.ROUTES[0], palette.OBSTACLE, palette.WALKABLE):
        ours, theirs = near(pixels, color), near(camera.pixels, color)
        assert (ours & theirs).sum() > 0.7 * (ours | theirs).sum()
    assert page.inner_text(".status") == camera.stage.status
    assert legend == [entry.text for entry in camera.stage.legend]


def test_it_orbits_pans_zooms_and_resets(visit, tutorial):
    page = visit(*tutorial)
    home = seen(page)
    drag(page, (50, 250), (590, 250))  # Half a turn.
    turned = seen(page)
    assert middle_of(home, palette.PLAYER)[0] < 320 < middle_of(turned, palette.PLAYER)[0]
    page.keyboard.down("Shift")
    drag(page, (300, 250), (240, 250))
    assert middle_of(turned, palette.SLAB)[0] - middle_of(seen(page), palette.SLAB)[0] == pytest.approx(60, abs=12)
    page.keyboard.up("Shift")
    page.mouse.wheel(0, 200)
    assert near(seen(page), palette.WALKABLE).sum() < 0.7 * near(turned, palette.WALKABLE).sum()
    page.click("#home")
    assert (seen(page) != home).any(axis=2).mean() < 0.02  # Thin outlines are not drawn quite the same twice.


def test_a_large_grid_far_from_the_origin_keeps_its_corners(visit):
    far = 3_000_000
    level = Scene([box("Block", [far + 70, 0.5, 30], [40, 1, 20], color="black")])
    page = visit(build_grid(level, center=[far, 0, 0], size=[200, 100]))
    page.click("#top")
    pixels = seen(page)
    (column, row), (rows, columns) = middle_of(pixels, "black"), np.nonzero(near(pixels, palette.WALKABLE))
    metre, middle = np.ptp(rows) / 100, (columns.min() + columns.max()) / 2
    assert (column - middle, len(pixels) / 2 - row) == pytest.approx((70 * metre, 30 * metre), abs=10)


def test_the_slider_steps_through_a_search(visit):
    walkable = np.ones((7, 5), bool)
    walkable[3, 1:] = False
    route = find_path(Grid.from_array(walkable), (1, 3), (5, 3), algorithm="astar", trace=True)
    page, replay, inks = visit(route, step=1), Replay(route), []
    assert replay.describe(1) in page.inner_text(".status")
    for step in (0, 6, replay.steps):
        page.locator("#step").fill(str(step))
        pixels = seen(page)
        assert replay.describe(step) in page.inner_text(".status")
        assert (near(pixels, palette.ON_ROUTE, 3).sum() > 2000) == (step == replay.steps)
        inks.append(near(pixels, palette.INK, 40).sum())
    assert 0 < inks[0] < inks[1] < inks[2]
    page.click("#back")
    assert page.inner_text("#moment") == f"step {replay.steps - 1} of {replay.steps}"
    page.click("#forward")
    page.click("#play")
    page.get_by_text(replay.describe(2)).or_(page.get_by_text(replay.describe(3))).wait_for()
    page.get_by_role("button", name="Pause").click()


def test_one_slider_drives_the_search_in_each_panel(visit):
    grids = [Grid.from_array(np.ones((side, 2), bool)) for side in (9, 4)]
    routes = [find_path(grid, (0, 0), (grid.shape[0] - 1, 0), algorithm="astar", trace=True) for grid in grids]
    page = visit(*grids, *routes)
    page.locator("#step").fill("6")
    long, short = page.locator(".status").all_inner_texts()
    assert "step 6 of 9" in long and "step 4 of 4" in short


def test_panels_turn_together(visit, tutorial):
    page = visit(compare(tutorial[1], "player", "target", algorithms=["astar", "dijkstra"]))
    before = [seen(page, panel) for panel in (0, 1)]
    drag(page, (40, 250), (300, 250))
    after = [seen(page, panel) for panel in (0, 1)]
    assert near(before[0], palette.CLOSED).sum() < near(before[1], palette.CLOSED).sum() / 2
    spots = [middle_of(panel, palette.TARGET) for panel in (*after, before[1])]
    assert spots[0] == pytest.approx(spots[1], abs=3) and spots[1] != pytest.approx(spots[2], abs=30)


def test_names_stay_text(visit):
    name = "大门</script><img src=x onerror=alert(1)>/*FILL*/&amp;"
    found = explain(doorway(3).add(box(name, [0, 0, 0], [3, 2, 0.8])), at=(0, 0, 0))
    page = visit(found)
    assert found.blockers[0].object in page.inner_text(".footnote") and "<img" in page.inner_text("aside .legend")
    assert page.locator("img").count() == 0


def test_keys_and_the_slider_cut_as_the_window_does(visit, look, tower):
    page = visit(tower)
    assert near(seen(page), palette.CUT, 3).sum() < 50 and "cut" not in page.inner_text("aside")
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#height") == "cut at y = 4.4 m" and "inside of what is cut" in page.inner_text("aside")
    page.click("#down")
    page.click("#top")
    pixels = seen(page)
    camera = look(tower, size=pixels.shape[1::-1])
    camera.stage.aim(framed(camera.stage, TOP, pixels.shape[1] / len(pixels)))
    camera.stage.set_cut(1.4)
    ours, theirs = near(pixels, palette.CUT), near(camera.shoot(), palette.CUT)
    assert (ours & theirs).sum() > 0.7 * (ours | theirs).sum()
    page.locator("#cut").fill(page.locator("#cut").get_attribute("max"))
    assert near(seen(page), palette.CUT, 3).sum() < 50


def test_there_is_no_slider_with_nothing_to_cut(visit, tutorial):
    assert visit(*tutorial).locator("#cut").is_hidden()
    assert visit(*tutorial, below=0.5).locator("#cut").is_visible()


@pytest.mark.parametrize("node_radius", [0.25, 0.1])
def test_a_replay_colours_the_storey_under_the_cut(visit, node_radius):
    grid = build_grid(load_scene("tower"), node_radius=node_radius)
    page = visit(find_path(grid, (-5, 0, 5), (-11, 0, 5), algorithm="dijkstra", trace=True, max_expanded=60))
    assert page.inner_text("#height") == "cut at y = 1.4 m"
    inside = near(seen(page), palette.CLOSED, 25).sum()
    page.keyboard.press("ArrowUp")
    assert inside > 1000 and near(seen(page), palette.CLOSED, 25).sum() < inside / 5


def gate(*names):
    """Agents that wait for a door, which slides aside along +Z."""
    walls = [box(f"Wall {z}", [0, 0.75, z], [0.8, 1.5, 3.8]) for z in (-3.5, 3.5)]
    slide = {"points": [[0, 1, 0], [0, 1, 3.3]], "speed": 2, "wait": 9}
    door = box("Door", [0, 1, 0], [1, 2, 3.2], color="black", patrol=slide)
    agents = [
        {"name": name, "position": [-6, 0, z], "target": [6, 0, z]} for name, z in zip(names, (-3, 3), strict=True)
    ]
    return Simulation(Scene([*walls, door], agents=agents, settings={"size": [15, 11]}))


def seek(page, share):
    page.eval_on_selector("#step", "(slider, share) => { slider.value = share * slider.max; slider.oninput() }", share)
    return seen(page)


def test_a_run_is_played_with_its_agents_its_trails_and_its_door(visit):
    page = visit(gate("Hare", "<b>Tortoise</b>").run())
    page.click("#top")
    assert {"Hare", "<b>Tortoise</b>"} <= set(page.inner_text("aside .legend").splitlines())
    assert page.inner_text(".status").endswith("2 of 2 arrived")
    last, first = seen(page), seek(page, 0)
    assert page.inner_text(".status").startswith("0.0 of") and page.inner_text(".status").endswith("0 of 2 arrived")
    door = middle_of(first, "black")
    for color in palette.AGENTS[:2]:
        (_, start), (_, trail) = (np.nonzero(near(pixels, color, 45)) for pixels in (first, last))
        assert start.max() < door[0] - 60 and trail.max() > door[0] + 60
        assert ((trail > start.max()) & (trail < door[0])).any()
    assert middle_of(last, "black")[1] < door[1] - 40
    column, row = map(round, door)
    assert near(last, palette.WALKABLE)[row : row + 30, column - 5 : column + 5].any()


def test_a_wall_hides_the_trail_behind_it(visit):
    wall = box("Wall", [0, 3, 0], [5, 6, 0.5], color="black")
    agents = [{"name": "Hare", "position": [-6, 0, 1.5], "target": [6, 0, 1.5]}]
    pixels = seen(visit(Simulation(Scene([wall], agents=agents, settings={"size": [15, 11]})).run()))
    (_, trail), (_, hidden) = np.nonzero(near(pixels, palette.agent_color(0), 30)), np.nonzero(near(pixels, "black"))
    left, right = np.quantile(hidden, (0.3, 0.7))
    assert trail.min() < hidden.min() and trail.max() > hidden.max()
    assert not ((trail > left) & (trail < right)).any()


def test_play_runs_by_the_clock_and_a_simulation_that_has_not_begun_is_left_so(visit):
    simulation = gate("Hare", "Tortoise")
    page = visit(simulation)
    assert simulation.time == 0 and page.inner_text(".status").startswith("0.0 of")
    seek(page, 0.9)
    page.click("#play")
    page.wait_for_selector("#play:has-text('Play')")
    assert page.inner_text(".status").endswith("2 of 2 arrived")
