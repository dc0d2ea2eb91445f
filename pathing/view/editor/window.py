"""The real window: VTK's events go to the editor, and the editor's state goes to the stage."""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyvista as pv

from pathing.view.drawing.camera import TOP, Camera, orbited, panned, zoomed
from pathing.view.drawing.framing import angles_for
from pathing.view.editor import commands
from pathing.view.editor.busy import BusyNotice
from pathing.view.editor.controls import SLIDERS, PlacedWidget, command_at, widgets_for
from pathing.view.editor.devices import Wheel, screen_scale
from pathing.view.editor.interrupts import closing_on_signals
from pathing.view.editor.picking import Ray
from pathing.view.editor.pointer import Pointer, warm_up
from pathing.view.editor.presenter import Presenter
from pathing.view.editor.state import Editor
from pathing.view.render.actors import CardActor
from pathing.view.render.stage import Stage

_FRAME = 15  # Milliseconds.
_LONGEST_TICK = 0.25  # Seconds. A longer pause would use up a notice before it was ever drawn.
_ZOOM = 1.15  # For a notch of the wheel.
_BAR = 48  # Pixels that a row of controls takes.
_SLOP = 4  # Pixels that the mouse may move in a click.
_ARROW, _HAND, _CROSS = 0, 9, 10  # VTK does not give Python the names of its cursors.
_LAYERS = ("tools", "search", "cutaway", "replay", "selection", "question", "notice", "fault", "error", "popup")

Pixel = tuple[int, int]  # From the bottom left, as VTK counts.


class _Hold(NamedTuple):
    """A mouse button that is down. A "click" becomes a "drag" or an "orbit" once the mouse has moved."""

    button: str
    use: Literal["click", "drag", "orbit", "pan", "scrub", "cut"]
    pixel: Pixel


