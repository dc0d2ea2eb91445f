"""Telling a level from what only surrounds it: a sea, a sheet of mist, a sky."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from scene.scene import Scene
from scene.support.arrays import Bools, Floats
from scene.support.values import Vector

_NAMED = re.compile(
    r"\b(sea|ocean|water|lava|mist|fog|clouds?|sky(box|dome)?|backdrop|background|horizon|kill|death|void|abyss)\b"
)
# How many times as wide as the level a backdrop is: one that is named so, any other, and one far below.
_WIDER_IF_NAMED, _WIDER, _FAR_WIDER = 1.5, 3.0, 10.0
_MOST_BACKDROPS = 32
_TOUCHING, _HEADROOM, _LEAST_FLOOR = 0.05, 2.0, 3.0  # Metres.
_WIDEST_GROUND = 1536.0  # Metres. A wider one would be scanned with cells larger than a wall is thick.


class Backdrops(NamedTuple):
    """Positions of objects."""

    apart: set[int]  # The level has a floor of its own, so these are no part of it.
    underfoot: set[int]  # The level stands on these, but on very little of them.


def find_backdrops(level: Scene, ignored: Collection[int]) -> Backdrops:
    """The widest objects, if the others make a level that is much smaller. `ignored` are neither."""
    solids = {
        position: item._inner.solid
        for position, item in enumerate(level.objects)
        if item._inner.solid and item._inner.live and position not in ignored
    }
    bounds = np.array([solid.bounds for solid in solids.values()]).reshape(-1, 6)
    order = np.argsort(-_narrower_side(bounds), kind="stable")
    positions, bounds = np.array(list(solids), int)[order].tolist(), bounds[order]
    walkers = [place for place in (level.player, level.target, *(agent.position for agent in level.agents)) if place]
    found = Backdrops(set(), set())
    is_named: list[bool] = []
    for count in range(1, min(len(bounds), _MOST_BACKDROPS + 1)):
        item = level.objects[positions[count - 1]]
        is_named.append(_NAMED.search(_words(f"{item.name} {item.layer}")) is not None)
        if not is_named[-1] and not _is_sheet(bounds[count - 1], is_mesh=item.shape == "mesh"):
            break
        rest = _Rest(bounds[count:], walkers)
        apart = [rest.is_apart_from(bounds[row], is_named=is_named[row]) for row in range(count)]
        if all(apart[row] or rest.is_lost_on(bounds[row]) for row in range(count)):
            kept = {positions[row] for row in range(count) if not apart[row]}
            found = Backdrops(set(positions[:count]) - kept, kept)
    return found


class _Rest:
    """What is left of a level without its widest objects."""

    def __init__(self, bounds: Floats, walkers: list[Vector]) -> None:
        self.bounds, self.walkers = bounds, np.array(walkers).reshape(-1, 3)
        self.low, self.high = bounds[:, :3].min(axis=0), bounds[:, 3:].max(axis=0)
        self.width = float((self.high - self.low)[::2].max())

    def is_lost_on(self, sheet: Floats) -> bool:
        side = _narrower_side(sheet)
        return bool(side > _WIDEST_GROUND and side >= _FAR_WIDER * self.width and _is_sheet(sheet, is_mesh=False))

    def is_apart_from(self, wide: Floats, *, is_named: bool) -> bool:
        side, top = _narrower_side(wide), wide[4]
        is_over_the_level = ((self.walkers >= self.low) & (self.walkers <= self.high))[:, ::2].all()
        if side < _WIDER_IF_NAMED * self.width or not is_over_the_level:
            return False
        if is_named:
            is_sheet = _is_sheet(wide, is_mesh=False)
            bears_things = is_sheet and np.mean(np.abs(self.bounds[:, 1] - top) <= _TOUCHING) > 0.5
            return not bears_things and bool(
                self._floors(above=top if is_sheet and top < self.high[1] else -np.inf).any()
            )
        # With no name to go by, nothing may touch it, and there must be no sign that anyone walks there.
        gap = self.low[1] - top
        floors = self._floors(above=top)
        if side < _WIDER * self.width or gap <= _TOUCHING or not self._is_furnished(floors):
            return False
        if (self.walkers[:, 1] < self.low[1]).any():
            return False
        return bool(gap < _HEADROOM or side >= _FAR_WIDER * self.width or len(self.walkers))

    def _floors(self, above: float) -> Bools:
        """The wide, low objects that reach above some height, unless they cover less than half of the level."""
        sides, heights = _narrower_side(self.bounds), self.bounds[:, 4] - self.bounds[:, 1]
        floors: Bools = (sides >= min(_LEAST_FLOOR, self.width / 16)) & (sides >= heights) & (self.bounds[:, 4] > above)
        covered = (self.bounds[floors, 3:] - self.bounds[floors, :3])[:, ::2].prod(axis=1).sum()
        is_enough = covered >= (self.high - self.low)[::2].prod() / 2 and self.width >= _LEAST_FLOOR
        return floors & is_enough

    def _is_furnished(self, floors: Bools) -> bool:
        """Whether anything rises above the floors. Otherwise they may be obstacles that hover."""
        highest = np.concatenate([self.bounds[:, 4], self.walkers[:, 1] + _HEADROOM]).max()
        return bool(floors.any() and highest > self.bounds[floors, 4].min() + _HEADROOM / 4)


def _narrower_side(bounds: Floats) -> Floats:
    return np.minimum(bounds[..., 3] - bounds[..., 0], bounds[..., 5] - bounds[..., 2])


def _is_sheet(bounds: Floats, *, is_mesh: bool) -> bool:
    """A mesh may be hills, so it has to be flatter than a box."""
    return bool(bounds[4] - bounds[1] <= _narrower_side(bounds) * (0.002 if is_mesh else 0.2))


def _words(name: str) -> str:
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
