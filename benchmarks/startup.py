"""Whole processes on a new machine: the first answer, and later ones."""

import os
import re
import subprocess
import sys
import tempfile
import time

from benchmarks.measuring import figure, table, times

_COMMANDS = ("path tutorial", "check courtyard", "compare tutorial")
_LATER_RUNS = 9
_TIMES = re.compile(r" +(\*?[\d.]+ ms|time$)|\n\n\* Timed(?s:.*)", re.MULTILINE)


def _run(command: str, cache: str) -> tuple[float, str]:
    """The seconds that a command takes, and its answer."""
    variables = os.environ | {"NUMBA_CACHE_DIR": cache, "UNWALK_COMPILE": "0"}
    arguments = [sys.executable, "-m", "pathing", *command.split()]
    began = time.perf_counter()
    printed = subprocess.run(arguments, env=variables, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - began, _TIMES.sub("", printed).strip()


def _row(command: str) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        (first, *later), answers = zip(*(_run(command, cache) for _ in range(1 + _LATER_RUNS)), strict=True)
    if len(set(answers)) != 1:
        raise AssertionError(f"`unwalk {command}` did not always give the same answer: {set(answers)}")
    ratios = (times(seconds / min(later)) for seconds in (first, max(first, *later)))
    return [f"`unwalk {command}`", figure(first), ", ".join(map(figure, later)), *ratios]


def startup() -> str:
    headings = ["Command", "First run, s", "Next runs, s", "First over quickest", "Slowest over quickest"]
    return table(headings, map(_row, _COMMANDS))
