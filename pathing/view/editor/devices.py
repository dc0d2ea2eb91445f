"""How screens and wheels differ from one system to another."""

import math
import sys

_NOTCH_SECONDS = 0.1


def screen_scale(dpi: int, platform: str = sys.platform) -> float:
    """How many times larger the controls are drawn, in steps of a half. VTK counts from 72 dpi on macOS.

    >>> screen_scale(144, "darwin"), screen_scale(144, "win32"), screen_scale(72, "linux")
    (2.0, 1.5, 1.0)
    """
    return max(round(2 * dpi / (72 if platform == "darwin" else 96)) / 2, 1)


class Wheel:
    """VTK gives a wheel event no size. On macOS and Windows a trackpad sends one for every slight move."""

    def __init__(self, platform: str = sys.platform) -> None:
        self._is_stepped = platform not in ("darwin", "win32")
        self._last = -math.inf

    def notches(self, now: float) -> float:
        """What an event at this time, in seconds, counts for. Those that come thick and fast share a notch.

        >>> trackpad = Wheel("darwin")
        >>> [round(trackpad.notches(now), 2) for now in (0, 0.01, 0.02, 5)]
        [1.0, 0.1, 0.1, 1.0]
        """
        elapsed = now - self._last
        self._last = now
        return 1.0 if self._is_stepped else min(elapsed / _NOTCH_SECONDS, 1.0)
