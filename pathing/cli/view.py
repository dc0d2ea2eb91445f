"""unwalk view"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pathing.cli.bakes import ends_on_bake, open_bake
from pathing.cli.options import EndOptions, LevelOptions, PictureOptions, SceneArgument, SearchOptions, option
from pathing.cli.output import remark, say, warn_of_heights
from pathing.cli.progress import working

if TYPE_CHECKING:
    from pathing import Grid


def view(
    ends: EndOptions,
    search: SearchOptions,
    level: LevelOptions,
    picture: PictureOptions,
    scene: SceneArgument = "tutorial",
    watch: Annotated[
        bool, option("Viewer", None, "Load the level, or your .py, again at each save.", "--watch")
    ] = False,
    replay: Annotated[bool, option("Viewer", None, "Show the search step by step.", "--replay")] = False,
    step: Annotated[int | None, option("Viewer", "N", "Show the search after this many steps.")] = None,
    color_by: Annotated[str | None, option("Viewer", "NAME", "cost, height, clearance or region.")] = None,
    record: Annotated[Path | None, option("Picture", "FILE.gif", "Save the search as an animation.")] = None,
) -> None:
    """Show the level, its grid and the route in 3D. Drag anything; press H for the keys."""
    from pathing.routing.teaching import lesson_from
    from pathing.view.drawing.coloring import checked_coloring
    from pathing.view.editor.opening import open_window
    from pathing.view.editor.own_functions import ARGUMENTS, loaded
    from pathing.view.editor.requests import with_ends
    from pathing.view.editor.state import Editor
    from pathing.view.render.opengl import has_display
    from pathing.view.results.navmeshes import navmeshes_of
    from pathing.wording import describe_route
    from scene.formats.load import is_bake

    if is_bake(scene):
        mesh = open_bake(scene, level, watch=watch, replay=replay, step=step, color_by=color_by, record=record)
        routes = [search.find(mesh, *ends_on_bake(ends))] if ends != EndOptions() else []
        for route in routes:
            say(describe_route(route))
        picture.draw(mesh, *routes)
        return

    def load() -> "Grid":
        grid = level.scan(scene, picture.screenshot, record)
        assert grid.scene
        start, goal = ends.given(grid.scene)
        warn_of_heights(grid, {"start": start, "goal": goal})
        return with_ends(grid, start, goal)

    if step is not None and step < 0:
        raise ValueError(f"--step must be 0 or more, not {step}")
    has_window = not (picture or record) and has_display()
    if watch and not has_window:
        raise ValueError("--watch needs a window, so a display and none of --screenshot, --html and --record")
    color_by, grid = checked_coloring(color_by), load()
    with working("Searching"):
        reload = load if watch else None
        options = vars(search) | {option: loaded(option, getattr(search, option)) for option in ARGUMENTS}
        is_replayed = bool(replay or record or step is not None)
        options["trace"] = is_replayed and callable(options["algorithm"])  # So that it runs once, and not twice.
        editor = Editor(grid, options=options, color_by=color_by, below=picture.below, reload=reload)
        if is_replayed:
            if not has_window:
                ends.required(editor.level)
            editor.start_replay(0 if step is None else step)
    if editor.search_warning:
        remark(f"warning: {editor.search_warning}")
    fault = editor.searches.error
    for route in () if fault else editor.routes:
        say("\n".join([describe_route(route), *lesson_from(route).sentences]))
    if record and (editor.replayed is not None or not fault):
        from pathing.view.render.animation import record_replay

        with working("Recording"):
            record_replay(editor.routes[0], record, color_by=color_by, below=picture.below)
        remark(f"saved {record}")
    if has_window:
        if fault:
            remark(f"error: {fault}")
        open_window(editor)
        return
    if picture or not record:
        meshes = [] if editor.playhead or color_by else navmeshes_of(editor.routes)
        traced = editor.replayed is not None  # While an end is blocked there is no search to show.
        picture.draw(grid, *meshes, *editor.routes, color_by=color_by, step=step if traced else None)
    if fault:
        raise ValueError(fault)
