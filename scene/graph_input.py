"""A scene as a grid graph sees it: every object on its own layer, and triggers only if it hits them."""

from typing import NamedTuple

from scene.grid_graph import GridGraph
from scene.notes import TRIGGERS, own_layer
from scene.objects import SceneObject, on_layer, solids_of
from scene.physics.index import Index
from scene.scene import Scene
from scene.settings import Settings


class _Twin(NamedTuple):
    originals: tuple[SceneObject, ...]
    layers: dict[int, str]
    moved: dict[tuple[SceneObject, str], SceneObject]
    level: Scene


def graph_of(level: Scene | None, settings: Settings) -> GridGraph | None:
    """The graph that a scan with these settings follows, if any."""
    navigation = level._inner.navigation_for(settings) if level is not None else None
    return navigation.graph if navigation else None


def as_graph_sees(level: Scene, graph: GridGraph) -> Scene:
    """The scene itself, or a twin with some objects on other layers. An edit's twin shares what did not change."""
    inner, layers = level._inner, _layers(level, graph)
    if not layers:
        return level
    last: _Twin | None = inner.last_graph_twin
    if last is None or last.originals is not level.objects or last.layers != layers:
        last = vars(inner)["last_graph_twin"] = _twin_of(level, layers, last)
    return last.level._inner.but(fields=inner.fields, notes=inner.notes, navigation=inner.navigation)


def _layers(level: Scene, graph: GridGraph) -> dict[int, str]:
    """By position, the layer of each object that is not on the one that the graph finds it on."""
    objects, inner = level.objects, level._inner
    layers = {position: own for position, own in inner.own_layers.items() if own_layer(objects[position].layer) == own}
    for position in inner.triggers:
        own = layers.get(position, objects[position].layer).removesuffix(TRIGGERS)
        layers[position] = own if graph.hits_triggers else own + TRIGGERS
    return {position: layer for position, layer in layers.items() if layer != objects[position].layer}


def _twin_of(level: Scene, layers: dict[int, str], last: _Twin | None) -> _Twin:
    objects, moved = list(level.objects), {}
    for position, layer in layers.items():
        key = objects[position], layer
        objects[position] = moved[key] = (last and last.moved.get(key)) or on_layer(*key)
    solids = solids_of(objects)
    if last:
        before = last.level._inner.owners.keys()
        index = last.level._inner.index.edited(before - set(solids), [solid for solid in solids if solid not in before])
    else:
        index = Index(solids)
    twin = level._inner.with_objects(objects, index=index, triggers=frozenset(), own_layers={}, last_graph_twin=None)
    _ = twin._inner.owners  # Made now, so that every copy shares it.
    return _Twin(level.objects, layers, moved, twin)
