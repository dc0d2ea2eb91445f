"""The camera, in the scene's own coordinates: framing a level, and orbiting, panning and zooming with Y kept up."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathing.cells.cells import Cells
from scene import Scene
from scene.bake_input import opaque_layers
from scene.settings import Settings
from scene.support.arrays import Floats, Ints

VIEW_ANGLE = 30.0  # Degrees from the bottom of the picture to its top.
# Degrees round from -Z towards +X, and degrees above the horizon. Straight down would leave "up" undefined.
ANGLED, STEEP, TOP = (16.0, 47.0), (0.0, 66.0), (0.0, 89.0)
_SLOPE = math.tan(math.radians(VIEW_ANGLE / 2))
_OUTWARDS = np.array([np.linspace(0, 1, 9), np.linspace(1, 0, 9)])  # Directions, from up round to the right.
_DRAWN_BACK = 1.02 ** np.arange(36)
_SLIDES = np.array(sorted(itertools.product(np.arange(-16, 17) / 40, repeat=2), key=lambda slide: math.hypot(*slide)))
_ROUND_A_SEARCH = 2  # Cells.
_LOWEST_ELEVATION = 4.0  # Degrees above the horizon.
_TILTS = (-60, -30, 0, 30, 60)
_LOW = 32.0  # Degrees above the horizon, from which one sees some way in under a floor.
_WORTH_TURNING = 0.1  # The share of a route that must come into view.
_TURN = 200.0  # Degrees for a drag as long as the window is high.


class Camera(NamedTuple):
    focus: Floats
    azimuth: float
    elevation: float
    distance: float

    @property
    def axes(self) -> Floats:
        """Rows: to the right of the picture, up it, and back towards the eye."""
        turn, tilt = math.radians(self.azimuth), math.radians(self.elevation)
        level, up = np.array([math.sin(turn), 0, -math.cos(turn)]), np.array([0, 1, 0])
        right = np.array([math.cos(turn), 0, math.sin(turn)])
        return np.array(
            [right, up * math.cos(tilt) - level * math.sin(tilt), level * math.cos(tilt) + up * math.sin(tilt)]
        )

    @property
    def eye(self) -> Floats:
        return self.focus + self.distance * self.axes[2]


def framing(points: Floats, angles: tuple[float, float], aspect: float, fill: tuple[float, float]) -> Camera:
    """The camera that centres (n, 3) points and has them fill these shares of the picture's width and height."""
    camera = Camera((points.min(axis=0) + points.max(axis=0)) / 2, *angles, 0.0)
    slopes = _SLOPE * np.array([aspect * fill[0], fill[1]])
    for _ in range(4):  # Perspective makes the near side larger, so the middle is found by closing in on it.
        seen = (points - camera.focus) @ camera.axes.T
        distance = max((np.abs(seen[:, :2]) / slopes + seen[:, 2:]).max(), 1e-3)
        flat = seen[:, :2] * distance / np.maximum(distance - seen[:, 2:], 1e-9)
        right, up = (flat.min(axis=0) + flat.max(axis=0)) / 2
        # Along the ground, so that the camera orbits a point of the level.
        ahead = camera.axes[1] * (1, 0, 1) / math.sin(math.radians(angles[1])) ** 2
        camera = Camera(camera.focus + right * camera.axes[0] + up * ahead, *angles, distance)
    seen = (points - camera.focus) @ camera.axes.T
    return camera._replace(distance=max((np.abs(seen[:, :2]) / slopes + seen[:, 2:]).max(), 1e-3))


def clear_of(cards: Floats, camera: Camera, points: Floats, aspect: float, frame: Floats) -> Camera:
    """Slide framed points, drawing back as little as will do, until they are inside `frame` and under no card.

    The picture runs from -1 to 1 both ways, and `frame` is its (2, 2) least and greatest corner. A card fills a corner
    of the picture, and is given as its own inner corner and the signs of the way outwards from there.
    """
    seen = (outermost(points) - camera.focus) @ camera.axes.T
    slopes = _SLOPE * np.array([aspect, 1])
    for distance in camera.distance * _DRAWN_BACK:
        flat = (seen[:, :2] / slopes - _SLIDES[:, None] * distance) / np.maximum(distance - seen[:, 2:], 1e-9)
        fits = ((flat >= frame[0] - 1e-6) & (flat <= frame[1] + 1e-6)).all(axis=(1, 2))
        for corner, signs in cards:
            # What lies between the points is clear too when a line through the corner has them all on its near side.
            fits &= (((flat - corner) * signs) @ _OUTWARDS).max(axis=1).min(axis=1) <= 0
        if fits.any():
            focus = camera.focus + (_SLIDES[fits.argmax()] * distance * slopes) @ camera.axes[:2]
            # Along the line of sight and back to the ground, so that the camera still orbits a point of the level.
            nearer = (camera.focus[1] - focus[1]) / camera.axes[2, 1]
            nearer = nearer if abs(nearer) < distance / 2 else 0
            return camera._replace(focus=focus + nearer * camera.axes[2], distance=distance - nearer)
    return camera


