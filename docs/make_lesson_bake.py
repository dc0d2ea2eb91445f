"""Write the saved bake of lesson 8's hall. Run it from the repository's root: python -m docs.make_lesson_bake

It is in Unity's format, but its polygons are laid out here: the floor, less what an agent 0.5 m in radius keeps from
each wall and edge.
"""

from itertools import pairwise
from pathlib import Path

from tests.support.bakes import slab, tile_bytes, write_bake

ASSET = Path(__file__).parents[1] / "notebooks" / "hall" / "NavMesh.asset"
HEIGHT = 0.06  # A bake lies a little over its floor.
WEST, WALL, EAST = pairwise((0.75, 4.25, 5.75, 9.25))
STRIPS = SHORT_WALL, DOOR, LONG_WALL, OPENING = tuple(pairwise((0.75, 2, 2.75, 7, 9.25)))

if __name__ == "__main__":
    rooms = [(side, strip) for side in (WEST, EAST) for strip in STRIPS]
    spans = [*rooms, (WALL, DOOR), (WALL, OPENING)]
    write_bake(ASSET, [tile_bytes([slab(x0, z0, x1, z1, HEIGHT) for (x0, x1), (z0, z1) in spans])])
