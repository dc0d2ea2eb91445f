"""What goes wrong with a scene: errors and warnings."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

# How a lack of memory is worded where it is no MemoryError: by threads, by loading a library, by C and by C++.
_NO_MEMORY = ("can't start new thread", "failed to map segment", "cannot allocate memory", "bad_alloc")


class SceneError(ValueError):
    """A file or scene that cannot be used. The message names the file, the place in it and the cause."""


class UnknownObjectError(SceneError, KeyError):
    """A name that matches no object, or several."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the sentence in quotes.


class SceneWarning(UserWarning):
    """Something that was left out of a scene, or that makes its grid suspect."""


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether an error, or one that led to it, is the machine's lack of memory and not the input's fault."""
    if error is None or isinstance(error, MemoryError):
        return error is not None
    if isinstance(error, ValueError):
        return False
    return any(words in str(error).lower() for words in _NO_MEMORY) or is_out_of_memory(error.__context__)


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
