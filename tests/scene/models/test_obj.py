import numpy as np
import pytest
import shapely

from scene import SceneError, load_scene
from scene.models.obj import read_obj
from scene.models.polygons import triangulate
from tests.support.model_files import blocked, write

REPORT_17 = """\
o Floor; v -3 0 -3; v 3 0 -3; v 3 0 3; v -3 0 3; f 1 2 3 4
o Wall; v 1.5 0 -0.8; v 1.5 0 0.8; v 1.5 2 0.8; v 1.5 2 -0.8; f 5 6 7 8
"""
TRIANGLE = "v 0 0 0; v 1 0 0; v 0 0 1; "


@pytest.fixture
def obj(tmp_path):
    return lambda text: write(tmp_path / "level.obj", text.replace("; ", "\n"))


def sizes(model):
    return [(node.name, len(node.mesh.faces)) for node in model.nodes]


@pytest.mark.parametrize(
    "text",
    [
        REPORT_17,
        REPORT_17.replace("o ", "g "),
        REPORT_17.replace("5 6 7 8", "-4 -3 -2 -1").replace("1 2 3 4", "-4 -3 -2 -1"),
        REPORT_17.replace("f 5 6 7 8", "vt 0 0; vn 1 0 0; usemtl red; s off; f 5/1/1 6//1 \\\n 7/1 8 # far side"),
        "# From C:\\models\\\n" + REPORT_17.replace("o Wall; ", "o Wall; mtllib maps\\\n"),
        REPORT_17 + "f 1 5\n",
        "mtllib missing.mtl; " + REPORT_17.replace("v ", " v\t").replace("0.8;", "0.8 1 0 0;").rstrip(),
    ],
)
def test_report_17_objects_stay_apart(obj, text):
    level = load_scene(obj(text), layers={"UnWalk": ["Wall"]})
    assert [(item.name, len(item.mesh.faces)) for item in level.objects] == [("Floor", 2), ("Wall", 2)]
    assert blocked(level, center=[0, 0, 0], size=[6, 6]) == [(1, 2), (1, 3)]
    assert not level.warnings


def test_splitting_by_object_or_by_group(obj):
    path = obj(TRIANGLE + "f 1 2 3; o A b; g L; f 1 2 3; g R; f 1 2 3; o A b; g L; f 1 2 3; ")
    assert sizes(read_obj(path)) == [("level", 1), ("A b", 2), ("A b", 1)]
    assert sizes(read_obj(path, split="g")) == [("default", 1), ("L", 2), ("R", 1)]


def test_the_groups_of_a_lone_object_are_its_children(obj):
    level = load_scene(obj("o Level; " + REPORT_17.replace("o Floor", "g Floor").replace("o Wall", "g UnWalk")))
    found = [(item.path, item.layer, len(item.mesh.faces)) for item in level.objects]
    assert found == [("Level", "Default", 0), ("Level/Floor", "Default", 2), ("Level/UnWalk", "UnWalk", 2)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("o A; g UnWalk; F; o B; F; ", [("A", "UnWalk", 1), ("B", "Default", 1)]),
        ("o A; g Walls Unwalkable; F; ", [("A", "UnWalk", 1)]),
        ("g UnWalk; o A; F; o B; F; g Floor; o C; F; ", [("A", "UnWalk", 1), ("B", "UnWalk", 1), ("C", "Default", 1)]),
        ("g UnWalk; v 2 2 2; o A; F; o B; F; ", [("A", "UnWalk", 1), ("B", "UnWalk", 1)]),
        (
            "o A; g red; F; g UnWalk; F; g blue; F; o B; F; ",
            [("A", "Default", 2), ("A/UnWalk", "UnWalk", 1), ("B", "Default", 1)],
        ),
        ("o UnWalk; g UnWalk_a; F; g UnWalk_b; F; o B; F; ", [("UnWalk", "UnWalk", 2), ("B", "Default", 1)]),
    ],
)
def test_groups_named_unwalk_count_beside_objects(obj, text, found):
    level = load_scene(obj(TRIANGLE + text.replace("F;", "f 1 2 3;")))
    assert [(item.path, item.layer, len(item.mesh.faces)) for item in level.objects] == found


