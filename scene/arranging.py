"""Giving a scene's objects their paths, and their places in the world."""

from collections.abc import Iterable, Sequence
from typing import Any

from scene.hierarchy import ROOT, Hierarchy
from scene.objects import SceneObject, placed_under
from scene.support.frozen import replaced
from scene.support.garbage import uncollected
from scene.support.limits import check_triangles


@uncollected()
def arrange(objects: list[SceneObject], parents: Sequence[int] | None) -> dict[str, Any]:
    """Give each object its path and its place in the world."""
    check_triangles(triangles_in(objects))
    tree = Hierarchy(objects, parents)
    for generation in tree.generations(ROOT)[1:]:
        place_generation(objects, tree, generation)
    return {"objects": tuple(objects), "tree": tree}


def renew_paths(objects: list[SceneObject], tree: Hierarchy) -> None:
    """Give their new paths to the objects that an edit of the tree has renumbered."""
    for position in [position for position, path in enumerate(tree.paths) if objects[position].path != path]:
        parent = tree.parents[position]
        parent_path = None if parent == ROOT else tree.paths[parent]
        objects[position] = replaced(objects[position], path=tree.paths[position], parent=parent_path)


def place_generation(objects: list[SceneObject], tree: Hierarchy, generation: list[int]) -> None:
    """Give their paths and their places in the world to objects of one depth, whose parents have theirs."""
    are_roots = tree.parents[generation[0]] == ROOT
    parents = None if are_roots else [objects[tree.parents[member]] for member in generation]
    for member, inner in zip(
        generation, placed_under([objects[member] for member in generation], parents), strict=True
    ):
        parent_path = None if are_roots else tree.paths[tree.parents[member]]
        objects[member] = replaced(objects[member], _inner=inner, path=tree.paths[member], parent=parent_path)


def triangles_in(objects: Iterable[SceneObject]) -> int:
    return sum(len(mesh.faces) for item in objects if (mesh := item._inner.geometry))
