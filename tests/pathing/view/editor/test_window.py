"""A real window, with real mouse and key events."""

import os
import shutil
import signal
import time

import numpy as np
import pytest
from PIL import ImageColor

from pathing import load_scene
from pathing.view.drawing import palette
from scene.formats.load import SAMPLES
from tests.support.real_window import RealWindow, needs_xvfb, virtual_screen

pytestmark = needs_xvfb
CAMERA = "camera.position, camera.focal_point, camera.up"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("window")
    shutil.copy(SAMPLES / "tutorial.toml", folder / "keep.toml")
    code = "from pathing.cli import main; main(['view', 'keep.toml', '--watch'])"
    with virtual_screen() as display, RealWindow(display, folder, code) as window:
        yield window


@pytest.fixture
def window(opened):
    """The one window, put back as it was after each test."""
    yield opened
    opened.key("Escape", "Escape", "Escape", *["ctrl+z"] * opened.ask("len(editor.edited.past)"), "r")
    assert "Traceback" not in opened.log.read_text()


def is_near(pixel, color):
    return np.abs(np.subtract(pixel, ImageColor.getrgb(color))).max() < 14


def count_of(window, color):
    return int(
        (np.abs(np.asarray(window.picture())[..., :3] - np.array(ImageColor.getrgb(color))).max(axis=2) < 4).sum()
    )


def test_a_drag_orbits_with_y_up_and_the_wheel_zooms_and_shift_pans(window):
    eye, focus, _ = np.array(window.ask(CAMERA))
    window.drag((150, 400), (330, 440))
    turned_eye, same_focus, up = np.array(window.ask(CAMERA))
    assert np.linalg.norm(turned_eye - eye) > 10
    assert (same_focus.tolist(), up.tolist()) == (focus.tolist(), [0, 1, 0])
    assert turned_eye[0] < eye[0] and turned_eye[1] > eye[1]  # The near side of the level follows the mouse.
    assert window.pixel(focus[0], 5, -focus[2])[0] == pytest.approx(window.pixel(focus[0], 0, -focus[2])[0])

    spot, span = window.pixel(8, focus[1], 0), window.ask("camera.distance")
    window.move(spot)
    window.send("click", "--repeat", 3, "--delay", 1, 4)
    assert window.ask("camera.distance") == pytest.approx(span / 1.15**3)
    assert window.pixel(8, focus[1], 0) == pytest.approx(spot, abs=1)

    direction = window.ask("camera.direction")
    window.send("keydown", "shift")
    window.drag((600, 300), (700, 300))
    window.send("keyup", "shift")
    assert window.pixel(8, focus[1], 0)[0] > spot[0] + 60
    assert window.ask("camera.direction") == pytest.approx(direction)

    window.drag((640, 700), (640, 20), button=3)
    assert window.ask("camera.position")[1] > 0  # Never under the ground.

    window.key("t")
    assert window.ask("camera.direction")[1] < -0.999
    window.press("reset view")
    assert window.ask("camera.position") == pytest.approx(eye)
    assert not window.ask("editor.edited.is_unsaved")


def test_the_route_follows_the_target_before_the_button_is_let_go(window):
    camera = window.ask(CAMERA)
    assert is_near(window.color_at(-6.5, 0.07, -12.5), palette.WALKABLE)
    window.drag(window.pixel(12.5, 1, 12.5), window.pixel(-3.5, 1, -12.5), release=False)
    assert is_near(window.color_at(-3.5, 1.87, -12.5), palette.TARGET)
    assert is_near(window.color_at(-6.5, 0.57, -12.5), palette.ROUTES[0])
    window.send("mouseup", 1)
    assert window.ask("editor.routes[0].length") == 9
    assert window.ask(CAMERA) == camera


def test_an_obstacle_is_dragged_turned_relayered_deleted_and_brought_back(window):
    window.drag(window.pixel(8, 2, -7), window.pixel(9, 2, -4))
    assert window.ask("editor.level['Crate'].position") == pytest.approx([9, 1, -4], abs=0.1)
    assert is_near(window.color_at(7.5, 0.07, -8.5), palette.WALKABLE)
    window.press("turn right", "turn right", "menu=layer", "layer=Default")
    assert window.ask("editor.level['Crate'].rotation, editor.level['Crate'].layer") == [[0, 30, 0], "Default"]
    window.key("Delete")
    assert is_near(window.color_at(9.5, 0.07, -4.5), palette.WALKABLE)
    window.key("ctrl+z")
    assert window.ask("'Crate' in editor.level")