def orbited(camera: Camera, right: float, up: float) -> Camera:
    """`right` and `up` are how far the mouse moved, in heights of the window."""
    elevation = min(max(camera.elevation - _TURN * up, _LOWEST_ELEVATION), TOP[1])
    return camera._replace(azimuth=camera.azimuth - _TURN * right, elevation=elevation)


def panned(camera: Camera, right: float, up: float) -> Camera:
    """Slide along the ground, so that the level follows the mouse and is still what the camera orbits."""
    metres = 2 * camera.distance * _SLOPE
    across = camera.axes[0]
    ahead = np.array([-across[2], 0, across[0]]) / max(math.sin(math.radians(camera.elevation)), 0.3)
    return camera._replace(focus=camera.focus - metres * (right * across + up * ahead))


def zoomed(camera: Camera, factor: float, towards: Floats | None, limits: tuple[float, float]) -> Camera:
    """Come `factor` times nearer to a point, which stays where it is in the picture. `limits` are distances."""
    if camera.distance < limits[0] if factor > 1 else camera.distance > limits[1]:
        return camera
    if towards is None or math.dist(towards, camera.focus) > 2 * camera.distance:
        towards = camera.focus
    return camera._replace(focus=towards + (camera.focus - towards) / factor, distance=camera.distance / factor)


def scene_extent(level: Scene, others: Sequence[Floats]) -> Floats:
    points = np.vstack([level._inner.index.bounds().reshape(-1, 3), *others])
    return _box_round(points if len(points) else np.array([[-5.0, 0, -5], [5, 0, 5]]))


def grid_extent(cells: Cells, ends: Sequence[Floats], searched: Ints | None) -> Floats:
    """The corners of a box round the grid, or round the cells searched, and then the ends that are not far off.

    A floor that runs on beyond the grid is not counted.
    """
    rim = np.array([(-1, -1), cells.layout.shape])
    if searched is not None and len(searched):
        columns = cells.columns(searched)
        rim = np.clip([columns.min(axis=0) - _ROUND_A_SEARCH, columns.max(axis=0) + _ROUND_A_SEARCH], *rim)
    heights = cells.height[cells.walkable] if cells.height is not None and cells.walkable.any() else cells.height_range
    span = [np.min(heights) - cells.layout.width / 2, np.max(heights) + cells.layout.width]
    box = _box_round(np.insert(cells.layout.to_world(rim), 1, span, axis=1))
    near = [points for points in ends if np.abs(points - box.mean(axis=0)).max() < 2 * np.ptp(box, axis=0).max()]
    return np.vstack([box, *near])


def outermost(points: Floats) -> Floats:
    """A few of (n, 3) points that take up about as much of any picture as all of them."""
    directions = np.array([Camera(points[0], turn, tilt, 0).axes[2] for turn in range(0, 360, 15) for tilt in _TILTS])
    return points[np.unique((directions @ points.T).argmax(axis=1))]


def clearest_angles(level: Scene, subjects: Floats, below: float, usual: tuple[float, float]) -> tuple[float, float]:
    """From where the most of (n, 3) points can be seen, in a level cut at a height. Angles near the usual win a tie."""

    def share_seen(angles: tuple[float, float]) -> float:
        towards_eye = Camera(subjects[0], *angles, 0).axes[2]
        hits = level.raycast(subjects, towards_eye, opaque_layers(level))
        return float(np.mean(~hits.hit | (hits.point[:, 1] > below)))

    # From low down a whole building shows its storeys, and from high up a cut one shows its rooms.
    tilts = (_LOW, usual[1]) if below == math.inf else (usual[1], _LOW)
    angles = [(usual[0] + turn, tilt) for turn in (0, 25, -55, 60, -90) for tilt in tilts]
    shares = np.array(list(map(share_seen, angles)))
    return angles[int(np.argmax(shares >= shares.max() - _WORTH_TURNING))]


def best_angles(level: Scene | None, settings: Settings, extent: Floats) -> tuple[float, float]:
    """A map is seen as it reads on the page. Otherwise, the more floor that walls would hide, the higher the eye."""
    if level is None or any(item.tiles is not None for item in level.objects):
        return STEEP
    walls = level._inner.index.bounds(settings.unwalkable)
    across, _, deep = np.ptp(extent, axis=0).clip(1e-9)
    heights = walls[:, 4] - np.maximum(walls[:, 1], extent[:, 1].min())
    hidden = (np.minimum(walls[:, 3] - walls[:, 0], across) * heights.clip(0)).sum() / (across * deep)
    return ANGLED[0], float(np.interp(hidden, (0.15, 0.8), (ANGLED[1], STEEP[1])))


def _box_round(points: Floats) -> Floats:
    return np.array(list(itertools.product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))
