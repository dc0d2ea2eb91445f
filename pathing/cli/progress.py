"""Showing on a terminal that long work is under way."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pathing.cli.output import printable

Words = str | Callable[[], str]

_QUIET_FOR, _REDRAWN_EVERY = 1.0, 0.25  # Seconds.
_under_way: list[Words] = []  # The innermost is last, and is the one that is shown.


@contextmanager
def working(what: Words) -> Iterator[None]:
    """Once the work has taken a second, show a spinner with what is being done and for how long. These may nest."""
    done = threading.Event()
    spinner = threading.Thread(target=_spin, args=(done,), daemon=True)
    _under_way.append(what)
    try:
        if len(_under_way) == 1 and sys.stderr.isatty():
            with suppress(RuntimeError):  # No room for another thread.
                spinner.start()
        yield
    finally:
        done.set()
        if spinner.is_alive():
            spinner.join()
        _under_way.pop()


def _spin(done: threading.Event) -> None:
    began = time.monotonic()
    if done.wait(_QUIET_FOR):
        return
    from rich.console import Console
    from rich.text import Text

    def line() -> Text:
        what = _under_way[-1]
        return Text(printable(f"{what() if callable(what) else what} ({time.monotonic() - began:.0f} s)", sys.stderr))

    with Console(stderr=True).status(line(), spinner="line") as status:
        while not done.wait(_REDRAWN_EVERY):
            status.update(line())
