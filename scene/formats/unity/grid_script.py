"""Finding the script that builds the scene's grid, and what its fields say."""

from collections.abc import Collection
from dataclasses import dataclass

from scene.formats.unity.grid_doubts import doubts_about
from scene.formats.unity.grid_fields import GridFields
from scene.formats.unity.project import distinct
from scene.formats.unity.records import SCRIPT, Fields, entries, flag
from scene.formats.unity.scripts import masks, numbers, spelled
from scene.formats.unity.tree import GameObject
from scene.navigation import COLLIDERS
from scene.notes import Note
from scene.settings import Settings, read_settings
from scene.support.syntax import quoted, toml_key
from scene.support.values import folded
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

    def settings(self, layers: list[str], used: Collection[int]) -> Settings:
        # A mask of Everything would otherwise list two dozen layers that have neither a name nor an object.
        spare = {bit for bit in self.mask if layers[bit] == f"Layer {bit}" and bit not in used}
        return read_settings(
            {
                "center": self.owner.world_position,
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
        notes += doubts_about(script, self.named, layers)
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
    found.sort(key=_rank, reverse=True)
    names = distinct([COLLIDERS, *(grid.owner.name.strip() or "Grid" for grid in found)])[1:]
    return dict(zip(names, found, strict=True))


def _rank(grid: GridScript) -> tuple[bool, ...]:
    enabled = flag(grid.fields, "m_Enabled", True)
    return grid.owner.live, enabled, grid.named.in_metres, min(grid.size) > 0, grid.named.mask_blocks
