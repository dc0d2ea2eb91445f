"""A route's points, which name only the places where its heading or its slope changes."""

from scene.physics.vectors import add, cross, dot, load, sub
from scene.support.arrays import Floats
from scene.support.kernels import kernel, unsigned


@kernel(inner=True)
def extend(points: Floats, first: int, count: int, point: tuple[float, float, float], tolerance: float) -> int:
    """Add a point after `count`, over the last if that lies on the way and after `first`. Returns the new count."""
    if count - first > 1:
        back, last = unsigned(count - 2), unsigned(count - 1)
        old = sub(load(points, last, 0), load(points, back, 0))
        new = sub(point, load(points, last, 0))
        aside, span = cross(old, new), add(old, new)
        count -= (dot(old, new) >= 0) & (dot(aside, aside) <= tolerance**2 * dot(span, span))
    points[count, 0], points[count, 1], points[count, 2] = point
    return count + 1
