"""What the mouse does in the level: hover, click, drag and paint."""

from typing import NamedTuple

import numpy as np

from pathing.audit.blockers import blockers_at
from pathing.cells.neighbours import NO_CELL
from pathing.cells.stack import SUNK
from pathing.scan.build import build_grid
from pathing.view.drawing.cell_shapes import centred, over
from pathing.view.editor import edits
from pathing.view.editor.carrying import Carry, carry_for
from pathing.view.editor.edited_level import EditedLevel
from pathing.view.editor.edits import PLAYER, TARGET, Handle
from pathing.view.editor.picking import Pick, Ray, cell_under, pick
from pathing.view.editor.state import Editor
from pathing.view.editor.strokes import Stroke
from scene import Scene, SceneObject
from scene.bake_input import as_scanned
from scene.support.arrays import Floats
from scene.support.values import Vector

_FINEST = 0.01  # Cells. A drag moves in steps of this, which keeps the saved numbers short.


class _Grip(NamedTuple):
    handle: Handle
    point: Floats
    level: Scene  # As it was when the drag began.
    edited: EditedLevel
    carry: Carry | None  # Where there are floors over floors, and what is held stands on one.


class Pointer:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._grip: _Grip | None = None
        self._stroke: tuple[Stroke, EditedLevel] | None = None

    @property
    def is_dragging(self) -> bool:
        return self._grip is not None or self._stroke is not None

    def hover(self, ray: Ray | None) -> None:
        """Note the cell under the mouse: one that an obstacle there blocks, rather than one that it hides."""
        cells = self.editor.grid._inner.cells
        found = ray and self._pick(ray)
        below = self.editor.below
        cell = int(cells.at(found.point.clip(max=(np.inf, below - SUNK, np.inf)))) if found else NO_CELL
        is_blocked = cell != NO_CELL and not cells.walkable[cell] and cells.heights[cell] <= below
        self.editor.hovered = cell if is_blocked else ray and cell_under(cells, ray, below)

    def draggable(self, ray: Ray) -> Pick | None:
        """What a drag that began on this ray would move."""
        editor = self.editor
        if editor.adding or not (found := self._pick(ray)):
            return None
        if editor.tool and found.handle.kind == "object":
            return None
        family = edits.family_of(editor.level, editor.selected) if editor.selected else []
        if editor.selected and any(item.path == found.handle.path for item in family):
            return found._replace(handle=Handle("object", editor.selected))
        return None if found.is_backdrop else found

    def grab(self, ray: Ray) -> bool:
        """Begin a drag or a stroke. False when there is nothing to hold, so that the camera may have it."""
        editor, found = self.editor, self.draggable(ray)
        if found:
            grid = editor.edited.grid
            carry = carry_for(grid._inner.cells, as_scanned(editor.level, grid.settings), found, ray, editor.below)
            self._grip = _Grip(found.handle, found.point, editor.level, editor.edited, carry)
            editor.selected = found.handle.path or None
            editor.hovered = None
        elif editor.tool:
            stroke = Stroke(editor.tool, editor.edited.grid, editor.below)
            if stroke.spot_under(ray) is not None:
                self._stroke = stroke, editor.edited
                self._extend(stroke, ray)
        return self.is_dragging

    def drag(self, ray: Ray, *, snap: bool = False) -> None:
        """Move what is held to under the ray; with `snap`, by whole cells."""
        editor, grip = self.editor, self._grip
        if self._stroke and self._stroke[1] is editor.edited:  # The file may have been reloaded meanwhile.
            self._extend(self._stroke[0], ray)
        if grip is None or grip.edited is not editor.edited:
            return
        rise = grip.carry.rise_under(ray) if grip.carry else 0.0
        if (point := ray.at_height(grip.point[1] + rise)) is None:
            return
        grid = editor.edited.grid
        start = edits.position_of(grip.level, grip.handle)
        assert start is not None
        step = grid._inner.layout.width * (1 if snap else _FINEST)
        shift = np.rint((point - grip.point) / step) * step
        if shift.any():  # From where it is drawn, so that it lands on the cell under the pointer.
            shift += self._as_drawn(grip.handle, start) - start
        # An object may itself be what the cells stand on, so only markers follow the ground of a single storey.
        follows_ground = grip.carry is None and grip.handle.kind != "object"
        shift[1] = edits.climb(grid._inner.cells, start, shift) if follows_ground else rise
        editor.preview(edits.moved(grip.level, grip.handle, shift) if shift.any() else grip.level)

    def drop(self) -> None:
        self._grip = self._stroke = None
        self.editor.edited.commit()

    def cancel(self) -> None:
        self._grip = self._stroke = None
        self.editor.edited.revert()
        self.editor.refresh()

    def click(self, ray: Ray) -> None:
        """Put down what is being added or an end that is missing, paint or erase a tile, or else select an object."""
        editor, found = self.editor, self._pick(ray)
        self.hover(ray)
        on_open_ground = found is None or found.is_backdrop
        if editor.adding and editor.hovered is not None:
            editor.add(editor.adding)
        elif editor.tool:
            self.grab(ray)
            self.drop()
        elif editor.missing_end and editor.hovered is not None and on_open_ground:
            editor.place(editor.missing_end)
        else:
            path = (found.handle.path or None) if found else None
            editor.selected = None if path == editor.selected else path

    def _extend(self, stroke: Stroke, ray: Ray) -> None:
        editor = self.editor
        editor.hovered = None
        if (level := stroke.extended(editor.level, ray)) is not editor.level:
            editor.preview(level)
        if words := stroke.shortfall(editor.edited.grid):
            editor.tell(words)

    def _pick(self, ray: Ray) -> Pick | None:
        return pick(self.editor.grid, self._markers(), ray, self.editor.below)

    def _markers(self) -> list[tuple[Handle, Vector]]:
        """Where the blocks that can be held are drawn. Those that are walking cannot."""
        editor = self.editor
        if editor.live:
            places = [(TARGET, editor.live.simulation.level.target)]
        else:
            places = [(PLAYER, editor.level.player), (TARGET, editor.level.target)]
            agents = () if editor.playhead else editor.level.agents
            places += [(Handle("agent", number=number), agent.position) for number, agent in enumerate(agents)]
        handles = [handle for handle, place in places if place]
        points = np.array([self._as_drawn(handle, place) for handle, place in places if place]).reshape(-1, 3)
        return list(zip(handles, over(editor.grid._inner.cells, points).tolist(), strict=True))

    def _as_drawn(self, handle: Handle, place: Vector) -> Floats:
        """The player and the target stand in the middle of their cells, except in a simulation."""
        points = np.array([place], np.float64)
        is_centred = handle in (PLAYER, TARGET) and not self.editor.live
        return (centred(self.editor.grid._inner.cells, points) if is_centred else points)[0]


def warm_up(pointer: Pointer) -> None:
    """Run once each kernel that the mouse needs, since the first call may take seconds."""
    crate = Scene([SceneObject("Crate", layer="UnWalk", shape="box")])
    crate.raycast([0, 2, 0], [0, -1, 0])
    crate.overlap_sphere([0, 0, 0], 0.1)
    blockers_at(build_grid(crate, size=(3, 3)), 4)
    pointer.draggable(Ray(np.array([0.0, 1.0, 0.0]), np.array([0.0, -1.0, 0.0])))
