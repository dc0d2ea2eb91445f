"""unwalk view"""

from pathing.cli.options import EndOptions, LevelOptions, PictureOptions, SceneArgument, SearchOptions
from pathing.cli.output import say


def view(
    ends: EndOptions,
    search: SearchOptions,
    level: LevelOptions,
    picture: PictureOptions,
    scene: SceneArgument = "tutorial",
) -> None:
    """Show the level, its grid and the route in 3D."""
    from pathing.wording import describe_route

    grid = level.scan(scene)
    assert grid.scene
    start, goal = ends.given(grid.scene)
    routes = [] if start is None or goal is None else [search.find(grid, start, goal)]
    for route in routes:
        say(describe_route(route))
    picture.draw(grid, *routes)
