"""Links and the keys for storeys, drops and jumps, on the command line."""

import pytest

from pathing import build_grid, load_scene, save_scene
from tests.support.commands import unwalk
from tests.support.levels import two_storeys

LEVEL = '[grid]\nground = "Ground"\n[[links]]\nname = "Lift"\nfrom = [0, 0, 0]\nto = [0, 3, 0]\ncost = 2\n'


@pytest.mark.parametrize(("flag", "stacked"), [("--stacked", True), ("--no-stacked", False)])
def test_convert_keeps_links_and_takes_the_flags(tmp_path, flag, stacked):
    source, out = tmp_path / "level.toml", tmp_path / "out.json"
    source.write_text(LEVEL)
    assert unwalk("convert", source, out, flag, "--max-drop", "3", "--max-jump", "1.5").status == 0
    level = load_scene(out)
    assert (level.settings.stacked, level.settings.max_drop, level.settings.max_jump) == (stacked, 3, 1.5)
    assert [(link.name, link.cost) for link in level.links] == [("Lift", 2)]


def test_path_lists_the_links_taken_and_scan_counts_them(tmp_path):
    level = two_storeys(links=[{"name": "Lift", "from": "player", "to": "target"}], max_drop=4)
    save_scene(level, path := tmp_path / "level.toml")
    assert unwalk("path", path, "--json").json["links"] == [{"name": "Lift", "kind": "link", "index": 0}]
    summary = unwalk("scan", path, "--json").json
    assert summary["surfaces"] == len(build_grid(level).surfaces)
    assert (summary["links"]["link"], summary["links"]["drop"] > 0, summary["links"]["jump"]) == (1, True, 0)
