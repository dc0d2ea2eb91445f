"""A report's page, in a real browser."""

import json
import re

import numpy as np
import pytest
import trimesh

from pathing import Scene, SceneObject, check, show
from pathing.audit.check import check as checking
from pathing.view.drawing import palette
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw
from pathing.view.web import report_page
from tests.support.commands import unwalk
from tests.support.levels import box, doorway, room, two_storeys
from tests.support.pictures import middle_of, near, pixels_of

NASTY = "</script><img src=x onerror=alert(1)> /*FILL*/ <!-- é"


def sealed():
    return Scene(room(20, 20, 7), player=[-25, 0, -25], target=[-20, 0, -25], settings={"size": [60, 60]})


def choose(page, words):
    """Click a line of the list, and return the frame once its camera has come to rest."""
    page.emulate_media(reduced_motion="reduce")
    page.locator("nav button", has_text=words).first.click()
    return settled(page, words)


def settled(page, words):
    frame = page.frame_locator("iframe")
    frame.locator(".title", has_text=words).wait_for()
    frame.locator("body[data-flying=no]").evaluate("() => new Promise(done => requestAnimationFrame(done))")
    return frame


def seen(page):
    return pixels_of(page.frame_locator("iframe").locator("section canvas").screenshot())


def data_of(path):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', path.read_text("ascii"))[1])


@pytest.mark.parametrize("size", [(900, 500), (390, 720)], ids=["desktop", "phone"])
def test_the_worst_comes_first_and_choosing_one_flies_to_its_spot(visit, size, tmp_path):
    page = visit(check(doorway(1.2), sealed(), doorway(0), tmp_path / "absent.toml"))
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    assert page.locator("#findings .badge").all_inner_texts() == ["Not opened", "Failed", "Warning"] + ["Passed"] * 5
    assert "could not be opened" in page.inner_text("#stage")
    page.keyboard.press("ArrowDown")
    assert "route without 'West'" in settled(page, "The player reaches").locator("aside").inner_text()
    page.keyboard.press("ArrowDown")
    frame = settled(page, "An area is sealed off")
    pixels = seen(page)
    # The room lies in a far corner of its level.
    assert middle_of(pixels, palette.WARNING) == pytest.approx(np.array(pixels.shape[1::-1]) / 2, abs=40)
    assert not near(pixels, palette.PLAYER).any()
    frame.locator("#home").click()
    frame.locator("body").evaluate("() => new Promise(done => requestAnimationFrame(done))")
    assert near(seen(page), palette.PLAYER).any()
    assert page.evaluate("[...document.querySelectorAll('nav, main')].every(one => one.scrollWidth <= one.clientWidth)")
    assert min(page.locator(name).bounding_box()["height"] for name in ("nav", "iframe")) > 250


def test_what_is_above_a_finding_is_cut_away_and_routes_have_their_checks_names(visit):
    rules = [
        {"name": "Cellar", "from": [2, 0, 0], "to": [6, 0, 0]},
        {"name": "Roof", "from": [2, 3, 0], "to": [6, 3, 0]},
    ]
    page = visit(check(two_storeys().replace(checks=rules)))
    cuts = {}
    for name in ("Cellar", "Roof"):
        frame = choose(page, name)
        assert f"{name}: 4.00 m" in frame.locator("aside").inner_text()
        cuts[name] = re.findall(r"cut at y = ([\d.]+)", frame.locator("#height").inner_text())
    assert 0 < float(cuts["Cellar"][0]) < 2.8
    assert all(float(height) > 3 for height in cuts["Roof"])
    page.click("#levels button")
    legend = settled(page, "Level").locator("aside").inner_text()
    assert ("Cellar" in legend, "Roof" in legend, "route 2" in legend) == (True, True, False)


def test_names_stay_text(visit):
    level = doorway(1.2).add(box(NASTY, [0, 0, 0], [2, 2, 0.3])).replace(checks=[{"name": NASTY}])
    page = visit(check(level))
    frame = settled(page, "onerror")
    assert (page.inner_text("#findings .name"), frame.locator(".title").inner_text()) == (NASTY, f"Failed: {NASTY}")
    assert page.locator("img").count() == frame.locator("img").count() == 0


def test_a_level_of_one_mesh_is_not_tinted_whole():
    walls = trimesh.util.concatenate([trimesh.creation.box(size) for size in ([20, 2, 0.4], [0.4, 2, 20])])
    ends = {"player": [-5, 0, -5], "target": [5, 0, 5], "settings": {"size": [18, 18]}}
    report = check(Scene([SceneObject("Level", layer="UnWalk", mesh=walls)], **ends))
    assert report.failures[0].objects == ("Level",)
    for result in (report, report.failures[0].explanation):
        draw(drawing := Drawing(), [result])
        assert "'Level'" not in [entry.text for entry in drawing.legend]
        assert {"fail places", "cell"} & drawing.parts.keys()


def test_the_page_keeps_to_its_limit_by_leaving_out_the_best_levels_first(tmp_path, monkeypatch):
    ball = trimesh.creation.icosphere(4)
    heavy = doorway(0).add(SceneObject("Ball", layer="UnWalk", mesh=ball, position=[3, 0, 2]))
    report = check(*[doorway(1.2)] * 30, heavy)
    monkeypatch.setattr(report_page, "MOST_BYTES", 90_000)
    show(report, html=(path := tmp_path / "report.html"))
    data = data_of(path)
    assert path.stat().st_size <= 90_000
    assert 1 < len(data["levels"]) < 31
    assert "Only the cells are drawn" in data["levels"]["30"]["views"][0]["lines"][1]
    assert data["findings"][0]["outcome"] == "fail"
    assert len(data["findings"]) + data["unlisted"][0] == len(report.findings) > len(data["findings"])


def test_a_report_keeps_only_its_worst_levels_when_they_are_large(monkeypatch, visit):
    monkeypatch.setattr(checking, "_MOST_KEPT", 1)
    report = check(doorway(1.2), doorway(0), sealed())
    assert [level.grid is not None for level in report._inner.levels] == [False, True, False]
    page = visit(report)
    page.click("button.warning")
    assert "not drawn" in page.inner_text("#stage")


def test_the_command_writes_all_the_levels(tmp_path):
    assert unwalk("check", "tutorial", "doors", "--html", tmp_path / "report.html").status == 0
    assert len(data_of(tmp_path / "report.html")["levels"]) == 2
