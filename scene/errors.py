"""What goes wrong with a scene: errors and warnings."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self


class SceneError(ValueError):
    """A file or scene that cannot be used. The message names the file, the place in it and the cause."""


class UnknownObjectError(SceneError, KeyError):
    """A name that matches no object, or several."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the sentence in quotes.


class SceneWarning(UserWarning):
    """Something that was left out of a scene, or that makes its grid suspect."""


class Unread(str):
    """A warning about something that could not be read, so that its cells may wrongly be free.

    With a `layer`, it is reported only while the grid uses that layer.
    """

    layer: str | None

    def __new__(cls, text: str, layer: str | None = None) -> "Unread":
        note = super().__new__(cls, text)
        note.layer = layer
        return note


class Damaged(Unread):
    """The warning that a file seems to be cut short."""


class Guess(str):
    """The warning that a file has no layers. It lapses once the user says which layers block."""

    node_radius: float | None = None  # If one was chosen as part of the guess.


class Unsure(str):
    """A warning that lapses once the user gives one of these `[grid]` keys."""

    keys: tuple[str, ...]

    def __new__(cls, text: str, *keys: str) -> Self:
        note = super().__new__(cls, text)
        note.keys = keys
        return note


class IdleMask(Unsure):
    """The warning that nothing lies on a Unity script's mask. It also lapses once something does."""


class Penalties(str):
    """A warning about a Unity script's own terrain penalties. It lapses once the user gives costs."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, unless it is None, in front of the message of any SceneError raised inside."""
    try:
        yield
    except SceneError as error:
        if place is not None:
            error.args = (f"{place}: {error}",)
        raise


def emit(notes: Iterable[str]) -> None:
    """Raise each note as a Python warning, attributed to whoever called the public function."""
    for note in notes:
        warnings.warn(str(note), SceneWarning, stacklevel=3)
