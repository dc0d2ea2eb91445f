import numpy as np
import pytest

from scene import SceneError, load_scene
from tests.support.model_files import CORNERS, QUADS, TRIANGLES, collada, polylist, spaced, write

CUBE = '<instance_geometry url="#cube"/>'
BOX = f'<node name="Box">{CUBE}</node>'
VERTEX = '<input semantic="VERTEX" source="#corners"/>'


@pytest.fixture
def load(tmp_path):
    return lambda text, **keys: load_scene(write(tmp_path / "模型.DAE", text), **keys)


def runs(tag, rows):
    return f"<{tag}>{VERTEX}{''.join(f'<p>{spaced(row)}</p>' for row in rows)}</{tag}>"


@pytest.mark.parametrize(
    "primitive",
    [
        polylist([[0, 7], *TRIANGLES[:2], *QUADS[1:]]),
        runs("triangles", [TRIANGLES]),
        runs("polygons", QUADS),
        runs("trifans", QUADS),
        runs("tristrips", QUADS[:, [0, 1, 3, 2]]),
        runs("triangles", [TRIANGLES[:4]]) + runs("lines", [[0, 7]]) + '<polylist count="0"/>' + polylist(QUADS[2:]),
    ],
    ids=["polylist", "triangles", "polygons", "fans", "strips", "several"],
)
def test_each_primitive_gives_the_cube(load, primitive):
    mesh = load(collada(BOX, primitive=primitive))["Box"].mesh
    assert (len(mesh.faces), mesh.area, mesh.volume) == (12, 6, pytest.approx(1))


def test_holes_stay_open(load):
    square = np.array([[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0]])
    vertices = np.vstack([9 * square, square + np.array([1, 0, 1]), 2 * square + np.array([4, 0, 4])])
    primitive = f"<polygons>{VERTEX}<ph><p>0 1 2 3</p><h>4 5 6 7</h><h>11 10 9 8</h></ph></polygons>"
    mesh = load(collada(BOX, primitive=primitive, vertices=vertices))["Box"].mesh
    assert (mesh.area, set(mesh.face_normals[:, 1])) == (76, {1})


@pytest.mark.parametrize(("up", "centre"), [("Y_UP", [-1, 2, 3]), ("Z_UP", [-1, 3, -2]), ("X_UP", [2, 1, 3])])
def test_the_unit_and_the_up_axis(load, up, centre):
    asset = f'<unit name="inch" meter="0.0254"/><up_axis>{up}</up_axis>'
    level = load(collada(f'<node name="Box"><translate>1 2 3</translate>{CUBE}</node>', asset=asset))
    assert level["Box"].mesh.centroid / 0.0254 == pytest.approx(centre)


@pytest.mark.parametrize(
    "steps",
    [
        "<translate>1 2 3</translate><rotate>0 2 0 90</rotate><rotate>0 0 0 0</rotate><scale>4 1 1</scale>",
        "<matrix>0 0 1 1  0 1 0 2\n-4 0 0 3  0 0 0 1</matrix>",
        "<lookat>1 2 3  -5 2 3  0 1 0</lookat><scale>4,0 1,0 1,0</scale>",
    ],
)
def test_a_transforms_steps_apply_from_the_last_to_the_first(load, steps):
    mesh = load(collada(f'<node name="Box">{steps}{CUBE}</node>', vertices=CORNERS + np.array([1, 0, 0])))["Box"].mesh
    assert (*mesh.centroid, *mesh.extents) == pytest.approx([-1, 2, -1, 1, 1, 4])


def test_instances_keep_their_names_and_share_a_mesh(load):
    library = f'<library_nodes><node id="a post" name="Post">{CUBE}</node></library_nodes>'
    nodes = '<node name="UnWalk &amp; co"><instance_node url="#a%20post"/></node>'
    nodes += '<node id="cube"><translate>5 0 0</translate><instance_node url="#a post"/></node>'
    level = load(collada(nodes, libraries=library))
    assert [item.path for item in level.objects] == ["UnWalk & co", "UnWalk & co/Post", "cube", "cube/Post"]
    first, second = level.objects[1::2]
    assert (first.layer, second.layer, second.world_position) == ("UnWalk", "Default", (-5, 0, 0))
    assert first._inner.geometry is second._inner.geometry


