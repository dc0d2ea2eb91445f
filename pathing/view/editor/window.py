"""The real window: VTK's events go to the editor, and the editor's state goes to the stage."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyvista as pv

from pathing.audit.blockers import blockers_at
from pathing.scan import build_grid
from pathing.view.actors import CardActor, mirrored
from pathing.view.editor import commands
from pathing.view.editor.panels import Panel, command_at, panels_for
from pathing.view.editor.picking import Ray
from pathing.view.editor.pointer import Pointer
from pathing.view.editor.presenter import Presenter
from pathing.view.editor.state import Editor
from pathing.view.stage import Stage
from scene import Scene, SceneObject

_FRAME = 15  # Milliseconds.
_ZOOM = 1.15  # For a notch of the wheel.
_SLOP = 4  # Pixels that the mouse may move in a click.
_ARROW, _HAND = 0, 9  # VTK does not give Python the names of its cursors.
_LAYERS = ("tools", "replay", "selection", "question", "notice", "error", "popup")

Pixel = tuple[int, int]  # From the bottom left, as VTK counts.


class Window:
    """Events only note what has happened; `tick` draws. So a slow frame never leaves a queue of mouse moves behind."""

    def __init__(self, editor: Editor, plotter: pv.Plotter) -> None:
        self.editor, self.plotter, self.stage = editor, plotter, Stage(plotter)
        self.pointer, self.presenter = Pointer(editor), Presenter(editor, self.stage)
        self.panels: dict[str, Panel] = {}
        self._events = plotter.iren.interactor  # type: ignore[union-attr]
        self._cards = {name: CardActor() for name in _LAYERS}
        self._pressed: Pixel | None = None  # Until the mouse has moved far enough for a drag.
        self._moved: Pixel | None = None
        self._hot, self._scrubbing, self._handing_over, self._stale = "", False, False, True
        self._last_tick = time.monotonic()
        self._failure: Exception | None = None
        for card in self._cards.values():
            card.actor.SetLayerNumber(1)
            self.stage.overlay.AddViewProp(card.actor)
        self.stage.renderer.AddObserver("StartEvent", lambda *_: self._guarded(self._lay_out))
        self._take("LeftButtonPressEvent", self._press)
        self._take("LeftButtonDoubleClickEvent", self._press)
        self._take("MouseMoveEvent", self._move)
        self._take("LeftButtonReleaseEvent", self._release)
        self._take("MouseWheelForwardEvent", lambda: self._zoom(_ZOOM))
        self._take("MouseWheelBackwardEvent", lambda: self._zoom(1 / _ZOOM))
        self._take("LeaveEvent", self._leave)
        self._take("KeyPressEvent", self._key)
        self._take("CharEvent", lambda: True)  # VTK has meanings of its own for most letters.
        self.presenter.update()
        self._frame(self.stage.reset_camera)
        _warm_up(self.pointer)

    def run(self) -> None:
        """Open the window, and return when it is closed."""
        self._events.AddObserver("TimerEvent", lambda *_: self._guarded(self.tick))
        with _closing_on_signals(self._events.TerminateApp):
            try:
                self.plotter.show(interactive_update=True, auto_close=False)
                self.stage.zoom = max(round(self._events.GetRenderWindow().GetDPI() / 48) / 2, 1)
                self._events.CreateRepeatingTimer(_FRAME)
                if self._failure is None:
                    self._events.Start()
            finally:
                self.editor.rescue()
                for words in self.editor.rescued:
                    print(words, file=sys.stderr)
                self.plotter.close()
        if self._failure:
            raise self._failure

    def tick(self) -> None:
        now = time.monotonic()
        elapsed, self._last_tick = now - self._last_tick, now
        self._follow_mouse()
        if self.editor.advance(elapsed) or self._stale:
            self._stale = False
            self.presenter.update()
            self._events.GetRenderWindow().Render()

    def command(self, name: str) -> None:
        self._stale = True
        commands.run(self.pointer, name)
        if name == "close":
            self._events.TerminateApp()
        elif name in ("top view", "reset view"):
            self.presenter.update()
            self._frame(self.stage.top_view if name == "top view" else self.stage.reset_camera)

    def _frame(self, look: Callable[[], None]) -> None:
        """Frame the level in the room that the controls leave."""
        look()
        lens, bars = self.stage.renderer.GetActiveCamera(), 2 if self.editor.playhead else 1
        lens.Dolly(1 - 0.045 * bars)
        lens.SetWindowCenter(0, -0.045 * bars)

    def _take(self, event: str, handle: Callable[[], bool]) -> None:
        """See an event before the camera does, and keep it if `handle` returns True."""

        def observe(*_: object) -> None:
            self._events.GetCommand(tag).SetAbortFlag(bool(self._guarded(handle)))

        tag = self._events.AddObserver(event, observe, 10.0)

    def _guarded(self, handle: Callable[[], object]) -> object:
        """VTK would print an exception and carry on, many times a second. Close instead, and raise it from `run`."""
        try:
            return handle()
        except Exception as error:
            self._failure = self._failure or error
            self._events.TerminateApp()
            return True

    def _press(self) -> bool:
        if self._handing_over or self._events.GetShiftKey():
            return False
        pixel = self._events.GetEventPosition()
        name, self._stale = self._command_at(pixel), True
        if name == "scrub":
            self._scrubbing, self._moved = True, pixel
        elif name:
            self.command(name)
        elif self.editor.popup:
            self.editor.popup = None
        elif name is None:
            self._pressed = pixel
        return True

    def _move(self) -> bool:
        pixel = self._events.GetEventPosition()
        if self._pressed and math.dist(pixel, self._pressed) > _SLOP:
            start, self._pressed = self._pressed, None
            if not self.pointer.grab(self._ray(start)):
                # Only now is it known not to be a click, so the camera gets its press late.
                self._handing_over = True
                self._events.InvokeEvent("LeftButtonPressEvent")
                self._handing_over = False
        if self._events.GetInteractorStyle().GetState():
            return False
        self._moved = pixel
        return True

    def _release(self) -> bool:
        self._follow_mouse()
        pressed, self._pressed, self._scrubbing, self._stale = self._pressed, None, False, True
        with self.editor.reporting():
            if self.pointer.is_dragging:
                self.pointer.drop()
            elif pressed:
                self.pointer.click(self._ray(pressed))
        return False

    def _zoom(self, factor: float) -> bool:
        """Move the camera towards or away from the point under the mouse, which stays where it is in the picture."""
        pixel, lens = self._events.GetEventPosition(), self.stage.renderer.GetActiveCamera()
        eye, focus = mirrored([lens.GetPosition(), lens.GetFocalPoint()])
        point, width = self._ray(pixel).at_height(focus[1]), self.stage.unit
        if point is None or math.dist(point, focus) > 2 * lens.GetDistance():
            point = focus
        if (
            lens.GetDistance() > 3 * width
            if factor > 1
            else lens.GetDistance() < 30 * width * max(self.editor.grid.shape)
        ):
            lens.SetPosition(*mirrored(point + (eye - point) / factor))
            lens.SetFocalPoint(*mirrored(point + (focus - point) / factor))
        self._moved, self._stale = pixel, True
        return True

    def _leave(self) -> bool:
        self._follow_mouse()
        self.pointer.hover(None)
        self._hot, self._stale = "", True
        return False

    def _key(self) -> bool:
        self._follow_mouse()
        key = (self._events.GetKeySym() or "").lower()
        if self._events.GetControlKey():
            key = f"ctrl+{'shift+' * bool(self._events.GetShiftKey())}{key}"
        if key in commands.KEYS:
            self.command(commands.KEYS[key])
        return True

    def _follow_mouse(self) -> None:
        editor, pixel, self._moved = self.editor, self._moved, None
        if pixel is None:
            return
        if self._scrubbing and editor.playhead and "replay" in self.panels:
            left, _, right, _ = self.panels["replay"].box("scrub")
            editor.playhead.seek(editor.playhead.steps * (pixel[0] - left) / (right - left))
            self._stale = True
        elif self.pointer.is_dragging:
            with editor.reporting():
                self.pointer.drag(self._ray(pixel), snap=bool(self._events.GetControlKey()))
            self._stale = True
        else:
            before, name, ray = (editor.hovered, self._hot), self._command_at(pixel), self._ray(pixel)
            self.pointer.hover(ray if name is None else None)
            self._hot = name or ""
            self._stale |= before != (editor.hovered, self._hot)
            usable = self.pointer.draggable(ray) if name is None else name
            self._events.GetRenderWindow().SetCurrentCursor(_HAND if usable else _ARROW)

    def _lay_out(self) -> None:
        width, height = self.stage.renderer.GetSize()
        self.panels = panels_for(
            self.editor, (width, height), self.stage.zoom, self._hot, has_scores="scores" in self.stage.parts
        )
        for name, card in self._cards.items():
            panel = self.panels.get(name)
            image = panel and panel.widget.image
            if image is not card.key:
                card.key = image
                card.show(image)
            if panel:
                card.actor.SetPosition(panel.left, height - panel.top - card.size[1])

    def _command_at(self, pixel: Pixel) -> str | None:
        return command_at(self.panels, pixel[0], self.stage.renderer.GetSize()[1] - 1 - pixel[1])

    def _ray(self, pixel: Pixel) -> Ray:
        return Ray(*self.stage.ray(*pixel))


def _warm_up(pointer: Pointer) -> None:
    """Run once each kernel that the mouse needs, since the first call may take seconds."""
    crate = Scene([SceneObject("Crate", layer="UnWalk", shape="box")])
    crate.raycast([0, 2, 0], [0, -1, 0])
    blockers_at(build_grid(crate, size=(3, 3)), (1, 1))
    pointer.draggable(Ray(np.array([0.0, 1.0, 0.0]), np.array([0.0, -1.0, 0.0])))


@contextmanager
def _closing_on_signals(close: Callable[[], None]) -> Iterator[None]:
    """Close in good order on Ctrl+C or a request to end. Inside VTK's loop, either would skip every `finally`."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []

    def catch(number: int, _: object) -> None:
        caught.append(number)
        close()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, catch) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
