import numpy as np
import pytest

from scene.support.kernels.interpreter import NotInterpretedError, interpret
from tests.scene.support.kernels import samples
from tests.support.twin_kernels import Twins


def test_arithmetic_is_numba_s_to_the_last_bit(monkeypatch):
    twins = Twins(monkeypatch, [samples.awkward_floats, samples.awkward_integers])
    values = np.append(np.random.default_rng(0).normal(0, 50, 20_000), [0.0, -0.0, 0.5, 2.5, -0.3])
    samples.awkward_floats(values, np.zeros((len(values), 7)))
    samples.awkward_integers(np.arange(256, dtype=np.uint8), np.zeros((256, 4), np.int64))
    assert (twins.faults, len(twins.compared)) == (set(), 2)


def test_a_call_that_runs_out_of_time_changes_nothing():
    counter = np.array([7])
    with pytest.raises(NotInterpretedError, match="out of time"):
        interpret(samples.count_to, (10**12, counter), 0.01)
    assert counter.tolist() == [7]


def test_nor_does_one_that_python_refuses():
    marks = np.zeros(1, [("count", np.int64), ("weight", np.float64)])
    assert (interpret(samples.mark_then_root, (marks, 4.0), 1), marks.tolist()) == (2.0, [(1, 0.5)])
    with pytest.raises(NotInterpretedError, match="ValueError"):
        interpret(samples.mark_then_root, (marks, -4.0), 1)
    assert marks.tolist() == [(1, 0.5)]
