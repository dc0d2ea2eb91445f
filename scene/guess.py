"""Ending the guess that everything is an obstacle, which `formats/unlayered.py` makes for a file with no layers."""

from collections.abc import Iterable, Mapping
from typing import Any

from scene.notes import Note
from scene.settings import Settings
from scene.support.values import folded

# A guess keeps trigger volumes off the mask by moving them from the layer "Props" to "Props triggers".
TRIGGERS = " triggers"


def overriding_guess(guessed: Settings, keys: Mapping[str, Any], notes: list[Note], layers: Iterable[str]) -> Settings:
    """The settings once `keys` name the mask. `notes` are those of the guess, and `layers` those with a collider."""
    if any(note.node_radius == guessed.node_radius for note in notes):
        keys = {"node_radius": None, **keys}  # It was part of the guess, so it goes too.
    settings = guessed.overridden(keys)
    # On a mask that someone has named, triggers block, as they do in Unity.
    held = set(map(folded, layers))
    triggers = [name + TRIGGERS for name in settings.unwalkable if folded(name + TRIGGERS) in held]
    return settings.overridden({"unwalkable": [*settings.unwalkable, *triggers], "floor": settings.floor})
