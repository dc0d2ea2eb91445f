"""Stage: a drawing that keeps a pyvista plotter in step with itself."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import ArrayLike
from vtkmodules.vtkRenderingCore import vtkRenderer

from pathing.grid import Grid
from pathing.view.drawing import camera, cell_shapes, palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.cutaway import DIMMED, WHOLE
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.framing import angles_for, extent_of, framed
from pathing.view.drawing.parts import Part
from pathing.view.drawing.replay import ROOM_FOR_ARROW
from pathing.view.render import cards, opengl
from pathing.view.render.actors import CardActor, PartActor, mirrored
from pathing.view.render.labels import label_parts
from pathing.view.results.dispatch import size_for
from pathing.view.results.keys import Key, key_of
from scene.support.arrays import Floats

_SAMPLES = 4


def new_plotter(*, off_screen: bool | None = None, size: tuple[int, int] | None = None, **options: Any) -> pv.Plotter:
    """A plotter for stages, in which dragging orbits with Y kept up."""
    plotter = pv.Plotter(off_screen=off_screen, window_size=list(size or size_for(1)), title="unwalk", **options)
    plotter.enable_terrain_style(mouse_wheel_zooms=True, shift_pans=True)
    plotter.clear_events_for_key("v")  # It would turn Z up.
    plotter.renderer.GetRenderWindow().SetMultiSamples(_SAMPLES)
    return plotter


class Stage(Drawing):
    """A `Drawing` in a plotter's active renderer. See `Drawing` for the methods that say what is shown.

    After a change, call `plotter.render()`; nothing renders by itself. There is one actor for each name given to
    `put`, made on first use and refilled ever after. None can be picked: cast `ray` into the scene.
    Every position is in the scene's coordinates; `mirrored` converts for anything added to the plotter directly.

    `zoom` multiplies whatever is measured in pixels. The status sits at the top left, the legend at the top right and
    the compass at the bottom left, or at the bottom right when a footnote takes its place.
    """

    def __init__(self, plotter: pv.Plotter, *, zoom: float = 1.0) -> None:
        super().__init__()
        self.plotter, self.renderer, self.zoom = plotter, plotter.renderer, zoom
        self.has_compass = True
        self.own_key: Key | None = None  # What is left to it, where panels share a legend.
        self.linked: Sequence[Stage] = ()  # The others that follow its camera.
        self._actors: dict[tuple[str, str], PartActor] = {}
        self._cards: dict[str, CardActor] = {}
        self._labelled: Any = None
        self._room = math.inf  # Pixels across a cell of the replay.
        self.renderer.set_background(palette.HORIZON, top=palette.SKY)
        self.renderer.SetDitherGradient(False)
        # A second layer, with a depth buffer of its own, for what is never hidden.
        self.overlay = vtkRenderer()
        self.overlay.SetLayer(1)
        self.overlay.InteractiveOff()
        self.overlay.SetViewport(self.renderer.GetViewport())
        for renderer in (self.renderer, self.overlay):
            renderer.SetUseOIT(False)  # It would switch multisampling off.
        window = self.renderer.GetRenderWindow()
        window.SetNumberOfLayers(max(window.GetNumberOfLayers(), 2))
        window.AddRenderer(self.overlay)
        self.renderer.AddObserver("StartEvent", self._before_render)

    def set_grid(self, grid: Grid) -> None:
        super().set_grid(grid)
        if not self.plotter.off_screen and opengl.is_software():
            # There, smooth edges more than double the time of a frame, which a large level cannot spare.
            self.renderer.GetRenderWindow().SetMultiSamples(_SAMPLES if cell_shapes.has_cubes(grid._inner.cells) else 0)

    def put(self, name: str, part: Part | None, *entries: LegendLine) -> None:
        super().put(name, part, *entries)
        self._show(name)

    def set_cut(self, below: float) -> None:
        is_new = below != self.below
        super().set_cut(below)
        for name in self.parts if is_new else ():
            self._show(name)

    def reset_camera(self, angles: tuple[float, float] | None = None) -> None:
        """Frame the whole level, by default from the angles that suit it."""
        width, height = self.renderer.GetSize()
        self.aim(self.framing(angles or angles_for(self), width / max(height, 1)))

    def framing(self, angles: tuple[float, float], aspect: float) -> camera.Camera:
        """The camera that shows the whole, out from under its own cards and those of the linked stages."""
        view, size = framed(self, angles, aspect), np.maximum(self.renderer.GetSize(), 1)
        middle = np.array(self.renderer.GetActiveCamera().GetWindowCenter())
        covered = []
        for stage in (self, *self.linked):
            for name, corner in stage.lay_cards(view.axes).items():
                signs, card = 2 * np.array(corner) - 1, stage._cards[name].size
                inner = 1 - 2 * np.add(card, cards.MARGIN * self.zoom) / size
                covered += [(signs * inner + middle, signs)] * all(card)
        frame = np.array([np.negative(self.fill), self.fill])
        return camera.clear_of(np.array(covered), view, extent_of(self), aspect, frame)

    def aim(self, view: camera.Camera) -> None:
        lens = self.renderer.GetActiveCamera()
        lens.SetPosition(*mirrored(view.eye))
        lens.SetFocalPoint(*mirrored(view.focus))
        lens.SetViewUp(0, 1, 0)
        lens.SetViewAngle(camera.VIEW_ANGLE)
        self.renderer.camera_set = True
        self.renderer.ResetCameraClippingRange()

    def to_pixels(self, points: ArrayLike) -> Floats:
        """(n, 2) window pixels, counted from the bottom left as mouse events are, for (n, 3) scene points."""
        seen = np.insert(mirrored(np.reshape(points, (-1, 3))), 3, 1, axis=1) @ self._projection().T
        flat = seen[:, :2] / np.maximum(seen[:, 3:], 1e-12)
        return (flat + 1) / 2 * self.renderer.GetSize() + self.renderer.GetOrigin()

    def ray(self, x: float, y: float) -> tuple[Floats, Floats]:
        """The origin and the unit direction, in the scene, of the ray through a window pixel."""
        flat = (np.array([x, y]) - self.renderer.GetOrigin()) / self.renderer.GetSize() * 2 - 1
        ends = np.array([[*flat, -1, 1], [*flat, 0, 1]]) @ np.linalg.inv(self._projection()).T
        near, far = mirrored(ends[:, :3] / ends[:, 3:])
        return near, (far - near) / np.linalg.norm(far - near)

    def _show(self, name: str) -> None:
        part = self.parts.get(name)
        layers = {} if part is None else {"on top" if part.on_top else "level": part}
        if part is not None and part.on_top and self.below != WHOLE:
            layers["above the cut"] = part._replace(opacity=part.opacity * DIMMED)
        for layer in ("level", "on top", "above the cut"):
            shown = layers.get(layer)
            if shown is not None and (name, layer) not in self._actors:
                self._actors[name, layer] = PartActor()
                (self.renderer if layer == "level" else self.overlay).AddActor(self._actors[name, layer].actor)
            if (name, layer) in self._actors:
                self._actors[name, layer].show(shown)
            if shown is not None:
                self._actors[name, layer].cut(self.cut_plane + shown.leeway, keep_above=layer == "above the cut")

    def _projection(self) -> Floats:
        lens, aspect = self.renderer.GetActiveCamera(), self.renderer.GetTiledAspectRatio()
        matrix = lens.GetCompositeProjectionTransformMatrix(aspect, -1, 1)
        return np.asarray(pv.array_from_vtkmatrix(matrix), np.float64)

    def _before_render(self, *_: object) -> None:
        """Bring up to date whatever depends on the camera or on the window's size."""
        lens = self.renderer.GetActiveCamera()
        axes = mirrored(pv.array_from_vtkmatrix(lens.GetViewTransformMatrix())[:3, :3])
        self._label(axes)
        self.renderer.ResetCameraClippingRange()
        near, far = lens.GetClippingRange()
        lens.SetClippingRange(near * 0.7, far * 1.3)  # Room for the overlay's parts.
        # Copied, as VTK lends each renderer a camera while it reads the window, and crashes if that is swapped.
        self.overlay.GetActiveCamera().DeepCopy(lens)
        for actor in self._actors.values():
            actor.scale_widths(self.zoom)
        self.lay_cards(axes)

    def lay_cards(self, axes: Floats) -> dict[str, tuple[int, int]]:
        """Bring the cards up to date for a camera with these axes. Returns the corner of each."""
        zoom, width = self.zoom, self.renderer.GetSize()[0]
        legend, scales, footnotes = self.own_key or key_of(self)
        scale, footnote = next(iter(scales), None), "".join(footnotes)
        if self.replay and self.own_key is None:
            key = self.replay.key_for(self._room, can_zoom=not self.is_still)
            legend = [entry for entry in legend if entry not in self.replay.key] + key
        corners = {"legend": (1, 1), "status": (0, 1), "footnote": (0, 0)}
        self._put_card("legend", corners["legend"], cards.legend_card, legend, scale, zoom)
        room = max(round(width - self._cards["legend"].size[0] - 3 * cards.MARGIN * zoom), round(120 * zoom))
        self._put_card("status", corners["status"], cards.text_card, self.title, self.caption, room, zoom)
        room = round(width - (2 * cards.MARGIN + 90 * self.has_compass) * zoom)
        self._put_card("footnote", corners["footnote"], cards.text_card, "", footnote, room, 0.9 * zoom)
        if self.has_compass:  # It is drawn again only once the camera has turned enough to see.
            corners["compass"], turn = (int(bool(footnote)), 0), axes.round(2).tolist()
            self._put_card("compass", corners["compass"], lambda *_: cards.compass(axes, zoom), turn, zoom)
        return corners

    def _put_card(self, name: str, corner: tuple[float, float], make: Callable[..., Any], *content: Any) -> None:
        """Lay `make(*content)` over the view. `corner` runs from (0, 0), the bottom left, to (1, 1)."""
        if name not in self._cards:
            self._cards[name] = CardActor()
            self.overlay.AddViewProp(self._cards[name].actor)
        card, margin = self._cards[name], cards.MARGIN * self.zoom
        if card.key != content:
            card.show(make(*content), content)
        room = np.subtract(self.renderer.GetSize(), card.size) - 2 * margin
        card.actor.SetPosition(*np.rint(margin + room * corner))

    def _label(self, axes: Floats) -> None:
        """Write in the replay's cells that are in view and large enough."""
        lens, replay, size = self.renderer.GetActiveCamera(), self.replay, self.renderer.GetSize()
        view = lens.GetPosition(), lens.GetFocalPoint(), lens.GetViewAngle(), size
        state = replay and (replay, self.step, self.below, *view)
        if state == self._labelled:
            return
        self._labelled = state
        parts: tuple[Part | None, Part | None] = (None, None)
        self._room = 0 if replay else math.inf
        near_pixels = self.unit * size[1] / (2 * math.tan(math.radians(lens.GetViewAngle() / 2)))  # At one metre.
        # From high over a large search no cell has room, and going through them all would slow the orbit.
        if replay and near_pixels > ROOM_FOR_ARROW / 2 * (lens.GetPosition()[1] - replay.highest):
            events = replay.events_at(self.step)
            events = events[replay.cells.heights[replay.visited[events]] <= self.below]
            middles = cell_shapes.tops(replay.cells, replay.visited[events])
            depth = np.maximum((mirrored(lens.GetPosition()) - middles) @ axes[2], 1e-9)
            pixels = near_pixels / depth
            off_center = np.abs(self.to_pixels(middles) - self.renderer.GetCenter()) - pixels[:, None]
            seen = (depth > 1e-9) & (off_center < np.divide(size, 2)).all(axis=1)
            quarter = round(math.atan2(axes[0, 2], axes[0, 0]) / (math.pi / 2)) * math.pi / 2
            upright = np.array([-math.sin(quarter), math.cos(quarter)])
            pixels = pixels[seen] * math.sqrt(abs(axes[2, 1])) / self.zoom
            # One layout for all, since a border between two would look like a result.
            self._room = float(np.median(pixels)) if len(pixels) else 0
            parts = label_parts(replay, events[seen][pixels >= ROOM_FOR_ARROW], self._room, upright)
        for name, part in zip(("parent arrows", "scores"), parts, strict=True):
            self.put(name, part and part._replace(leeway=self.unit))
