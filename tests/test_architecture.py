"""Imports run one way, every idea has a file, and modules keep out of each other's private attributes."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter

from tests.support import ROOT

# From the top down. A module belongs to the longest name that it starts with.
LAYERS = """
    pathing.__main__ pathing.cli pathing.__init__
    pathing.view pathing.view.editor pathing.view.web pathing.view.render pathing.view.results pathing.view.drawing
    pathing.simulation pathing.audit.check pathing.audit.diff pathing.audit.explain pathing.audit
    pathing.thumbnail pathing.wording pathing.routing pathing.saving pathing.scan pathing.grid pathing.search
    pathing.cells pathing.shadowing pathing.memory
    scene.__init__ scene.formats scene scene.models scene.physics scene.shapes scene.support
""".split()  # noqa: SIM905
# Values draw themselves at the end of a notebook's cell, and everything may raise the errors.
FROM_ANYWHERE = ("pathing.thumbnail", "scene.thumbnail", "scene.errors")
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
    assert [(name, other) for name, other in pairs if layer(other) < layer(name) and other not in FROM_ANYWHERE] == []


def test_there_is_no_cycle_even_through_imports_inside_functions():
    graph = {name: ours(tree, eager=False) - {name} for name, tree in SOURCES.items()}
    for name, tree in SOURCES.items():
        graph[name] -= {"pathing.thumbnail", "scene.thumbnail"} - ours(tree, eager=True)
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_a_package_s_init_only_names_things():
    defined = {
        (name, node.name)
        for name, tree in SOURCES.items()
        for node in ast.walk(tree)
        if name.endswith("__init__") and isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    assert defined == {("pathing.__init__", "__getattr__"), ("pathing.__init__", "__dir__")}  # Names load on first use.


def test_another_module_s_values_are_read_only_through_their_inner():
    def private(tree):
        own = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and is_self(node.value)}
        read = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        return {name for name in read - own if re.fullmatch(r"_[a-z]\w*", name)}

    def is_self(node):
        return isinstance(node, ast.Name) and node.id == "self"

    allowed = {"_inner", "_replace", "_asdict", "_fields", "_current_frames"}  # All but the first are Python's.
    assert {name: found for name, tree in SOURCES.items() if (found := private(tree) - allowed)} == {}


def test_the_tests_mirror_the_folders():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("test_*.py")}
    assert len(folders) > 15
    assert [folder for folder in folders if not (ROOT / folder).is_dir()] == []


def test_only_the_viewer_imports_pyvista():
    drawers = [
        n for n, tree in SOURCES.items() if any(m.startswith(("pyvista", "vtk")) for m in imported(tree, eager=False))
    ]
    assert drawers
    assert all(name.startswith("pathing.view.") for name in drawers)


def test_only_the_compiler_imports_numba_so_that_a_small_job_need_not():
    users = [name for name, tree in SOURCES.items() if any(m.startswith("numba") for m in imported(tree, eager=False))]
    assert users == ["scene.support.kernels.compiler"]


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    wanted = [*project["dependencies"], *extras["unity"], *extras["draco"], *extras["notebooks"]]
    brought_by = {"PIL": "pillow", "yaml": "pyyaml", "llvmlite": "numba", "vtkmodules": "pyvista"}
    brought_by["IPython"] = "jupyterlab"
    names = {module.partition(".")[0] for tree in SOURCES.values() for module in imported(tree, eager=False)}
    names.remove("bpy")  # Only the script that runs inside Blender imports it.
    libraries = {brought_by.get(name, name) for name in names - sys.stdlib_module_names - {"scene", "pathing"}}
    assert libraries == {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in wanted}
