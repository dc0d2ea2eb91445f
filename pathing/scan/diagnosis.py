"""Warnings for a grid that is probably not what its maker meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from pathing.cells.cells import Cells
from pathing.cells.layout import layout_of
from pathing.scan.graph.diagnosis import why_no_node
from pathing.scan.graph.nodes import NodeTests
from pathing.scan.graph.scan import node_tests
from pathing.scan.rules import Rules
from scene import Scene
from scene.bake_input import GROUND, OBSTACLES, VOLUMES, area_of, as_scanned, bake_of
from scene.bake_parts import JUMP_AREA
from scene.notes import as_note
from scene.physics import probes
from scene.settings import Settings
from scene.support.arrays import Floats
from scene.support.values import folded
from scene.support.words import is_slip, listing, nearest

_GROUND_KEYS = {"ground_below", "max_slope", "max_step", "max_drop", "max_jump"}


def diagnose(level: Scene, settings: Settings, cells: Cells) -> tuple[str, ...]:
    if settings.method == "navmesh":
        return tuple(_about_a_bake(level, settings, cells))
    if settings.method == "graph":
        return tuple(_about_a_graph(node_tests(level, settings, cells.layout), settings, cells))
    rules = Rules.of(settings)
    notes = list(_idle_layers(level, settings, rules))
    if not cells.walkable.any():
        notes.append(f"every cell is blocked: {_why_all_blocked(level, rules, cells)}")
    elif not rules.ground and cells.walkable.all():
        notes.extend(_out_of_reach(level._inner.index.bounds(settings.unwalkable), settings, rules))
    return tuple(notes)


def _about_a_bake(level: Scene, settings: Settings, cells: Cells) -> Iterator[str]:
    twin = as_scanned(level, settings)._inner
    baked = [item for solid, item in twin.owners.items() if solid.layer in (GROUND, OBSTACLES, VOLUMES)]
    areas = {folded(area): area for area in (*map(area_of, baked), JUMP_AREA)}
    areas |= {folded(area): area for area in bake_of(level, settings).areas if not re.fullmatch(r"Area \d+", area)}
    own = getattr(level._inner.navigation_for(settings), "settings", {}).get("costs", ())
    if idle := [area for area in settings.costs or () if folded(area) not in areas and area not in own]:
        yield f"nothing lies on {listing(idle)}, named in costs; the areas are {listing(areas.values(), most=32)}"
    names = areas | {folded(item.layer): item.layer for item in baked}
    for layer in (layer for layer in settings.unwalkable if folded(layer) not in names):
        for meant in nearest(layer, names.values(), cutoff=0.75):
            yield f"nothing lies on {layer!r}, named in unwalkable; did you mean {meant!r}?"
    if settings.ground_below is not None:
        yield "ground_below has no effect on a NavMesh, which keeps every storey; --below cuts the picture"
    if cells.walkable.any():
        return
    if not twin.index.holds([GROUND]):
        cause = "all its sources are Not Walkable" if baked else "it has no sources"
        yield f"every cell is blocked: a NavMesh needs a floor to stand on, and {cause}; add one, such as a plane"
    else:
        yield (
            f"every cell is blocked: no face that looks up within max_slope has room for an agent "
            f"{2 * settings.body_radius:g} m across and {settings.agent_height:g} m high; check those, and the scale"
        )


def _about_a_graph(tests: NodeTests, settings: Settings, cells: Cells) -> Iterator[str]:
    """A graph's masks often hold empty layers, or none at all."""
    if settings.unwalkable:
        yield from _idle_layers(tests.level, Settings(unwalkable=settings.unwalkable), tests.rules._replace(costs={}))
    if not cells.walkable.any():
        yield f"every cell is blocked: {why_no_node(tests, cells)}"


def _is_a_blank_map(level: Scene, settings: Settings) -> bool:
    """Whether all that the scene has is a page of tiles that would block, were any wall drawn on it."""
    mask = set(map(folded, settings.unwalkable))
    return bool(level.objects) and all(
        item.tiles is not None and item.active and folded(item.layer) in mask for item in level.objects
    )


