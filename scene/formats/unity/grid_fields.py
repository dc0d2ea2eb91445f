"""Which of a script's fields are a grid's mask, size and node radius, going by their names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from scene.formats.unity.records import Fields
from scene.formats.unity.scripts import masks, numbers, sizes, words
from scene.support.frozen import cached

# Patterns for a name's lower-case words. Those for a mask of obstacles are in order, the surest first.
_BLOCKING = (r"unw|\bun w", "obst", "wall", "block", r"\bno[nt]", r"(\bim|\bun ?)pass|solid|barrier|colli[ds]")
_GROUND = "walk|ground|floor|terrain|passable"
_POINTER = r"place|build|mouse|click|select|\bray"
_CELL = r"(node|(\b|grid)(cell|tile))"
_RADIUS = r"(\b|node|cell|tile)ra(d|id|iu)"
_WIDTH = rf"diam|siz|{_CELL} ?(width|spacing)"
_PROBE = "check|colli|detect|overlap|sphere|agent|obst"
_COUNTING = "(grid|map|board|level|maze|size|count|num|number|amount|of|cells?|nodes?|tiles?|dimensions?)"
_CELL_SIZE = "(cell|node|tile) (size|width|height|length|depth)|size (of )?(cell|node|tile)"
_COUNT_VECTOR = "count|dimension"
# Words for the cells along X and along Z. Of three, Y or the height is upwards.
_COUNTS = (("x", "z"), ("width", "depth|length"), ("x", "y"), ("width", "height"), ("col(umn)?s?", "rows?"))
_NO_LENGTH = r"gizmo|draw|debug|count|\bin\b"


class GridFields:
    """`mask`, `size` and `radius` are the names of fields, or "" where none fits."""

    def __init__(self, fields: Fields) -> None:
        # Settings are often gathered in a struct.
        inner = {name: item for value in fields.values() if isinstance(value, dict) for name, item in value.items()}
        self.fields = fields | {name: item for name, item in inner.items() if name not in fields}

    @cached
    def masks(self) -> dict[str, list[int]]:
        return masks(self.fields)

    @cached
    def mask(self) -> str:
        if not self.masks:
            return ""
        named = (name for sign in _BLOCKING for name in _having(sign, self.masks))
        return next(named, "") or min(self.masks, key=lambda name: _has(f"{_GROUND}|{_POINTER}", name), default="")

    @cached
    def size(self) -> str:
        found = [name for name in _having("siz", self.fields) if sizes({name: self.fields[name]})]
        found = [name for name in found if _has("grid", name) or not _has(f"{_CELL} ?(world )?siz|{_PROBE}", name)]
        return max(found, key=lambda name: (_has("world", name), _has("grid|map|area|graph", name)), default="")

    @cached
    def numbers(self) -> dict[str, float]:
        """Each number, and each axis of a vector that counts cells, as in `gridCount.x`."""
        vectors = sizes({name: self.fields[name] for name in _having(_COUNT_VECTOR, self.fields)})
        axes = {f"{name}.{axis}": part for name, size in vectors.items() for axis, part in zip("xy", size, strict=True)}
        # The axes of other vectors are among the fields too, as are those of any struct.
        return {name: value for name, value in numbers(self.fields).items() if len(name) > 1} | axes

    @cached
    def counts(self) -> tuple[str, ...]:
        """The names of the numbers of cells along X and Z, in a script that has those in place of a size."""
        if not (self.mask_blocks and self.radius) or self.size or self.radii[self.radius] <= 0:
            return ()
        whole = [name for name, value in self.numbers.items() if value >= 2 and value.is_integer()]
        for along_x, along_z in _COUNTS:
            found = [_having(rf"^({_COUNTING} )*({axis})( {_COUNTING})*$", whole) for axis in (along_x, along_z)]
            pair = [next((name for name in names if not _has(_CELL_SIZE, name)), "") for names in found]
            if all(pair):
                return tuple(pair)
        return ()

    @property
    def extent(self) -> tuple[float, float]:
        if self.counts:
            x, z = (self.numbers[name] * 2 * self.radii[self.radius] for name in self.counts)
            return x, z
        return sizes(self.fields)[self.size]

    @cached
    def radii(self) -> dict[str, float]:
        """Each number that may give the node radius, as that radius."""
        names = _having(_CELL, self.fields)
        if _has("grid", self.size):
            names += _having("^(. )?radius$", self.fields)
        found = numbers({name: self.fields[name] for name in names if not _has(_NO_LENGTH, name)})
        return {
            name: value if _has(f"{_RADIUS}|half", name) else value / 2
            for name, value in found.items()
            if _has(f"{_RADIUS}|{_WIDTH}", name)
        }

    @cached
    def radius(self) -> str:
        def rank(name: str) -> tuple[bool, ...]:
            return self.radii[name] > 0, not _has(_PROBE, name), _has(_CELL, name), _has(_RADIUS, name)

        return max(self.radii, key=rank, default="")

    @property
    def in_metres(self) -> bool:
        """Whether the names are the tutorial's. Other scripts mostly count their size in cells."""
        return _has("world", self.size) or (_has("node", self.radius) and _has(_RADIUS, self.radius))

    @property
    def mask_blocks(self) -> bool:
        """Whether the mask's name says that it holds obstacles."""
        return _has("|".join(_BLOCKING), self.mask)

    @property
    def mask_is_doubtful(self) -> bool:
        """Whether the mask's name says that it holds something else."""
        return not self.mask_blocks and _has(f"{_GROUND}|{_POINTER}", self.mask)

    @property
    def is_navmesh_surface(self) -> bool:
        return "m_AgentTypeID" in self.fields or self.fields.keys() >= {"m_LayerMask", "m_Size", "m_TileSize"}

    @property
    def complete(self) -> bool:
        if not (self.mask and self.radius and (self.size or self.counts)) or self.is_navmesh_surface:
            return False
        return self.in_metres or not self.mask_is_doubtful

    @property
    def suggestive(self) -> bool:
        """Whether there is enough of a grid here to be worth a warning."""
        if self.is_navmesh_surface:
            return False
        if self.size and self.radius:
            return bool(self.mask) or self.in_metres
        return self.mask_blocks and (bool(self.radius) or _has("grid|world", self.size))

    def other_masks(self, *, ground: bool) -> dict[str, list[int]]:
        """The masks with layers that `mask` lacks: those named like the ground, or else the rest."""
        return {
            name: bits
            for name, bits in self.masks.items()
            if not set(bits) <= set(self.masks[self.mask])
            and ground == (_has(_GROUND, name) and not _has("|".join(_BLOCKING), name))
        }

    def other_radii(self) -> dict[str, float]:
        """Other lengths that may be the tested radius or the spacing. Not a diameter, which scripts compute."""
        probes = numbers({name: self.fields[name] for name in _having(_PROBE, _having(_RADIUS, self.fields))})
        found = (self.radii | probes).items()
        return {name: r for name, r in found if 0 < r != self.radii[self.radius] and not _has("diam", name)}

    def origins(self) -> list[str]:
        """The vectors that may move the grid away from its object."""
        named = {name: self.fields[name] for name in _having("origin|corner|bottom|cent(er|re)|offset", self.fields)}
        return [name for name in sizes(named) if any(numbers(named[name]).values())]


def tests_overlap(name: str) -> bool:
    """Whether a radius is named as that of a physics test."""
    return _has(_PROBE, name)


@lru_cache(maxsize=1 << 15)
def _has(pattern: str, name: str) -> bool:
    return re.search(pattern, words(name)) is not None


def _having(pattern: str, names: Iterable[str]) -> list[str]:
    return list(_those_having(pattern, tuple(names)))


@lru_cache(maxsize=4096)
def _those_having(pattern: str, names: tuple[str, ...]) -> list[str]:
    """Remembered, as every instance of a script has the same names."""
    return [name for name in names if _has(pattern, name)]
