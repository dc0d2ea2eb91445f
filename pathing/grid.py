"""Grid: which cells can be walked on, how high they lie and what they cost."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pathing.cells.layout import Layout, layout_of
from pathing.search.graph import Graph
from scene import Scene
from scene.queries import read_points
from scene.settings import Settings
from scene.support.arrays import Bools, Bytes, Floats, Ints, read_only
from scene.support.frozen import Frozen
from scene.support.limits import MAX_CELLS


class Cells(NamedTuple):
    """What a scan finds, indexed [x, z]. An array is None when it would be the same everywhere."""

    walkable: Bools
    height: Floats | None = None  # None: the height of the grid's centre.
    cost: Floats | None = None
    barred: Bytes | None = None  # Bit d is set where the step in direction d, from 0 to 3, is forbidden both ways.


class Grid(Frozen):
    """Square cells on the XZ plane. Its arrays are read-only and indexed [x, z].

    Make one with `build_grid`, `load_grid` or `Grid.from_array`.
    """

    walkable: Bools
    settings: Settings  # As resolved: `center` and `size` are always set.
    scene: Scene | None
    warnings: tuple[str, ...]
    _layout: Layout
    _height: Floats | None
    _cost: Floats | None
    _barred: Bytes | None

    def __init__(self, *args: Any, **keys: Any) -> None:
        raise TypeError("make a Grid with build_grid(level), load_grid(path) or Grid.from_array(walkable)")

    @classmethod
    def _of(
        cls, cells: Cells, settings: Settings, scene: Scene | None = None, warnings: tuple[str, ...] = ()
    ) -> "Grid":
        """Wrap checked C-ordered arrays that nobody else will write to."""
        walkable, height, cost, barred = (array if array is None else read_only(array) for array in cells)
        grid = object.__new__(cls)
        grid._set(walkable=walkable, _height=height, _cost=cost, _barred=barred, _layout=layout_of(settings))
        grid._set(settings=settings, scene=scene, warnings=warnings)
        return grid

    @classmethod
    def from_array(cls, walkable: ArrayLike, *, cost: ArrayLike | None = None) -> "Grid":
        """Make 1 m cells, starting at the origin, from booleans indexed [x, z].

        `cost` has the same shape and holds factors above 0; infinity blocks a cell.

        >>> Grid.from_array([[True, False, True], [True, True, True]]).center_of((1, 2))
        (1.5, 0.0, 2.5)
        """
        free = np.asarray(walkable)
        if free.ndim != 2 or not 0 < free.size <= MAX_CELLS:
            raise ValueError(f"walkable must be a 2D array of 1 to {MAX_CELLS:,} cells, not of shape {free.shape}")
        if free.dtype != bool:
            raise ValueError(
                f"walkable must hold booleans, not {free.dtype}: 1 means wall to some and floor to others, "
                "so pass `array == 0` or `array == 1`"
            )
        free, factors = np.array(free, order="C"), None
        if cost is not None:
            factors = checked_costs(cost, free.shape)
            free &= np.isfinite(factors)
        nx, nz = free.shape
        return cls._of(Cells(free, cost=factors), Settings(center=(nx / 2, 0.0, nz / 2), size=(float(nx), float(nz))))

    @property
    def shape(self) -> tuple[int, int]:
        """The number of cells along X and Z."""
        return self._layout.shape

    @property
    def height(self) -> Floats:
        """Each cell's Y, in metres."""
        assert self.settings.center is not None
        return np.broadcast_to(self.settings.center[1], self.shape) if self._height is None else self._height

    @property
    def cost(self) -> Floats:
        """Each cell's cost factor."""
        return np.broadcast_to(1.0, self.shape) if self._cost is None else self._cost

    @cached_property
    def clearance(self) -> Floats:
        """Metres from each cell's centre to the nearest blocked cell's; infinite when nothing is blocked.

        >>> Grid.from_array([[False, True, True]]).clearance.tolist()
        [[0.0, 1.0, 2.0]]
        """
        return read_only(clearance_of(self.walkable, self._layout.width))

    @property
    def regions(self) -> NDArray[np.int32]:
        """A number from 0 that cells share when one can walk between them by the default rules; -1 where blocked.

        >>> Grid.from_array([[True, False, True, True]]).regions.tolist()
        [[0, -1, 1, 1]]
        """
        return read_only(self._graph().regions.reshape(self.shape))

    def cell_at(self, position: ArrayLike) -> Any:
        """The cell (x, z) that contains a world position, or (n, 2) cells for (n, 3) positions. Y is ignored.

        A point on a border belongs to the higher cell. Nothing is clamped, so a cell may lie outside the grid.

        >>> Grid.from_array([[True] * 3] * 2).cell_at([-0.1, 0, 2])
        (-1, 2)
        """
        points, single = read_points("position", position)
        cells = self._layout.cells_at(points)
        return tuple(cells[0].tolist()) if single else cells

    def center_of(self, cell: ArrayLike) -> Any:
        """The world position (x, y, z) of a cell's centre, or (n, 3) positions for (n, 2) cells."""
        cells = np.asarray(cell)
        if cells.ndim not in (1, 2) or cells.shape[-1] != 2 or cells.dtype.kind not in "iu":
            raise ValueError(f"a cell is two integers, and many have shape (n, 2); not {cells.dtype} {cells.shape}")
        rows = cells.reshape(-1, 2)
        outside = ((rows < 0) | (rows >= self.shape)).any(axis=1)
        if outside.any():
            raise ValueError(f"cell {tuple(rows[outside][0].tolist())} is outside the grid of shape {self.shape}")
        points = np.insert(self._layout.to_world(rows), 1, self.height[rows[:, 0], rows[:, 1]], axis=1)
        return tuple(points[0].tolist()) if cells.ndim == 1 else points

    def sample(self, n: int, *, seed: int | np.random.Generator | None = None) -> Ints:
        """Draw (n, 2) walkable cells at random. A cell may be drawn more than once."""
        free = np.flatnonzero(self.walkable)
        if n and not free.size:
            raise ValueError("no cell of this grid is walkable")
        return np.column_stack(np.divmod(np.random.default_rng(seed).choice(free, n), self.shape[1]))

    def prepare(self) -> "Grid":
        """Build every search table now, for many fast queries, and return the grid.

        Afterwards a query may get another route than before, but never a longer one.
        """
        self._graph().prepare()
        return self

    @property
    def _cells(self) -> Cells:
        return Cells(self.walkable, self._height, self._cost, self._barred)

    def _graph(self, moves: int = 8, cut_corners: bool = False) -> Graph:
        """What searches see under these rules."""
        key = ("graph", moves, cut_corners and moves == 8)
        if key not in self._caches:
            height = None if self._height is None else self._height / self._layout.width
            swept, sweep = self.settings.agent_radius is not None, None
            if swept and self.scene is not None:
                from pathing.scan.sweep import sweeper

                sweep = sweeper(self.scene, self.settings, self.height)
            graph = Graph(self.walkable, height, self._cost, self._barred, *key[1:], swept=swept, sweep=sweep)
            self._caches.setdefault(key, graph)
        return self._caches[key]

    @cached_property
    def _caches(self) -> dict[Any, Any]:
        """Whatever searches derive from this grid, under keys of their own."""
        return {}

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from pathing.thumbnail import bundle_of

        return bundle_of(self)

    def __repr__(self) -> str:
        blocked = self.walkable.size - np.count_nonzero(self.walkable)
        return f"<Grid of {self.shape[0]} x {self.shape[1]} cells of {self._layout.width:g} m, {blocked} blocked>"


def checked_costs(cost: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Return a copy of cost factors, refusing any that a search could not honour."""
    factors = np.array(cost, dtype=np.float64, order="C")
    if factors.shape != shape:
        raise ValueError(f"cost has shape {factors.shape} but walkable has shape {shape}")
    usable = (factors > 0) & ((factors < 1e100) | (factors == np.inf))  # NaN fails too; sums must stay finite.
    if not usable.all():
        x, z = np.argwhere(~usable)[0].tolist()
        raise ValueError(f"cell ({x}, {z}) has cost {factors[x, z]}; a cost must be above 0, or infinite to block")
    return factors


def clearance_of(walkable: Bools, width: float) -> Floats:
    """Metres to the nearest blocked centre. The grid's edge does not count."""
    from scipy.ndimage import distance_transform_edt

    return np.full(walkable.shape, np.inf) if walkable.all() else distance_transform_edt(walkable) * width
