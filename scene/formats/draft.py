"""A scene on its way through a load, while later files and options may still say which layers block."""

from dataclasses import dataclass, replace
from typing import Any

from scene.formats.choosing import is_built_in_play, named_navigation, naming_the_others, navigating_by
from scene.formats.layers import Patterns, by_patterns
from scene.formats.unlayered import marks_obstacles, settle_layers, still_guessed
from scene.navigation import Navigation
from scene.scene import Scene
from scene.settings import COLLIDER_KEYS, is_other_method


@dataclass(frozen=True)
class Draft:
    level: Scene
    unsettled: bool = False  # Nothing has named the mask yet.
    blender: bool = False  # Whether Blender exported it, which changes the advice.
    has_layers: bool = False  # Whether its format has layers of its own, as Unity's does.
    given: frozenset[str] = frozenset()  # The `[grid]` keys that scene files have set.
    as_read: Scene | None = None  # Before any scene file changed it.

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

    def finished(self, asked: str | None = None) -> Scene:
        """Settle the mask, and choose the navigation: the one `asked` for, or else the likeliest."""
        level = self.level._inner.settled_by(self.given) or self.level
        given: dict[str, Any] = {key: level.settings[key] for key in self.given if key in level.settings}
        method = given.get("method")
        if self.unsettled:
            level = settle_layers(level, blender=self.blender, has_layers=self.has_layers, given=self.given)
            level = level.replace(settings=level._inner.settings_with({"method": method})) if method else level
        navigation = self._likeliest(level, method) if asked is None else named_navigation(level, asked)
        if navigation and navigation is not level._inner.navigation:
            level = navigating_by(level, navigation, given, as_read=self.as_read, is_asked=bool(asked or method))
        elif asked and not navigation and is_other_method(level.settings.method):
            level = level.replace(settings=level.settings.overridden({"method": None}))
        if asked:
            return level._inner.but(navigation_is_asked=True)
        return level if given.keys() & {"method", *COLLIDER_KEYS} else naming_the_others(level)

    def _likeliest(self, settled: Scene, method: str | None) -> Navigation | None:
        """A grid script's, else none if layers mark the obstacles, else the first that the scene lists."""
        inner = settled._inner
        if method is not None:
            return inner.navigation_for(settled.settings)
        has_mask = not self.unsettled or self.given & set(COLLIDER_KEYS) or marks_obstacles(self.level)
        usable = (item for item in inner.navigations if not is_built_in_play(settled, item))
        return inner.navigation or (None if has_mask else next(usable, None))
