"""`view` and `path` on a baked NavMesh."""

import pytest

from tests.support.bakes import slab, tile_bytes, write_bake
from tests.support.commands import unwalk

pytestmark = pytest.mark.slow  # The search is compiled anew for bakes.


@pytest.fixture
def asset(tmp_path):
    tiles = [tile_bytes([slab(1, 1, 4, 3, y=4), slab(6, 1, 9, 3)])]
    return write_bake(tmp_path / "NavMesh.asset", tiles, [((4, 4, 2), (7, 0, 2), 1, 0)])


def test_path_gives_the_route_or_says_why_not(asset):
    down = unwalk("path", asset, "--from", "2,4,2", "--to", "8,0,2")
    assert down.status == 0
    assert (
        down.out == "found: 8.00 m, cost 13.00, by a drop\n(2, 4, 2) -> (4, 4, 2) -> a drop to (7, 0, 2) -> (8, 0, 2)\n"
    )
    up = unwalk("path", asset, "--from", "8,0,2", "--to", "2,4,2", "--json")
    assert (up.status, up.json["status"], up.json["cells"], up.json["length"]) == (1, "no_route", [], None)
    assert "--snap" in unwalk("path", asset, "--from", "5,0,2", "--to", "8,0,2").out


def test_view_saves_a_page(asset, tmp_path):
    ran = unwalk("view", asset, "--from", "2,4,2", "--to", "8,0,2", "--html", tmp_path / "bake.html")
    assert (ran.status, ran.out[:13]) == (0, "found: 8.00 m")
    assert "2 polygons" in (tmp_path / "bake.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["path"], "give --from and --to"),
        (["view", "--from", "1,1,1"], "give --from and --to"),
        (["view", "--agent-radius", "1", "--replay"], "takes no --agent-radius or --replay"),
        (["path", "--from", "1,1,1", "--to", "Door"], "has no names"),
        (["path", "--from", "1,1,1", "--to", "1,1,1", "--moves", "4"], "cannot honour moves"),
        (["scan"], "load_navmesh"),
    ],
)
def test_what_needs_a_scene_is_refused(asset, arguments, words):
    ran = unwalk(arguments[0], asset, *arguments[1:])
    assert (ran.status, words in ran.err) == (2, True)
