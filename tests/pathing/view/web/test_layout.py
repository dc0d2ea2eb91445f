"""Each sort of page on a desktop and on a phone: where things are, and what the wheel and fingers do."""

import numpy as np
import pytest

from pathing import Simulation, check, compare, diff, explain, find_path
from pathing.view.drawing import palette
from tests.support.browsing import DESKTOP, PHONE, layout_faults, middle, seen, settle, swipe
from tests.support.levels import doorway, two_storeys
from tests.support.pictures import middle_of, near

_ALGORITHMS = ["astar", "dijkstra", "bfs", "greedy"]
_SORTS = {
    "explanation": lambda level, grid: explain(grid),
    "comparison": lambda level, grid: compare(grid, "player", "target", algorithms=_ALGORITHMS),
    "replay": lambda level, grid: find_path(grid, "player", "target", algorithm="astar", trace=True),
    "storeys": lambda level, grid: two_storeys(),
    "simulation": lambda level, grid: Simulation(doorway(3)).run(),
    "report": lambda level, grid: check(doorway(0)),
    "diff": lambda level, grid: diff(level, level.remove("Crate")),
}


@pytest.mark.parametrize("sort", _SORTS)
def test_nothing_covers_the_level_or_is_cut_off(visit, tutorial, sort):
    thing, below = _SORTS[sort](*tutorial[:2]), 1 if sort in ("replay", "storeys") else None
    page = visit(thing, device=PHONE, below=below)
    view = page.frame_locator("iframe") if sort == "report" else page
    view.locator("body[data-frames]").wait_for()
    assert layout_faults(view) == []
    assert "Pinch" in view.locator("#hint").inner_text()
    page.set_viewport_size(DESKTOP["viewport"])
    assert layout_faults(view) == []


def scrolled(page):
    settle(page)
    return page.eval_on_selector("#sheet", "sheet => sheet.scrollTop")


def size_of_level(page):
    return near(seen(page), palette.OBSTACLE, 30).sum()


def test_panels_stack_under_one_legend_and_a_finger_scrolls_past_them(visit, tutorial):
    page = visit(_SORTS["comparison"](*tutorial[:2]), device=PHONE)
    titles = [title.bounding_box() for title in page.locator(".title").all()]
    assert len(titles) == len(_ALGORITHMS) and all(title["height"] < 30 and title["width"] > 300 for title in titles)
    lines = page.locator(".legend div").all_inner_texts()
    assert len(lines) == len(set(lines)) > 0
    x, y = middle(page.locator("section canvas").first)
    home, size = middle_of(seen(page), palette.PLAYER), size_of_level(page)
    swipe(page, ((x - 40, y + 30), (x - 60, y - 10)), ((x + 40, y + 30), (x + 60, y - 10)))
    assert scrolled(page) == 0 and size_of_level(page) > 1.5 * size
    page.tap("#home")
    swipe(page, ((x - 150, y), (x + 150, y)))
    assert scrolled(page) == 0 and middle_of(seen(page), palette.PLAYER) != pytest.approx(home, abs=30)
    swipe(page, ((x, y + 100), (x, y - 100)))
    assert scrolled(page) > 100


def test_fingers_orbit_pan_and_pinch(visit, tutorial):
    page = visit(*tutorial, device=PHONE)
    x, y = middle(page.locator("section canvas"))
    home, size = middle_of(seen(page), palette.PLAYER), size_of_level(page)
    swipe(page, ((x - 40, y), (x - 10, y - 60)), ((x + 40, y), (x + 70, y - 60)))
    assert np.subtract(middle_of(seen(page), palette.PLAYER), home) == pytest.approx((30, -60), abs=15)
    swipe(page, ((x - 100, y), (x - 50, y)), ((x + 100, y), (x + 50, y)))
    assert size_of_level(page) == pytest.approx(size / 4, rel=0.3)
    page.tap("#home")
    swipe(page, ((x, y - 80), (x, y + 80)))
    assert middle_of(seen(page), palette.PLAYER)[1] > home[1] + 10


def test_the_wheel_scrolls_panels_that_do_not_fit_and_zooms_with_ctrl(visit, tutorial):
    page = visit(_SORTS["comparison"](*tutorial[:2]))
    assert layout_faults(page) == [] and "Ctrl+scroll" in page.inner_text("#hint")
    size = size_of_level(page)
    page.mouse.move(*middle(page.locator("section canvas").first))
    page.keyboard.down("Control")
    page.mouse.wheel(0, 200)
    page.keyboard.up("Control")
    assert size_of_level(page) < 0.7 * size and scrolled(page) == 0
    page.mouse.wheel(0, 200)
    page.wait_for_function("() => document.getElementById('sheet').scrollTop > 0")
