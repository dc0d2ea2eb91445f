"""Draw the pictures of `tutorial-faults.md` from real searches. Run it from the repository's root."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from pathing import Grid, Route, Scene, SceneObject, build_grid, find_path

WRONG, RIGHT, PLAYER, TARGET, CLOSED = "#f97316", "#2563eb", "#e5322d", "#ffd21f", "#f5e6c8"


def grid_of(page: str, x: float = 0) -> Grid:
    """A grid centred on (x, 0, 0), from rows of `#` and `.`."""
    rows = page.split()
    size = [len(rows[0]), len(rows)]
    walls = SceneObject("Walls", layer="UnWalk", tiles=rows, position=[x - size[0] / 2, 0, -size[1] / 2])
    return build_grid(Scene([walls]), center=[x, 0, 0], size=size)


def paint(axes: Axes, grid: Grid, cells: ArrayLike, color: str) -> None:
    for x, _, z in grid.center_of(np.reshape(cells, (-1, 2))):
        axes.add_patch(Rectangle((x - 0.45, z - 0.45), 0.9, 0.9, color=color, linewidth=0))


def draw(axes: Axes, title: str, route: Route, color: str, *ends: ArrayLike) -> None:
    if route.trace:
        paint(axes, route._inner.grid, route.trace.cells[route.trace.closed], CLOSED)
    paint(axes, route._inner.grid, route.cells, color)
    for (x, _, z), marker in zip(np.array(ends), (PLAYER, TARGET), strict=False):
        axes.scatter(x, z, s=90, color=marker, edgecolors="#1f2937", zorder=3)
    axes.set_title(title, fontsize=11, color="#1f2937")


@contextmanager
def pair(name: str, grid: Grid) -> Iterator[list[Axes]]:
    """Two views of a grid from above: the tutorial's on the left, the right one on the right."""
    figure = Figure(figsize=(8, 0.45 + 3.9 * grid.shape[1] / grid.shape[0]), dpi=100, layout="constrained")
    views = list(figure.subplots(1, 2))
    low, high = grid.center_of([(0, 0), np.subtract(grid.shape, 1)])
    for axes in views:
        axes.set(xlim=(low[0] - 0.6, high[0] + 0.6), ylim=(low[2] - 0.6, high[2] + 0.6), xticks=[], yticks=[])
        axes.set(aspect="equal", facecolor="#43a053")
        axes.spines[:].set_visible(False)
        paint(axes, grid, np.argwhere(grid.walkable), "#d5d8de")
        paint(axes, grid, np.argwhere(~grid.walkable), "#6b4f2e")
    yield views
    figure.savefig(f"docs/images/fault-{name}.png")


def f_for_g() -> None:
    """On the seeded map where the tutorial's path is the longest beside the shortest."""
    options, ends = {"cut_corners": True, "trace": True}, ((0, 5), (19, 5))
    grids = [Grid.from_array(np.random.default_rng(seed).random((20, 11)) > 0.22) for seed in range(200)]
    tried = [[find_path(grid, *ends, algorithm=name, **options) for name in ("tutorial", "astar")] for grid in grids]
    routes = max(filter(all, tried), key=lambda two: two[0].length / two[1].length)
    with pair("f-for-g", routes[0]._inner.grid) as views:
        for axes, route, color in zip(views, routes, (WRONG, RIGHT), strict=True):
            title = f"{route.length:.1f} m, {route.expanded} nodes closed"
            draw(axes, title, route, color, *route.points[[0, -1]])


def both(name: str, grid: Grid, titles: tuple[str, str], *ends: ArrayLike) -> None:
    with pair(name, grid) as views:
        for axes, title, algorithm, color in zip(views, titles, ("tutorial", "astar"), (WRONG, RIGHT), strict=True):
            draw(axes, title, find_path(grid, *ends, algorithm=algorithm), color, *ends)


def stale() -> None:
    grid, start = grid_of("......###. ......#.#. ......###. .........."), (0, 1)
    ends = grid.center_of([start, (7, 2)])
    with pair("stale", grid) as (left, right):
        draw(left, "The last frame's path stays", find_path(grid, start, (5, 3), algorithm="tutorial"), WRONG, *ends)
        draw(right, "No path", find_path(grid, start, (7, 2)), RIGHT, *ends)


def backwards() -> None:
    grid = grid_of("........#. .......... ..........")
    route = find_path(grid, (1, 1), (7, 1))
    lists = (("path[0] is the target", route.points[:0:-1], WRONG), ("cells[0] is the start", route.points, RIGHT))
    with pair("backwards", grid) as views:
        for axes, (title, points, color) in zip(views, lists, strict=True):
            draw(axes, title, find_path(grid, (-1, 0), (0, 0)), color, *route.points[[0, -1]] + (0, 0, 1))
            paint(axes, grid, grid.cell_at(points), color)
            for number, (x, _, z) in enumerate(points):
                axes.text(x, z, str(number), ha="center", va="center", color="white", fontsize=13)


if __name__ == "__main__":
    field = "............ .....#...... .....#...... ............ ............"
    f_for_g()
    titles = ("Both ends are a cell off", "The cells that hold the ends")
    both("neighbour", grid_of(field), titles, (-5.1, 0, -1.1), (5.1, 0, 1.1))
    titles = ("Grid at x = 8: the path is pushed to the edge", "The grid's position is subtracted")
    both("position", grid_of(field, x=8), titles, (3.5, 0, -1), (12.5, 0, 1))
    fence = grid_of("...#....... ....#...... .....#..... ......#.... ...........")
    both("corners", fence, ("Through the wall", "Round it"), (-3, 0, 0), (3, 0, 1))
    stale()
    backwards()
