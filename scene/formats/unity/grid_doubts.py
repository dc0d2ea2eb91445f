"""Warnings about what only a script's code could settle, each with the flags that settle it."""

from collections.abc import Iterable, Iterator

from scene.formats.unity.grid_fields import GridFields, tests_overlap
from scene.formats.unity.records import SCRIPT, flag
from scene.formats.unity.tree import GameObject
from scene.notes import Note
from scene.support.words import flag_value


def doubts_about(script: str, grid: GridFields, layers: list[str], placed: str) -> Iterator[str]:
    """How the grid that is used may differ from the game's. `script` is what to call it, and `placed` where it is."""
    mask, radius = grid.masks[grid.mask], grid.radii[grid.radius]
    if grid.mask_is_doubtful:
        text = f"{grid.mask} is taken to block; if it is what can be walked on, pass --ground and --unwalkable"
        yield _unsure(f"{script} names no mask of obstacles, so {text}", "unwalkable")
    for name, bits in grid.other_masks(ground=False).items():
        text = f"if it blocks too, pass --unwalkable {_listed(sorted({*mask, *bits}), layers)}"
        yield _unsure(f"{script} also has {name}, and only {grid.mask} is used; {text}", "unwalkable")
    for name, bits in grid.other_masks(ground=True).items():
        text = f"if cells stand on it, pass --ground {_listed([bit for bit in bits if bit not in mask], layers)}"
        yield _unsure(f"{script} also has {name}, which is not used; {text}", "ground")
    if grid.counts:
        cells = " × ".join(f"{grid.numbers[name]:g}" for name in grid.counts)
        text = f"is taken to count {cells} cells in {' and '.join(grid.counts)}, {placed}"
        yield _unsure(f"{script} {text}; --center and --size correct that", "size", "center")
    elif not grid.in_metres and min(*grid.extent, radius) > 0:
        in_cells = "" if radius == 0.5 else f"if it counts cells, pass --size {_pair(grid.extent, 2 * radius)}; "
        text = f"{in_cells}if the grid starts at a corner, pass --center"
        yield _unsure(f"{script} has {grid.size}, taken as metres centred on that object; {text}", "size", "center")
    for name in grid.origins():
        yield _unsure(f"{script} has {name}, which is not used; if it moves the grid, pass --center", "center")
    for name, other in grid.other_radii().items():
        key = "agent_radius" if tests_overlap(name) else "node_radius"
        meaning = "is the radius tested" if tests_overlap(name) else "sets cells"
        text = f"if it {meaning}, pass --{key.replace('_', '-')} {other:g}"
        yield _unsure(f"{script} also has {name}, and only {grid.radius} is used; {text}", key)


def not_understood(objects: list[GameObject], layers: list[str]) -> list[str]:
    """For a scene with no grid script, a warning about the script that comes nearest to being one."""
    scripts = [
        (item, component.fields)
        for item in objects
        for component in item.components
        if component.kind == SCRIPT and item.live and flag(component.fields, "m_Enabled", True)
    ]
    near = [(item, grid) for item, fields in scripts if (grid := GridFields(fields)).suggestive]
    if not near:
        return []
    item, grid = max(near, key=lambda pair: (pair[1].mask_blocks, "grid" in pair[0].name.lower()))
    mask = grid.masks[grid.mask] if grid.mask and not grid.mask_is_doubtful else []
    radius = grid.radii.get(grid.radius, 0)
    parts = [
        ("mask of obstacles", "unwalkable", _listed(mask, layers)),
        ("size", "size", _pair(grid.extent) if grid.size and grid.in_metres and min(grid.extent) > 0 else ""),
        ("node radius", "node_radius", f"{radius:g}" if radius > 0 else ""),
    ]
    lacking = " and ".join(f"no {noun}" for noun, _, value in parts if not value)
    flags = " ".join(f"--{key.replace('_', '-')} {value}" for _, key, value in parts if value)
    wanted = [key for _, key, value in parts if not value]
    rest = ", ".join(f"--{key.replace('_', '-')}" for key in wanted) + " and --center"
    text = f"the script on {item.path!r} may build a grid, but has {lacking} that is understood, so the grid is fitted"
    return [_unsure(f"{text}; to follow the script, pass {flags and f'{flags} with your own '}{rest}", *wanted)]


def _unsure(text: str, *keys: str) -> Note:
    return Note(text, "unsure", keys=keys)


def _listed(bits: Iterable[int], layers: list[str]) -> str:
    """Layers as a flag's value. Of a mask such as Everything, those with no name are left out."""
    names = [layers[bit] for bit in bits]
    return flag_value(name for name in names if len(names) <= 8 or not name.startswith("Layer "))


def _pair(size: tuple[float, float], factor: float = 1) -> str:
    return f"{size[0] * factor:g},{size[1] * factor:g}"