def test_an_accessor_with_an_offset_and_a_gap(load):
    rows = np.insert(np.insert(CORNERS, 1, 77, axis=1), 0, 88)
    text = collada(BOX).replace(spaced(CORNERS), spaced(rows)).replace('stride="3"', 'stride="4" offset="1"')
    assert load(text.replace('<param name="Y"/>', '<param/><param name="Y"/>'))["Box"].mesh.volume == pytest.approx(1)


def test_a_skinned_mesh_goes_by_its_joints_and_not_by_its_node(load):
    def moved(x):
        return f"1 0 0 {x} 0 1 0 0 0 0 1 0 0 0 0 1"

    library = f"""<library_controllers><controller id="rig"><skin source="#cube">
        <bind_shape_matrix>{moved(1)}</bind_shape_matrix>
        <source id="names"><Name_array>Hip</Name_array></source>
        <source id="binds"><float_array>{moved(-10)}</float_array></source>
        <joints><input semantic="JOINT" source="#names"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
        </skin></controller></library_controllers>"""
    nodes = f'<node sid="Hip"><matrix>{moved(14)}</matrix></node>'
    nodes += '<node name="Body"><translate>0 50 0</translate><instance_controller url="#rig"/></node>'
    assert load(collada(nodes, libraries=library))["Body"].mesh.centroid == pytest.approx([-5, 0, 0])


def test_a_part_in_another_file_is_named_and_not_opened(load, tmp_path):
    write(tmp_path / "other.dae", collada(BOX))
    level = load(collada(BOX + '<node name="Annex"><instance_geometry url="other.dae#cube"/></node>'))
    assert "other files are left out; export the model as one file: 'Annex'" in level.warnings[0]
    assert level["Annex"].shape is None


@pytest.mark.parametrize("entity", ['"Wall"', 'SYSTEM "name.txt"'])
def test_entities_are_never_expanded(load, tmp_path, entity):
    write(tmp_path / "name.txt", "Wall")
    text = collada(BOX.replace(CUBE, "&name;" + CUBE))
    with pytest.raises(SceneError, match="DOCTYPE defines entities"):
        load(text.replace("<COLLADA", f"<!DOCTYPE COLLADA [<!ENTITY name {entity}>]><COLLADA"))


def test_an_outside_dtd_is_not_read(load, tmp_path):
    path = write(tmp_path / "names.dtd", '<!ATTLIST node name CDATA "Named by the DTD">')
    text = collada(f'<node id="Box">{CUBE}</node>')
    level = load(text.replace("<COLLADA", f'<!DOCTYPE COLLADA SYSTEM "{path.as_uri()}"><COLLADA'))
    assert level.objects[0].name == "Box"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('url="#cube"', 'url="#cone"', "no <geometry> with the id '#cone'"),
        ("<p>99 0", "<p>99 8", "geometry 'cube': face index 8 is out of range"),
        ("<p>99 0", "<p>0", "47 indices, which are not 2 to a corner"),
        ("<vcount>4", "<vcount>3", "24 corners, and its faces need 23"),
        ('count="8"', 'count="9"', "9 positions do not fit"),
        (CUBE, "<translate>1 2</translate>", "node 'Box': <translate> must be 3 numbers"),
        (CUBE, "<scale>1 2 nan</scale>", "node 'Box': each entry of <scale> must be a finite number"),
        ('name="Box">', 'id="Box"><instance_node url="#Box"/>', "cycle: 'Box' -> 'Box'"),
        ("</asset>", "</assets>", "line 3, column 10: not valid XML"),
        ("<asset>", '<asset><unit meter="0"/>', "the unit must be above 0"),
    ],
)
def test_damage_is_named(load, old, new, message):
    with pytest.raises(SceneError, match=f"模型.DAE: .*{message}"):
        load(collada(BOX).replace(old, new))