def test_adding_and_saving_leave_the_loaded_file_alone(window):
    window.press("menu=add", "add=box")
    window.click(window.pixel(2.5, 0, -3.5))
    window.key("ctrl+s", "ctrl+shift+s")
    window.press("cancel")
    folder = window.log.parent
    assert load_scene(folder / "keep.edited.toml")["Box 1"].position == (2.5, 0.8, -3.5)
    assert "Box 1" not in load_scene(folder / "keep.toml")
    window.key("ctrl+z", "ctrl+s")


def test_walls_are_painted_and_erased_and_an_object_resized(window):
    window.press("paint")
    window.drag(window.pixel(0.5, 0, -12.5), window.pixel(11.5, 0, -12.5))
    assert is_near(window.color_at(5.5, 1, -12.5), palette.OBSTACLE)
    window.key("shift+d")
    window.click(window.pixel(5.5, 1, -12.5))
    assert window.ask("editor.level['Painted walls'].tiles.sum().item(), len(editor.edited.past)") == [11, 2]
    window.key("Escape")
    window.click(window.pixel(8, 2, -7))
    width, height, length = window.ask("editor.level['Crate'].scale")
    window.key("x", "shift+z")
    window.press("more height")
    assert window.ask("editor.level['Crate'].scale") == pytest.approx([width + 1, height + 1, length - 1])


def test_the_switches_hovering_and_help(window):
    window.press("menu=algorithm", "algorithm=dijkstra", "moves=4", "menu=color", "color=clearance")
    assert window.ask("editor.routes[0].algorithm, editor.routes[0].length % 1") == ["dijkstra", 0]
    assert not is_near(window.color_at(2.5, 0.07, -4.5), palette.WALKABLE)
    window.key("m", "c", "c")
    window.move(window.pixel(8.5, 0, -9.5))
    assert "cell (23, 5) at (8.5, 0, -9.5)\nblocked: 'Crate'" in window.ask("stage.status")
    white = count_of(window, "white")
    window.key("h")
    assert count_of(window, "white") > white + 150_000


def test_a_replay_is_stepped_scrubbed_and_played(window):
    window.key("s", "Right", "Right", "Right", "Left")
    assert window.ask("stage.step") == 2
    early = count_of(window, palette.CLOSED)
    left, top, right, bottom = window.box("scrub")
    window.drag((left, (top + bottom) / 2), ((left + right) / 2, top - 80))
    assert window.ask("stage.step / stage.replay.steps") == pytest.approx(0.5, abs=0.01)
    assert count_of(window, palette.CLOSED) > early + 5000
    window.key("End", "Left", "Left", "space")
    window.until("stage.step == stage.replay.steps")


def test_the_space_bar_walks_the_player(window):
    window.key("space")
    window.until("editor.live.simulation.time > 0.8")
    window.key("space")
    x, _, z = window.ask("editor.live.simulation.positions[0]")
    assert is_near(window.color_at(x, 1.87, z), palette.PLAYER)
    assert is_near(window.color_at(-12.5, 0.07, -12.5), palette.WALKABLE)


def test_watching_keeps_the_camera_and_the_last_good_level(window):
    file = window.log.with_name("keep.toml")
    text = file.read_text()
    window.drag((150, 400), (190, 420))
    camera = window.ask(CAMERA)
    file.write_text(text[:-30])
    window.until("editor.load_error")
    assert count_of(window, "#b91c1c") > 10_000
    assert is_near(window.color_at(8, 2, -7), palette.OBSTACLE)
    file.write_text(text.replace("[8, 1, -7]", "[8, 1, 70]"))
    window.until("not editor.load_error")
    assert is_near(window.color_at(8.5, 0.07, -7.5), palette.WALKABLE)
    assert window.ask(CAMERA) == camera
    file.write_text(text)
    window.until("editor.level['Crate'].position[2] == -7")


@pytest.mark.parametrize("ending", ["button", "interrupt"])
def test_show_places_missing_ends_and_keeps_them_when_it_is_closed(tmp_path, ending):
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from pathing import *; show(load_scene('tutorial').replace(player=None, target=None))"
    )
    with virtual_screen() as display, RealWindow(display, tmp_path, code) as window:
        window.click(window.pixel(0.5, 0, -2.5))
        window.click(window.pixel(4.5, 0, -2.5))
        assert is_near(window.color_at(2.5, 0.57, -2.5), palette.ROUTES[0])
        if ending == "button":
            window.close()
        else:
            window.process.send_signal(signal.SIGINT)
        status, errors = window.ended()
    [kept] = (tmp_path / "unwalk" / "unsaved").iterdir()
    assert (status == 0) == (ending == "button")
    assert str(kept) in errors
    assert load_scene(kept).target == (4.5, 0, -2.5)


