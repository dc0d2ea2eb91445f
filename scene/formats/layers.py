"""Putting objects on layers by name: `[layers]` in a scene file, and `layers=` of `load_scene`."""

from collections.abc import Mapping
from typing import Any

from scene.hierarchy import ROOT
from scene.notes import Note
from scene.objects import on_layer
from scene.scene import Scene
from scene.support import values
from scene.support.values import folded
from scene.support.words import listing

Patterns = Mapping[str, tuple[str, ...]]


def read_patterns(key: str, value: Any) -> Patterns:
    if not isinstance(value, Mapping):
        raise values.wrong(key, 'a table of layers and the names to put on them, such as UnWalk = ["Wall*"]', value)
    patterns = {}
    for layer, names in value.items():
        listed = names if isinstance(names, list | tuple | set | frozenset) else [names]
        patterns[values.layer_name(f"each key of {key}", layer)] = tuple(
            values.text(f"each pattern of {key}.{layer}", name) for name in listed
        )
    return patterns


def by_patterns(level: Scene, patterns: Patterns) -> Scene:
    """Move the objects that match, and all under them. The nearest matching ancestor wins, then the last pattern."""
    tree = level._inner.tree
    layer_of: dict[int, str] = {}
    notes = []
    for layer, names in patterns.items():
        for pattern in names:
            matches = tree.matching(pattern)
            layer_of |= dict.fromkeys(matches, layer)
            if not matches:
                close = tree.near_names(pattern.replace("*", ""), most=5, cutoff=0.0)
                hint = f"; near names: {listing(close)}" if close else ""
                notes.append(f"the pattern {pattern!r} for layer {layer!r} matches no object{hint}")
    for position in tree.family(ROOT)[1:]:
        if position not in layer_of and tree.parents[position] in layer_of:
            layer_of[position] = layer_of[tree.parents[position]]
    moved = on_layers(level, layer_of)
    # An unread collider leaves an empty. If an empty changes layer, warnings about its old one now apply to any.
    left = {folded(level.objects[p].layer) for p in layer_of if not level.objects[p].shape}
    kept = [Note(n, n.kind) if n.layer and folded(n.layer) in left else n for n in level._inner.notes]
    return moved._inner.with_notes([*kept, *notes])


def on_layers(level: Scene, layer_of: Mapping[int, str]) -> Scene:
    """Return the scene with the objects at some positions on other layers. Nothing is placed again."""
    objects = list(level.objects)
    for position, layer in layer_of.items():
        objects[position] = on_layer(objects[position], layer)
    return level._inner.with_objects(objects)
