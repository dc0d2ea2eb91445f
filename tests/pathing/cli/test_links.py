"""Links and the keys for storeys, drops and jumps, on the command line."""

import pytest

from pathing import load_scene
from tests.support.commands import unwalk

LEVEL = '[grid]\nground = "Ground"\n[[links]]\nname = "Lift"\nfrom = [0, 0, 0]\nto = [0, 3, 0]\ncost = 2\n'


@pytest.mark.parametrize(("flag", "stacked"), [("--stacked", True), ("--no-stacked", False)])
def test_convert_keeps_links_and_takes_the_flags(tmp_path, flag, stacked):
    source, out = tmp_path / "level.toml", tmp_path / "out.json"
    source.write_text(LEVEL)
    assert unwalk("convert", source, out, flag, "--max-drop", "3", "--max-jump", "1.5").status == 0
    level = load_scene(out)
    assert (level.settings.stacked, level.settings.max_drop, level.settings.max_jump) == (stacked, 3, 1.5)
    assert [(link.name, link.cost) for link in level.links] == [("Lift", 2)]
