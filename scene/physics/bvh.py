"""Each solid's bounding volume hierarchy (BVH), which spares a query most of a large mesh.

Parts are sorted in Morton order (along a Z-order curve) and grouped into leaves. The tree over them is complete and
stored like a binary heap, with node n above 2n and 2n + 1, so it is built in one pass and walked without a stack.
"""

import math

import numpy as np

from scene.physics import parts
from scene.physics.parts import FILLING, FIRST_NODE, FIRST_PART, KIND, LEAF_COUNT, PART_COUNT, Pack
from scene.physics.vectors import Vec, greatest, least, load
from scene.support.arrays import Floats, Ints
from scene.support.kernels import kernel

LEAF_SIZE = 8
ROOT = 1


def morton_order(points: Floats) -> Ints:
    """The rows of (n, 3) points by Morton code, so that neighbours in the list are near one another."""
    keys = np.empty(len(points), np.int64)
    _morton_keys(points, keys)
    keys.sort()
    return keys & 0xFFFFFFFF


@kernel
def _morton_keys(points: Floats, keys: Ints) -> None:
    """A key's high half is the Morton code (ten bits of each axis, interleaved), and its low half the point's row."""
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for row in range(len(points)):
        low, high = least(low, load(points, row, 0)), greatest(high, load(points, row, 0))
    scale = 1023 / max(high[0] - low[0], high[1] - low[1], high[2] - low[2], 1e-300)
    for row in range(len(points)):
        code = 0
        for axis in range(3):
            bits = int((points[row, axis] - low[axis]) * scale)
            bits = (bits | bits << 16) & 0x030000FF
            bits = (bits | bits << 8) & 0x0300F00F
            bits = (bits | bits << 4) & 0x030C30C3
            code |= ((bits | bits << 2) & 0x09249249) << axis
        keys[row] = code << 32 | row


@kernel(inner=True)
def leaf_parts(pack: Pack, solid: int, leaf: int) -> tuple[int, int]:
    """The range of parts in a leaf."""
    first = pack.solids[solid, FIRST_PART]
    offset = (leaf - pack.solids[solid, LEAF_COUNT]) * LEAF_SIZE
    return first + offset, first + min(offset + LEAF_SIZE, pack.solids[solid, PART_COUNT])


@kernel
def fit_bvhs(pack: Pack) -> None:
    """Fill in `pack.nodes`. A leaf with no parts gets bounds that meet nothing."""
    nodes = pack.nodes
    for solid in range(len(pack.solids)):
        base, leaves = pack.solids[solid, FIRST_NODE], pack.solids[solid, LEAF_COUNT]
        for node in range(2 * leaves - 1, 0, -1):
            low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
            if node >= leaves:
                first, stop = leaf_parts(pack, solid, node)
                for part in range(first, stop):
                    part_low, part_high = parts.part_bounds(pack, pack.solids[solid, KIND], part)
                    low, high = least(low, part_low), greatest(high, part_high)
            else:
                for child in range(base + 2 * node, base + 2 * node + 2):
                    low, high = least(low, load(nodes, child, 0)), greatest(high, load(nodes, child, 3))
            for axis in range(3):
                nodes[base + node, axis], nodes[base + node, 3 + axis] = low[axis], high[axis]


@kernel(inner=True)
def skip_subtree(node: int) -> int:
    """The next node once everything under `node` is done, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@kernel(inner=True)
def next_leaf(pack: Pack, solid: int, done: int, low: Vec, high: Vec) -> int:
    """The next leaf after `done` (0 to begin) whose bounds meet the box from `low` to `high`, or 0 at the end."""
    base, leaves = pack.solids[solid, FIRST_NODE], pack.solids[solid, LEAF_COUNT]
    node = skip_subtree(done) if done else ROOT
    while node:
        inner_low = greatest(low, load(pack.nodes, base + node, 0))
        inner_high = least(high, load(pack.nodes, base + node, 3))
        if inner_low[0] > inner_high[0] or inner_low[1] > inner_high[1] or inner_low[2] > inner_high[2]:
            node = skip_subtree(node)
        elif node < leaves:
            node *= 2
        else:
            break
    return node


@kernel(inner=True)
def _side(ax: float, az: float, bx: float, bz: float) -> int:
    """Which side of an edge the origin is on, seen from above. Reversing the edge always reverses the answer."""
    area = ax * bz - az * bx
    if area == 0:  # On the line: decide as if nudged along X, then Z.
        area = az - bz if az != bz else bx - ax
    return int(area > 0) - int(area < 0)


@kernel(inner=True)
def encloses(pack: Pack, solid: int, point: Vec) -> bool:
    """Whether a point is inside a filled mesh, by its winding number: the signed count of the faces above it."""
    filling = pack.solids[solid, FILLING]
    if filling == 0:  # HOLLOW.
        return False
    x, y, z = point
    winding = 0
    leaf = next_leaf(pack, solid, 0, point, (x, math.inf, z))
    while leaf:
        first, stop = leaf_parts(pack, solid, leaf)
        for face in range(first, stop):
            a, b, c = parts.corners(pack, face)
            ax, az, bx, bz, cx, cz = a[0] - x, a[2] - z, b[0] - x, b[2] - z, c[0] - x, c[2] - z
            side = _side(ax, az, bx, bz)
            if side == _side(bx, bz, cx, cz) == _side(cx, cz, ax, az):
                above = (a[1] - y) * (bx * cz - bz * cx) + (b[1] - y) * (cx * az - cz * ax)
                above += (c[1] - y) * (ax * bz - az * bx)
                if above * side > 0:
                    winding += side
        leaf = next_leaf(pack, solid, leaf, point, (x, math.inf, z))
    return (winding & filling) != 0
