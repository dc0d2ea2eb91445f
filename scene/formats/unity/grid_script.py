"""Finding the script that builds the scene's grid, and what its fields say."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from scene.errors import IdleMask, Penalties, listing
from scene.formats.unity.records import SCRIPT, Fields, entries, flag
from scene.formats.unity.scripts import masks, numbers, sizes
from scene.formats.unity.tree import GameObject
from scene.settings import Settings, read_settings
from scene.syntax import quoted, toml_key
from scene.values import folded

_BLOCKING = ("unw", "obst", "wall", "block", "not", "non")
_CELL = re.compile("node|cell|tile")
_STEP_COST = 10  # What the tutorial charges for one straight step, on top of which a penalty comes.
_BLUR = 3  # Cells on each side over which the tutorial averages penalties.
_AT_RUN_TIME = "the game probably builds its level while running, and that is not seen"


@dataclass(frozen=True, eq=False)
class GridScript:
    owner: GameObject
    fields: Fields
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
        """Why the grid may come out empty, and what stands in for its penalties."""
        script, notes = f"the grid script on {self.owner.path!r}", []
        in_use = listing([layers[bit] for bit in sorted(solid)], most=32)
        choices = f"colliders are on the layers {in_use}" if solid else "the scene has no colliders"
        if min(*self.size, self.node_radius) <= 0:
            given = f"size {self.size[0]:g} × {self.size[1]:g} and node radius {self.node_radius:g}"
            notes.append(f"{script} has {given}, so a fitted size or the default radius is used; {_AT_RUN_TIME}")
        if not self.mask:
            notes.append(IdleMask(f"{script} has the mask Nothing; {_AT_RUN_TIME}; {choices}"))
        elif not set(self.mask) & set(solid):
            mask = listing(layers[bit] for bit in self.mask)
            notes.append(IdleMask(f"{script} has no collider on its mask ({mask}); {_AT_RUN_TIME}; {choices}"))
        if lines := self._cost_lines(layers):
            advice = "has terrain penalties, which are not applied; in a scene file with this one as its base, use:"
            notes.append(Penalties("\n".join([f"{script} {advice}", *lines])))
        return notes

    @property
    def penalties(self) -> dict[int, float]:
        """Each layer's penalty, from the lists whose entries hold a mask and a penalty."""
        found: dict[int, float] = {}
        for region in (entry for name in self.fields for entry in entries(self.fields, name)):
            amounts = [amount for name, amount in numbers(region).items() if "penalty" in name]
            if amounts:
                found = dict.fromkeys(next(iter(masks(region).values()), []), amounts[0]) | found
        return dict(sorted(found.items()))

    def _cost_lines(self, layers: list[str]) -> list[str]:
        """The TOML that stands in for the script's penalties, if it has any."""
        costs = {layers[bit]: max(1 + penalty / _STEP_COST, 0.1) for bit, penalty in self.penalties.items()}
        near_walls = [value for name, value in numbers(self.fields).items() if "proximity" in name and value > 0]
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


def find_grid(objects: list[GameObject]) -> tuple[GridScript | None, list[str]]:
    """The grid script, an active one if there are several, and a note that names the others."""
    found = [
        grid
        for item in objects
        for component in item.components
        if component.kind == SCRIPT and not item.adrift and (grid := _as_grid(item, component.fields))
    ]
    if not found:
        return None, []
    chosen = max(found, key=lambda grid: (grid.owner.live, flag(grid.fields, "m_Enabled", True), min(grid.size) > 0))
    others = listing(grid.owner.path for grid in found if grid is not chosen)
    note = f"the scene has {len(found)} grid scripts; the one on {chosen.owner.path!r} is used, and not {others}"
    return chosen, [note] if others else []


def _as_grid(owner: GameObject, fields: Fields) -> GridScript | None:
    layer_masks = masks(fields)
    is_navmesh_surface = "m_AgentTypeID" in fields or fields.keys() >= {"m_LayerMask", "m_Size", "m_TileSize"}
    if not layer_masks or is_navmesh_surface:
        return None
    extents = {name: size for name, size in sizes(fields).items() if "siz" in name}
    of_cells = {name: value for name, value in numbers(fields).items() if _CELL.search(name)}
    radii = [value for name, value in of_cells.items() if "rad" in name]
    radii += [value / 2 for name, value in of_cells.items() if "diam" in name or "siz" in name]
    if not extents or not radii:
        return None
    mask = next((name for sign in _BLOCKING for name in layer_masks if sign in name), next(iter(layer_masks)))
    size = max(extents, key=lambda name: ("world" in name, not _CELL.search(name)))
    return GridScript(owner, fields, layer_masks[mask], extents[size], radii[0])
