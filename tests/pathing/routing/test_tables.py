"""Tables as ends, and results as tables."""

from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from pathing import Grid, Route, SceneObject, build_grid, check, compare, find_path, find_paths, flow_field, load_scene

GRID = Grid.from_array(np.ones((9, 7), bool))
STARTS = np.array([[0, 0], [1, 4], [2, 6]])
X, Z = STARTS.T
TABLES = {
    "numbered": pd.DataFrame(STARTS),
    "named": pd.DataFrame(STARTS, columns=["sx", "sy"]),
    "named freely": pd.DataFrame(STARTS, columns=["across", "along"]),
    "out of order": pd.DataFrame({"start_z": Z, "start_x": X}, index=[7, 3, 5]),
    "nullable": pd.DataFrame(STARTS).astype("Int64"),
    "objects": pd.DataFrame(STARTS).astype(object),
    "positions": pd.DataFrame({"X": X + 0.5, "Z": Z + 0.5, "Y": 0}),
    "series": pd.Series(map(tuple, STARTS.tolist()), index=[2, 1, 0]),
    "one column": pd.DataFrame({"start": STARTS.tolist()}),
    "records": pd.DataFrame({"z": Z.astype(np.uint64), "x": X}).to_records(index=False),
    "dict": {"z": Z.tolist(), "x": X.tolist()},
    "dicts": [{"z": z, "x": x} for x, z in STARTS.tolist()],
    "rows": [row for _, row in pd.DataFrame({"z": Z, "x": X}).iterrows()],
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_its_rows(name):
    assert [route.cells[0].tolist() for route in find_paths(GRID, TABLES[name], (8, 0))] == STARTS.tolist()
    assert flow_field(GRID, TABLES[name]).goals.tolist() == STARTS.tolist()


def test_a_batch_reads_labels_as_single_queries_do():
    table = pd.DataFrame(GRID.sample(40, seed=0), columns=["x", "z"])
    lengths = find_paths(GRID, table.to_numpy(), (8, 0), algorithm="jps").length
    turned = table[["z", "x"]]
    for starts in (turned, [row for _, row in turned.iterrows()]):
        assert np.array_equal(find_paths(GRID, starts, (8, 0), algorithm="jps").length, lengths)


def test_a_row_is_one_end():
    table = TABLES["out of order"]
    for end in (table.loc[3], table.loc[[3]], TABLES["records"][1], TABLES["positions"].iloc[1], {"z": 4, "x": 1}):
        assert find_path(GRID, end, (8, 0)).cells[0].tolist() == [1, 4]
    assert len(find_paths(GRID, table.loc[3], table)) == 3
    assert len(find_paths(GRID, table[:0], (8, 0))) == 0


def test_a_column_of_names():
    grid = build_grid(load_scene("tutorial"))
    table = pd.DataFrame({"from": ["player", "target"]}, index=["x", "z"])
    for starts in (table, table["from"]):
        assert (find_paths(grid, starts, "target").length > 0).tolist() == [True, False]


def test_whatever_else_takes_points_takes_tables():
    positions = TABLES["positions"]
    assert np.array_equal(GRID.cell_at(positions), STARTS)
    assert np.array_equal(GRID.center_of(TABLES["out of order"]), GRID.center_of(STARTS))
    assert Route.from_cells(GRID, pd.DataFrame({"z": [0, 1], "x": [3, 3]})).cells.tolist() == [[3, 0], [3, 1]]
    assert SceneObject(vertices=positions, faces=[[0, 1, 2]]).mesh.vertices[1].tolist() == [1.5, 0, 4.5]
    assert SceneObject(position=positions.iloc[1]).position == (1.5, 0, 4.5)
    assert SceneObject(patrol={"points": positions, "speed": 1}).patrol.points[1] == (1.5, 0, 4.5)


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        (pd.DataFrame({"id": X, "x": X, "z": Z}), "columns are 'id', 'x', 'z'; select"),
        (pd.DataFrame(np.zeros((2, 4), int)), "select just x and z"),
        (pd.DataFrame({"y": Z, "x": X}), "either way round"),
        (pd.DataFrame({"x": [1, None], "z": [1, 2]}), "row 1 of the column 'x' holds nan"),
        (pd.DataFrame({"x": ["1"], "z": [1]}), "holds '1', which is no number"),
        (pd.DataFrame(STARTS, columns=["a", "a"]), "used twice"),
        ({"x": [1, 2], "z": [1]}, "differ in length"),
        (list(pd.DataFrame(STARTS).itertuples()), "index=False"),
        ({"door": (0, 1), "chest": (2, 3)}, "keys must name axes"),
        ({1, 2}, "must be a cell"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(starts, message):
    with pytest.raises(ValueError, match=message):
        find_paths(GRID, starts, (8, 0))


def test_many_rows_are_not_one_end():
    for rows in (STARTS, STARTS[:2]):
        with pytest.raises(ValueError, match="must be a cell"):
            find_path(GRID, pd.DataFrame(rows), (8, 0))


def test_results_go_to_pandas():
    routes = pd.DataFrame(find_paths(GRID, (0, 0), [(8, 0), (9, 0)]).table())
    assert list(routes) == ["status", "length", "cost", "expanded"]
    assert (routes.status[0], routes.length.tolist()) == ("found", [8, np.inf])

    rows = pd.DataFrame(compare(GRID, (0, 0), (8, 1), algorithms=["astar", "jps"], moves=4).table())
    rows = rows.set_index("algorithm")
    assert rows.loc["astar", ["status", "length", "excess"]].tolist() == ["found", 9, 0]
    assert np.isnan(rows.length["jps"]) and rows.reason["jps"] == "cannot honour moves=4"

    report = check(load_scene("tutorial"))
    findings = pd.DataFrame(report.table())
    assert findings[["name", "outcome"]].to_numpy().tolist() == [[one.name, one.outcome] for one in report.findings]


def test_named_tuples_and_rows_and_columns_go_by_their_names():
    grid = Grid.from_array(np.ones((6, 6), bool))
    assert find_path(grid, namedtuple("Row", "z x")(2, 5), (5, 2)).length == 0
    with pytest.raises(ValueError, match="either way round"):
        find_paths(grid, {"row": [5], "col": [2]}, (0, 0))
    with pytest.raises(ValueError, match="is the text"):
        find_path(grid, "(1, 2)", (0, 0))
