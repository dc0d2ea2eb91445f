"""Where a character can walk in a 3D level, with Unity's rules and without Unity.

>>> from pathing import load_scene, build_grid, find_path
>>> level = load_scene("tutorial")
>>> print(find_path(build_grid(level), level.player, level.target).status)
found
"""

import importlib
from typing import TYPE_CHECKING, Any

from pathing.shadowing import refuse_another_scene_package

refuse_another_scene_package()

# Every public name, and the module that holds it. They load on first use, so that `unwalk --help` starts at once.
_PUBLIC = {
    "Comparison": "pathing.routing.comparison",
    "Difference": "pathing.audit.diff.difference",
    "Explanation": "pathing.audit.explain.explanation",
    "FlowField": "pathing.routing.flow_field",
    "Grid": "pathing.grid",
    "NavMesh": "pathing.routing.navmesh",
    "Replanner": "pathing.routing.replanner",
    "Report": "pathing.audit.check.report",
    "Route": "pathing.routing.route",
    "Scene": "scene",
    "SceneError": "scene",
    "SceneObject": "scene",
    "SceneWarning": "scene",
    "Simulation": "pathing.simulation.simulation",
    "Status": "pathing.routing.route",
    "build_grid": "pathing.scan.build",
    "build_navmesh": "pathing.routing.navmesh",
    "check": "pathing.audit.check.check",
    "compare": "pathing.routing.compare",
    "diff": "pathing.audit.diff.diff",
    "explain": "pathing.audit.explain.explain",
    "find_path": "pathing.routing.find_path",
    "find_paths": "pathing.routing.find_paths",
    "flow_field": "pathing.routing.flow_field",
    "load_grid": "pathing.saving.grids",
    "load_navmesh": "pathing.routing.load_navmesh",
    "load_queries": "pathing.saving.queries",
    "load_scene": "scene",
    "plot": "pathing.view.show",
    "rescan": "pathing.scan.rescan",
    "save_grid": "pathing.saving.grids",
    "save_scene": "scene",
    "show": "pathing.view.show",
    "smooth": "pathing.routing.smooth",
}
__all__ = list(_PUBLIC)

if TYPE_CHECKING:
    from pathing.audit.check.check import check as check
    from pathing.audit.check.report import Report as Report
    from pathing.audit.diff.diff import diff as diff
    from pathing.audit.diff.difference import Difference as Difference
    from pathing.audit.explain.explain import explain as explain
    from pathing.audit.explain.explanation import Explanation as Explanation
    from pathing.grid import Grid as Grid
    from pathing.routing.compare import compare as compare
    from pathing.routing.comparison import Comparison as Comparison
    from pathing.routing.find_path import find_path as find_path
    from pathing.routing.find_paths import find_paths as find_paths
    from pathing.routing.flow_field import FlowField as FlowField
    from pathing.routing.flow_field import flow_field as flow_field
    from pathing.routing.load_navmesh import load_navmesh as load_navmesh
    from pathing.routing.navmesh import NavMesh as NavMesh
    from pathing.routing.navmesh import build_navmesh as build_navmesh
    from pathing.routing.replanner import Replanner as Replanner
    from pathing.routing.route import Route as Route
    from pathing.routing.route import Status as Status
    from pathing.routing.smooth import smooth as smooth
    from pathing.saving.grids import load_grid as load_grid
    from pathing.saving.grids import save_grid as save_grid
    from pathing.saving.queries import load_queries as load_queries
    from pathing.scan.build import build_grid as build_grid
    from pathing.scan.rescan import rescan as rescan
    from pathing.simulation.simulation import Simulation as Simulation
    from pathing.view.show import plot as plot
    from pathing.view.show import show as show
    from scene import Scene as Scene
    from scene import SceneError as SceneError
    from scene import SceneObject as SceneObject
    from scene import SceneWarning as SceneWarning
    from scene import load_scene as load_scene
    from scene import save_scene as save_scene


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'pathing' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(_PUBLIC[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
