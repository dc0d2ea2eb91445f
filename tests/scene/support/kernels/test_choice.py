import math
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from pathing import Grid, compare
from pathing.search import best_first
from scene.support import threads
from scene.support.kernels import cache, choice, compiling, interpreted_calls
from tests.scene.support.kernels import samples
from tests.support import ROOT
from tests.support.twin_kernels import anew

pytestmark = pytest.mark.usefixtures("new_machine")


def is_interpreted(kernel, *arguments):
    before = interpreted_calls()
    kernel(*arguments)
    return interpreted_calls() > before


def test_a_small_job_is_interpreted_until_the_kernel_has_been_compiled_once():
    assert is_interpreted(anew(samples.scale), np.ones(3))
    with compiling():
        assert not is_interpreted(anew(samples.scale), np.ones(3))
    assert not is_interpreted(anew(samples.scale), np.ones(3))
    assert is_interpreted(anew(samples.count_to), 3, np.array([0]))


def test_a_long_job_with_small_arguments_starts_again_compiled():
    assert anew(samples.count_to)(10**9, np.array([0])) == 10**9


def test_what_python_refuses_is_left_to_numba():
    marks = np.zeros(1, [("count", np.int64), ("weight", np.float64)])
    assert math.isnan(anew(samples.mark_then_root)(marks, -4.0))
    assert marks.tolist() == [(1, 0.5)]


@pytest.mark.parametrize(
    "work", [lambda: anew(samples.scale)(np.ones(1_000_000)), lambda: Grid.from_array([[True]]).prepare()]
)
def test_a_large_array_or_prepare_ends_all_interpreting(work):
    work()
    assert not is_interpreted(anew(samples.count_to), 3, np.array([0]))


def compiled_after_losing(shares):
    """End a run in which each kernel lost that share of its time to compile. Which will the next run compile?"""
    choice._interpreted.clear()
    choice._interpreted.update({kernel: share * kernel.seconds_to_compile for kernel, share in shares.items()})
    choice._choose_for_next_run()
    return [cache.is_worth_compiling(kernel) for kernel in shares]


def test_time_lost_in_earlier_runs_leads_to_compiling_only_the_kernel_that_lost_it(monkeypatch):
    monkeypatch.setattr(choice, "_SECONDS_TO_LOAD_NUMBA", 0.0)
    shares = {samples.scale: 0.2, samples.count_to: 0.001}
    assert compiled_after_losing(shares) == [False, False]
    assert compiled_after_losing(shares) == [True, False]
    assert not is_interpreted(anew(samples.scale), np.ones(3))


def test_a_run_compiles_for_about_as_long_as_the_last_one_lost(monkeypatch):
    monkeypatch.setattr(choice, "_SECONDS_TO_LOAD_NUMBA", 0.0)
    assert compiled_after_losing({samples.scale: 0.35, samples.count_to: 0.4}) == [False, True]
    assert compiled_after_losing({samples.scale: 0.35}) == [True]


def test_nothing_is_compiled_that_saves_less_than_loading_numba_takes(monkeypatch):
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    monkeypatch.setattr(choice, "_SECONDS_TO_LOAD_NUMBA", 0.51 * samples.scale.seconds_to_compile)
    assert compiled_after_losing({samples.scale: 0.5, samples.count_to: 0.1}) == [False, False]
    assert compiled_after_losing({samples.scale: 0.6}) == [True]


def test_compare_marks_interpreted_times_and_gives_programs_real_ones(monkeypatch):
    monkeypatch.undo()  # The usual cache has the search already.
    monkeypatch.setattr(choice, "_always_compile", False)
    monkeypatch.setattr(choice, "_interpreted", {})
    monkeypatch.setattr(choice, "_LARGEST_SMALL_ARRAY", math.inf)  # An earlier test may have grown the scratch.
    monkeypatch.setattr(best_first, "_best_first", anew(best_first._best_first))
    monkeypatch.setattr(cache, "is_worth_compiling", lambda kernel: False)
    rows = compare(Grid.from_array(np.ones((30, 30), bool)), (0, 0), (29, 29), algorithms="dijkstra")
    assert "*" in str(rows).splitlines()[1]
    assert "Timed as plain Python" in str(rows)
    calls = interpreted_calls()
    assert rows[0].seconds != rows[0]._inner.timing.seconds
    assert interpreted_calls() == calls


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_kernel_stops_once_nobody_waits_for_it(monkeypatch, is_compiled):
    monkeypatch.setattr(threads, "core_count", lambda: 2)
    monkeypatch.setattr(choice, "_always_compile", is_compiled)
    spin = anew(samples.spin)
    spin.seconds_to_compile = math.inf
    started, stopped = np.array([False]), threading.Event()

    def work(job):
        if job == "fail":
            while not started[0]:
                time.sleep(0.01)
            raise ValueError(job)
        try:
            spin(started)
        except KeyboardInterrupt:
            stopped.set()

    with pytest.raises(ValueError, match="fail"):
        threads.on_all_cores(work, ["fail", "spin"])
    assert stopped.wait(60)


def start(*arguments, **variables):
    variables = os.environ | {"PYTHONPATH": str(ROOT), "UNWALK_COMPILE": "0"} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *arguments], env=variables, cwd=ROOT, **pipes)


def test_a_first_small_answer_needs_no_numba():
    out, err = start("-X", "importtime", "-m", "pathing", "path", "tutorial").communicate()
    assert out.startswith("found: 42.38 m")
    assert "numba" not in err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGINT to send")
def test_ctrl_c_ends_a_compile_without_finishing_it(new_machine):
    # A run that was started in the background ignores SIGINT.
    code = "from signal import *; signal(SIGINT, default_int_handler); from pathing.cli import main; main()"
    process = start("-c", code, "path", "tutorial", UNWALK_COMPILE="1")
    assert "compiling kernels" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, out, "Traceback" in err) == (130, "", False)
    assert list(new_machine.rglob("*.nbc")) == []
