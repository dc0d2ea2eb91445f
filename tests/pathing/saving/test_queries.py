import pytest

from pathing import SceneError, find_paths, load_grid, load_queries, load_scene
from tests.support.model_files import write

MAP = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"
CLEAN = "version 1\n0\tmaps/a.map\t3\t2\t0\t0\t2\t0\t4\n1\tmaps/a.map\t3\t2\t0\t1\t1\t1\t1.00\n"
SAVED = {
    "clean": CLEAN,
    "spaces": CLEAN.replace("\t", "  ").replace("version 1", "Version 1.0") + "\n\n",
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "spaces in the name": CLEAN.replace("maps/", "my maps/"),
    "commas": CLEAN.replace("\t", ",").replace("version 1", "version 1,,,,,,,,") + ",,,,,,,,\n",
    "semicolons": CLEAN.replace("\t", ";").replace("1.00", "1,00").replace("version 1", "version 1;;;;;;;;"),
    "no version": CLEAN.removeprefix("version 1\n"),
}


@pytest.mark.parametrize("name", SAVED)
def test_queries_are_cells_of_their_map(tmp_path, name):
    grid = load_grid(write(tmp_path / "a.map", MAP))
    starts, goals, lengths = load_queries(write(tmp_path / "a.map.scen", SAVED[name]))
    assert (starts.tolist(), goals.tolist(), lengths.tolist()) == ([[0, 1], [0, 0]], [[2, 1], [1, 0]], [4, 1])
    assert find_paths(grid, starts, goals).length.tolist() == [4, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MAP, "not a Moving AI scenario file"),
        ("version 1\n", "no queries"),
        (CLEAN.replace("version 1", "version 2"), "version '2'"),
        (CLEAN[:-8], "truncated: line 3 has 7 of its 9"),
        (CLEAN.replace("\t4\n", "\n"), "line 2: there are 8 fields"),
        (CLEAN.replace("\t4\n", "\t4\t4\n"), "line 2: there are 10 fields"),
        (CLEAN.replace("\t2\t0\t4", "\t3\t0\t4"), r"line 2: the goal \(3, 0\) is outside"),
        (CLEAN.replace("\t2\t0\t4", "\t2\t-1\t4"), "line 2: the goal y must be a whole number"),
        (CLEAN.replace("1.00", "nan"), "line 3: the length must be"),
        (CLEAN.replace("a.map", "b.map", 1), "line 3 is for 'maps/a.map'"),
        (CLEAN.replace("\t3\t2\t", "\t3\t5\t"), "of 3 x 5, but a.map is 3 x 2"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    write(tmp_path / "a.map", MAP)
    with pytest.raises(SceneError, match=f"a.map.scen: .*{message}"):
        load_queries(write(tmp_path / "a.map.scen", content))


def test_queries_need_no_map_and_are_no_scene(tmp_path):
    path = write(tmp_path / "a.scen", CLEAN)
    assert load_queries(path).goals.shape == (2, 2)
    with pytest.raises(SceneError, match="load_queries"):
        load_scene(path)
