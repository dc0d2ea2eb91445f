"""show and plot as a user meets them, on machines with less and less to draw with."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from pathing import Scene, plot, show
from pathing.view import notebook
from pathing.view.drawing import palette
from pathing.view.render import opengl
from pathing.view.render.animation import write_gif
from tests.support import ROOT
from tests.support.pictures import middle_of, pixels_of, require_opengl


def run_with_no_display(folder, *arguments):
    require_opengl()
    if sys.platform != "linux":
        pytest.skip("only Linux can be without a display")
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "VTK_DEFAULT_OPENGL_WINDOW")
    env = {key: value for key, value in os.environ.items() if key not in hidden} | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=env, capture_output=True, text=True)


def test_with_no_display_view_prints_the_route_and_saves_a_new_picture(tmp_path):
    (tmp_path / "unwalk.png").write_text("mine")
    done = run_with_no_display(tmp_path, "-m", "pathing", "view")
    assert done.returncode == 0 and done.stdout.startswith("found")
    assert str(tmp_path / "unwalk-2.png") in done.stderr and "WARN" not in done.stderr
    assert (tmp_path / "unwalk.png").read_text() == "mine"
    pixels = pixels_of(tmp_path / "unwalk-2.png")
    (player_x, player_y), (target_x, target_y) = (middle_of(pixels, c) for c in (palette.PLAYER, palette.TARGET))
    assert pixels.shape == (800, 1280, 3) and player_x < 400 < 900 < target_x and target_y < player_y


@pytest.mark.slow
@pytest.mark.parametrize("command", ["view", "explain tutorial --show"])
def test_a_display_that_goes_after_it_was_probed_is_an_error(tmp_path, command):
    program = "from pathing import cli; from pathing.view.render import opengl; opengl.has_display = lambda: True"
    done = run_with_no_display(tmp_path, "-c", f"{program}; cli.main()", *command.split())
    assert done.returncode == 2 and "the display does not answer" in done.stderr


def test_a_probe_that_crashes_means_no_opengl(monkeypatch):
    monkeypatch.setattr(opengl, "_PROBE", "import os; print('vtkXOpenGLRenderWindow', flush=True); os._exit(139)")
    monkeypatch.setattr(opengl, "_probe", opengl._probe.__wrapped__)
    assert opengl.window_class() is None and not opengl.has_display()


@pytest.mark.parametrize(("platform", "is_seen"), [("linux", True), ("darwin", False), ("win32", False)])
def test_over_ssh_only_x_shows_a_window(monkeypatch, platform, is_seen):
    monkeypatch.setattr(opengl, "_probe", lambda: "vtkSomeRenderWindow")
    monkeypatch.setattr(opengl, "sys", SimpleNamespace(platform=platform))
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    assert opengl.has_display()
    monkeypatch.setenv("SSH_CONNECTION", "a session")
    assert opengl.has_display() == is_seen


def test_on_macos_another_thread_gets_an_error_and_no_window(tutorial, monkeypatch):
    monkeypatch.setattr(opengl, "has_display", lambda: True)
    monkeypatch.setattr(opengl, "sys", SimpleNamespace(platform="darwin"))
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="only the main thread"):
        pool.submit(show, *tutorial).result()


def test_with_no_opengl_it_says_what_to_install_and_still_writes_pages(tutorial, tmp_path, monkeypatch):
    monkeypatch.setattr(opengl, "_probe", lambda: "")
    monkeypatch.chdir(tmp_path)
    for attempt in (lambda: show(*tutorial), lambda: show(*tutorial, screenshot="a.png"), lambda: plot(*tutorial)):
        with pytest.raises(OSError, match=r"needs OpenGL.*install.*--html"):
            attempt()
    show(*tutorial, html="a.html")
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]


def test_a_page_and_a_small_picture_import_no_vtk(tmp_path):
    script = (
        "import sys, scene; level = scene.load_scene('tutorial'); level._repr_mimebundle_();"
        "assert 'pathing' not in sys.modules;"
        "import pathing; pathing.show(level, html=sys.argv[1]);"
        "assert not {'pyvista', 'vtkmodules', 'trame'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.html"], cwd=ROOT, check=True)
    assert (tmp_path / "a.html").stat().st_size < 60_000


def test_a_screenshot_takes_the_format_of_its_name(tmp_path):
    require_opengl()
    show(Scene(), screenshot=tmp_path / "空 场景.JPG")
    with Image.open(tmp_path / "空 场景.JPG") as image:
        assert image.format == "JPEG"


def test_plot_can_be_added_to(tutorial):
    require_opengl()
    import pyvista

    plotter = plot(*tutorial)
    plotter.off_screen = True
    ball = pyvista.Sphere(radius=2, center=(12, 2, 12))  # At the scene's z = -12.
    plotter.add_mesh(ball, color="magenta", lighting=False)
    column, row = middle_of(plotter.screenshot(window_size=(480, 300)), "magenta")
    plotter.close()
    assert column > 300 and row > 180


def test_reading_the_window_back_does_not_crash(tutorial):
    """pyvista does this whenever a window is closed with Q."""
    require_opengl()
    plotter = plot(*tutorial)
    plotter.off_screen = True
    before = plotter.screenshot(window_size=(320, 200))
    assert np.isfinite(plotter.get_image_depth(reset_camera_clipping_range=False)).any()
    plotter.render()
    assert np.array_equal(plotter.screenshot(window_size=(320, 200)), before)
    plotter.close()


def test_in_a_notebook_plot_switches_off_the_download_of_vtk(monkeypatch):
    require_opengl()
    monkeypatch.setattr(notebook, "in_notebook", lambda: True)
    monkeypatch.setenv("VTK_WASM_DIR_OVERRIDE", "")  # So that it is put back afterwards.
    monkeypatch.delenv("VTK_WASM_DIR_OVERRIDE")
    plot(Scene()).close()
    assert not list(Path(os.environ["VTK_WASM_DIR_OVERRIDE"]).iterdir())


def test_bad_requests_are_named_and_leave_no_file(tutorial, tmp_path):
    level, _, route = tutorial
    page = {"html": tmp_path / "a.html"}
    for things, options, error, words in [
        ((), page, ValueError, "nothing to draw"),
        (("tutorial",), page, TypeError, "load_scene"),
        ([Scene() for _ in range(17)], page, ValueError, "17 panels"),
        ((level, None), page, TypeError, "NoneType"),
        ((route,), page | {"color_by": "colour"}, ValueError, "'clearance'"),
        ((level,), page | {"color_by": "cost"}, ValueError, "needs a grid"),
        ((route,), page | {"step": 3}, ValueError, "trace=True"),
        ((route,), page | {"step": -1}, ValueError, "-1"),
        ((route,), {"screenshot": tmp_path / "level.toml"}, ValueError, "'.png'"),
        ((route,), {"html": tmp_path / "level.toml"}, ValueError, "'.html'"),
        ((route,), {"html": tmp_path / "missing" / "a.html"}, OSError, "a.html"),
    ]:
        with pytest.raises(error, match=words):
            show(*things, **options)
    assert not list(tmp_path.iterdir())


def test_a_gif_keeps_its_frames_colours_and_pace(tmp_path):
    frames = np.full((7, 20, 30, 3), 200, np.uint8)
    for count, frame in enumerate(frames):
        frame[5:9, count : count + 4] = palette.rgb(palette.ROUTES[0])
    write_gif(iter(frames), tmp_path / "a.gif", fps=30, hold=0.5)
    with Image.open(tmp_path / "a.gif") as image:
        read = [(np.array(one.convert("RGB")), one.info["duration"]) for one in ImageSequence.Iterator(image)]
    assert np.array_equal([pixels for pixels, _ in read], frames)
    assert sum(duration for _, duration in read) == 230 + 500
    with pytest.raises(ValueError, match="no frames"):
        write_gif([], tmp_path / "b.gif")
