"""unwalk simulate"""

from pathlib import Path
from typing import Annotated

import typer

from pathing.cli.options import JsonFlag, LevelOptions, SceneArgument
from pathing.cli.output import remark, say, say_json, working


def simulate(
    scene: SceneArgument,
    level: LevelOptions,
    seconds: Annotated[float, typer.Option(metavar="LIMIT", help="Stop after this much simulated time.")] = 120,
    moves: Annotated[int, typer.Option(metavar="4|8", help="The steps from a cell.")] = 8,
    record: Annotated[Path | None, typer.Option(metavar="FILE.gif", help="Save it as an animation.")] = None,
    json: JsonFlag = False,
) -> bool:
    """Run the scene through time and say who arrived, and when. Exits with 1 unless everyone did."""
    from pathing import Simulation
    from pathing.simulation.summary import describe_outcomes, outcomes
    from scene.errors import located

    grid = level.scan(scene, record)
    with working("Simulating"):
        with located(scene):
            simulation = Simulation(grid, moves=moves)
        simulation.run(seconds)
    if record:
        from pathing.view.render.animation import record_simulation

        with working("Recording"):
            record_simulation(Simulation(grid, moves=moves), simulation.time, record)
        remark(f"saved {record}")
    if json:
        agents = [outcome._asdict() for outcome in outcomes(simulation)]
        say_json({"time": simulation.time, "agents": agents, "warnings": grid.warnings + simulation.warnings})
    else:
        say(describe_outcomes(simulation))
    return set(simulation.states) == {"arrived"}
