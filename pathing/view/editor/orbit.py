"""Orbiting, panning and zooming. Y stays up, and the eye stays above the ground."""

import math

import numpy as np

from pathing.view.drawing.camera import TOP, VIEW_ANGLE, Camera
from scene.support.arrays import Floats

_LOWEST = 4.0  # Degrees above the horizon.
_TURN = 200.0  # Degrees for a drag as long as the window is high.


def orbited(camera: Camera, right: float, up: float) -> Camera:
    """`right` and `up` are how far the mouse moved, in heights of the window."""
    elevation = min(max(camera.elevation - _TURN * up, _LOWEST), TOP[1])
    return camera._replace(azimuth=camera.azimuth - _TURN * right, elevation=elevation)


def panned(camera: Camera, right: float, up: float) -> Camera:
    """Slide along the ground, so that the level follows the mouse and is still what the camera orbits."""
    metres = 2 * camera.distance * math.tan(math.radians(VIEW_ANGLE / 2))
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
