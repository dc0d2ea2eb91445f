"""What Ctrl+C, and a request to end, do while the window is open."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from pathing.search import own


@contextmanager
def closing_on_signals(close: Callable[[], None]) -> Iterator[None]:
    """Close in good order on Ctrl+C or a request to end. Inside VTK's loop, either would skip every `finally`.

    While a function of the user's is running, either stops that first, and Ctrl+C then leaves the window open.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []

    def catch(number: int, frame: FrameType | None) -> None:
        is_in_a_function = _is_running_a_function(frame)
        if number != signal.SIGINT or not is_in_a_function:
            caught.append(number)
            close()
        if is_in_a_function:
            raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, catch) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])


def _is_running_a_function(frame: FrameType | None) -> bool:
    """The user's code is only ever called from the package `own`, which turns an interrupt into a SearchError."""
    callers = traceback.walk_stack(frame) if frame else ()
    return any(caller.f_globals.get("__package__") == own.__name__ for caller, _ in callers)
