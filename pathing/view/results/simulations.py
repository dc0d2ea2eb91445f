"""Drawing a simulation: its agents, their routes and the tracks of whatever patrols."""

import math

import numpy as np

from pathing.simulation.simulation import Simulation
from pathing.simulation.summary import summary
from pathing.view.drawing import palette
from pathing.view.drawing.coloring import LegendLine
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.parts import Part, blocks, dyed, merged, polyline, posts, ribbon
from scene import Scene
from scene.support.arrays import Floats
from scene.support.words import one_line

WAYS_AHEAD = LegendLine(palette.NO_SWATCH, "A bold line is an agent's way ahead")
ROUTES_AHEAD = LegendLine(palette.ROUTES[0], "route")
_MOST_RIBBONS = 24  # Agents. The routes of more are drawn as thin lines.
_MOST_TRAIL_POINTS = 200_000


def draw_run(drawing: Drawing, simulation: Simulation) -> None:
    """The present moment, and the way that each agent has come. A page plays the whole run."""
    draw_simulation(drawing, simulation)
    draw_trails(drawing, simulation)
    drawing.simulation = simulation


def draw_trails(drawing: Drawing, simulation: Simulation) -> None:
    cast, walked = cast_of(simulation), simulation.trajectories
    stride = math.ceil(walked.size / 3 / _MOST_TRAIL_POINTS)
    lines = (drawing.feet(np.vstack([trail[:-1:stride], trail[-1:]]), 0.1, walking=True) for trail in walked)
    width = 2.5 if len(cast) <= _MOST_RIBBONS else 1.5
    trails = (polyline(line, entry.color, width=width, opacity=0.55) for line, entry in zip(lines, cast, strict=True))
    has_moved = bool(np.ptp(walked, axis=1).any())
    drawing.put(
        "trails", merged(trails), *[LegendLine(palette.NO_SWATCH, "A faint line is where one has been")] * has_moved
    )


def cast_of(simulation: Simulation) -> list[LegendLine]:
    """Each agent's colour and name. A lone player keeps its red."""
    if not simulation.level.agents:
        return [LegendLine(palette.PLAYER, "player")]
    return [LegendLine(palette.agent_color(number), one_line(name)) for number, name in enumerate(simulation.names)]


def bodies_of(drawing: Drawing, simulation: Simulation, feet: Floats) -> Part:
    """Agents that keep apart are round, and of their true radius."""
    radii = simulation._inner.radii
    if radii is None:
        share = 0.7 if simulation.level.agents else 0.96
        shapes = blocks(feet, share * drawing.unit, 2 * share * drawing.unit, "white")
    else:
        shapes = posts(feet, radii, 3 * float(np.median(radii)))
    return dyed(shapes, np.array([palette.rgb(entry.color) for entry in cast_of(simulation)]))


def draw_simulation(drawing: Drawing, simulation: Simulation) -> None:
    drawing.set_grid(simulation.grid)
    draw_patrols(drawing, simulation.level)
    draw_agents(drawing, simulation)
    drawing.subjects = np.vstack([simulation.positions, *_lines_ahead(simulation).values()])
    drawing.set_status(summary(simulation))


def draw_agents(drawing: Drawing, simulation: Simulation) -> None:
    """Each agent, with the way that it has still to go. A lone player keeps its red block."""
    level, positions = simulation.level, simulation.positions
    drawing.set_routes([])
    drawing.set_ends(level.player if level.agents else positions, level.target, walking=not level.agents, are_met=True)
    if level.agents:
        feet = drawing.feet(positions, walking=True)
        drawing.set_bodies(bodies_of(drawing, simulation, feet), feet, cast_of(simulation))
    else:
        drawing.set_agents([])
    ahead = _lines_ahead(simulation)
    lines = {at: drawing.feet(ahead[at], 0.1 + 0.1 * at / len(positions), walking=True) for at in ahead}
    are_few = len(positions) <= _MOST_RIBBONS
    if level.agents and are_few:
        colors, entry = [one.color for one in cast_of(simulation)], WAYS_AHEAD
    else:
        colors, entry = [palette.ROUTES[0]] * len(positions), ROUTES_AHEAD
    width = 0.26 * drawing.unit
    ways = (ribbon(line, width, colors[at]) if are_few else polyline(line, colors[at]) for at, line in lines.items())
    drawing.put("ways", merged(ways), entry)
    # A floor may hide a ribbon, or the cut take it away.
    through = lines if are_few and simulation.grid._inner.cells.stack is not None else {}
    style = {"width": 2, "on_top": True, "opacity": 0.75}
    drawing.put("way lines", merged(polyline(line, colors[at], **style) for at, line in through.items()))


def erase_ways(drawing: Drawing) -> None:
    for name in ("ways", "way lines"):
        drawing.put(name, None)


def draw_patrols(drawing: Drawing, level: Scene) -> None:
    """A track on the ground under everything that patrols."""
    tracks: list[Floats] = [np.array(level.target_patrol.points)] if level.target_patrol else []
    for item in level.objects:
        if item.patrol and item._inner.live:
            points = np.array(item.patrol.points)
            parent = level[item.parent]._inner.pose if item.parent else None
            tracks.append(parent.apply(points) if parent else points)
    bands = (ribbon(drawing.feet(track, 0.03), 0.2 * drawing.unit, palette.PATROL) for track in tracks)
    drawing.put("patrols", merged(bands), LegendLine(palette.PATROL, "patrol"))


def _lines_ahead(simulation: Simulation) -> dict[int, Floats]:
    """By the agent's number, for those that have somewhere to go."""
    lines = (walker.line_ahead(simulation.time) for walker in simulation._inner.walkers)
    return {number: line for number, line in enumerate(lines) if len(line) > 1}
