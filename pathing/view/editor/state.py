"""Editor: all that the window knows, and every way in which that can change."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pathing.grid import Grid
from pathing.routing.route import Route
from pathing.routing.router import router_for
from pathing.routing.transitional import Cell
from pathing.search import table
from pathing.search.table import UnsupportedError
from pathing.simulation.simulation import Simulation
from pathing.simulation.summary import summary
from pathing.view.editor.edited_level import Document
from pathing.view.editor.edits import PLAYER, TARGET, Handle
from pathing.view.editor.playback import Performance, Playhead
from pathing.view.editor.requests import Query, queries_for, with_ends_of
from pathing.view.editor.storage import Watcher
from scene import Scene
from scene.errors import SceneError, SceneWarning
from scene.notes import as_note
from scene.support.frozen import replaced
from scene.support.values import folded

_POLL_EVERY, _NOTICE_LASTS = 0.2, 6.0  # Seconds.


class Notice(NamedTuple):
    text: str
    is_error: bool = False


class Editor:
    """A level, its routes, and what the user is doing with them.

    `routes` are shown as given until something changes. With none, the route runs from the player to the target by
    `options`, which are `find_path`'s. With `reload`, the level's files are watched, and it is called when they change.
    """

    def __init__(
        self,
        grid: Grid,
        routes: Sequence[Route] = (),
        *,
        options: Mapping[str, Any] | None = None,
        color_by: str | None = None,
        reload: Callable[[], Grid] | None = None,
    ) -> None:
        level = grid.scene or Scene()
        self.document = Document(grid, with_ends_of(routes[0], level, grid) if routes else level)
        self.queries = queries_for(routes) or [Query(options or {})]
        self.color_by = color_by
        self.selected: str | None = None  # An object's path.
        self._paths = self.level._inner.tree.paths
        self.hovered: Cell | None = None
        self.adding: str | None = None  # The kind of obstacle that the next click puts down.
        self.popup: str | None = None  # The open menu, "help", or the question "overwrite".
        self.playhead: Playhead | None = None
        self.performance: Performance | None = None
        self.notice: Notice | None = None
        self.load_error: str | None = None
        self.rescued: list[str] = []  # What to tell the user once the window has closed.
        self.watcher = Watcher(level._inner.files, reload) if reload else None
        self._clock = self._next_poll = self._notice_ends = 0.0
        self.routes = tuple(routes)
        if not routes:
            _checked(self.queries[0], grid)
            self._search()

    @property
    def grid(self) -> Grid:
        """The grid on show, which is the simulation's while there is one."""
        return self.performance.simulation.grid if self.performance else self.document.grid

    @property
    def level(self) -> Scene:
        """The scene that edits apply to. A simulation plays on a copy of it."""
        return self.document.level

    @property
    def options(self) -> Mapping[str, Any]:
        return self.queries[0].options

    @property
    def replayed(self) -> Route | None:
        """The route whose search is on show. While an end is blocked there is no search."""
        return self.routes[0] if self.playhead and self.routes and self.routes[0].trace is not None else None

    @property
    def missing_end(self) -> Handle | None:
        return PLAYER if self.level.player is None else TARGET if self.level.target is None else None

    def tell(self, text: str, *, is_error: bool = False) -> None:
        self.notice, self._notice_ends = Notice(text, is_error), self._clock + _NOTICE_LASTS

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show in the window whatever goes wrong for a reason that the user can mend."""
        try:
            yield
        except (ValueError, OSError) as error:
            self.tell(_words_for(error), is_error=True)

    def preview(self, level: Scene) -> None:
        """Show an edit that is under way. `document.commit` makes it a step that can be undone."""
        self.document.preview(level)
        self.refresh()

    def edit(self, level: Scene) -> None:
        self.preview(level)
        self.document.commit()

    def refresh(self) -> None:
        """Catch up with a change to the document."""
        # Once objects have come or gone, a path such as Cube[1] may mean another one.
        paths, self._paths = self._paths, self.level._inner.tree.paths
        if paths is not self._paths and paths != self._paths:
            self.selected = None
        self._search()
        if self.performance:
            try:
                self.performance.simulation.level = self.level
            except ValueError as error:
                self.performance = None
                self.tell(str(error), is_error=True)

    def search_by(self, **options: Any) -> None:
        """Change the first route's options, or raise and leave them if the algorithm cannot honour them."""
        self.queries[0] = self.query_with(**options)
        self._search()

    def query_with(self, **options: Any) -> Query:
        query = self.queries[0].but(**options)
        try:
            return _checked(query, self.document.grid)
        except UnsupportedError:
            # These have no control in the window, so they must not shut any algorithm out.
            return _checked(query.but(heuristic=None, weight=None, cut_corners=None), self.document.grid)

    def start_replay(self, step: int | None = 0) -> None:
        """Show the first route's search at `step`, or at its end for None."""
        if not self.routes or self.routes[0].trace is None:
            # "auto" jumps across large grids, which is not what someone who asks for a replay expects to see.
            algorithm = self.options.get("algorithm", "auto")
            self.search_by(trace=True, algorithm="astar" if folded(algorithm) == "auto" else algorithm)
        self.performance, self.playhead = None, Playhead()
        self.playhead.load(self.replayed)
        self.playhead.seek(self.playhead.steps if step is None else step)

    def stop_replay(self) -> None:
        self.playhead = None
        self.search_by(trace=False)

    def play(self) -> None:
        """Play or pause the replay if there is one, and otherwise the simulation."""
        if self.playhead:
            self.playhead.toggle()
        elif self.performance:
            self.performance.playing = not self.performance.playing
        else:
            grid = replaced(self.document.grid, scene=self.level)
            with warnings.catch_warnings(action="ignore", category=SceneWarning):
                self.performance = Performance(Simulation(grid, moves=self.options.get("moves")))
            if notes := self.performance.simulation.warnings:
                self.tell(notes[0] + f", and {len(notes) - 1} more were moved" * (len(notes) > 1))

    def save(self, *, overwrite: bool = False) -> None:
        path = self.document.save(over=self.document.saver.original if overwrite else None)
        if self.watcher and overwrite:
            self.watcher.overlook(path)
        self.tell(f"Saved {path}")

    def advance(self, seconds: float) -> bool:
        """Let time pass. Returns whether anything now looks different."""
        self._clock += seconds
        changed = False
        if self.notice and self._clock > self._notice_ends:
            self.notice, changed = None, True
        if self.playhead and self.playhead.playing:
            before = self.playhead.step
            self.playhead.advance(seconds)
            changed |= self.playhead.step != before or not self.playhead.playing
        if self.performance and self.performance.playing:
            self.performance.advance(seconds)
            changed = True
            if self.performance.is_over:
                self.tell(summary(self.performance.simulation))
                self.performance = None
        if self.watcher and self._clock >= self._next_poll:
            self._next_poll = self._clock + _POLL_EVERY
            changed |= self._poll(self.watcher)
        return changed

    def rescue(self) -> str | None:
        """Keep unsaved edits in a file of their own, and say where."""
        if path := self.document.rescue():
            self.rescued.append(f"Unsaved edits were kept in {path}")
            return self.rescued[-1]
        return None

    def _poll(self, watcher: Watcher) -> bool:
        try:
            if (grid := watcher.poll()) is None:
                return False
            if (damage := _damage_in(grid)) and not _damage_in(self.document.grid):
                raise SceneError(damage)
            kept = self.rescue()
        except (ValueError, OSError, ImportError) as error:
            self.load_error = _words_for(error)
            return True
        assert grid.scene is not None
        # Ends that were placed by hand outlive a file that has none.
        ends = {end: getattr(grid.scene, end) or getattr(self.level, end) for end in ("player", "target")}
        self.document = Document(grid, grid.scene.replace(**ends))
        self.load_error = self.performance = self.hovered = None
        self.tell(". ".join(filter(None, ["Reloaded", kept, *grid.warnings[:1]])))
        self.refresh()
        return True

    def _search(self) -> None:
        routes = []
        for number, query in enumerate(self.queries):
            try:
                routes.append(query.route(self.document.grid, self.level))
            except UnsupportedError as error:  # An edit brought costs or ledges into the grid.
                self.tell(f"{error}. Switched to auto", is_error=True)
                self.queries[number] = query.but(algorithm="auto")
                routes.append(self.queries[number].route(self.document.grid, self.level))
        self.routes = tuple(route for route in routes if route is not None)
        if self.playhead:
            self.playhead.load(self.replayed)


def _checked(query: Query, grid: Grid) -> Query:
    router_for(grid, table.Query(**query.options))
    return query


def _damage_in(grid: Grid) -> str | None:
    """A reader opens what it can of a file that is cut short, but that must not replace a level that is whole."""
    return next((note for note in grid.warnings if as_note(note).kind == "damaged"), None)


def _words_for(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)
