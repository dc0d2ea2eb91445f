"""What the mouse does in the level: hover, click and drag."""

from typing import NamedTuple

import numpy as np

from pathing.routing.transitional import inside
from pathing.view.drawing.cell_shapes import over
from pathing.view.editor import edits
from pathing.view.editor.edited_level import Document
from pathing.view.editor.edits import PLAYER, TARGET, Handle
from pathing.view.editor.picking import Pick, Ray, cell_under, pick
from pathing.view.editor.state import Editor
from scene import Scene
from scene.support.arrays import Floats
from scene.support.values import Vector

_FINEST = 0.01  # Cells. A drag moves in steps of this, which keeps the saved numbers short.


class _Grip(NamedTuple):
    handle: Handle
    point: Floats
    level: Scene  # As it was when the drag began.
    document: Document


class Pointer:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._grip: _Grip | None = None

    @property
    def is_dragging(self) -> bool:
        return self._grip is not None

    def hover(self, ray: Ray | None) -> None:
        """Note the cell under the mouse: one that an obstacle there blocks, rather than one that it hides."""
        grid, found = self.editor.grid, ray and self._pick(ray)
        cell = grid.cell_at(found.point) if found else None
        is_blocked = cell and inside(grid, cell) and not grid.walkable[cell]
        self.editor.hovered = cell if is_blocked else ray and cell_under(grid, ray)

    def draggable(self, ray: Ray) -> Pick | None:
        """What a drag that began on this ray would move."""
        editor = self.editor
        if editor.adding or not (found := self._pick(ray)):
            return None
        if editor.selected and any(
            item.path == found.handle.path for item in edits.family_of(editor.level, editor.selected)
        ):
            return found._replace(handle=Handle("object", editor.selected))
        return None if found.is_backdrop else found

    def grab(self, ray: Ray) -> bool:
        """Begin a drag. False when there is nothing to hold, so that the camera may have it."""
        editor, found = self.editor, self.draggable(ray)
        if found:
            self._grip = _Grip(found.handle, found.point, editor.level, editor.document)
            editor.selected, editor.hovered = found.handle.path or None, None
        return found is not None

    def drag(self, ray: Ray, *, snap: bool = False) -> None:
        """Move what is held to under the ray; with `snap`, by whole cells."""
        editor, grip = self.editor, self._grip
        if grip is None or grip.document is not editor.document:  # The file may have been reloaded meanwhile.
            return
        if (point := ray.at_height(grip.point[1])) is None:
            return
        grid, start = editor.document.grid, edits.position_of(grip.level, grip.handle)
        assert start is not None
        step = grid._inner.layout.width * (1 if snap else _FINEST)
        shift = np.rint((point - grip.point) / step) * step
        # An object may itself be what the cells stand on, so only markers follow the ground.
        shift[1] = 0 if grip.handle.kind == "object" else edits.climb(grid, start, shift)
        editor.preview(edits.moved(grip.level, grip.handle, shift) if shift.any() else grip.level)

    def drop(self) -> None:
        self._grip = None
        self.editor.document.commit()

    def cancel(self) -> None:
        self._grip = None
        self.editor.document.revert()
        self.editor.refresh()

    def click(self, ray: Ray) -> None:
        """Put down what is being added or an end that is missing, or else select an object."""
        editor, found = self.editor, self._pick(ray)
        self.hover(ray)
        on_open_ground = found is None or found.is_backdrop
        if editor.adding and editor.hovered:
            self.add(editor.adding)
        elif editor.missing_end and editor.hovered and on_open_ground:
            self.place(editor.missing_end)
        else:
            path = (found.handle.path or None) if found else None
            editor.selected = None if path == editor.selected else path

    def add(self, kind: str) -> None:
        """Put an obstacle on the cell under the mouse. Away from the grid, the next click says where."""
        editor = self.editor
        editor.adding = kind if editor.hovered is None else None
        if editor.hovered is not None:
            level = edits.with_obstacle(editor.level, editor.grid, kind, editor.grid.center_of(editor.hovered))
            editor.edit(level)
            editor.selected = level.objects[-1].path

    def place(self, end: Handle) -> None:
        editor = self.editor
        if editor.hovered is None:
            raise ValueError(f"Point at a cell to put the {end.kind} there")
        if end == PLAYER:
            editor.performance = None
        editor.edit(edits.placed(editor.level, end, editor.grid.center_of(editor.hovered)))

    def _pick(self, ray: Ray) -> Pick | None:
        return pick(self.editor.grid, self._markers(), ray)

    def _markers(self) -> list[tuple[Handle, Vector]]:
        """Where the blocks that can be held are drawn. Those that are walking cannot."""
        editor, grid = self.editor, self.editor.grid
        if editor.performance:
            places = [(TARGET, editor.performance.simulation.level.target)]
        else:
            places = [(PLAYER, editor.level.player), (TARGET, editor.level.target)]
            agents = () if editor.playhead else editor.level.agents
            places += [(Handle("agent", number=number), agent.position) for number, agent in enumerate(agents)]
        handles = [handle for handle, place in places if place]
        points = np.array([place for _, place in places if place]).reshape(-1, 3)
        return list(zip(handles, over(grid, grid._inner.layout.to_grid(points)).tolist(), strict=True))
