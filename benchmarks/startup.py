"""Whole processes: the first run ever, and later ones beside the least that numba and rtree allow."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measuring import figure, race, seconds, table, times

_BASELINE = """
import numba, numpy, rtree

@numba.njit(cache=True)
def first(array):
    return array[0]

first(numpy.zeros(1))
"""


def startup() -> str:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "baseline.py"
        script.write_text(_BASELINE)

        def run(*arguments: str) -> float:
            variables = os.environ | {"NUMBA_CACHE_DIR": folder}
            return seconds(
                lambda: subprocess.run([sys.executable, *arguments], env=variables, capture_output=True, check=True)
            )

        path = partial(run, "-m", "pathing", "path", "tutorial")
        first = path()
        spent = race(9, path=path, baseline=partial(run, str(script)), help=partial(run, "-m", "pathing", "--help"))
    rows = [
        ["`unwalk path tutorial`, first run ever", f"{figure(first)} s"],
        ["The same, afterwards", f"{figure(spent['path'])} s, {times(spent['path'] / spent['baseline'])} the baseline"],
        ["Baseline: import numpy, numba and rtree, and call one cached kernel", f"{figure(spent['baseline'])} s"],
        ["`unwalk --help`", f"{figure(spent['help'])} s"],
    ]
    return table(["Process", "Measured"], rows)
