"""Grids with storeys and links, put together by hand and not by a scan."""

import numpy as np

from pathing.cells.links import all_links, links_of
from pathing.cells.neighbours import DX, DZ, NO_CELL
from pathing.cells.stack import stack_of
from pathing.grid import cells_of, grid_of
from scene.settings import read_settings

STOREY = 3.0


def random_tower(seed, *, most=9, storeys=3, links=4, costs=False):
    """Floors with holes, walls and fences, each of which climbs to the next over the tower's length.

    Half the rows wind on up like a screw, so storeys are joined by steps too. Which cell is the face is random.
    """
    rng = np.random.default_rng(seed)
    nx, nz = rng.integers(3, most + 1, 2).tolist()
    seam, rows_that_climb = rng.integers(0, nx - 1), np.arange(nz) >= nz // 2
    there = rng.random((nx, nz, storeys)) > 0.1
    number = np.full(there.shape, NO_CELL)
    hidden = []
    for x, z in np.ndindex(nx, nz):
        for order, storey in enumerate(rng.permutation(np.flatnonzero(there[x, z]))):
            number[x, z, storey] = nx * nz + len(hidden) if order else x * nz + z
            hidden += [x * nz + z] * bool(order)
    count = nx * nz + len(hidden)
    height, forward = np.zeros(count), np.full((4, count), NO_CELL, np.int32)
    for x, z, storey in np.argwhere(there):
        height[number[x, z, storey]] = STOREY * storey + rng.random() * 0.3
        for direction in range(4):
            other_x, other_z = x + DX[direction], z + DZ[direction]
            if 0 <= other_x < nx and other_z < nz:
                over_seam = other_x != x and min(x, other_x) == seam and rows_that_climb[z]
                onto = storey + DX[direction] * over_seam
                if 0 <= onto < storeys:
                    forward[direction, number[x, z, storey]] = number[other_x, other_z, onto]
    void = ~there.any(axis=2).reshape(-1)
    walkable = rng.random(count) > rng.choice([0, 0.15])
    walkable[: nx * nz] &= ~void
    barred = np.packbits(rng.random((count, 4)) < 0.04, axis=-1, bitorder="little")
    tails, heads = rng.integers(0, count, (2, links))
    table = links_of(tails, heads, rng.choice([0.1, 1, 4, 20], links), name=[f"L{n}" for n in range(links)])
    settings = read_settings({"center": [nx / 2, 0, nz / 2], "size": [nx, nz], "ground": "Ground", "stacked": True})
    cells = cells_of(
        settings,
        stack=stack_of((nx, nz), np.array(hidden, np.int32), forward, void) if hidden else None,
        links=all_links([table.where(tails != heads)]),
        walkable=walkable,
        height=height,
        cost=rng.choice([0.2, 1, 1, 1.7, 6], count) if costs else None,
        barred=barred,
    )
    return grid_of(cells, settings)
