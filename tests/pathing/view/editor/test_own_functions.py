import os
import signal

import pytest

from pathing import build_grid, load_scene
from pathing.view.editor import commands
from pathing.view.editor.controls import widgets_for
from pathing.view.editor.own_functions import loaded
from pathing.view.editor.state import Editor
from tests.support.commands import unwalk
from tests.support.editing import Hands
from tests.support.real_window import RealWindow, needs_xvfb, virtual_screen

SEARCH = """\
def astar(graph, start, goal):
    routes = {start: [start]}
    frontier = [start]
    for cell in frontier:
        if cell == goal:
            return routes[cell]
        for neighbour, _ in graph.neighbors(cell):
            if neighbour not in routes:
                routes[neighbour] = [*routes[cell], neighbour]
                frontier.append(neighbour)
"""
RAISES = SEARCH.replace("return routes[cell]", "return route[cell]")
JUMPS = SEARCH.replace("return routes[cell]", "return [start, goal]")
UNFINISHED = SEARCH.replace("goal:", "goal")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # So that it is taken off the path afterwards.
    return tmp_path


def save(file, text):
    stamp = file.stat().st_mtime_ns + 10**9 if file.exists() else 0
    file.write_text(text)
    os.utime(file, ns=(stamp, stamp))


def watching(**named):
    def load():
        return build_grid(load_scene("blank"))

    options = {option: loaded(option, text) for option, text in named.items()}
    return Hands(Editor(load(), options=options, reload=load))


@pytest.mark.parametrize(
    ("text", "words"),
    [(RAISES, "mine.py, line 6: return route[cell]"), (UNFINISHED, "mine.py, line 5"), ("", "has no function 'astar'")],
)
def test_a_fault_even_at_the_start_stays_until_it_is_mended(folder, text, words):
    save(folder / "mine.py", text)
    hands = watching(algorithm="mine.py:astar")
    for _ in range(2):
        hands.drag((17.5, 9.5), (17.5, 9.6))
        hands.wait(10)
        assert words in hands.editor.searches.error and words not in hands.drawing.status
        assert "fault" in widgets_for(hands.editor, (1280, 800), 1)
        save(folder / "mine.py", SEARCH)
        hands.wait(1)
        assert (hands.editor.searches.error, len(hands.editor.routes[0].cells)) == (None, 16)
        save(folder / "mine.py", text)


def test_an_illegal_step_is_drawn_and_a_replay_at_its_end_stays_there(folder):
    save(folder / "mine.py", SEARCH)
    hands = watching(algorithm="mine.py:astar")
    hands.do("replay", "last")
    for text in (UNFINISHED, SEARCH.replace("{start: [start]}", "oops"), JUMPS):
        save(folder / "mine.py", text)
        hands.wait(1)
        assert hands.drawing.grid is hands.editor.grid and hands.editor.searches.error
    assert "route illegal step" in hands.drawing.parts and hands.drawing.step > 100


def test_the_function_stays_in_the_menu_beside_its_namesake_and_is_kept_up_to_date(folder):
    save(folder / "mine.py", RAISES)
    hands = watching(algorithm="mine.py:astar")
    hands.do("algorithm=astar")
    assert hands.editor.searches.error is None and hands.editor.routes[0].optimal
    assert [choice.label for choice in commands.choices(hands.editor, "algorithm") if choice.chosen] == ["astar"]
    hands.do("new")
    save(folder / "mine.py", SEARCH)
    hands.wait(1)
    hands.do("algorithm=astar (yours)", "moves=4")
    hands.drag((9.5, 8.5), (9.5, 10.5))
    assert (hands.editor.routes[0].length, hands.editor.routes[0].optimal) == (19, False)


def test_a_heuristic_follows_a_file_that_it_imports_even_one_that_was_broken(folder):
    save(folder / "guess.py", "from factor import FACTOR\ndef h(cell, goal): return FACTOR * abs(cell[0] - goal[0])")
    save(folder / "factor.py", "FACTOR =")
    hands = watching(heuristic="guess.py:h")
    assert "factor.py, line 1" in hands.editor.searches.error
    save(folder / "factor.py", "FACTOR = 1")
    hands.wait(1)
    assert hands.editor.routes[0].length == 15 and "overestimates" not in hands.drawing.status
    hands.do("algorithm=dijkstra")
    save(folder / "factor.py", "FACTOR = 3")
    hands.wait(1)
    hands.do("algorithm=astar")
    assert "h overestimates" in hands.drawing.status
    (folder / "guess.py").unlink()
    hands.wait(1)
    assert "guess.py: No such file" in hands.editor.searches.error


def test_a_function_that_was_interrupted_waits_to_be_chosen_again():
    calls = []

    def stuck(graph, start, goal):
        calls.append(start)
        raise KeyboardInterrupt

    hands = Hands(load_scene("blank"), options={"algorithm": stuck})
    hands.drag((17.5, 9.5), (12.5, 9.5))
    assert len(calls) == 1 and "Ctrl-C stopped stuck" in hands.editor.searches.error
    hands.do("algorithm=stuck (yours)")
    assert len(calls) == 2


@pytest.mark.parametrize("text", [JUMPS, UNFINISHED])
def test_the_page_is_made_and_then_the_fault_is_reported(folder, text):
    save(folder / "mine.py", text)
    ran = unwalk("view", "blank", "--algorithm", "mine.py:astar", "--html", "page.html", "--replay")
    assert (ran.status, ran.out) == (2, "") and ran.err.startswith("saved page.html\nerror: ")
    assert ("illegal step" in (folder / "page.html").read_text()) == (text == JUMPS)


@needs_xvfb
def test_ctrl_c_stops_an_endless_loop_and_only_a_second_closes_the_window(folder):
    save(folder / "mine.py", UNFINISHED)
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from pathing.cli import main\n"
        "main(['view', 'blank', '--algorithm', 'mine.py:astar', '--watch', '--max-expanded', '9999'])"
    )
    asleep = (
        "import time\ndef astar(graph, start, goal):\n    open('began', 'w').close()\n    while True: time.sleep(1)"
    )
    with virtual_screen() as display, RealWindow(display, folder, code) as window:
        assert window.ask("'fault' in window.widgets")
        os.mkfifo(folder / "began")
        save(folder / "mine.py", asleep)
        (folder / "began").read_text()  # Returns once the function is running.
        window.process.send_signal(signal.SIGINT)
        window.until("'Ctrl-C stopped astar' in editor.searches.error")
        save(folder / "mine.py", SEARCH)
        window.until("editor.routes and 'fault' not in window.widgets")
        window.process.send_signal(signal.SIGINT)
        _, errors = window.ended()
    assert "mine.py, line 5" in errors and "Traceback" not in errors
