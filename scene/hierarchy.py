"""The tree of a scene's objects: who is whose parent, each object's unique path, and finding objects by name."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from fnmatch import translate
from functools import cached_property
from itertools import takewhile
from operator import methodcaller

from scene.errors import SceneError, UnknownObjectError, located
from scene.objects import SceneObject
from scene.support.limits import MAX_DEPTH
from scene.support.values import folded
from scene.support.words import chained, listing, nearest

ROOT = -1
_LIKE_A_PATH = re.compile(r"/|\[\d+]")
_COMPARED = 50  # Names on either side of an unknown one.


class Hierarchy:
    """The shape of the tree, by position in the list of objects. Moving an object leaves it as it is.

    `parents` gives each object's parent by position, or ROOT; without it, each object's `parent` key is looked up.
    """

    def __init__(self, objects: Sequence[SceneObject], parents: Sequence[int] | None = None) -> None:
        self.names = [item.name for item in objects]
        self.named: dict[str, list[int]] = _grouped(self.names)
        if parents is None:
            # Try each `parent` as a path first: a saved scene has only paths, and a name may be spelled like one.
            waiting = _grouped([item.parent for item in objects])
            self._assign_paths(lambda parent: waiting.pop(None if parent == ROOT else self.paths[parent], []))
            if waiting:
                waiting = _grouped([item.parent for item in objects])
                self._assign_paths(lambda parent: self._take_children(parent, waiting))
        else:
            families = _grouped(parents)
            self._assign_paths(lambda parent: families.get(parent, []))
        if len(self.at_path) < len(objects):
            raise self._orphan_error(objects, parents)

    def get(self, name: str) -> int | None:
        """The position of the one object with this path or name, if there is one."""
        matches = self.named.get(name, ())
        return self.at_path.get(name, matches[0] if len(matches) == 1 else None)

    def find(self, name: str) -> int:
        """The same, or an error that says why there is none."""
        if (position := self.get(name)) is not None:
            return position
        matches = self.named.get(name, [])
        if matches:
            paths = listing(self.paths[match] or self.names[match] for match in matches)
            raise UnknownObjectError(f"{len(matches)} objects are named {name!r}; use one of their paths: {paths}")
        close = self.near_names(str(name))
        raise UnknownObjectError(f"no object is named {name!r}" + (f"; near names: {listing(close)}" if close else ""))

    def near_names(self, name: str, *, most: int = 3, cutoff: float = 0.5) -> list[str]:
        """The names most like one that is unknown. Of very many, only those that begin or end like it are compared."""
        if len(self.named) <= 4 * _COMPARED:
            return nearest(name, self.named, most=most, cutoff=cutoff)
        known = []
        for way, spellings in self._alphabets.items():
            middle = bisect_left(spellings, (name.casefold()[::way],))
            known += [own for _, own in spellings[max(middle - _COMPARED, 0) : middle + _COMPARED]]
        return nearest(name, known, most=most, cutoff=cutoff)

    def parent_of(self, item: SceneObject) -> int:
        """The position of the object that a `parent` key names, or ROOT."""
        with located(f"object {item.name!r}: parent"):
            return ROOT if item.parent is None else self.find(item.parent)

    def matching(self, pattern: str) -> list[int]:
        """The objects whose name or path is `pattern`, or fits it with shell wildcards, whatever the letter case."""
        wanted = folded(pattern)
        by_name, by_path = self._folded
        found = {*by_name.get(wanted, ()), *by_path.get(wanted, ())}
        if start := re.match(r"[^*?[]*(?=[*?[])", wanted):
            fits = re.compile(translate(wanted)).match
            for positions, labels in zip(self._folded, self._sorted[: 1 + ("/" in wanted)], strict=False):
                # Only those that begin as the pattern does need be tried.
                tail = (labels[row] for row in range(bisect_left(labels, start[0]), len(labels)))
                for label in filter(fits, takewhile(methodcaller("startswith", start[0]), tail)):
                    found.update(positions[label])
        return sorted(found)

    def family(self, top: int) -> list[int]:
        """An object and all that is under it, parents before their children."""
        members = [top]
        for member in members:
            members.extend(self.children.get(member, ()))
        return members

    def generations(self, top: int) -> list[list[int]]:
        """The same, by depth."""
        found = [[top]]
        while children := [child for member in found[-1] for child in self.children.get(member, ())]:
            found.append(children)
        return found

    def grown(self, name: str, parent: int) -> "Hierarchy | None":
        """The tree with one more object, or None if that may change what another's name or path means."""
        position, namesakes = len(self.names), self.named.get(name, [])
        number = self._numbered.get((parent, name), 0) + 1
        is_numbered = number > 1 or (parent == ROOT and bool(namesakes))
        prefix = "" if parent == ROOT else f"{self.paths[parent]}/"
        path = f"{prefix}{name}[{number}]" if is_numbered else prefix + name
        is_taken = path in self.at_path or path in self.named or name in self.at_path
        if is_taken or not name or len(namesakes) == 1 or prefix.count("/") >= MAX_DEPTH:
            return None
        tree = object.__new__(Hierarchy)
        tree.names = [*self.names, name]
        tree.named = self.named | {name: [*namesakes, position]}
        tree.parents = [*self.parents, parent]
        tree.children = self.children | {parent: [*self.children.get(parent, ()), position]}
        tree.paths = [*self.paths, path]
        tree.at_path = self.at_path | {path: position}
        tree._numbered = self._numbered | {(parent, name): number} if is_numbered else self._numbered
        return tree

    def renamed(self, position: int, name: str) -> "Hierarchy | None":
        """The tree with one object's name changed, or None if that may change a path outside its family."""
        old, path = self.names[position], self.paths[position]
        has_namesakes = len(self.named[old]) > 1 or name in self.named
        if has_namesakes or not (old and name) or _LIKE_A_PATH.search("".join([*self.names, name])):
            return None
        tree = object.__new__(Hierarchy)
        tree.parents, tree.children, tree._numbered = self.parents, self.children, self._numbered
        tree.names, tree.named = self.names.copy(), self.named.copy()
        tree.names[position], tree.named[name] = name, tree.named.pop(old)
        tree.paths, tree.at_path = self.paths.copy(), self.at_path.copy()
        for member in self.family(position):
            tree.paths[member] = path.removesuffix(old) + name + self.paths[member].removeprefix(path)
            tree.at_path[tree.paths[member]] = tree.at_path.pop(self.paths[member])
        return tree

    @cached_property
    def _folded(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """The objects by their folded names, and by their folded paths."""
        return _grouped(map(folded, self.names)), _grouped(map(folded, self.paths))

    @cached_property
    def _sorted(self) -> list[list[str]]:
        return [sorted(labels) for labels in self._folded]

    @cached_property
    def _alphabets(self) -> dict[int, list[tuple[str, str]]]:
        """The names in the order of their spelling forwards (1) and backwards (-1), each after that spelling."""
        return {way: sorted((name.casefold()[::way], name) for name in self.named) for way in (1, -1)}

    def _assign_paths(self, children_of: Callable[[int], list[int]]) -> None:
        """Hand out paths from the roots down, as a `parent` key may be a path."""
        self.parents = [ROOT] * len(self.names)
        self.children: dict[int, list[int]] = {}
        self.paths = [""] * len(self.names)
        self.at_path: dict[str, int] = {}
        self._numbered: dict[tuple[int, str], int] = {}  # The last number given to a parent's children of a name.
        generation = [ROOT]
        for _ in range(MAX_DEPTH + 1):
            previous, generation = generation, []
            for parent in previous:
                if children := children_of(parent):
                    self._name_children(parent, children)
                    generation += children
            if not generation:
                return
        chain = self.paths[generation[0]]
        raise SceneError(f"parents nest more than {MAX_DEPTH} deep: {chain[:60]} … {chain[-60:]}")

    def _take_children(self, parent: int, waiting: dict[str | None, list[int]]) -> list[int]:
        """Take from `waiting` the objects whose `parent` key means this one."""
        if parent == ROOT:
            return waiting.pop(None, [])
        name = self.names[parent]
        children = waiting.pop(self.paths[parent], [])
        namesakes = self.named[name]
        # An object is never its own parent, so a child may share its parent's name.
        if len(namesakes) == 1 or (len(namesakes) == 2 and len(set(namesakes) & set(waiting.get(name, ()))) == 1):
            children += waiting.pop(name, [])
        return sorted(children)

    def _name_children(self, parent: int, children: list[int]) -> None:
        self.children[parent] = children
        prefix = "" if parent == ROOT else f"{self.paths[parent]}/"
        if parent == ROOT and len(self.named) == len(self.names) and "" not in self.named:
            for child in children:  # No name needs a number.
                self.paths[child] = self.names[child]
                self.at_path[self.names[child]] = child
            return
        siblings = Counter([] if parent == ROOT else [self.names[child] for child in children])
        for child in children:
            name = self.names[child]
            path = prefix + name
            # A root is numbered if any object shares its name, or `find` would take that ambiguous name for its path.
            shared = (len(self.named[name]) if parent == ROOT else siblings[name]) > 1
            while shared or not path or path in self.at_path:
                number = self._numbered[parent, name] = self._numbered.get((parent, name), 0) + 1
                path, shared = f"{prefix}{name}[{number}]", False
            self.parents[child], self.paths[child], self.at_path[path] = parent, path, child

    def _orphan_error(self, objects: Sequence[SceneObject], parents: Sequence[int] | None) -> SceneError:
        """Why some object never got a path: follow its parents to a bad name or round a cycle."""
        chain: dict[int, str] = {}
        here = self.paths.index("")
        while here not in chain:
            chain[here] = self.names[here]
            try:
                here = self.find(objects[here].parent or "") if parents is None else parents[here]
            except UnknownObjectError as error:
                return SceneError(f"object {self.names[here]!r}: parent: {error}")
        return SceneError(f"parents form a cycle: {chained([*chain.values(), self.names[here]])}")


def _grouped(keys: Iterable[object]) -> dict:  # type: ignore[type-arg]
    """The positions at which each key occurs."""
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    return dict(groups)
