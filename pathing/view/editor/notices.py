"""What the window tells the user for a few seconds."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pathing.view.editor.storage import words_for
from scene.errors import SceneWarning

_LASTS = 6.0  # Seconds.


class Notice(NamedTuple):
    text: str
    is_error: bool = False


class NoticeBoard:
    """It holds one notice at a time."""

    def __init__(self) -> None:
        self.notice: Notice | None = None
        self._seconds_left = 0.0

    def tell(self, text: str, *, is_error: bool = False) -> None:
        self.notice = Notice(text, is_error)
        self._seconds_left = _LASTS

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show in the window whatever goes wrong for a reason that the user can mend."""
        try:
            yield
        except (ValueError, OSError) as error:
            self.tell(words_for(error), is_error=True)

    @contextmanager
    def telling_warnings(self) -> Iterator[None]:
        """Show a warning about the level in the window, and not in the terminal behind it."""
        with warnings.catch_warnings(record=True, action="always", category=SceneWarning) as caught:
            yield
        if caught:
            self.tell(str(caught[0].message))

    def age_notice(self, seconds: float) -> bool:
        """Let time pass. Returns whether that took the notice down."""
        self._seconds_left -= seconds
        if is_over := self.notice is not None and self._seconds_left < 0:
            self.notice = None
        return is_over
