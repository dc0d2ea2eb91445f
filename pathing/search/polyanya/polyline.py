"""A route's points, which name only the places where its heading or its slope changes."""

from scene.support.arrays import Floats
from scene.support.kernels import kernel


@kernel(inner=True)
def extend(points: Floats, first: int, count: int, point: tuple[float, float, float], tolerance: float) -> int:
    """Add a point after `count`, over the last if that lies on the way and after `first`. Returns the new count."""
    if count - first > 1:
        back, last = points[count - 2], points[count - 1]
        old = last[0] - back[0], last[1] - back[1], last[2] - back[2]
        new = point[0] - last[0], point[1] - last[1], point[2] - last[2]
        aside = span = onward = 0.0
        for axis in range(3):
            following = (axis + 1) % 3
            aside += (old[axis] * new[following] - old[following] * new[axis]) ** 2
            span += (old[axis] + new[axis]) ** 2
            onward += old[axis] * new[axis]
        count -= onward >= 0 and aside <= tolerance**2 * span
    points[count, 0], points[count, 1], points[count, 2] = point
    return count + 1
