"""A scene on its way through a load, while later files and options may still say which layers block."""

from dataclasses import dataclass, replace

from scene.formats.layers import Patterns, by_patterns
from scene.formats.unlayered import settle_layers, still_guessed
from scene.scene import Scene


@dataclass(frozen=True)
class Draft:
    level: Scene
    unsettled: bool = False  # Nothing has named the mask yet.
    blender: bool = False  # Whether Blender exported it, which changes the advice.
    given: frozenset[str] = frozenset()  # The `[grid]` keys that scene files have set.

    def relayered(self, patterns: Patterns) -> "Draft":
        """Put objects on layers by name. A guess that was saved with the scene is then made afresh."""
        if not patterns:
            return self
        level = by_patterns(self.level, patterns)
        if not still_guessed(self.level):
            return replace(self, level=level)
        level = level.replace(settings=level.settings.overridden({"unwalkable": None, "floor": None}))
        level = level._inner.with_notes(note for note in level._inner.notes if note.kind != "guess")
        return replace(self, level=level, unsettled=True, given=self.given - {"unwalkable", "floor"})

    def finished(self) -> Scene:
        level = self.level._inner.settled_by(self.given) or self.level
        return settle_layers(level, blender=self.blender, given=self.given) if self.unsettled else level
