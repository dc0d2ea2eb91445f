"""What could not be read, gathered so that a hundred copies of one problem make one warning."""

from collections import defaultdict
from collections.abc import Collection

from scene.formats.unity.tree import GameObject
from scene.notes import Note, about_2d
from scene.support.words import counted, listing

LEFT_OUT = "is left out, so its cells may read as free"


class Omissions:
    def __init__(self, layers: list[str]) -> None:
        self._layers = layers
        self._objects: dict[tuple[int | None, str, str, str], list[GameObject]] = defaultdict(list)
        self._colliders_2d: dict[int, list[GameObject]] = defaultdict(list)

    def add(self, item: GameObject, layer: int | None, what: str, why: str, effect: str = LEFT_OUT) -> None:
        """Note a problem with a component of an active object. A `layer` of None means that it could be any."""
        if why.endswith("no such file"):
            why += "; restore it from version control"
        if item.live:
            self._objects[layer, what, why, effect].append(item)

    def add_2d(self, item: GameObject) -> None:
        if item.live:
            self._colliders_2d[item.layer].append(item)

    def notes(self, *, solid: Collection[int], penalised: Collection[int]) -> list[str]:
        """The warnings. `solid` are the layers that hold a 3D collider, `penalised` those that only set penalties."""
        notes: list[str] = []
        for (layer, what, why, effect), items in self._objects.items():
            name = None if layer is None else self._layers[layer]
            subject = f"{what} {listing((item.path for item in items), most=3)}" + (
                f" on layer {name!r}" if name else ""
            )
            notes.append(Note(f"{subject} {effect}: {why}", "unread", name))
            if layer in penalised and effect == LEFT_OUT:
                text = f"penalties are incomplete, though blocking is not affected: {subject}: {why}"
                notes.append(Note(text, "penalties"))
        for layer, items in self._colliders_2d.items():
            name = self._layers[layer]
            paths = listing((item.path for item in items), most=3)
            text = f"{counted(len(items), '2D collider')} on layer {name!r} ({paths}) cannot block"
            text += ", as a 3D test does not see them"
            if layer not in solid:
                text += "; the layer has no 3D collider, so this seems to be a 2D project on the XY plane"
            notes.append(about_2d(text, name))
        return notes
