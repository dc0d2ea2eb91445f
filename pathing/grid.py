"""Grid: which cells can be walked on, how high they lie and what they cost."""

import dataclasses
import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pathing.cells.cells import Cells
from pathing.cells.given_arrays import checked_costs, checked_heights, checked_walkable, ledge_warnings, too_steep
from pathing.cells.layout import Layout, layout_of
from pathing.cells.neighbours import NO_CELL
from pathing.search import auto
from pathing.search.graph import Graph, Sweep
from pathing.search.neighbourhood import Neighbourhood, as_node
from pathing.search.table import Stepping
from scene import Scene
from scene.bake_input import as_scanned
from scene.errors import emit
from scene.queries import read_points
from scene.settings import Settings, is_other_method, read_settings
from scene.support import values
from scene.support.arrays import Bools, Floats, Ints, read_only
from scene.support.frozen import Frozen, replaced
from scene.support.kernels import compile_from_now_on
from scene.support.tables import unlabelled


class GridInner(Frozen):
    """A grid as the rest of the package sees it: its cells by number, and what searches derive from them."""

    cells: Cells
    layout: Layout
    swept: bool  # Whether steps were swept against colliders.
    sweep: Sweep | None  # What does that for other lines. A grid that has no scene has none.
    stacked_by_default: bool  # Whether it has storeys although nobody asked for them.
    stepping: Stepping  # For a query that does not say.
    is_stacked: bool  # Whether it may have storeys, so that users' functions know its cells by their positions.
    surfaces: Any  # What the scan found in each column, if `rescan` needs that.

    def __init__(self, **fields: Any) -> None:
        self._set(layout=fields["cells"].layout, **fields)

    def graph(self, moves: int = 8, cut_corners: bool | None = None) -> Graph:
        """What searches see under these rules. Unless it is given, corners are cut as the grid's `stepping` says."""
        rules = moves, moves == 8 and (self.stepping.cut_corners if cut_corners is None else cut_corners)
        if rules not in self.graphs:
            self.graphs.setdefault(rules, Graph(self.cells, *rules, swept=self.swept, sweep=self.sweep))
        return self.graphs[rules]

    @cached_property
    def graphs(self) -> dict[tuple[int, bool], Graph]:
        return {}

    @cached_property
    def routers(self) -> dict[Any, Any]:
        """By query; `routing.router` fills it."""
        return {}


