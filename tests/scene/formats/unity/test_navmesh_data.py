"""Reading a baked NavMesh: Unity's own files, small text ones, and damaged ones."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scene.errors import SceneError
from scene.formats.unity import binary
from scene.formats.unity.navmesh_data import navmesh_data_of, read_navmesh_data
from tests.support import needs_shared
from tests.support.bakes import BAKES, NAVMESH, bake_name, shared_bakes, slab, tile_bytes, write_bake

WEST = tile_bytes([slab(2, 2, 6, 8), slab(6, 2, 10, 8)], areas=[0, 3])
EAST = tile_bytes([slab(10, 5, 14, 9, y=0.1), slab(10, 1, 14, 4, y=3)], place=(1, 0))


@needs_shared
@pytest.mark.parametrize("case", BAKES, ids=bake_name)
def test_public_bake_has_its_settings_area_and_islands(case):
    data = shared_bakes()[case["asset"]]
    assert {name: getattr(data.settings, name) for name in case["agent"]} == pytest.approx(case["agent"], abs=1e-3)
    assert data.settings.voxel == pytest.approx(case["voxel"], abs=1e-4)
    assert (data.settings.tile_voxels, data.settings.rounded) == (256, "old-params" in case["tags"])
    assert (data.tiles, len(data.corners)) == (case["tiles"], case["polygons"])
    assert len(data.links.ends) == case["baked_links"]
    a, b, c = data.triangles.transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(case["area"], abs=0.01)
    joined = coo_array((np.ones(len(data.portals.polygons)), data.portals.polygons.T), shape=(case["polygons"],) * 2)
    assert connected_components(joined, directed=False)[0] == case["islands"]


def test_text_bake_joins_tiles_where_they_overlap_at_one_height(tmp_path):
    links = [((11, 3, 2), (9, 0, 3), 1, 0)]
    data = read_navmesh_data(write_bake(tmp_path / "NavMesh.asset", [WEST, EAST], links))
    assert data.settings == (0, 0.5, 2, None, 0.375, 0.25, 40, None, None, None, True)
    assert (data.saved_position, data.areas.tolist()) == (None, [0, 3, 0, 0])
    assert data.portals.polygons.tolist() == [[0, 1], [1, 2]]
    assert data.portals.spans[1].tolist() == [[0, 0.5], [0, 0.75]]
    assert data.triangle_polygons.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert (data.links.kinds, data.links.both_ways.tolist()) == (("drop",), [False])

    placed = data.placed((100, 1, 0), (0, 0.5**0.5, 0, 0.5**0.5))
    assert placed.vertices[0] == pytest.approx(placed.triangles[0, 0]) == [102, 1, -2]
    assert placed.links.ends[0, 0] == pytest.approx([102, 4, -11])


def test_bake_may_be_empty(tmp_path):
    for tiles in [], [tile_bytes([])]:
        data = read_navmesh_data(write_bake(tmp_path / "NavMesh.asset", tiles))
        assert (data.corners.shape, data.triangles.shape) == ((0, 6), (0, 3, 3))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (lambda text: "", "empty"),
        (lambda text: "a shopping list", "not a Unity file"),
        (lambda text: text.replace("!u!238", "!u!114"), "holds no baked NavMesh"),
        (lambda text: text.replace("!u!238", "!u!194"), "before Unity 5"),
        (lambda text: text[:400], "truncated"),
        (lambda text: text.replace("56414e4410", "56414e4407"), "tile 0: its layout is version 7"),
        (lambda text: text.replace("56414e44", "zz"), "m_MeshData"),
        (lambda text: text.replace(EAST.hex(), WEST.hex()), r"two of its tiles are at \(0, 0\)"),
        (lambda text: text.replace(EAST.hex(), EAST[:-8].hex()), "tile 1: it has .* bytes"),
        (lambda text: text.replace("cellSize: .25", "cellSize: 0"), "voxels are 0.0 m"),
    ],
)
def test_unusable_asset_is_named_with_its_cause(tmp_path, damage, cause):
    path = write_bake(tmp_path / "NavMesh.asset", [WEST, EAST])
    path.write_text(damage(path.read_text()))
    with pytest.raises(SceneError, match=rf"NavMesh\.asset: .*{cause}"):
        read_navmesh_data(path)


@needs_shared
def test_binary_bake_without_unitypy_gives_the_command(monkeypatch):
    monkeypatch.setattr(binary, "find_spec", lambda name: None)
    with pytest.raises(SceneError, match=r"NavMesh.*\.asset: .*pip install"):
        read_navmesh_data(NAVMESH / BAKES[0]["asset"])


def test_fuzzed_tile_is_refused_or_safe_to_index():
    random = np.random.default_rng(1)
    settings = {"tileSize": 10, "walkableHeight": 2, "walkableRadius": 0.5, "walkableClimb": 0.4, "cellSize": 0.25}
    refused = 0
    for _ in range(1500):
        tile = np.frombuffer(WEST, np.uint8).copy()
        places = random.integers(len(tile), size=random.integers(1, 4))
        tile[places] = random.choice([0, 1, 3, 127, 128, 255, random.integers(256)], len(places))
        cut = tile[: random.integers(1, len(tile))] if random.random() < 0.05 else tile
        tiles = [{"m_MeshData": cut.tobytes()}, {"m_MeshData": EAST}]
        try:
            data = navmesh_data_of({"m_NavMeshParams": settings, "m_NavMeshTiles": tiles})
        except SceneError:
            refused += 1
            continue
        assert np.isfinite(data.vertices[data.corners]).all()
        assert np.isfinite(data.triangles).all()
        assert (data.corners[data.portals.polygons, data.portals.edges] >= 0).all()
        assert ((data.portals.spans >= 0) & (data.portals.spans <= 1)).all()
        assert (data.areas[data.triangle_polygons] < 32).all()
    assert 500 < refused < 1400
