"""What blocks the cells of a NavMesh scan, where obstacles and edges reach as far as the agent's radius."""

import numpy as np

from pathing.audit.subject import Subject
from pathing.cells.neighbours import NO_CELL
from pathing.scan.bake.agent import VoxelAgent
from pathing.scan.rules import HAIR, Body
from scene.shapes.solids import Solid
from scene.support.arrays import Floats, Ints

_BESIDE = 1.5  # Voxels from a cell's centre to the far side of the next column.


def eroders(subject: Subject, cells: Ints) -> list[tuple[int, Solid]]:
    """Pairs of a row and an obstacle within the agent's radius of that cell, in whole voxels, on its storey."""
    rounds = VoxelAgent.of(subject.grid.settings, 0.0).radius
    near = np.unique(_spread(subject, cells, rounds))
    found = obstacles_beside(subject, subject.cells.centers(near))
    numbers = {solid: number for number, solid in enumerate(dict.fromkeys(solid for _, solid in found))}
    # A key holds a solid's number and a cell, so that all the solids are spread at once.
    keys = np.array([numbers[solid] * len(subject.cells) + near[row] for row, solid in found], np.int64)
    owners, reached = np.divmod(_spread(subject, keys, rounds), len(subject.cells))
    order, solids = np.argsort(cells, kind="stable"), list(numbers)
    first, stop = (np.searchsorted(cells[order], reached, side) for side in ("left", "right"))
    spans = zip(first.tolist(), stop.tolist(), owners.tolist(), strict=True)
    return [(int(order[place]), solids[owner]) for begin, end, owner in spans for place in range(begin, end)]


def obstacles_beside(subject: Subject, feet: Floats) -> list[tuple[int, Solid]]:
    """Pairs of a row and what stands in the agent's way in the column of one of (n, 3) places, or in the next."""
    rules, top = subject.rules, subject.grid.settings["agent_height"]
    radius = min(_BESIDE * subject.cells.layout.width, top / 4)
    lift = min(rules.max_step + radius + HAIR, top - radius)
    bodies = (
        Body(rules.bodies[0].layers, radius, 0.0, top - radius),
        Body(rules.ground, radius, lift, top - radius - lift),
    )
    return [(row, solid) for body in bodies for row, solid, _ in subject.contacts(body, feet)]


def are_at_an_edge(subject: Subject, cells: Ints) -> list[bool]:
    """Whether the ground ends, or falls by more than a step, within the agent's radius of each cell."""
    rounds, own = VoxelAgent.of(subject.grid.settings, 0.0).radius, subject.cells
    near = np.unique(_spread(subject, cells, rounds))
    beside = np.array([own.neighbours(near, direction) for direction in range(0, 8, 2)])
    is_brink = (beside == NO_CELL) | subject.void[beside] | (own.heights[near] - own.heights[beside] > _step(subject))
    return np.isin(cells, _spread(subject, near[is_brink.any(axis=0)], rounds)).tolist()


def _spread(subject: Subject, keys: Ints, rounds: int) -> Ints:
    """Spread cells over their own storey, in an octagon. A key is a cell plus any multiple of their count."""
    own = subject.cells
    frontier = keys = np.unique(keys)
    for turn in range(rounds):
        cells, fresh = frontier % len(own), []
        for direction in range(0, 8, 1 + turn % 2):
            beside = own.neighbours(cells, direction)
            is_level = (beside != NO_CELL) & (np.abs(own.heights[beside] - own.heights[cells]) <= _step(subject))
            fresh.append((frontier - cells + beside)[is_level & ~subject.void[beside]])
        reached = np.setdiff1d(np.concatenate(fresh), keys)
        frontier = np.concatenate([frontier, reached]) if turn % 2 else reached  # Diagonals are still to be tried.
        keys = np.concatenate([keys, reached])
    return keys


def _step(subject: Subject) -> float:
    return subject.rules.max_step + subject.cells.layout.width