class Grid(Frozen):
    """Square cells on the XZ plane. Its arrays are read-only and indexed [x, z].

    Make one with `build_grid`, `load_grid` or `Grid.from_array`.
    """

    settings: Settings  # As resolved: `center` and `size` are always set.
    scene: Scene | None
    warnings: tuple[str, ...]
    _inner: GridInner

    def __init__(self, *args: Any, **keys: Any) -> None:
        raise TypeError("make a Grid with build_grid(level), load_grid(path) or Grid.from_array(walkable)")

    @classmethod
    def from_array(
        cls,
        walkable: ArrayLike,
        *,
        cost: ArrayLike | None = None,
        height: ArrayLike | None = None,
        cell_size: float = 1,
        origin: ArrayLike = (0, 0),
        max_step: float | None = None,
        max_slope: float | None = None,
    ) -> "Grid":
        """Make a grid with no scene from booleans indexed [x, z].

        cost: factors above 0, in the same shape; infinity blocks a cell.
        height: each cell's Y in metres, in the same shape, or one Y for all.
        cell_size: a cell's width in metres.
        origin: the world (x, z) of the outer corner of cell (0, 0).
        max_step, max_slope: a step must rise no more than `max_step` metres, or be no steeper than `max_slope`
            degrees. With neither, every step can be taken, and those steeper than 45° get a warning.

        >>> Grid.from_array([[True, False, True], [True, True, True]]).center_of((1, 2))
        (1.5, 0.0, 2.5)
        >>> Grid.from_array([[True] * 3], height=[[0, 0.25, 1.75]], max_step=0.4).regions.tolist()
        [[0, 0, 1]]
        """
        free = checked_walkable(walkable)
        factors = None if cost is None else checked_costs(cost, free.shape)
        if factors is not None:
            free &= np.isfinite(factors)
        y = values.number("height", height) if np.isscalar(height) else 0.0
        heights = None if height is None or np.isscalar(height) else checked_heights(height, free)
        width = values.positive("cell_size", cell_size)
        x, z = values.numbers("origin", origin, "xz")
        across, deep = free.shape[0] * width, free.shape[1] * width
        place = {"center": (x + across / 2, y, z + deep / 2), "size": (across, deep), "node_radius": width / 2}
        settings = read_settings(place | {"max_step": max_step, "max_slope": max_slope})
        cells = cells_of(settings, walkable=free, cost=factors, height=heights)
        if cells.layout.shape != free.shape:  # A grid's size is rounded to cells in float32.
            raise ValueError(f"{max(free.shape):,} cells of {width:g} m are too many for one side of a grid")
        if heights is None:
            return grid_of(cells, settings)
        if max_step is None and max_slope is None:
            warnings = ledge_warnings(cells)
            emit(warnings)
            return grid_of(cells, settings, warnings=warnings)
        return grid_of(cells.but(barred=too_steep(cells, settings.max_step, settings.max_slope)), settings)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of cells along X and Z."""
        return self._inner.layout.shape

    @cached_property
    def walkable(self) -> Bools:
        """Whether each cell can be stood on."""
        return self._inner.cells.face(self._inner.cells.walkable)

    @property
    def height(self) -> Floats:
        """Each cell's Y, in metres."""
        return self._inner.cells.face(self._inner.cells.heights)

    @property
    def cost(self) -> Floats:
        """Each cell's cost factor."""
        return self._inner.cells.face(self._inner.cells.costs)

    @cached_property
    def clearance(self) -> Floats:
        """Metres from each cell's centre to the nearest blocked cell's; infinite when nothing is blocked.

        >>> Grid.from_array([[False, True, True]]).clearance.tolist()
        [[0.0, 1.0, 2.0]]
        """
        return read_only(clearance_of(self.walkable, self._inner.layout.width))

    @property
    def regions(self) -> NDArray[np.int32]:
        """A number from 0 that cells share when one can walk between them by the default rules; -1 where blocked.

        >>> Grid.from_array([[True, False, True, True]]).regions.tolist()
        [[0, -1, 1, 1]]
        """
        return self._inner.cells.face(self._inner.graph().regions)

    @cached_property
    def surfaces(self) -> Floats:
        """(n, 3): the centre of every walkable cell, on every storey.

        >>> Grid.from_array([[True, False, True]]).surfaces.tolist()
        [[0.5, 0.0, 0.5], [0.5, 0.0, 2.5]]
        """
        cells = self._inner.cells
        return read_only(cells.centers(np.flatnonzero(cells.walkable)))

    def below(self, y: float) -> "Grid":
        """A grid with no storeys, of each column's highest surface that is no higher than `y` metres.

        >>> Grid.from_array([[True, False]]).below(-1).walkable.tolist()
        [[False, False]]
        """
        cells, y = self._inner.cells, math.inf if y == math.inf else values.number("y", y)
        settings = dataclasses.replace(self.settings, stacked=self.settings.stacked and False)
        if (settings.ground or settings.floor is not None) and y < math.inf:
            settings = dataclasses.replace(settings, ground_below=min(y, settings.get("ground_below", y)))
        rest = self.scene, self.warnings, self._inner.sweep
        return grid_of(cells.flattened(cells.highest_under(y)), settings, *rest, stepping=self._inner.stepping)

    def cell_at(self, position: ArrayLike) -> Any:
        """The cell (x, z) that contains a world position, or (n, 2) cells for (n, 3) positions. Y is ignored.

        A point on a border belongs to the higher cell. Nothing is clamped, so a cell may lie outside the grid.

        >>> Grid.from_array([[True] * 3] * 2).cell_at([-0.1, 0, 2])
        (-1, 2)
        """
        points, single = read_points("position", position)
        cells = self._inner.layout.columns_at(points)
        return tuple(cells[0].tolist()) if single else cells

    def center_of(self, cell: ArrayLike) -> Any:
        """The world position (x, y, z) of a cell's centre, or (n, 3) positions for (n, 2) cells."""
        given = np.asarray(unlabelled("cell", cell))
        if given.ndim not in (1, 2) or given.shape[-1] != 2 or given.dtype.kind not in "iu":
            raise ValueError(f"a cell is two integers, and many have shape (n, 2); not {given.dtype} {given.shape}")
        columns = given.reshape(-1, 2)
        cells = self._inner.cells.in_columns(columns.astype(np.int64))
        if (cells == NO_CELL).any():
            outside = tuple(columns[cells.argmin()].tolist())
            raise ValueError(f"cell {outside} is outside the grid of shape {self.shape}")
        points = self._inner.cells.centers(cells)
        return tuple(points[0].tolist()) if given.ndim == 1 else points

    def neighbors(self, end: Any) -> list[tuple[Any, float]]:
        """(neighbour, cost in metres) for every legal step and link from a cell or a position. None from a blocked one.

        A cell (x, z) gets cells, and so only those that `walkable` shows. A position, or an object's name, gets the
        positions of their centres, on any storey.

        >>> Grid.from_array([[True, True], [True, False]]).neighbors((0, 0))
        [((1, 0), 1.0), ((0, 1), 1.0)]
        """
        if isinstance(end, str) and self.scene is not None:
            end = self.scene._inner.position_of(end)
        node = as_node(unlabelled("end", end), "end")
        graph = self._inner.graph(*self._inner.stepping)
        around = Neighbourhood(graph if len(node) == 3 else graph.face, by_position=len(node) == 3)
        return [(around.node(cell), cost) for cell, cost in around.moves(around.inside(node))]

    def sample(self, n: int, *, seed: int | np.random.Generator | None = None) -> Ints:
        """Draw (n, 2) walkable cells at random. A cell may be drawn more than once."""
        free = np.flatnonzero(self.walkable)
        if n and not free.size:
            raise ValueError("no cell of this grid is walkable")
        return self._inner.cells.columns(np.random.default_rng(seed).choice(free, n))

    def prepare(self) -> "Grid":
        """Build every search table now, for many fast queries, and return the grid.

        Afterwards a query may get another route than before, but never a longer one.
        """
        compile_from_now_on()
        auto.prepare(self._inner.graph(*self._inner.stepping))
        return self

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from pathing.thumbnail import bundle_of

        return bundle_of(self)

    def __repr__(self) -> str:
        blocked = self.walkable.size - np.count_nonzero(self.walkable)
        return f"<Grid of {self.shape[0]} x {self.shape[1]} cells of {self._inner.layout.width:g} m, {blocked} blocked>"


