"""Where a character can walk in a 3D level, with Unity's rules and without Unity.

>>> from pathing import load_scene, build_grid, find_path
>>> level = load_scene("tutorial")
>>> print(find_path(build_grid(level), level.player, level.target).status)
found
"""

import importlib
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Every public name, and the module that holds it. They load on first use, so that `unwalk --help` starts at once.
_PUBLIC = {
    "Comparison": "pathing.comparison",
    "Difference": "pathing.audit.difference",
    "Explanation": "pathing.audit.explanation",
    "FlowField": "pathing.flow",
    "Grid": "pathing.grid",
    "NavMesh": "pathing.navmesh",
    "Replanner": "pathing.replanner",
    "Report": "pathing.audit.report",
    "Route": "pathing.route",
    "Scene": "scene",
    "SceneError": "scene",
    "SceneObject": "scene",
    "Simulation": "pathing.simulation",
    "Status": "pathing.route",
    "build_grid": "pathing.scan",
    "build_navmesh": "pathing.navmesh",
    "check": "pathing.audit.check",
    "compare": "pathing.comparison",
    "diff": "pathing.audit.diff",
    "explain": "pathing.audit.explain",
    "find_path": "pathing.find",
    "find_paths": "pathing.batch",
    "flow_field": "pathing.flow",
    "load_grid": "pathing.grid_files",
    "load_scene": "scene",
    "plot": "pathing.view.show",
    "rescan": "pathing.scan",
    "save_grid": "pathing.grid_files",
    "save_scene": "scene",
    "show": "pathing.view.show",
    "smooth": "pathing.smoothing",
}
__all__ = list(_PUBLIC)

if TYPE_CHECKING:
    from pathing.audit.check import check as check
    from pathing.audit.diff import diff as diff
    from pathing.audit.difference import Difference as Difference
    from pathing.audit.explain import explain as explain
    from pathing.audit.explanation import Explanation as Explanation
    from pathing.audit.report import Report as Report
    from pathing.batch import find_paths as find_paths
    from pathing.comparison import Comparison as Comparison
    from pathing.comparison import compare as compare
    from pathing.find import find_path as find_path
    from pathing.flow import FlowField as FlowField
    from pathing.flow import flow_field as flow_field
    from pathing.grid import Grid as Grid
    from pathing.grid_files import load_grid as load_grid
    from pathing.grid_files import save_grid as save_grid
    from pathing.navmesh import NavMesh as NavMesh
    from pathing.navmesh import build_navmesh as build_navmesh
    from pathing.replanner import Replanner as Replanner
    from pathing.route import Route as Route
    from pathing.route import Status as Status
    from pathing.scan import build_grid as build_grid
    from pathing.scan import rescan as rescan
    from pathing.simulation import Simulation as Simulation
    from pathing.smoothing import smooth as smooth
    from pathing.view.show import plot as plot
    from pathing.view.show import show as show
    from scene import Scene as Scene
    from scene import SceneError as SceneError
    from scene import SceneObject as SceneObject
    from scene import load_scene as load_scene
    from scene import save_scene as save_scene


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'pathing' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(_PUBLIC[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__


def _check_scene_is_ours() -> None:
    spec = importlib.util.find_spec("scene")
    if spec and spec.origin and not (Path(spec.origin).parent / "physics" / "probes.py").exists():
        raise ImportError(f"{spec.origin} hides unwalk's own `scene` package; rename it")


_check_scene_is_ours()
