"""What goes wrong with a scene: errors and warnings."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager


class SceneError(ValueError):
    """A file or scene that cannot be used. The message names the file, the place in it and the cause."""


class UnknownObjectError(SceneError, KeyError):
    """A name that matches no object, or several."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the sentence in quotes.


class SceneWarning(UserWarning):
    """Something that was left out of a scene, or that makes its grid suspect."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, unless it is None, in front of the message of any SceneError raised inside."""
    try:
        yield
    except SceneError as error:
        if place is not None:
            error.args = (f"{place}: {error}",)
        raise


def quietly() -> AbstractContextManager[object]:
    """Silence every SceneWarning raised inside."""
    return warnings.catch_warnings(action="ignore", category=SceneWarning)


def emit(notes: Iterable[str]) -> None:
    """Raise each note as a Python warning, attributed to whoever called the public function."""
    for note in notes:
        warnings.warn(str(note), SceneWarning, stacklevel=3)