def test_a_comment_in_a_local_code_page(tmp_path):
    path = write(tmp_path / "max.obj", "# 创建\n".encode("gbk") + REPORT_17.replace("; ", "\n").encode())
    assert sizes(read_obj(path)) == [("Floor", 2), ("Wall", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRIANGLE + "f 1 2 3; f 1 2 4; ", "line 5: face index 4 is out of range: there are 3 vertices"),
        (TRIANGLE + "f 1 2 -4; ", "line 4: face index -4"),
        (TRIANGLE + "f 0 1 2; ", "line 4: 'f 0 1 2' is not a face"),
        (TRIANGLE + "f 1 2 3.5; ", "line 4: 'f 1 2 3.5' is not a face"),
        ("v 0 0 0; v 1,5 0 0; v 0 0 1; f 1 2 3; ", "line 2: 'v 1,5 0 0' is not a vertex"),
        ("v 0 0 0; v 1 0 0; v 0 nan 1; f 1 2 3; ", "line 3: .* finite"),
        (TRIANGLE + "f 1 2 3; f 1 2", "truncated"),
        (TRIANGLE, "no faces"),
    ],
)
def test_damage_is_named_by_line(obj, text, message):
    with pytest.raises(SceneError, match=f"level.obj: .*{message}"):
        load_scene(obj(text))


@pytest.mark.parametrize(("tail", "word"), [("o Wall; v 1 1 1; ", "truncated"), ("surf 0 1 0 1 1 2 3; ", "NURBS")])
def test_what_is_left_out_is_said(obj, tail, word):
    assert word in load_scene(obj(TRIANGLE + "f 1 2 3; " + tail)).warnings[0]


def test_polygons_count_towards_the_limit_before_parsing(obj, monkeypatch):
    for module in ("support.limits", "models.obj"):
        monkeypatch.setattr(f"scene.{module}.MAX_TRIANGLES", 10)
    assert sizes(read_obj(obj(TRIANGLE + "f 1 2 3 1 # a b; " * 5))) == [("level", 10)]
    with pytest.raises(SceneError, match="12 triangles"):
        read_obj(obj("v never parsed; " + "f 1 2 3 1; " * 6))


def covered(flat, triangles):
    pieces = shapely.polygons(flat[triangles])
    return shapely.union_all(pieces[shapely.area(pieces) > 0]), shapely.area(pieces).sum()


@pytest.mark.parametrize("seed", range(20))
def test_concave_polygons_are_covered_exactly(seed):
    random = np.random.default_rng(seed)
    size = 4 + seed % 7
    angles = (np.arange(size) + random.uniform(0, 0.9, size)) * 2 * np.pi / size
    flat = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.1, 2, (size, 1))
    tilt = np.linalg.qr(random.normal(size=(3, 3)))[0][:2]
    triangles = triangulate(flat @ tilt, np.arange(size), np.array([size]))
    union, area = covered(flat, triangles)
    assert union.symmetric_difference(shapely.Polygon(flat)).area < 1e-9
    assert area == pytest.approx(shapely.Polygon(flat).area)
    assert shapely.is_ccw(shapely.linearrings(flat[triangles])).all()


def test_a_hole_joined_by_a_slit_stays_open():
    flat = np.array([[0, 0], [4, 0], [4, 4], [0, 4], [1, 1], [1, 3], [3, 3], [3, 1]], dtype=float)
    ring = np.array([0, 1, 2, 3, 0, 4, 5, 6, 7, 4])
    union, area = covered(flat, triangulate(np.insert(flat, 1, 0, axis=1), ring, np.array([10])))
    assert area == 12
    assert not union.contains(shapely.Point(2, 2))
