"""Imports run one way."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter

from tests.support import ROOT

# From the top down. A module belongs to the longest name that it starts with.
LAYERS = ["pathing.__main__", "pathing.cli", "pathing.view", "pathing.simulation", "pathing.audit", "pathing"]
LAYERS += ["pathing.search", "pathing.cells", "scene.__init__", "scene.formats", "scene"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for package in ("scene", "pathing")
    for path in (ROOT / package).rglob("*.py")
}


def imported(node, *, eager):
    """The modules that a tree imports at run time; if `eager`, only as it loads."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            inner = f"{node.module}.{alias.name}"
            yield inner if inner in SOURCES or f"{inner}.__init__" in SOURCES else node.module
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING") and not (
        eager and isinstance(node, ast.FunctionDef)
    ):
        for child in ast.iter_child_nodes(node):
            yield from imported(child, eager=eager)


def ours(tree, *, eager):
    names = (name if name in SOURCES else f"{name}.__init__" for name in imported(tree, eager=eager))
    return {name for name in names if name in SOURCES}


def layer(module):
    return LAYERS.index(max((name for name in LAYERS if f"{module}.".startswith(f"{name}.")), key=len))


def test_no_module_imports_from_a_layer_above_its_own():
    pairs = [(name, other) for name, tree in SOURCES.items() for other in ours(tree, eager=False)]
    assert len(pairs) > 100
    assert [(name, other) for name, other in pairs if layer(other) < layer(name)] == []


def test_modules_load_without_a_cycle():
    graph = {name: ours(tree, eager=True) - {name} for name, tree in SOURCES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_only_the_viewer_imports_pyvista():
    drawers = [
        n for n, tree in SOURCES.items() if any(m.startswith(("pyvista", "vtk")) for m in imported(tree, eager=False))
    ]
    assert drawers
    assert all(name.startswith("pathing.view.") for name in drawers)


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    wanted = [*project["dependencies"], *extras["unity"], *extras["draco"], *extras["notebooks"]]
    brought_by = {"PIL": "pillow", "yaml": "pyyaml", "llvmlite": "numba", "vtkmodules": "pyvista"}
    brought_by["IPython"] = "jupyterlab"
    names = {module.partition(".")[0] for tree in SOURCES.values() for module in imported(tree, eager=False)}
    libraries = {brought_by.get(name, name) for name in names - sys.stdlib_module_names - {"scene", "pathing"}}
    assert libraries == {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in wanted}
