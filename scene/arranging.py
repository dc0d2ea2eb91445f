"""Giving a scene's objects their paths, and their places in the world."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from scene.hierarchy import ROOT, Hierarchy
from scene.objects import SceneObject, placed_under
from scene.support.frozen import replaced
from scene.support.garbage import uncollected
from scene.support.limits import check_triangles


@uncollected()
def arrange(
    objects: list[SceneObject], parents: Sequence[int] | None, moved: Collection[int] | None = None
) -> dict[str, Any]:
    """Give each object its path, and those that `moved` (all, when None) their place in the world."""
    check_triangles(triangles_in(objects))
    tree = Hierarchy(objects, parents)
    for generation in tree.generations(ROOT)[1:]:
        place_generation(
            objects, tree, generation if moved is None else [member for member in generation if member in moved]
        )
    if moved is not None:
        for position, (item, path, parent) in enumerate(zip(objects, tree.paths, tree.parents, strict=True)):
            parent_path = None if parent == ROOT else tree.paths[parent]
            if item.path != path or item.parent != parent_path:
                objects[position] = replaced(item, path=path, parent=parent_path)
    return {"objects": tuple(objects), "tree": tree}


def place_generation(objects: list[SceneObject], tree: Hierarchy, generation: list[int]) -> None:
    """Give their paths and their places in the world to objects of one depth, whose parents have theirs."""
    if not generation:
        return
    are_roots = tree.parents[generation[0]] == ROOT
    parents = None if are_roots else [objects[tree.parents[member]] for member in generation]
    for member, inner in zip(
        generation, placed_under([objects[member] for member in generation], parents), strict=True
    ):
        parent_path = None if are_roots else tree.paths[tree.parents[member]]
        objects[member] = replaced(objects[member], _inner=inner, path=tree.paths[member], parent=parent_path)


def triangles_in(objects: Iterable[SceneObject]) -> int:
    return sum(len(mesh.faces) for item in objects if (mesh := item._inner.geometry))
