"""Views in a real kernel, and the saved notebook in JupyterLab with no kernel at all."""

import base64
import json
import os
import secrets
import socket
import subprocess
import sys
import time

import pytest

from pathing.view.drawing import palette
from tests.support import ROOT
from tests.support.pictures import middle_of, near, pixels_of

_CELLS = {
    "view": "from pathing import *; grid = build_grid(load_scene('tutorial'));"
    "route = find_path(grid, 'player', 'target'); show(route)",
    "replay": "show(find_path(grid, (2, 2), (9, 5), algorithm='astar', trace=True))",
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


@pytest.mark.parametrize("name", ["view", "value", "still", "no OpenGL"])
def test_every_output_keeps_a_small_picture(notebook, name):
    data = output_of(notebook, name)
    pixels = pixels_of(base64.b64decode(data["image/png"]))
    assert middle_of(pixels, palette.PLAYER)[0] < middle_of(pixels, palette.ROUTES[0])[0]
    assert ("<iframe" in data.get("text/html", "")) == (name in ("view", "no OpenGL"))
    assert len(json.dumps(data)) < (250_000 if name == "view" else 100_000)


@pytest.fixture
def lab(notebook, tmp_path):
    """The address of a JupyterLab that has the notebook twice, trusted and not."""
    pytest.importorskip("jupyterlab")
    import nbformat

    homes = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    env, token = os.environ | homes, secrets.token_hex()
    for name in ("trusted", "foreign"):
        book = nbformat.v4.new_notebook(
            cells=notebook.cells[: 2 if name == "trusted" else 1], metadata=notebook.metadata
        )
        nbformat.write(book, tmp_path / f"{name}.ipynb")
    trust = "from nbformat.sign import main; main()"
    subprocess.run(
        [sys.executable, "-c", trust, "trusted.ipynb"], cwd=tmp_path, env=env, check=True, capture_output=True
    )
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--LabApp.notebook_starts_kernel=False"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=env, stderr=log)
    try:
        while server.poll() is None:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield lambda name: f"http://127.0.0.1:{port}/doc/tree/{name}.ipynb?token={token}"
    finally:
        server.kill()  # Asked nicely, it sometimes waits for ever on one of its own threads. It has no kernel to stop.
        server.wait()


def test_a_saved_notebook_rotates_and_replays_in_jupyterlab(lab, browser):
    page, asked = browser.new_page(viewport={"width": 1200, "height": 1700}), []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: asked.append(request.url))
    page.goto(lab("trusted"))
    view, replay = (page.locator("iframe[title='3D view']").nth(at) for at in (0, 1))
    for frame in (view, replay):
        frame.content_frame.locator("body[data-frames]").wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    area = view.bounding_box()
    before = middle_of(pixels_of(view.screenshot()), palette.PLAYER)
    page.mouse.move(area["x"] + 60, area["y"] + 300)
    page.mouse.down()
    page.mouse.move(area["x"] + 600, area["y"] + 300, steps=2)
    page.mouse.up()
    view.content_frame.locator("body:not([data-frames='1'])").wait_for()
    assert before[0] < area["width"] / 2 < middle_of(pixels_of(view.screenshot()), palette.PLAYER)[0]
    replay.content_frame.locator("#step").fill("2")
    assert "step 2 of" in replay.content_frame.locator(".status").inner_text()

    page.goto(lab("foreign"))
    picture = page.locator(".jp-OutputArea-output img:visible")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    assert near(pixels_of(picture.screenshot()), palette.ROUTES[0]).sum() > 1000
    assert all(url.startswith(("http://127.0.0.1:", "data:", "blob:")) for url in asked)
    page.close()
