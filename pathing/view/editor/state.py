"""Editor: all that the window knows, and every way in which that can change."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pathing.cells.cells import Cells
from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.scan.build import build_grid
from pathing.search.table import Query
from pathing.simulation.simulation import Simulation
from pathing.simulation.summary import summary
from pathing.view.drawing.cell_shapes import over
from pathing.view.drawing.coloring import ColorBy
from pathing.view.drawing.cutaway import WHOLE, cutaway_of, first_cut
from pathing.view.editor.edited_level import EditedLevel
from pathing.view.editor.edits import PLAYER, TARGET, Handle, placed, with_obstacle
from pathing.view.editor.notices import NoticeBoard
from pathing.view.editor.own_functions import label_of
from pathing.view.editor.playback import LiveSimulation, Playhead
from pathing.view.editor.requests import with_ends_of
from pathing.view.editor.searching import Searches
from pathing.view.editor.storage import Watcher, words_for
from pathing.view.editor.strokes import PAINT
from scene import Scene, load_scene
from scene.errors import SceneError, SceneWarning
from scene.formats.load import SAMPLES
from scene.notes import as_note
from scene.support.frozen import replaced

_POLL_EVERY = 0.2  # Seconds.


class Editor(NoticeBoard):
    """A level, its routes, and what the user is doing with them.

    `routes` are shown as given until something changes. With none, the route runs from the player to the target by
    `options`, which are `find_path`'s. With `reload`, the level's files are watched, and it is called when they change;
    those of a function among the options are watched too. `below` is the height of the cutaway, as for `show`.
    """

    def __init__(
        self,
        grid: Grid,
        routes: Sequence[Route] = (),
        *,
        options: Mapping[str, Any] | None = None,
        color_by: ColorBy = None,
        below: float | None = None,
        reload: Callable[[], Grid] | None = None,
    ) -> None:
        super().__init__()
        level = grid.scene or Scene()
        edited = EditedLevel(grid, with_ends_of(routes[0], level, grid) if routes else level)
        self.searches = Searches(edited, routes, options or {}, watch=reload is not None)
        self.color_by = color_by
        self.selected: str | None = None  # An object's path.
        self._paths = self.level._inner.tree.paths
        self._hovered: tuple[Cells, int] | None = None
        self.adding: str | None = None  # The kind of obstacle that the next click puts down.
        self.tool: str | None = None  # PAINT or ERASE, while a drag does that.
        self.popup: str | None = None  # The open menu, "help", or the question "overwrite".
        self.playhead: Playhead | None = None
        self.live: LiveSimulation | None = None  # The simulation, while one runs or is paused.
        self.load_error: str | None = None
        self.rescued: list[str] = []  # What to tell the user once the window has closed.
        self.watcher = Watcher(level._inner.files, reload) if reload else None
        self._clock = self._next_poll = 0.0
        if not routes:
            self._search()
        self.cutaway = cutaway_of(grid._inner.cells, grid.scene, below)
        self.below = self._first_cut() if below is None else below

    @property
    def edited(self) -> EditedLevel:
        return self.searches.edited

    @property
    def routes(self) -> tuple[Route, ...]:
        return self.searches.routes

    @property
    def grid(self) -> Grid:
        """The grid on show, which is the simulation's while there is one."""
        return self.live.simulation.grid if self.live else self.edited.grid

    @property
    def level(self) -> Scene:
        """The scene that edits apply to. A simulation plays on a copy of it."""
        return self.edited.level

    @property
    def hovered(self) -> int | None:
        """The cell under the mouse. It is forgotten once an edit gives the cells other numbers."""
        if self._hovered is not None:
            cells, cell = self._hovered
            self.hovered = cell if cells.numbered_as(self.grid._inner.cells) else None
        return None if self._hovered is None else self._hovered[1]

    @hovered.setter
    def hovered(self, cell: int | None) -> None:
        self._hovered = None if cell is None else (self.grid._inner.cells, cell)

    @property
    def query(self) -> Query:
        """The first route's options."""
        return self.searches.query

    @property
    def search_warning(self) -> str | None:
        """That the first route's search sees only the face of a grid with storeys, if it does."""
        return self.searches.router.warning if self.routes else None

    @property
    def replayed(self) -> Route | None:
        """The route whose search is on show. While an end is blocked there is no search."""
        return self.routes[0] if self.playhead and self.routes and self.routes[0].trace is not None else None

    @property
    def missing_end(self) -> Handle | None:
        return PLAYER if self.level.player is None else TARGET if self.level.target is None else None

    def cut(self, below: float) -> None:
        self.below = below
        self.hovered = None

    def preview(self, level: Scene) -> None:
        """Show an edit that is under way. `edited.commit` makes it a step that can be undone."""
        self.edited.preview(level)
        self.refresh()

    def edit(self, level: Scene) -> None:
        self.preview(level)
        self.edited.commit()

    def undo(self) -> None:
        self.edited.undo()
        self.refresh()

    def redo(self) -> None:
        self.edited.redo()
        self.refresh()

    def add(self, kind: str) -> None:
        """Put an obstacle on the cell under the mouse. Away from the grid, the next click says where."""
        self.tool = None
        self.adding = kind if self.hovered is None else None
        if self.hovered is not None:
            self.edit(with_obstacle(self.level, self.grid, kind, self.grid._inner.cells.center(self.hovered)))
            self.selected = self.level.objects[-1].path

    def place(self, end: Handle) -> None:
        """Put the player or the target on the cell under the mouse."""
        if self.hovered is None:
            raise ValueError(f"Point at a cell to put the {end.kind} there")
        if end == PLAYER:
            self.live = None
        self.edit(placed(self.level, end, self.grid._inner.cells.center(self.hovered)))

    def refresh(self) -> None:
        """Catch up with a change to the level."""
        # Once objects have come or gone, a path such as Cube[1] may mean another one.
        paths, self._paths = self._paths, self.level._inner.tree.paths
        if paths is not self._paths and paths != self._paths:
            self.selected = None
        self._search()
        if self.live:
            try:
                self.live.simulation.level = self.level
            except ValueError as error:
                self.live = None
                self.tell(str(error), is_error=True)

    def search_by(self, **options: Any) -> None:
        """Change the first route's options, or raise and leave them if the algorithm cannot honour them."""
        self.searches.choose(**options)
        self._search()

    def start_replay(self, step: int | None = 0) -> None:
        """Show the first route's search at `step`, or at its end for None."""
        if not self.routes or self.routes[0].trace is None:
            # "auto" jumps across large grids, which is not what someone who asks for a replay expects to see.
            self.search_by(trace=True, **{"algorithm": "astar"} if label_of(self.query.algorithm) == "auto" else {})
        self.live, self.playhead = None, Playhead()
        self.playhead.load(self.replayed)
        self.playhead.seek(self.playhead.steps if step is None else step)

    def stop_replay(self) -> None:
        self.playhead = None
        self.search_by(trace=False)

    def toggle_replay(self) -> None:
        self.stop_replay() if self.playhead else self.start_replay()

    def stop_simulation(self) -> None:
        self.live = None

    def play(self) -> None:
        """Play or pause the replay if there is one, and otherwise the simulation."""
        if self.playhead:
            self.playhead.toggle()
        elif self.live:
            self.live.playing = not self.live.playing
        else:
            grid = replaced(self.edited.grid, scene=self.level)
            with warnings.catch_warnings(action="ignore", category=SceneWarning):
                self.live = LiveSimulation(Simulation(grid, moves=self.query.moves))
            if notes := self.live.simulation.warnings:
                self.tell(notes[0] + f", and {len(notes) - 1} more were moved" * (len(notes) > 1))

    def start_blank(self) -> None:
        """Put the blank sample in place of the level, with one search on it."""
        kept = self.rescue()
        level = load_scene(SAMPLES / "blank.toml")
        del self.searches.requests[1:]
        self.watcher = self.selected = self.adding = None
        self.below = WHOLE
        self._open(build_grid(level), level, [kept])
        self.tool = PAINT

    def save(self, *, overwrite: bool = False) -> None:
        saver = self.edited.saver
        earlier = saver.copy
        path = self.edited.save(overwrite=overwrite)
        if self.watcher and path == saver.original:
            self.watcher.overlook(path)
        why = f"Something else has changed {earlier.name}. " if earlier and earlier != saver.copy else ""
        self.tell(f"{why}Saved {path}")

    def advance(self, seconds: float) -> bool:
        """Let time pass. Returns whether anything now looks different."""
        self._clock += seconds
        changed = self.age_notice(seconds)
        if self.playhead and self.playhead.playing:
            before = self.playhead.step
            self.playhead.advance(seconds)
            changed |= self.playhead.step != before or not self.playhead.playing
        if self.live and self.live.playing:
            self.live.advance(seconds)
            changed = True
            if self.live.is_over:
                self.tell(summary(self.live.simulation))
                self.live = None
        if self._clock >= self._next_poll:
            self._next_poll = self._clock + _POLL_EVERY
            changed |= self._poll_functions()
            changed |= self.watcher is not None and self._poll_level(self.watcher)
        return changed

    def rescue(self) -> str | None:
        """Keep unsaved edits in a file of their own, and say where."""
        if path := self.edited.rescue():
            self.rescued.append(f"Unsaved edits were kept in {path}")
            return self.rescued[-1]
        return None

    def _poll_functions(self) -> bool:
        if not self.searches.poll():
            return False
        self.notice = None
        if self.query.is_own:
            self._search()
            if not self.searches.error:
                self.tell("Reloaded your code")
        return True

    def _poll_level(self, watcher: Watcher[Grid]) -> bool:
        try:
            if (grid := watcher.poll()) is None:
                return False
            if (damage := _damage_in(grid)) and not _damage_in(self.edited.grid):
                raise SceneError(damage)
            kept = self.rescue()
        except (ValueError, OSError, ImportError) as error:
            self.load_error = words_for(error)
            return True
        assert grid.scene is not None
        # Ends that were placed by hand outlive a file that has none.
        ends = {end: getattr(grid.scene, end) or getattr(self.level, end) for end in ("player", "target")}
        self._open(grid, grid.scene.replace(**ends), ["Reloaded", kept, *grid.warnings[:1]])
        return True

    def _open(self, grid: Grid, level: Scene, news: list[str | None]) -> None:
        self.searches.edited = EditedLevel(grid, level)
        self.load_error = self.live = self.hovered = None
        try:
            self.cutaway = cutaway_of(grid._inner.cells, grid.scene, self.below)
        except ValueError:  # All of the level is now above the cut.
            self.cutaway, self.below = cutaway_of(grid._inner.cells, grid.scene, None), WHOLE
        if any(news):
            self.tell(". ".join(filter(None, news)))
        self.refresh()

    def _first_cut(self) -> float:
        if self.cutaway is None:
            return WHOLE
        cells = self.grid._inner.cells
        ends = np.array([end for end in (self.level.player, self.level.target) if end]).reshape(-1, 3)
        subjects = np.vstack([over(cells, ends), *(route.points for route in self.routes)])
        return first_cut(self.cutaway, cells, self.grid.scene, subjects)

    def _search(self) -> None:
        self.searches.run(lambda words: self.tell(words, is_error=True))
        if self.playhead:
            self.playhead.load(self.replayed)


def _damage_in(grid: Grid) -> str | None:
    """A reader opens what it can of a file that is cut short, but that must not replace a level that is whole."""
    return next((note for note in grid.warnings if as_note(note).kind == "damaged"), None)
