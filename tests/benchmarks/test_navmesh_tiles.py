"""A bake keeps its polygons on the way to Detour's layout and back."""

import numpy as np

from benchmarks.navmesh_tiles import read_asset, read_detour, write_asset, write_detour
from scene.formats.unity.navmesh_data import read_navmesh_data
from tests.support.bakes import random_polygons, tile_bytes, write_bake


def test_a_bake_survives_detours_layout(tmp_path):
    tiles = [tile_bytes(polygons, place) for place, polygons in random_polygons(1).items()]
    original = write_bake(tmp_path / "original.asset", tiles)
    write_detour(read_asset(original), tmp_path / "detour.bin")
    write_asset(read_detour(tmp_path / "detour.bin"), tmp_path / "copy.asset")
    before, after = read_navmesh_data(original), read_navmesh_data(tmp_path / "copy.asset")
    assert len(before.corners) > 4
    assert np.array_equal(before.corners, after.corners)
    assert np.array_equal(before.triangles, after.triangles)
    assert np.array_equal(before.portals.polygons, after.portals.polygons)
