"""Fixtures' locations and the slow twins that tests share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the third-party files in ../shared are absent")


def seeds(count, *, quick):
    """Seeds for a costly property test, of which only the first few run without --all."""
    return [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= quick)) for seed in range(count)]
