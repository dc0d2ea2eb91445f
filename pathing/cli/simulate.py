"""unwalk simulate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pathing.cli.options import JsonFlag, LevelOptions, PictureOptions, SceneArgument
from pathing.cli.output import remark, say, say_json, warn_of_heights
from pathing.cli.progress import working

if TYPE_CHECKING:
    from pathing import Scene


def simulate(
    scene: SceneArgument,
    level: LevelOptions,
    seconds: Annotated[float, typer.Option(metavar="LIMIT", help="Stop after this much simulated time.")] = 120,
    moves: Annotated[int | None, typer.Option(metavar="4|8", help="The steps from a cell.")] = None,
    avoid: Annotated[
        bool | None, typer.Option("--avoid/--no-avoid", help="Keep agents apart. By default, if any has a radius.")
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE.gif", help="Save it as an animation.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Save a page that plays it offline.")] = None,
    json: JsonFlag = False,
) -> bool:
    """Run the scene through time and say who arrived, and when. Exits with 1 unless everyone did."""
    from pathing import Simulation
    from pathing.simulation.jams import bottlenecks
    from pathing.simulation.summary import describe_outcomes, outcomes
    from scene.errors import located

    grid = level.scan(scene, record, html)
    with working("Simulating"):
        with located(scene):
            simulation = Simulation(grid, moves=moves, avoid=avoid)
        warnings = grid.warnings + simulation.warnings
        warnings += warn_of_heights(simulation.grid, _ends_of_agents(simulation.level))
        with working(lambda: f"Simulated {simulation.time:.0f} s of at most {seconds:g}"):
            simulation.run(seconds)
    if record:
        from pathing.view.render.animation import record_simulation

        with working("Recording"):
            record_simulation(Simulation(grid, moves=moves, avoid=avoid), simulation.time, record)
        remark(f"saved {record}")
    if html:
        PictureOptions(html=html).draw(simulation)
    if json:
        agents = [outcome._asdict() for outcome in outcomes(simulation)]
        jams = [bottleneck._asdict() for bottleneck in bottlenecks(simulation)]
        say_json({"time": simulation.time, "agents": agents, "bottlenecks": jams, "warnings": warnings})
    else:
        say(describe_outcomes(simulation))
    return set(simulation.states) == {"arrived"}


def _ends_of_agents(level: "Scene") -> dict[str, Any]:
    ends: dict[str, Any] = {} if level.agents else {"player": level.player, "target": level.target}
    for agent in level.agents:
        ends[f"agent {agent.name!r}"] = agent.position
        ends[f"target of {agent.name!r}" if agent.target else "target"] = agent.target or level.target
    return ends
