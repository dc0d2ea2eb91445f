"""ScanChoice: the part of a scene's state that says which settings, links and warnings a scan of it gets."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from scene.navigation import COLLIDERS, Navigation
from scene.notes import WALKERS, Note, end_guess, own_layer
from scene.objects import SceneObject, solids_of
from scene.queries import read_mask
from scene.sections import Link
from scene.settings import COLLIDER_KEYS, Settings, is_other_method
from scene.shapes.geometry import HOLLOW
from scene.shapes.solids import Solid
from scene.support import values
from scene.support.frozen import Frozen

Layers = str | Collection[str] | None


class ScanChoice(Frozen):
    """A scene may have several navigations, and a guess at its obstacles. A scan's keywords choose among them."""

    fields: dict[str, Any]  # The Scene's attributes, but for `objects`.
    objects: tuple[SceneObject, ...]
    notes: tuple[Note, ...]  # Every warning from the reader, whichever layer it is about.
    navigations: tuple[Navigation, ...]  # The likeliest first.
    navigation: Navigation | None  # The one that it was loaded by.
    navigation_is_asked: bool  # Whether the user named that one, or its method.
    by_colliders: Settings | None  # The settings that it would have had without that one.

    @cached_property
    def owners(self) -> dict[Solid, SceneObject]:
        """The object behind each active collider."""
        return {item._inner.solid: item for item in self.objects if item._inner.live and item._inner.solid}

    @cached_property
    def layers(self) -> tuple[str, ...]:
        return tuple({solid.layer: item.layer for solid, item in self.owners.items()}.values())

    @cached_property
    def leaks(self) -> tuple[Note, ...]:
        flaw = "has a solid collider but is not closed, so its inside is free"
        leaky = filter(is_leaky, self.objects)
        return tuple(Note(f"object {item.path!r} {flaw}", "unread", item.layer) for item in leaky)

    def settings_with(self, keys: Mapping[str, Any]) -> Settings:
        """The settings, overridden by a scan's keywords. Naming the mask ends a guess."""
        settings = self._settings_for(self._method_meant(keys))
        guesses = [note for note in self.notes if note.kind == "guess"]
        if guesses and settings.floor is not None and is_other_method(keys.get("method")):
            guessed = {"unwalkable": None, "floor": None}
            return settings.overridden(guessed).overridden(keys)
        if guesses and keys.get("unwalkable") and not is_other_method(settings.method):
            settings = end_guess(settings, keys, guesses)
        else:
            settings = settings.overridden(keys)
        # Layers that someone names mean all that is on them in the file, as they do in Unity.
        named = {key: self.mask_of(settings[key]) for key in ("unwalkable", "ground") if keys.get(key)}
        if "ground" in named:  # Nobody means the characters' heads by that.
            named["ground"] = tuple(
                name for name in named["ground"] or () if not name.startswith(WALKERS) or name in settings["ground"]
            )
        return replace(settings, **named) if named else settings  # type: ignore[arg-type]

    @property
    def is_guessed(self) -> bool:
        """Whether a guess at the obstacles may have moved objects to layers of its own."""
        return any(note.kind == "guess" or note.sets_aside for note in self.notes)

    def mask_of(self, layers: Layers) -> tuple[str, ...] | None:
        """These layers, and those to which a guess has moved some of their objects."""
        mask = read_mask(layers)
        if mask is None or not self.is_guessed:
            return mask
        named = set(map(values.folded, mask))
        moved = (layer for layer in self.layers if values.folded(layer) not in named)
        return (*mask, *(layer for layer in moved if values.folded(own_layer(layer)) in named))

    def _method_meant(self, keys: Mapping[str, Any]) -> str | None:
        if isinstance(keys.get("method"), str):
            return values.folded(keys["method"])
        is_implied = self.by_colliders is not None and not self.navigation_is_asked
        names_layers = any(keys.get(key) is not None for key in COLLIDER_KEYS)
        return COLLIDERS if is_implied and names_layers else None

    def _settings_for(self, method: str | None) -> Settings:
        """A change of method starts again from the settings that the scene has for that one, if it has any."""
        own: Settings = self.fields["settings"]
        if method in (None, own.method or COLLIDERS):
            return own
        if method == COLLIDERS:
            return own if self.by_colliders is None else self.by_colliders
        return next((item.settings for item in self.navigations if item.settings.method == method), own)

    def navigation_for(self, settings: Settings) -> Navigation | None:
        """The navigation that a scan with these settings follows. One by colliders follows none."""
        candidates = filter(None, (self.navigation, *self.navigations)) if is_other_method(settings.method) else ()
        return next((item for item in candidates if item.settings.method == settings.method), None)

    def notes_of(self, navigation: Navigation | None) -> tuple[Note, ...]:
        """The reader's warnings that may matter under a navigation. A bake itself says which sources are missing."""
        if navigation is None:
            return self.notes
        by_bake = navigation.bake is not None
        kept = (
            note
            for note in self.notes
            if note.kind != "guess" and not (by_bake and (note.layer or note.is_about_colliders))
        )
        is_2d = any(note.is_about_2d for note in navigation.notes)
        return (*(note for note in kept if not (is_2d and note.is_about_2d)), *navigation.notes)

    def warnings_for(self, settings: Settings) -> tuple[str, ...]:
        leaks = () if settings.method == "navmesh" else self.leaks  # A bake takes no shape as solid.
        notes = (note for note in (*self.notes_of(self.navigation_for(settings)), *leaks) if note.applies(settings))
        return tuple(note for note in notes if not (note.kind == "idle_mask" and self._fills(settings.unwalkable)))

    def links_of(self, navigation: Navigation | None) -> tuple[Link, ...]:
        """The scene's own links, and those of one navigation and no other."""
        links: tuple[Link, ...] = self.fields["links"]
        if navigation is self.navigation:
            return links
        foreign = set(self.navigation.links if self.navigation else ())
        return (*(navigation.links if navigation else ()), *(link for link in links if link not in foreign))

    def _fills(self, mask: Collection[str]) -> bool:
        """Whether an active collider lies on the mask. Unlike the index, this compiles nothing."""
        layers = set(map(values.folded, mask))
        return any(solid.layer in layers for solid in self.owners)


def is_leaky(item: SceneObject) -> bool:
    return item.collider == "solid" and any(solid.filling == HOLLOW for solid in solids_of([item]))
