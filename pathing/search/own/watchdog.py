"""Watchdog: stopping a user's function that has ceased to ask for neighbours, as a loop or a wait for ever does."""

import _thread
import signal
import sys
import threading
import time
import traceback
from typing import Any

_LOOKS_EVERY = 0.1  # Seconds.
_SLOWER = 10  # How many times as long as all its work so far a function may be silent.
_DEBUGGERS = ("bdb", "pdb", "pydevd", "_pydevd_bundle")


class Watchdog:
    """Interrupts the main thread, as Ctrl-C would, when `feed` has not been called for `seconds`. None is never."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds if threading.current_thread() is threading.main_thread() else None
        self.has_bitten = False
        self._began = self._fed = time.monotonic()
        self._done, self._biting = threading.Event(), threading.Lock()
        self._handler: Any = None

    def feed(self) -> None:
        self._fed = time.monotonic()

    def __enter__(self) -> None:
        if self._seconds is not None:
            if signal.getsignal(signal.SIGINT) in (signal.SIG_IGN, signal.SIG_DFL):  # As in a background job.
                self._handler = signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Thread(target=self._watch, args=(self._seconds,), daemon=True).start()

    def __exit__(self, kind: Any, *_: object) -> None:
        try:
            with self._biting:
                self._done.set()
            if self.has_bitten and kind is None:
                time.sleep(_LOOKS_EVERY)  # The function ended just then, and the interrupt must land here.
        finally:
            if self._handler is not None:
                signal.signal(signal.SIGINT, self._handler)

    def _watch(self, seconds: float) -> None:
        main = threading.main_thread().ident or 0
        while not self._done.wait(_LOOKS_EVERY):
            if _is_excused(main):
                self.feed()
            with self._biting:
                is_silent = time.monotonic() - self._fed > max(seconds, _SLOWER * (self._fed - self._began))
                if is_silent and not self._done.is_set():
                    self.has_bitten = True
                    # Only a real signal wakes a thread that waits on a lock, as it does for an empty queue.
                    if hasattr(signal, "pthread_kill"):
                        signal.pthread_kill(main, signal.SIGINT)
                    else:
                        _thread.interrupt_main()
                    return


def _is_excused(thread: int) -> bool:
    """Whether the thread stands at a breakpoint, or is compiling."""
    frames = traceback.walk_stack(sys._current_frames()[thread])
    packages = {frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames}
    return not packages.isdisjoint((*_DEBUGGERS, "numba"))