def _idle_layers(level: Scene, settings: Settings, rules: Rules) -> Iterator[str]:
    def held() -> str:
        return (
            f"the scene's layers are {listing(level.layers, most=32)}" if level.layers else "the scene has no colliders"
        )

    filled = set(map(folded, level.layers))
    if level._inner.index.holds(settings.unwalkable):
        yield from _misspelt(level, settings, rules)
    elif not (any(map(_says_the_mask_is_idle, level.warnings)) or _is_a_blank_map(level, settings)):
        mask = f" ({listing(settings.unwalkable)})" if settings.unwalkable else ", as the mask is empty"
        yield f"nothing lies on the unwalkable layers{mask}; {held()}"
    for key, layers in (("ground", settings.ground or ()), ("costs", rules.costs)):
        if empty := [layer for layer in layers if folded(layer) not in filled]:
            yield f"nothing lies on {listing(empty)}, named in {key}; {held()}"
    if settings.ground is None and not rules.ground and (keys := sorted(settings.keys() & _GROUND_KEYS)):
        yield f"{' and '.join(keys)} can have no effect on a flat grid; name the layers to stand on in ground"
    underfoot = set(map(folded, rules.ground))
    if underfoot and (idle := [layer for layer in rules.costs if folded(layer) not in underfoot]):
        yield f"the cost of {listing(idle)} has no effect: a cell costs what its ground does, so add it to ground"


def _says_the_mask_is_idle(warning: str) -> bool:
    note = as_note(warning)
    return note.kind == "idle_mask" or (note.is_about_2d and note.layer is None)


def _misspelt(level: Scene, settings: Settings, rules: Rules) -> Iterator[str]:
    """Masks often hold empty layers, so one is suspect only when it looks like a layer that the grid ignores."""
    filled = set(map(folded, level.layers))
    idle = dict.fromkeys(layer for layer in settings.unwalkable if folded(layer) not in filled)
    used = set(map(folded, rules.layers))
    ignored = defaultdict(list)  # By their digits, as 'Floor2' is no slip for 'Floor1'.
    for layer in level.layers:
        if folded(layer) not in used:
            ignored[_digits(layer)].append(layer)
    for layer in idle:
        for meant in nearest(layer, ignored[_digits(layer)], cutoff=0.75):
            yield f"nothing lies on {layer!r}, named in unwalkable; did you mean {meant!r}?"
    for meant in (layer for layer in settings.unwalkable if layer not in idle):
        if slips := [layer for layer in ignored[_digits(meant)] if is_slip(layer, meant)]:
            yield f"what lies on {listing(slips)} blocks nothing; did you mean {meant!r}?"


def _digits(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d", name)))


def _out_of_reach(bounds: Floats, settings: Settings, rules: Rules) -> Iterator[str]:
    if not len(bounds):
        return
    body, layout = rules.bodies[0], layout_of(settings)
    bottom, top = (
        rules.default_height + body.lift - body.radius,
        rules.default_height + body.lift + body.rise + body.radius,
    )
    (x, z), (nx, nz) = layout.corner, layout.shape
    far_x, far_z = x + nx * layout.width, z + nz * layout.width
    if ((bounds[:, 1] > top) | (bounds[:, 4] < bottom)).all():
        yield (
            f"no obstacle reaches the grid's height: cells are tested from y = {bottom:g} to {top:g}, and the "
            f"obstacles lie between y = {bounds[:, 1].min():g} and {bounds[:, 4].max():g}; move the grid's center"
        )
    elif ((bounds[:, 0] > far_x) | (bounds[:, 3] < x) | (bounds[:, 2] > far_z) | (bounds[:, 5] < z)).all():
        yield f"every obstacle lies outside the grid, which spans {layout.extent}; check its center and size"


def _why_all_blocked(level: Scene, rules: Rules, cells: Cells) -> str:
    sample = np.unique(np.linspace(0, cells.walkable.size - 1, 61).astype(np.int64))
    feet = cells.centers(sample)
    body = rules.bodies[0]
    touched = probes.contacts(
        level._inner.index, body.layers, feet + np.array([0, body.lift, 0]), body.radius, rise=body.rise
    )
    if len({row for row, _, _ in touched}) * 2 > len(sample):
        culprit = level._inner.owners[Counter(solid for _, solid, _ in touched).most_common(1)[0][0]]
        return (
            f"{culprit.path!r}, on layer {culprit.layer!r}, overlaps the most. If it is the floor, move it to another "
            "layer or raise the grid's center, since touching counts"
        )
    if rules.ground:
        return (
            f"no cell has ground on {listing(rules.ground)} that is within max_slope, under ground_below and has "
            "room above it; check those keys, and the grid's center and size"
        )
    return "layers of infinite cost cover the grid"
