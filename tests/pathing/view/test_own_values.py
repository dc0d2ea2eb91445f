"""Drawing a user's own numbers."""

import numpy as np
import pytest

from pathing import Grid, build_grid, load_scene, show
from pathing.view.drawing.coloring import checked_coloring, colored
from pathing.view.editor.opening import editor_for

GRID = Grid.from_array([[True, True, True], [True, False, True]])


@pytest.mark.parametrize(
    ("factor", "offset", "ends"),
    [(1, 0, ("0", "4")), (1e-9, 0, ("0", "4e-09")), (1, 1e6, ("1,000,000", "1,000,004"))],
)
def test_any_numbers_span_the_scale(factor, offset, ends):
    coloring = colored(GRID, checked_coloring(np.array([[0, 1, np.nan], [2, 99, 4]]) * factor + offset))
    assert coloring.scale == ("your values", *ends)
    assert [entry.text for entry in coloring.entries] == ["no finite value"]
    assert len(set(coloring.texels.tolist())) == 6 and coloring.texels[4] == 0


def test_a_page_has_their_legend_on_a_grid_with_storeys(tmp_path):
    grid = build_grid(load_scene("tower"))
    show(grid, color_by=grid.height > 1, html=tmp_path / "a.html")
    assert "your values" in (tmp_path / "a.html").read_text()


def test_a_wrong_shape_gives_both(tmp_path):
    message = r"color_by has shape \(3, 2\) but the grid has shape \(2, 3\)"
    with pytest.raises(ValueError, match=message):
        show(GRID, color_by=np.zeros((3, 2)), html=tmp_path / "a.html")
    with pytest.raises(ValueError, match=message):
        editor_for([GRID], checked_coloring(np.zeros((3, 2))), None)


@pytest.mark.parametrize("cells", [[(0, 0), (0, 1)], np.array([[0, 0], [0, 1]]), [np.array([0, 0])]])
def test_bare_cells_get_advice(cells):
    with pytest.raises(TypeError, match=r"Route.from_cells\(grid, cells\)"):
        show(GRID, cells)
