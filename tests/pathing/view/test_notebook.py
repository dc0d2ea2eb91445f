"""Views in a real kernel, and the saved notebook in JupyterLab."""

import base64
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from pathing.view.drawing import palette
from tests.support import ROOT
from tests.support.browsing import DESKTOP, drag, layout_faults, middle, seen
from tests.support.pictures import middle_of, near, pixels_of

_CELLS = {
    "view": "from pathing import *; grid = build_grid(load_scene('tutorial'));"
    "route = find_path(grid, 'player', 'target'); show(route)",
    "replay": "show(find_path(grid, (2, 2), (9, 5), algorithm='astar', trace=True))",
    "storeys": "show(grid, below=0.5)",
    "simulation": "from tests.support.levels import doorway; show(Simulation(doorway(3)).run())",
    "value": "route",
    "still": "import os; os.environ['UNWALK_STILL'] = '1'; show(route)",
    "no OpenGL": "del os.environ['UNWALK_STILL']; from pathing.view.render import opengl; "
    "opengl._probe = str; show(route)",
}


@pytest.fixture(scope="module")
def notebook():
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in _CELLS.values()])
    env = {key: value for key, value in os.environ.items() if key != "UNWALK_STILL"} | {"PYTHONPATH": str(ROOT)}
    nbclient.NotebookClient(book, timeout=300).execute(env=env)
    return book


def output_of(notebook, name):
    (output,) = (one for one in notebook.cells[list(_CELLS).index(name)].outputs if one.output_type != "stream")
    return output.data


def has_caption(pixels):
    """Whether a picture is headed by a dark band with light writing."""
    band = pixels[3:27]
    return bool(near(band, palette.INK).mean() > 0.6 and near(band, "white", 80).sum() > 200)


@pytest.mark.parametrize("name", ["view", "value", "still", "no OpenGL"])
@pytest.mark.slow
def test_every_output_keeps_a_small_picture(notebook, name):
    data = output_of(notebook, name)
    pixels = pixels_of(base64.b64decode(data["image/png"]))
    assert middle_of(pixels, palette.PLAYER)[0] < middle_of(pixels, palette.ROUTES[0])[0]
    assert has_caption(pixels) == (name != "value")
    assert ("<iframe" in data.get("text/html", "")) == (name in ("view", "no OpenGL"))
    assert len(json.dumps(data)) < (250_000 if name == "view" else 100_000)


@pytest.fixture(scope="module")
def lab(notebook, browser, tmp_path_factory):
    """A page of JupyterLab, and its folder. That has the notebook twice, trusted and not."""
    pytest.importorskip("jupyterlab")
    import nbformat
    from nbformat.sign import NotebookNotary

    folder = tmp_path_factory.mktemp("lab")
    views = [notebook.cells[list(_CELLS).index(name)] for name in ("view", "replay", "storeys", "simulation", "still")]
    books = {
        "trusted": nbformat.v4.new_notebook(cells=views[:-1], metadata=notebook.metadata),
        "foreign": nbformat.v4.new_notebook(cells=[views[0], views[-1]], metadata=notebook.metadata),
    }
    for name, book in books.items():
        nbformat.write(book, folder / f"{name}.ipynb")
    (folder / "DATA").mkdir()
    NotebookNotary(data_dir=str(folder / "DATA")).sign(nbformat.read(folder / "trusted.ipynb", 4))
    with _server(folder) as (address, token):
        page, asked = browser.new_page(**DESKTOP), []
        page.set_default_timeout(120_000)
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{address}doc/tree/trusted.ipynb?token={token}")
        page.locator("iframe.unwalk").first.wait_for()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        yield page, folder
        page.close()
    assert all(url.startswith((address, "data:", "blob:")) for url in asked)


