"""Keeping a link on the objects that it names, while the tree of objects changes round them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from scene.hierarchy import Hierarchy
from scene.sections import Link
from scene.support.values import Vector


def object_at(tree: Hierarchy, end: Vector | str) -> int | None:
    """The position of the one object that an end names, if there is one."""
    return tree.get(end) if isinstance(end, str) else None


def with_ends(link: Link, change: Callable[[Vector | str], Vector | str]) -> Link:
    return replace(link, start=change(link.start), goal=change(link.goal))


def followed(
    links: Iterable[Link], old: Hierarchy, new: Hierarchy, renumbered: dict[int, int] | None = None
) -> tuple[Link, ...]:
    """The links, with a path wherever a name has stopped meaning the object that it meant in the `old` tree.

    `renumbered` gives each object's position in the `new` tree, if positions have changed.
    """
    return tuple(
        with_ends(link, lambda end: follow(end, old, new, renumbered) if isinstance(end, str) else end)
        for link in links
    )


def follow(name: str, old: Hierarchy, new: Hierarchy, renumbered: dict[int, int] | None = None) -> str:
    """The name, or the path of the object that it meant in the `old` tree if it no longer means that one."""
    was = object_at(old, name)
    if was is None:
        return name
    now = was if renumbered is None else renumbered[was]
    return name if object_at(new, name) == now else new.paths[now]
