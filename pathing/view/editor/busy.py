"""A notice for whatever keeps the window waiting, such as compiling an algorithm.

Only the window's own thread may draw, and that is the one at work. So a timer interrupts it with a signal, whose
handler lays the notice over the last frame. The level is not drawn again, since it may be half changed.
"""

import _thread
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from vtkmodules.vtkRenderingCore import vtkRenderer

from pathing.view.editor import widgets
from pathing.view.render.actors import CardActor
from pathing.view.render.stage import Stage
from scene.support.kernels import compilations

_PATIENCE, _LOOK_EVERY = 0.5, 0.2  # Seconds.
_SIGNAL = getattr(signal, "SIGURG", signal.SIGABRT)  # Windows has few signals, and there this one is only simulated.
_LAYER = 2  # Over the stage's two.


class BusyNotice:
    """While it is `watching`, work that is done `during` it gets the notice if it lasts."""

    def __init__(self, stage: Stage) -> None:
        self.words = ""  # What is on the screen, until the next frame covers it.
        self._stage = stage
        self._began: float | None = None
        self._compilations_before = 0
        self._card = CardActor()
        self._renderer = vtkRenderer()
        self._renderer.SetLayer(_LAYER)
        self._renderer.InteractiveOff()
        self._renderer.DrawOff()
        self._renderer.AddViewProp(self._card.actor)
        self._window = stage.renderer.GetRenderWindow()
        self._window.SetNumberOfLayers(_LAYER + 1)
        self._window.AddRenderer(self._renderer)

    @contextmanager
    def watching(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():  # Only that one handles signals.
            yield
            return
        over = threading.Event()
        timer = threading.Thread(target=self._watch, args=(over,), daemon=True)
        before = signal.signal(_SIGNAL, lambda *_: self._draw())
        timer.start()
        try:
            yield
        finally:
            over.set()
            timer.join()
            signal.signal(_SIGNAL, signal.SIG_DFL if before is None else before)

    @contextmanager
    def during(self) -> Iterator[None]:
        self._compilations_before = compilations()
        self._began = time.monotonic()
        try:
            yield
        finally:
            self._began = None

    def _words_due(self) -> str | None:
        """What the notice should say, if that is not what it says."""
        began = self._began
        if began is None or (seconds := time.monotonic() - began) < _PATIENCE:
            return None
        has_compiled = compilations() > self._compilations_before
        doing = "Compiling; later runs skip this" if has_compiled else "Working"
        words = f"{doing} ({max(round(seconds), 1)} s). Keys and clicks wait their turn"
        return None if words == self.words else words

    def _watch(self, over: threading.Event) -> None:
        while not over.wait(_LOOK_EVERY):
            if not self._words_due():
                continue
            if hasattr(signal, "pthread_kill"):  # A real signal also wakes a thread that is waiting for its workers.
                signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)
            else:
                _thread.interrupt_main(_SIGNAL)

    def _draw(self) -> None:
        if not (words := self._words_due()):
            return
        self.words = words
        width, height = self._window.GetSize()
        image = widgets.message(words, False, width, self._stage.zoom).image
        self._card.show(image)
        self._card.actor.SetPosition((width - image.width) // 2, (height - image.height) // 2)
        self._draw_alone(True)
        try:
            self._window.Render()
        finally:
            self._draw_alone(False)

    def _draw_alone(self, is_alone: bool) -> None:
        self._renderer.SetDraw(is_alone)
        self._stage.renderer.SetDraw(not is_alone)
        self._stage.overlay.SetDraw(not is_alone)
