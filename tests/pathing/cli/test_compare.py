"""unwalk compare"""

import pytest

from pathing.search.table import ALGORITHMS
from tests.support.commands import unwalk


def test_the_table_has_a_line_for_each_algorithm():
    ran = unwalk("compare", "tutorial")
    table, notes = ran.out.split("\n\n")
    heading, *lines = table.splitlines()
    assert "theta moves at any angle" in notes and "tutorial cuts corners" in notes
    assert (ran.status, ran.err) == (0, "")
    assert heading.split() == ["algorithm", "status", "length", "cost", "excess", "expanded", "time"]
    assert [line.split()[:2] for line in lines] == [[name, "found"] for name in ALGORITHMS]


def test_json_gives_figures_or_the_reason():
    astar, jps = unwalk("compare", "tutorial", "--algorithm", "astar,jps", "--moves", 4, "--json").json["algorithms"]
    alone = unwalk("path", "tutorial", "--algorithm", "astar", "--moves", 4, "--json").json
    shared = ("algorithm", "status", "length", "cost", "expanded", "optimal")
    assert [astar[key] for key in shared] == [alone[key] for key in shared]
    assert (astar["excess"], astar["reason"]) == (0, None)
    assert jps == dict.fromkeys(astar) | {"algorithm": "jps", "reason": "cannot honour moves=4"}


def test_a_route_that_only_the_tutorial_finds_is_still_a_no():
    ran = unwalk("compare", "tutorial", "--to", "900,0,0", "--algorithm", "tutorial", "--algorithm", "astar", "--json")
    assert [(row["status"], row["length"] is None) for row in ran.json["algorithms"]] == [
        ("found", False),
        ("goal_outside", True),
    ]
    assert (ran.status, "--snap" in ran.err) == (1, True)
    assert unwalk("compare", "tutorial", "--to", "900,0,0", "--snap").status == 0


@pytest.mark.parametrize("flags", [("--algorithm", "cstar"), ("--moves", 5), ("--to", "Nobody")])
def test_bad_input_is_one_message(flags):
    ran = unwalk("compare", "tutorial", *flags)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert str(flags[1]) in ran.err


def test_pictures_are_of_the_comparison(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr("pathing.show", lambda thing, **where: shown.append((len(thing), where)))
    unwalk("compare", "tutorial", "--algorithm", "astar,bstar", "--html", tmp_path / "both.html", "--show")
    assert shown == [(2, {"screenshot": None, "html": html, "below": None}) for html in (tmp_path / "both.html", None)]


def test_when_nothing_can_run_the_answer_is_not_that_there_is_no_route():
    ran = unwalk("compare", "tutorial", "--algorithm", "jps", "--moves", 4)
    assert (ran.status, "cannot honour moves=4" in ran.out, ran.err.count("\n")) == (2, True, 1)
