"""Grids with storeys and links, put together by hand and not by a scan, and the slow obvious answers on them."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from pathing.cells.links import all_links, links_of
from pathing.cells.neighbours import DX, DZ, NO_CELL, REGULAR
from pathing.cells.stack import Stack
from pathing.grid import cells_of, grid_of, with_arrays
from scene.settings import read_settings
from scene.support.arrays import read_only

STOREY = 3.0


def stack_of(shape, hidden, forward, void):
    """`forward` is (4, cells): each cell's neighbour in directions 0 to 3, or NO_CELL. No cell is there twice."""
    table = np.full((forward.shape[1], 8), NO_CELL, np.int32)
    table[:, :4] = forward.T
    directions, cells = np.nonzero(forward != NO_CELL)
    table[forward[directions, cells], directions + 4] = cells
    faces = np.pad(np.arange(len(void)).reshape(shape), 1, constant_values=NO_CELL)
    x, z = np.indices(shape).reshape(2, -1, 1) + 1
    irregular = np.append((table[: len(void)] != faces[x + DX, z + DZ]).any(axis=1), np.ones(len(hidden), bool))
    return Stack(
        *map(
            read_only,
            (hidden, np.where(irregular, irregular.cumsum(dtype=np.int32) - 1, REGULAR), table[irregular], void),
        )
    )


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


def with_links(grid, *links):
    """The grid with just these links, each as (tail, head, cost). A cell is a number or (x, z)."""

    def number(cell):
        return cell[0] * grid.shape[1] + cell[1] if isinstance(cell, tuple) else cell

    rows = [links_of([number(a)], [number(b)], cost, name=f"L{n}") for n, (a, b, cost) in enumerate(links) if a != b]
    return with_arrays(grid, links=all_links(rows))


def moves_of(grid, *, moves=8, cut_corners=False):
    """The cost of the cheapest step or link for each (tail, head), straight from the rules."""
    cells, (nx, nz) = grid._inner.cells, grid.shape
    centers, barred = cells.centers(np.arange(len(cells))), cells.arrays.get("barred", np.zeros(len(cells), int))

    def step(cell, direction):
        if cell == NO_CELL:
            return NO_CELL
        if cells.stack is not None and cells.stack.rows[cell] >= 0:
            other = int(cells.stack.table[cells.stack.rows[cell], direction])
        else:
            x, z = cell // nz + DX[direction], cell % nz + DZ[direction]
            other = int(x * nz + z) if 0 <= x < nx and 0 <= z < nz else NO_CELL
        if other == NO_CELL or not cells.walkable[other]:
            return NO_CELL
        return NO_CELL if barred[cell if direction < 4 else other] >> direction % 4 & 1 else other

    found = {}
    for cell in np.flatnonzero(cells.walkable).tolist():
        for direction in range(0, 8, 8 // moves):
            other, left, right = step(cell, direction), (direction + 1) % 8, direction - 1
            if other != NO_CELL and (
                direction % 2 == 0
                or cut_corners
                or step(step(cell, left), right) == step(step(cell, right), left) == other
            ):
                found[cell, other] = np.linalg.norm(centers[cell] - centers[other]) * cells.costs[[cell, other]].mean()
    for tail, head, cost in zip(*cells.links[:3], strict=True) if cells.links else ():
        if cells.walkable[tail] and cells.walkable[head]:
            found[int(tail), int(head)] = min(cost, found.get((tail, head), np.inf))
    return found


def all_costs(grid, **rules):
    """scipy's Dijkstra: the least cost by [start, goal], infinite where there is no route."""
    moves, count = moves_of(grid, **rules), len(grid._inner.cells)
    tails, heads = np.array(list(moves), int).reshape(-1, 2).T
    return dijkstra(coo_array((list(moves.values()), (tails, heads)), shape=(count, count)), directed=True)


def assert_moves(route, moves):
    """The route makes only these moves, costs what they do, and lists those that are links."""
    cells, links = route._inner.cells.tolist(), route._inner.grid._inner.cells.links
    assert route.cost == pytest.approx(sum(moves[pair] for pair in pairwise(cells)))
    assert route.length == pytest.approx(np.linalg.norm(np.diff(route.points, axis=0), axis=1).sum())
    by_steps = np.linalg.norm(np.diff(route.points, axis=0), axis=1)
    by_steps *= np.convolve(route._inner.grid._inner.cells.costs[cells], [0.5, 0.5])[1:-1]
    for link, row in zip(route.links, route._inner.links.rows, strict=True):
        assert (links.tails[row], links.heads[row], links.name[row]) == (*cells[link.index :][:2], link.name)
        by_steps[link.index] = links.cost[row]
    assert route.cost == pytest.approx(by_steps.sum())