class OnGrid(NamedTuple):
    """The `_inner` of a result that has nothing else to share."""

    grid: Grid


def cells_of(settings: Settings, **arrays: Any) -> Cells:
    """Checked arrays, laid out by resolved settings."""
    assert settings.center is not None
    return Cells(layout_of(settings), settings.center[1], **arrays)


def grid_of(
    cells: Cells,
    settings: Settings,
    scene: Scene | None = None,
    warnings: tuple[str, ...] = (),
    sweep: Sweep | None = None,
    *,
    stacked_by_default: bool = False,
    surfaces: Any = None,
    stepping: Stepping | None = None,
) -> Grid:
    swept = settings.agent_radius is not None and not is_other_method(settings.method)  # Those erode instead.
    inner = GridInner(
        cells=cells,
        swept=swept,
        sweep=sweep,
        is_stacked=bool(settings.stacked) or cells.stack is not None,
        stacked_by_default=stacked_by_default,
        surfaces=surfaces,
        stepping=stepping or Stepping(),
    )
    fields = {"settings": settings, "scene": scene, "warnings": warnings, "_inner": inner}
    return replaced(object.__new__(Grid), **fields)


def scanned_scene(grid: Grid) -> Scene:
    """The scene whose colliders a grid was made from. For a NavMesh or a graph, that may be its own scene's twin."""
    assert grid.scene is not None
    return as_scanned(grid.scene, grid.settings)


def with_arrays(grid: Grid, **arrays: Any) -> Grid:
    """The same grid, with some of its cells' arrays, or its links, replaced."""
    inner = grid._inner
    rest = grid.settings, grid.scene, grid.warnings, inner.sweep
    return grid_of(
        inner.cells.but(**arrays), *rest, stacked_by_default=inner.stacked_by_default, stepping=inner.stepping
    )


def clearance_of(walkable: Bools, width: float) -> Floats:
    """Metres to the nearest blocked centre. The grid's edge does not count."""
    from scipy.ndimage import distance_transform_edt

    return np.full(walkable.shape, np.inf) if walkable.all() else distance_transform_edt(walkable) * width
