"""Finding the script that builds the scene's grid, and what its fields say."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from scene.formats.unity import records as unity
from scene.formats.unity.grid_doubts import doubts_about
from scene.formats.unity.grid_fields import GridFields
from scene.formats.unity.project import distinct
from scene.formats.unity.records import SCRIPT, Fields, entries, flag
from scene.formats.unity.scripts import masks, numbers, spelled
from scene.formats.unity.tree import GameObject
from scene.navigation import COLLIDERS
from scene.notes import Note
from scene.settings import Settings, read_settings
from scene.support.arrays import Floats
from scene.support.syntax import quoted, toml_key
from scene.support.values import Vector, folded
from scene.support.words import listing

_STEP_COST = 10  # What the tutorial charges for one straight step, on top of which a penalty comes.
_BLUR = 3  # Cells on each side over which the tutorial averages penalties.
_AT_RUN_TIME = "the game probably builds its level while running, and that is not seen"


@dataclass(frozen=True, eq=False)
class GridScript:
    owner: GameObject
    fields: Fields
    named: GridFields
    mask: list[int]
    size: tuple[float, float]
    node_radius: float
    shift: tuple[float, float] = (0.0, 0.0)  # From its object to its centre, on X and Z.

    @property
    def center(self) -> Vector:
        x, y, z = self.owner.world_position
        return x + self.shift[0], y, z + self.shift[1]

    def settings(self, layers: list[str], used: Collection[int]) -> Settings:
        # A mask of Everything would otherwise list two dozen layers that have neither a name nor an object.
        spare = {bit for bit in self.mask if layers[bit] == f"Layer {bit}" and bit not in used}
        return read_settings(
            {
                "center": self.center,
                "size": self.size if min(self.size) > 0 else None,
                "node_radius": self.node_radius if self.node_radius > 0 else None,
                "unwalkable": [layers[bit] for bit in self.mask if len(spare) <= 8 or bit not in spare],
            }
        )

    def notes(self, layers: list[str], solid: Collection[int]) -> list[str]:
        """Why the grid may come out empty or differ from the game's, and what stands in for its penalties."""
        script = f"the grid script on {self.owner.path!r}"
        notes = []
        in_use = listing([layers[bit] for bit in sorted(solid)], most=32)
        choices = f"colliders are on the layers {in_use}" if solid else "the scene has no colliders"
        if min(*self.size, self.node_radius) <= 0:
            given = f"size {self.size[0]:g} × {self.size[1]:g} and node radius {self.node_radius:g}"
            notes.append(f"{script} has {given}, so a fitted size or the default radius is used; {_AT_RUN_TIME}")
        if not set(self.mask) & set(solid):
            mask = listing(layers[bit] for bit in self.mask)
            lack = f"no collider on its mask ({mask})" if mask else "the mask Nothing"
            notes.append(Note(f"{script} has {lack}; {_AT_RUN_TIME}; {choices}", "idle_mask", keys=("unwalkable",)))
        notes += doubts_about(
            script, self.named, layers, "from that object" if any(self.shift) else "round that object"
        )
        if lines := self._cost_lines(layers):
            advice = "has terrain penalties, which are not applied; in a scene file with this one as its base, use:"
            notes.append(Note("\n".join([f"{script} {advice}", *lines]), "penalties"))
        return notes

    @property
    def penalties(self) -> dict[int, float]:
        """Each layer's penalty, from the lists whose entries hold a mask and a penalty."""
        found: dict[int, float] = {}
        for region in (entry for name in self.fields for entry in entries(self.fields, name)):
            amounts = [amount for name, amount in numbers(region).items() if "penalty" in spelled(name)]
            if amounts:
                found = dict.fromkeys(next(iter(masks(region).values()), []), amounts[0]) | found
        return dict(sorted(found.items()))

    def _cost_lines(self, layers: list[str]) -> list[str]:
        """The TOML that stands in for the script's penalties, if it has any."""
        costs = {layers[bit]: max(1 + penalty / _STEP_COST, 0.1) for bit, penalty in self.penalties.items()}
        near_walls = [cost for name, cost in numbers(self.fields).items() if "proximity" in spelled(name) and cost > 0]
        lines = []
        if near_walls and self.node_radius > 0:
            # Beside a straight wall, this share of the square that is averaged lies in the wall.
            lines.append(f"wall_cost = {round(1 + near_walls[0] / _STEP_COST * _BLUR / (2 * _BLUR + 1), 2)}")
            lines.append(f"wall_distance = {round(_BLUR * 2 * self.node_radius, 6)}")
        if any(cost != 1 for cost in costs.values()):
            blocking = {folded(layers[bit]) for bit in self.mask}
            ground = [name for name in costs if folded(name) not in blocking]
            lines += [f"ground = [{', '.join(map(quoted, ground))}]", "[grid.costs]"]
            lines += [f"{toml_key(name)} = {round(costs[name], 6)}" for name in ground]
        return ["[grid]", *lines] if lines else []


def find_grids(objects: list[GameObject]) -> dict[str, GridScript]:
    """The grid scripts, the likeliest first, each by its object's name."""
    found = [
        GridScript(item, component.fields, named, named.masks[named.mask], named.extent, named.radii[named.radius])
        for item in objects
        for component in item.components
        if component.kind == SCRIPT and not item.unplaced and (named := GridFields(component.fields)).complete
    ]
    found = [_placed(grid, objects) if grid.named.counts else grid for grid in found]
    found.sort(key=_rank, reverse=True)
    names = distinct([COLLIDERS, *(grid.owner.name.strip() or "Grid" for grid in found)])[1:]
    return dict(zip(names, found, strict=True))


def _placed(grid: GridScript, objects: list[GameObject]) -> GridScript:
    """Its object may be at a corner, at the first cell's centre, or in the middle. The level tells which."""
    solid = [
        item
        for item in objects
        if item.live and not item.unplaced and any(c.kind in unity.COLLIDERS for c in item.components)
    ]
    places = np.array([item.world_position[::2] for item in solid]).reshape(-1, 2) - grid.owner.world_position[::2]
    is_obstacle = np.array([item.layer in grid.mask for item in solid], bool)
    half = np.array(grid.size) / 2

    def fit(shift: Floats) -> tuple[int, ...]:
        inside = (np.abs(places - shift) < half).all(axis=1)
        cells = (places - shift + half) / (2 * grid.node_radius)
        is_centred = (np.abs(cells % 1 - 0.5) < 0.01).all(axis=1)
        # A floor that lies just under the grid is the surest sign.
        is_under = (np.abs(places - shift) < 0.01).all(axis=1) & ~is_obstacle
        return (inside & is_obstacle).sum(), is_under.any(), (is_centred & is_obstacle).sum(), inside.sum()

    x, z = max((half, half - grid.node_radius, 0 * half), key=fit).tolist()
    return replace(grid, shift=(x, z))


def _rank(grid: GridScript) -> tuple[bool, ...]:
    enabled = flag(grid.fields, "m_Enabled", True)
    return (
        grid.owner.live,
        enabled,
        not grid.named.counts,
        grid.named.in_metres,
        min(grid.size) > 0,
        grid.named.mask_blocks,
    )
