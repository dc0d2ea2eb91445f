"""Note: a reader's warning, which knows what it is about and so when it stops mattering."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from scene.support.values import folded

if TYPE_CHECKING:
    from scene.settings import Settings

# A guess keeps trigger volumes off the mask by moving them from the layer "Props" to "Props triggers".
TRIGGERS = " triggers"
BACKDROP = " backdrop"  # Likewise a sea or a sky, which no grid is fitted round.
# And the bodies of the player, the target and the agents, by moving them to this layer, or to "Characters (Props)".
WALKERS = "Characters"

Kind = Literal[
    "advice",  # Always applies. A plain string is of this kind.
    "unread",  # Something was left out, so its cells may wrongly be free. Applies while the grid uses its `layer`.
    "damaged",  # Unread too: the file seems to be cut short.
    "guess",  # The file has no layers, so everything is an obstacle. Lapses once the user says which layers block.
    "unsure",  # Lapses once the user gives one of its `keys`.
    "idle_mask",  # Unsure too: nothing lies on a Unity script's mask. Also lapses once something does.
    "penalties",  # A Unity script's terrain penalties are not applied. Lapses once the user gives costs.
]


class Note(str):
    """A warning's text. String methods return plain text, so use `reworded` to keep the rest."""

    kind: Kind
    layer: str | None  # None for any.
    keys: tuple[str, ...]  # The `[grid]` keys that settle it.
    node_radius: float | None = None  # If a guess chose one.
    sets_aside = False  # Whether it tells of a guess that has moved objects to other layers.
    is_about_colliders = False  # If so it does not matter to a bake, and nor does one that has a `layer`.
    is_about_2d = False  # If a navigation's is, it stands for all the scene's that are.

    def __new__(cls, text: str, kind: Kind = "advice", layer: str | None = None, keys: tuple[str, ...] = ()) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.layer, note.keys = kind, layer, keys
        return note

    def applies(self, settings: "Settings") -> bool:
        """Whether it matters to a grid with these settings."""
        if self.kind == "guess":
            return settings.floor is not None and settings.method != "navmesh"
        if self.kind == "penalties":
            return settings.costs is None and settings.wall_cost is None
        if settings.method == "navmesh":
            return self.kind != "idle_mask"  # Every layer is baked.
        in_use = (*settings.unwalkable, *(settings.ground or ()), *(settings.costs or ()))
        return self.layer is None or folded(self.layer) in map(folded, in_use)

    def reworded(self, text: str) -> "Note":
        note = Note(text)
        vars(note).update(vars(self))
        return note


def as_note(warning: str) -> Note:
    return warning if isinstance(warning, Note) else Note(warning)


def about_colliders(warning: str) -> Note:
    note = as_note(warning).reworded(warning)
    note.is_about_colliders = True
    return note


def about_2d(warning: str, layer: str | None = None) -> Note:
    note = Note(warning, "unread", layer)
    note.is_about_2d = True
    return note


def is_unread(warning: str) -> bool:
    """Whether a warning says that some of the level is missing."""
    return as_note(warning).kind in ("unread", "damaged")


def end_guess(guess: "Settings", keys: Mapping[str, Any], notes: list[Note]) -> "Settings":
    """The settings once `keys` name the mask. `notes` are those of the guess."""
    if any(note.node_radius == guess.node_radius for note in notes):
        keys = {"node_radius": None, **keys}  # It was part of the guess, so it goes too.
    return guess.overridden(keys)


def own_layer(layer: str) -> str:
    """The layer that a guess took an object off, if the name of the one that it is on tells.

    >>> own_layer("Props triggers"), own_layer("Characters (Props)"), own_layer("Characters")
    ('Props', 'Props', 'Characters')
    """
    if layer.startswith(f"{WALKERS} (") and layer.endswith(")"):
        return layer[len(WALKERS) + 2 : -1]
    return layer.removesuffix(TRIGGERS).removesuffix(BACKDROP)