@contextmanager
def _server(folder):
    homes = {f"JUPYTER_{name}_DIR": str(folder / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    unwanted = ("@jupyterlab/apputils-extension:announcements", "@jupyterlab/extensionmanager-extension")
    (settings := folder / "CONFIG" / "labconfig").mkdir(parents=True)
    (settings / "page_config.json").write_text(json.dumps({"disabledExtensions": dict.fromkeys(unwanted, True)}))
    token = secrets.token_hex()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"),
        *(
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LanguageServerManager.autodetect=False",
        ),
    ]
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=folder, env=os.environ | homes, stderr=log)
    try:
        while server.poll() is None:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/", token
    finally:
        server.kill()  # Asked nicely, it sometimes waits for ever on one of its own threads. Its kernels follow it.
        server.wait()


def cell(number):
    return f".jp-Cell[data-windowed-list-index='{number}']"


def brought_up(page, number):
    """The frame of a cell, scrolled into sight."""
    page.evaluate("number => jupyterapp.shell.currentWidget.content.scrollToItem(number, 'end')", number)
    frame = page.locator(f"{cell(number)} iframe")
    frame.scroll_into_view_if_needed()
    frame.content_frame.locator("body[data-frames]").wait_for()
    return frame


@pytest.mark.parametrize(
    ("number", "slider", "readout"),
    [(1, "#step", "#moment"), (2, "#cut", "#height"), (3, "#step", "#moment")],
    ids=["replay", "storeys", "simulation"],
)
def test_a_view_with_a_slider_fits_a_small_screen_and_leaves_the_wheel_to_the_notebook(lab, number, slider, readout):
    page, _ = lab
    frame = brought_up(page, number)
    view, scroller = frame.content_frame, page.locator(".jp-WindowedPanel-outer")
    assert frame.bounding_box()["height"] < scroller.bounding_box()["height"]
    assert layout_faults(view) == [] and not page.locator(".jp-OutputArea img:visible").count()
    words = view.locator(readout).inner_text()
    view.locator(slider).click()
    assert view.locator(readout).inner_text() != words
    assert middle(view.locator(readout))[1] == pytest.approx(middle(view.locator(slider))[1], abs=5)
    page.locator(f"{cell(number)}:focus").wait_for()
    before = scroller.evaluate("scroller => scroller.scrollTop")
    page.mouse.move(*middle(view.locator("section canvas")))
    page.mouse.wheel(0, -150)
    page.wait_for_function("top => document.querySelector('.jp-WindowedPanel-outer').scrollTop < top", arg=before)


def test_after_a_drag_the_notebooks_shortcuts_work(lab):
    page, folder = lab
    frame = brought_up(page, 0)
    view = frame.content_frame
    assert frame.get_attribute("sandbox") == "allow-scripts"
    before, (x, y) = seen(view), middle(view.locator("section canvas"))
    page.mouse.move(x - 270, y)
    page.mouse.down()
    page.locator(f"{cell(0)}:focus").wait_for()
    page.mouse.move(x + 270, y)
    page.mouse.up()
    assert middle_of(before, palette.PLAYER)[0] < before.shape[1] / 2 < middle_of(seen(view), palette.PLAYER)[0]
    drag(page, (x, y), (x, 20))  # It ends outside the frame.
    page.locator(f"{cell(0)}:focus").wait_for()
    page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource('6 * 7')")
    with page.expect_response(lambda response: response.request.method == "PUT" and "trusted.ipynb" in response.url):
        page.keyboard.press("Control+s")
    assert "6 * 7" in (folder / "trusted.ipynb").read_text()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
    page.keyboard.press("Shift+Enter")
    page.locator(".jp-OutputArea-output").get_by_text("42", exact=True).wait_for()


def test_an_untrusted_notebook_shows_pictures_that_say_they_are_still(lab):
    page, _ = lab
    opening = {"path": "foreign.ipynb", "kernelPreference": {"shouldStart": False}}
    page.evaluate("opening => void jupyterapp.commands.execute('docmanager:open', opening)", opening)
    page.wait_for_function("() => jupyterapp.shell.currentWidget?.context?.path === 'foreign.ipynb'")
    for number in (0, 1):
        output = page.locator(f"{cell(number)} .jp-OutputArea-output:has(img:visible)")
        pixels = pixels_of(output.locator("img").screenshot())
        assert near(pixels, palette.ROUTES[0]).sum() > 1000 and has_caption(pixels)
        assert not output.inner_text().strip()
