"""The largest inputs that are accepted."""

MAX_CELLS = 8192 * 8192
MAX_FILE_BYTES = 1 << 30
MAX_TRIANGLES = 20_000_000
MAX_DEPTH = 256
# Far beyond any level, and small enough that squared areas stay finite.
MAX_MAGNITUDE = 1e15
