"""A published length is corrected only when scipy, too, finds it wrong."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks import maps
from benchmarks.search import exactness

pytestmark = pytest.mark.slow  # It tests the benchmarks, and not the product.


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "post.map").write_text("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")
    # Right; wrong, as it cuts corners; right; wrong, from a blocked cell.
    rows = ["0 0 0 1 1", "0 0 2 0 2.83", "0 0 1 1 2", "1 0 2 0 1"]
    (tmp_path / "post.map.scen").write_text("version 1\n" + "".join(f"0 post.map 3 2 {row}\n" for row in rows))
    return tmp_path


def test_wrong_listed_lengths_are_corrected_and_counted(folder):
    (post,) = maps.read_maps(folder)
    assert post.lengths.tolist() == [1, 4, 2, math.inf]
    assert "| `astar` | 4 | 0 |" in exactness([post])
    assert exactness([post]).endswith("corrected: 2 on post.")


def test_a_wrong_search_cannot_make_itself_right(folder, monkeypatch):
    wrong = np.full(4, 9.0)
    monkeypatch.setattr(maps, "find_paths", lambda *_: SimpleNamespace(length=wrong))
    (post,) = maps.read_maps(folder)
    assert post.lengths.tolist() == [1, 4, 2, math.inf]
    assert post.wrong(wrong) == 4
