"""A library that merely happens to be installed here would be missing for users."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support import ROOT

OPTIONAL = {"DracoPy", "UnityPy"}  # Their readers say what to install.
BROUGHT = {"llvmlite"}  # By numba.


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {re.match(r"[\w-]+", line)[0].lower() for line in project["dependencies"]}
    provided = {
        module
        for module, owners in packages_distributions().items()
        if declared & {owner.lower().replace("_", "-") for owner in owners}
    }
    nodes = [node for path in (ROOT / "scene").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    libraries = {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"scene"}
    assert libraries - provided - OPTIONAL - BROUGHT == set()
