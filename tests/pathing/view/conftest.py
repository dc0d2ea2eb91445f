import shutil

import pytest

from pathing import build_grid, find_path, load_scene
from tests.support.pictures import Camera

_QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
_NO_GPU = "--enable-unsafe-swiftshader --disable-gpu-compositing --disable-accelerated-2d-canvas"


@pytest.fixture(scope="session")
def tutorial():
    """The sample's scene, grid and route."""
    level = load_scene("tutorial")
    grid = build_grid(level)
    return level, grid, find_path(grid, level.player, level.target)


@pytest.fixture
def look():
    """Makes cameras, and closes them afterwards."""
    cameras = []

    def make(*things, **options):
        cameras.append(Camera(*things, **options))
        return cameras[-1]

    yield make
    for camera in cameras:
        camera.stage.plotter.close()


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("no Chromium on PATH")
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=[*_QUIET.split(), *_NO_GPU.split()])
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def tower():
    """The sample's route."""
    return find_path(build_grid(load_scene("tower")), "player", "target")