class Window:
    """Events only note what has happened; `tick` draws. So a slow frame never leaves a queue of mouse moves behind."""

    def __init__(self, editor: Editor, plotter: pv.Plotter, *, zoom: float = 1.0) -> None:
        self.editor, self.plotter = editor, plotter
        self.stage = Stage(plotter, zoom=zoom)
        self.pointer, self.presenter = Pointer(editor), Presenter(editor, self.stage)
        self.widgets: dict[str, PlacedWidget] = {}
        self.busy = BusyNotice(self.stage)
        self._events = plotter.iren.interactor  # type: ignore[union-attr]
        self._cards = {name: CardActor() for name in _LAYERS}
        self._held: _Hold | None = None
        self._moved: Pixel | None = None  # Where the mouse has gone since the last tick.
        self._wheel = Wheel()
        self._hot = ""  # The command under the mouse.
        self._stale = True  # Whether the window must be drawn again.
        self._last_tick = time.monotonic()
        self._failure: BaseException | None = None
        for card in self._cards.values():
            card.actor.SetLayerNumber(1)
            self.stage.overlay.AddViewProp(card.actor)
        self.stage.renderer.AddObserver("StartEvent", lambda *_: self._guarded(self._lay_out))
        for button in ("Left", "Middle", "Right"):
            for event in ("Press", "DoubleClick"):
                self._take(f"{button}Button{event}Event", partial(self._press, button))
            self._take(f"{button}ButtonReleaseEvent", partial(self._release, button))
        self._take("MouseMoveEvent", self._move)
        self._take("MouseWheelForwardEvent", partial(self._zoom, _ZOOM))
        self._take("MouseWheelBackwardEvent", partial(self._zoom, 1 / _ZOOM))
        self._take("LeaveEvent", self._leave)
        self._take("KeyPressEvent", self._key)
        self._take("CharEvent", lambda: None)
        self._take("ExitEvent", self._events.TerminateApp)
        self.presenter.update()
        self._frame(angles_for(self.stage))
        warm_up(self.pointer)

    def run(self) -> None:
        """Open the window, and return when it is closed."""
        self._events.AddObserver("TimerEvent", lambda *_: self._guarded(self.tick))
        with closing_on_signals(self._events.TerminateApp), self.busy.watching():
            try:
                self.plotter.show(interactive_update=True, auto_close=False)
                self.stage.zoom *= screen_scale(self._events.GetRenderWindow().GetDPI())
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
        with self.busy.during():
            self._follow_mouse()
            self._stale |= self.editor.advance(min(elapsed, _LONGEST_TICK))
            if self._stale:
                self.presenter.update()
        if self._stale or self.busy.words:
            self._stale = False
            self.busy.words = ""
            self._events.GetRenderWindow().Render()

    def command(self, name: str) -> None:
        self._stale = True
        was_replaying = self.editor.playhead
        commands.run(self.pointer, name)
        if name == "close":
            self._events.TerminateApp()
        elif name in ("top view", "reset view", "new") or bool(self.editor.playhead) != bool(was_replaying):
            self.pointer.hover(None)
            self.presenter.update()
            self._frame(TOP if name in ("top view", "new") else angles_for(self.stage))

    def _frame(self, angles: tuple[float, float]) -> None:
        """Frame the level in the room that the controls leave."""
        width, height = self.stage.renderer.GetSize()
        bars = 2 + bool(self.editor.playhead) + bool(self.editor.cutaway)
        taken = min(_BAR * bars * self.stage.zoom / height, 0.3)
        self.stage.fill = 0.94, 0.96 - taken
        self.stage.renderer.GetActiveCamera().SetWindowCenter(0, -taken)
        self._aim(self.stage.framing(angles, width / height))

    def _aim(self, camera: Camera) -> None:
        self.camera = camera
        self._stale = True
        self.stage.aim(camera)

    def _take(self, event: str, handle: Callable[[], None]) -> None:
        """Keep an event from VTK, which has uses for most letters and stops all timers while it moves the camera."""

        def observe(*_: object) -> None:
            self._events.GetCommand(tag).AbortFlagOn()
            with self.busy.during():
                self._guarded(handle)

        tag = self._events.AddObserver(event, observe, 10.0)

    def _guarded(self, handle: Callable[[], None]) -> None:
        """VTK would print an exception and carry on, many times a second. Close instead, and raise it from `run`."""
        try:
            handle()
        except (Exception, KeyboardInterrupt) as error:
            self._failure = self._failure or error
            self._events.TerminateApp()

    def _press(self, button: str) -> None:
        self._follow_event()
        pixel = self._events.GetEventPosition()
        name = self._command_at(pixel)
        self._stale = True
        if self._held and self._held.button != button:
            return
        if button != "Left":
            self._held = _Hold(button, "pan" if button == "Middle" else "orbit", pixel)
        elif name in SLIDERS:
            self._held = _Hold(button, "scrub" if name == "scrub" else "cut", pixel)
            self._moved = pixel
        elif name:
            self.command(name)
        elif self.editor.popup:
            self.editor.popup = None
        elif name is None:
            self._held = _Hold(button, "pan" if self._events.GetShiftKey() else "click", pixel)

    def _move(self) -> None:
        self._moved = self._events.GetEventPosition()

    def _release(self, button: str) -> None:
        self._follow_event()
        if (held := self._held) and held.button == button:
            self._held = None
            self._stale = True
            with self.editor.reporting():
                if held.use == "drag":
                    self.pointer.drop()
                elif held.use == "click":
                    self.pointer.click(self._ray(held.pixel))

    def _zoom(self, factor: float) -> None:
        factor **= self._wheel.notches(time.monotonic())
        self._moved = self._events.GetEventPosition()
        limits = 3 * self.stage.unit, 30 * self.stage.unit * max(self.editor.grid.shape)
        self._aim(zoomed(self.camera, factor, self._ray(self._moved).at_height(self.camera.focus[1]), limits))

    def _leave(self) -> None:
        self._follow_mouse()
        self.pointer.hover(None)
        self._hot = ""
        self._stale = True

    def _key(self) -> None:
        self._follow_event()
        events = self._events
        if name := commands.command_for(events.GetKeySym() or "", events.GetControlKey(), events.GetShiftKey()):
            self.command(name)

    def _follow_event(self) -> None:
        """Go to where a key or a button was pressed. A move that has had to wait says only where the mouse is now."""
        x, y = self._events.GetEventPosition()
        width, height = self.stage.renderer.GetSize()
        if self._held or (0 <= x < width and 0 <= y < height):
            self._moved = x, y
        self._follow_mouse()

    def _follow_mouse(self) -> None:
        editor, held = self.editor, self._held
        pixel, self._moved = self._moved, None
        if pixel is None or (held and held.use == "click" and math.dist(pixel, held.pixel) <= _SLOP):
            return
        if held is None:
            self._hover(pixel)
            return
        if held.use == "click":
            with editor.reporting():
                self.pointer.grab(self._ray(held.pixel))
            held = held._replace(use="drag" if self.pointer.is_dragging else "orbit")
        self._held = held._replace(pixel=pixel)
        self._stale = True
        if held.use == "drag":
            with editor.reporting():
                self.pointer.drag(self._ray(pixel), snap=bool(self._events.GetControlKey()))
        elif held.use not in SLIDERS:
            right, up = np.subtract(pixel, held.pixel) / self.stage.renderer.GetSize()[1]
            self._aim((orbited if held.use == "orbit" else panned)(self.camera, right, up))
        elif widget := self.widgets.get(SLIDERS[held.use]):
            start, _, end, _ = widget.box(held.use)
            share = (pixel[0] - start) / (end - start)
            if held.use == "cut" and editor.cutaway:
                editor.cut(editor.cutaway.at_share(share))
            elif editor.playhead:
                editor.playhead.seek(editor.playhead.steps * share)

    def _hover(self, pixel: Pixel) -> None:
        before = self.editor.hovered, self._hot
        name, ray = self._command_at(pixel), self._ray(pixel)
        self.pointer.hover(ray if name is None else None)
        self._hot = name or ""
        self._stale |= before != (self.editor.hovered, self._hot)
        usable = self.pointer.draggable(ray) if name is None else name
        idle = _CROSS if self.editor.tool and self.editor.hovered is not None else _ARROW
        self._events.GetRenderWindow().SetCurrentCursor(_HAND if usable else idle)

    def _lay_out(self) -> None:
        width, height = self.stage.renderer.GetSize()
        has_scores = "scores" in self.stage.parts
        self.widgets = widgets_for(self.editor, (width, height), self.stage.zoom, self._hot, has_scores=has_scores)
        for name, card in self._cards.items():
            placed = self.widgets.get(name)
            image = placed and placed.widget.image
            if image is not card.key:
                card.show(image, image)
            if placed:
                card.actor.SetPosition(placed.left, height - placed.top - card.size[1])

    def _command_at(self, pixel: Pixel) -> str | None:
        return command_at(self.widgets, pixel[0], self.stage.renderer.GetSize()[1] - 1 - pixel[1])

    def _ray(self, pixel: Pixel) -> Ray:
        return Ray(*self.stage.ray(*pixel))
