"""Users' own searches on the command line."""

import itertools
import sys
from pathlib import Path

import numpy as np
import pytest

from pathing import Grid, find_path
from pathing.search.own.loading import SEARCH_ARGUMENTS, named_function
from tests.support import own_searches
from tests.support.commands import unwalk

FILE = Path(own_searches.__file__)


def test_a_named_function_runs_and_its_prints_leave_the_json_whole():
    ran = unwalk("path", "tutorial", "--algorithm", f"{FILE}:astar", "--json")
    assert (ran.status, ran.json["algorithm"], round(ran.json["length"], 2)) == (0, "astar", 42.38)
    assert "thinking" in ran.err


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("dividing", 2, "dividing raised ZeroDivisionError: division by zero\n  own_searches.py, line"),
        ("beeline", 2, "step 7 of beeline's route, from (8, 8) to (9, 9), is illegal"),
        ("interrupted", 130, "Ctrl-C stopped interrupted\n  own_searches.py, line"),
        ("hopeless", 1, "hopeless missed a route that costs 42.38"),
        ("forgetful", 1, "Does it remember"),
        ("astra", 2, "has no function 'astra'; it has 'dijkstra', 'astar'"),
        ("manhattan", 2, "manhattan must take (graph, start, goal), but it takes (cell, goal)"),
    ],
)
def test_a_fault_gets_a_message_and_no_traceback(name, status, words):
    ran = unwalk("path", "tutorial", "--algorithm", f"{FILE}:{name}")
    assert ran.status == status and words in ran.out + ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_it_is_saved_and_again_with_its_neighbours(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr("sys.path", list(sys.path))
    helper = tmp_path / f"helper_{encoding.replace('-', '_')}.py"
    helper.write_text("ANSWER = 1\n")
    text = f"import {helper.stem} as helper\r\ndef f(graph, start, goal):\r\n    return helper.ANSWER  # é\r\n"
    (tmp_path / "my search.py").write_bytes(text.encode(encoding))
    function = named_function(f"{tmp_path / 'my search.py'}:f", SEARCH_ARGUMENTS)
    helper.write_text("ANSWER = 2\n")
    assert (function(0, 0, 0), function.reloaded()(0, 0, 0)) == (1, 2)
    assert helper in function.files


def test_a_syntax_error_names_its_line(tmp_path):
    (tmp_path / "bad.py").write_text("x = 1\ndef f(:\n")
    ran = unwalk("path", "tutorial", "--algorithm", f"{tmp_path / 'bad.py'}:f")
    assert ran.status == 2 and "syntax error" in ran.err and "bad.py, line 2: def f(:" in ran.err


def test_a_scene_file_cannot_name_a_function(tmp_path):
    (tmp_path / "mark.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef f(graph, start, goal): ...\n")
    for table in ("", "[grid]\n", "[[checks]]\n"):
        (tmp_path / "level.toml").write_text(f'{table}algorithm = "{(tmp_path / "mark.py").as_posix()}:f"\n')
        unwalk("check", tmp_path / "level.toml")
    with pytest.raises(ValueError, match="algorithm must be one of"):
        find_path(Grid.from_array([[True]]), (0, 0), (0, 0), algorithm=f"{tmp_path / 'mark.py'}:f")
    assert not (tmp_path / "ran").exists()


def test_trials_pass_a_right_search():
    ran = unwalk("compare", "--trials", 40, "--algorithm", f"{FILE}:dijkstra")
    assert ran.status == 0 and "right on all 40" in ran.out


@pytest.mark.parametrize(("name", "cells"), [("beeline", 3), ("hopeless", 1), ("hasty", 4), ("overconfident", 6)])
def test_trials_shrink_a_failure_to_a_grid_that_shows_it(name, cells):
    ran = unwalk("compare", "--trials", 200, "--algorithm", f"{FILE}:{name}", "--json")
    (row,) = ran.json["algorithms"]
    cost = np.nan_to_num(np.array(row["cost"], float), nan=np.inf)
    assert (ran.status, row["passed"], cost.size) == (1, False, cells)
    query = Grid.from_array(cost < np.inf, cost=cost), row["start"], row["goal"]
    try:
        assert find_path(*query, algorithm=getattr(own_searches, name)).cost > find_path(*query).cost + 1e-9
    except ValueError as error:
        assert "illegal" in str(error)


def test_trials_tell_when_a_function_keeps_state():
    assert (
        "keeps something between calls" in unwalk("compare", "--trials", 20, "--algorithm", f"{FILE}:remembering").out
    )


def test_the_printed_code_makes_the_printed_grid():
    lines = unwalk("compare", "--trials", 50, "--heuristic", f"{FILE}:manhattan").out.splitlines()
    names = {"Grid": Grid}
    exec("\n".join(itertools.dropwhile(lambda line: not line.startswith("grid ="), lines)), names)
    assert names["grid"].shape == (2, 2) and "overestimates" in "".join(lines)


@pytest.mark.parametrize("flags", [[], ["--trials", 5], ["tutorial", "--trials", 5], ["tutorial", "--seed", 1]])
def test_compare_needs_a_scene_or_code_to_try(flags):
    assert unwalk("compare", *flags).status == 2
