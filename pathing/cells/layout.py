"""Where a grid's columns lie in the world."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scene.errors import SceneError
from scene.settings import Settings
from scene.support.arrays import Floats, Ints
from scene.support.axes import shown_span
from scene.support.limits import MAX_CELLS

Column = tuple[int, int]  # A square of the grid, as (x, z). It is what users call a cell.
_ROUNDING = 1e-15  # So that 0.3 is on a border of 0.1 m cells.
_FAR = 2**62


class Layout(NamedTuple):
    """`shape` columns of `width` metres along X and Z, starting at `corner`, the grid's least X and Z."""

    corner: tuple[float, float]
    width: float
    shape: tuple[int, int]

    @property
    def extent(self) -> str:
        """What it covers, in words."""
        (x, z), width, (nx, nz) = self
        low, high = shown_span(x, x + nx * width)
        return f"x = {low:g} to {high:g} and z = {z:g} to {z + nz * width:g}"

    def centers(self, axis: int) -> Floats:
        """The cell centres along X (0) or Z (1)."""
        return self.corner[axis] + (np.arange(self.shape[axis]) + 0.5) * self.width

    def to_world(self, spots: Floats | Ints) -> Floats:
        """Take (..., 2) grid coordinates, in which column (x, z) is centred on (x, z), to world X and Z."""
        return self.corner + (spots + 0.5) * self.width

    def to_grid(self, points: Floats) -> Floats:
        """Take (..., 3) world points to grid coordinates."""
        return (points[..., ::2] - self.corner) / self.width - 0.5

    def columns_at(self, points: Floats) -> Ints:
        """The columns that contain (..., 3) world points. A border belongs to the higher one; nothing is clamped."""
        flat = points[..., ::2]
        rounding = _ROUNDING * (np.abs(flat) + np.abs(self.corner))
        return np.floor((flat - self.corner + rounding) / self.width).clip(-_FAR, _FAR).astype(np.int64)

    def column_at(self, x: float, z: float) -> Column:
        """`columns_at` for one point, without numpy's overhead."""
        (low_x, low_z), width = self.corner, self.width
        along_x = (x - low_x + _ROUNDING * (abs(x) + abs(low_x))) / width
        along_z = (z - low_z + _ROUNDING * (abs(z) + abs(low_z))) / width
        return math.floor(min(max(along_x, -_FAR), _FAR)), math.floor(min(max(along_z, -_FAR), _FAR))


def layout_of(settings: Settings) -> Layout:
    """The layout for settings that have a centre and a size."""
    assert settings.center is not None and settings.size is not None
    (x, _, z), size, radius = settings.center, settings.size, settings.node_radius
    # As Mathf.RoundToInt: in float32, and half to even.
    with np.errstate(all="ignore"):
        nx, nz = np.rint(np.array(size, np.float32) / (2 * np.float32(radius))).tolist()
    described = f"a grid of {size[0]:g} x {size[1]:g} m with node_radius {radius:g}"
    if not min(nx, nz) >= 1:
        raise SceneError(f"{described} has no cells; make it larger, or node_radius smaller")
    if not nx * nz <= MAX_CELLS:
        raise SceneError(
            f"{described} has {nx:,.0f} x {nz:,.0f} cells, beyond the limit of {MAX_CELLS:,} in all; "
            f"node_radius = {_radius_that_fits(size):g} would fit"
        )
    return Layout((x - size[0] / 2, z - size[1] / 2), 2 * radius, (int(nx), int(nz)))


def _radius_that_fits(size: Sequence[float]) -> float:
    """Rounded up to two digits, with room for the margin of a fitted grid."""
    radius = 1.002 * max(math.sqrt(size[0] * size[1] / MAX_CELLS), max(size) / MAX_CELLS) / 2
    digit = 10 ** (math.floor(math.log10(radius)) - 1)
    return math.ceil(radius / digit) * digit