def test_the_tower_is_cut_by_keys_and_slider_and_its_target_carried_down(tmp_path):
    code = "from pathing.cli import main; main(['view', 'tower'])"
    with virtual_screen() as display, RealWindow(display, tmp_path, code) as window:
        window.move((640, 300))
        assert count_of(window, palette.CUT) < 50
        window.key("Down", "Next")
        assert window.ask("stage.below") == 1.4 and is_near(window.color_at(8, 1.4, 5), palette.CUT)
        window.press("storey up")
        assert "cut at y = 4.4 m" in window.ask("stage.caption")
        window.drag(window.pixel(10.25, 4.3, -1.25), window.pixel(-5.25, 3.3, 4.25))
        assert window.ask("editor.level.target") == pytest.approx([-5.25, 3, 4.25], abs=0.2)
        left, top, right, bottom = window.box("cut")
        window.drag(((left + right) / 2, (top + bottom) / 2), (right + 40, top))
        assert "cut at" not in window.ask("stage.caption") and count_of(window, palette.CUT) < 50
        assert "Traceback" not in window.log.read_text()


def test_ends_on_the_corners_of_cells_are_replayed_and_dragged_on_their_own_cells(tmp_path):
    code = (
        "from pathing import Scene, show; show(Scene(player=[-3, 0, -2], target=[2, 0, 1], settings={'size': [8, 6]}))"
    )
    with virtual_screen() as display, RealWindow(display, tmp_path, code) as window:
        window.key("s", "End")
        picture = np.asarray(window.picture())[..., :3]
        for color, (x, z) in ((palette.PLAYER, (-2.5, -1.5)), (palette.TARGET, (2.5, 1.5))):
            middle = window.pixel(x, 0.1, z)
            width = window.pixel(x + 1, 0.1, z)[0] - middle[0]
            marked = np.argwhere(np.abs(picture - np.array(ImageColor.getrgb(color))).max(axis=2) < 14)[:, ::-1]
            offsets = np.abs(marked - middle).max(axis=1) / width
            offsets = offsets[offsets < 1.2]  # The legend has the colour too.
            assert len(offsets) > 100 and 0.4 < offsets.min() < offsets.max() < 0.56  # A frame round the numbers.
        window.drag(window.pixel(2.5, 0.1, 1.5), window.pixel(0.3, 0.1, -0.7))
        assert window.ask("editor.routes[0].points[-1]") == [0.5, 0, -0.5]


IN_THE_NOTICE = 640, 387
SLOW_SEARCH = """
import numba
from pathing import load_scene, show
from pathing.view.editor.window import Window

def command(window, name, run=Window.command):
    if name == "algorithm":
        numba.njit(lambda: 0)()
        open("go on").read()
    run(window, name)

Window.command = command
show(load_scene("blank"))
"""


def test_slow_work_shows_a_notice_and_what_is_done_meanwhile_takes_effect_after_it(tmp_path):
    os.mkfifo(tmp_path / "go on")
    with virtual_screen() as display, RealWindow(display, tmp_path, SLOW_SEARCH) as window:
        spots = [(4.5, 0, 14.5), (12.5, 0, 15.5), (8.5, 0, 12.5), (10.5, 0, 16.5), (15.5, 0, 7.5)]
        first, second, target, dropped, last = (np.rint(window.pixel(*spot)).astype(int) for spot in spots)
        before = window.picture()
        window.queue("key", "a")
        end = time.monotonic() + 60
        while not is_near((busy := window.picture()).getpixel(IN_THE_NOTICE), palette.INK):
            assert time.monotonic() < end
            time.sleep(0.1)
        assert np.array_equal(np.asarray(busy)[:370], np.asarray(before)[:370])  # The last frame stays up behind it.
        window.queue("mousemove", *first, "key", "p", "mousemove", *second, "key", "b")
        window.queue("mousemove", *target, "key", "g", "mousedown", 1, "mousemove", *dropped, "mouseup", 1)
        window.queue("mousemove", *last, "key", "m", "ctrl+s")
        (tmp_path / "go on").write_text("")
        window.until("editor.notice and 'Saved' in editor.notice.text")
        assert window.ask("editor.query.algorithm, editor.query.moves") == ["astar", 4]
        assert not is_near(window.picture().getpixel(IN_THE_NOTICE), palette.INK)
    saved = load_scene(tmp_path / "blank.edited.toml")
    assert (saved.player, saved["Box 1"].position[::2]) == (spots[0], spots[1][::2])
    assert saved.target == pytest.approx(spots[3], abs=0.2)
