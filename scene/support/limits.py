"""The largest inputs that are accepted."""

from scene.errors import SceneError

MAX_CELLS = 8192 * 8192
MAX_FILE_BYTES = 1 << 30
MAX_TRIANGLES = 20_000_000
MAX_DEPTH = 256
# Far beyond any level, and small enough that squared areas stay finite.
MAX_MAGNITUDE = 1e15


def check_triangles(count: int) -> None:
    """Refuse a mesh, a model or a scene by its count of triangles, if possible before they are made."""
    if count > MAX_TRIANGLES:
        raise SceneError(f"there are at least {count:,} triangles after instancing; the limit is {MAX_TRIANGLES:,}")
