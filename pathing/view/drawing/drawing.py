"""Drawing: what is in a picture, as named parts with a legend and a status line. It needs no OpenGL."""

import copy
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pathing.cells.cells import Cells
from pathing.grid import Grid
from pathing.routing.mesh_route import MeshRoute
from pathing.routing.navmesh import NavMesh
from pathing.routing.route import Route
from pathing.routing.teaching import Lesson, lesson_from
from pathing.scan.fitting import fitted
from pathing.simulation.simulation import Simulation
from pathing.view.drawing import cell_shapes, lessons, palette
from pathing.view.drawing.colliders import ColliderBatch
from pathing.view.drawing.coloring import ColorBy, Coloring, LegendLine, Scale, checked_coloring, colored
from pathing.view.drawing.cutaway import WHOLE, Cutaway, cutaway_of, describe_cut, first_cut, has_storeys
from pathing.view.drawing.legend import among, is_seen
from pathing.view.drawing.links import link_arrows
from pathing.view.drawing.parts import Indices, Part, blocks, dots, merged, plain, rim
from pathing.view.drawing.replay import ENTRIES, Replay
from pathing.view.drawing.roles import RoleRules
from pathing.view.drawing.routes import route_entries, route_parts
from pathing.view.drawing.scenery import Scenery
from pathing.view.drawing.summary import summary_of
from pathing.view.drawing.survey import survey_of
from scene import Scene, SceneObject
from scene.bake_input import as_scanned
from scene.settings import is_other_method
from scene.support.arrays import Bools, Floats

CUT_ENTRY = LegendLine(palette.CUT, "inside of what is cut")
THIN_LINE = LegendLine(palette.NO_SWATCH, "Thin line: a route, hidden")
_FAR = 60  # Cells across, beyond which one block is too small to find and gets a dot as well.
_MOST_NAMED, _MOST_DOTTED = 12, 60  # Agents.
_UP = np.array([0, 1, 0])
_LEGEND_ORDER = ("ends", "agents", "routes", "replay", "marks", "cells", "scenery", "cut")


class Drawing:
    """One panel of a picture. Each `set_` method replaces one aspect of it, and redoes only what differs.

    Every position is in the scene's own coordinates. Set the grid before whatever stands on it.
    """

    def __init__(self) -> None:
        self.parts: dict[str, Part] = {}
        self.scene: Scene | None = None
        self.grid: Grid | None = None
        self.cells: Cells | None = None  # The grid's.
        self.bake: NavMesh | None = None  # One that is drawn, and so must be in view.
        self.routes: tuple[Route, ...] = ()
        self.route_names: tuple[str, ...] = ()  # For the legend, if the routes have any.
        self.teaches = True  # Whether a route that falls short is drawn with its lesson.
        self.lesson = Lesson()
        self.cautions: tuple[str, ...] = ()
        self.route_colors: Sequence[str] = palette.ROUTES
        self.end_names = ("player", "target")
        self.color_by: ColorBy = None
        self.replay: Replay | None = None
        self.simulation: Simulation | None = None  # The one that a page plays.
        self.step = 0
        self.title = self.footnote = ""
        self.scale: Scale | None = None
        self.is_compact = False  # For a small panel, whose routes are bands.
        self.is_still = False  # Whether its cut and its step stay as they are, so that its legend may leave more out.
        self.fill = (0.94, 0.88)  # The shares of the width and the height that the level takes when it is framed.
        self.also_framed: list[Floats] = []  # Points that other panels need in view.
        self.cutaway: Cutaway | None = None  # Where it may be cut. None when there is nothing to cut.
        self.below = WHOLE  # The height of the cut.
        self.subjects: Floats = np.empty((0, 3))  # What the first view must show, if not the routes and their ends.
        self.shape: cell_shapes.Shape | None = None  # The cells'.
        # What says where floors and roofs are: the grid's cells, or with no grid those of a scan that is not drawn.
        self.survey: Cells | None = None
        self.has_storeys = False
        self._status: str | None = None
        self._entries: dict[str, Sequence[LegendLine]] = {}
        self._coloring: Coloring | None = None
        self._marks: dict[str, tuple[Bools | Indices, LegendLine]] = {}
        self._ends: tuple[ArrayLike | None, ArrayLike | None] = (None, None)
        self._end_states: dict[str, object] = {}
        self._tints: dict[str, dict[SceneObject, str]] = {}
        self._scenery: Scenery | None = None

    def fork(self) -> "Drawing":
        """A copy to draw more on. It shares the colliders, so it must not be given another scene or a highlight."""
        twin = copy.copy(self)
        vars(twin).update({name: dict(value) for name, value in vars(self).items() if isinstance(value, dict)})
        return twin

    def put(self, name: str, part: Part | None, *entries: LegendLine) -> None:
        """Show a part and its lines of the legend in place of the last of that name. None takes it away."""
        if part is None or not len(part.indices):
            self.parts.pop(name, None)
            self._entries.pop(f"part {name}", None)
        else:
            self.parts[name], self._entries[f"part {name}"] = part, entries

    def set_grid(self, grid: Grid) -> None:
        """Draw a grid's cells, and the scene that it was scanned from."""
        old, cells = self.grid, grid._inner.cells
        self.grid = grid
        self.cells = self.survey = cells
        moved = old is None or old._inner.layout != cells.layout or old.settings.center != grid.settings.center
        renumbered = old is None or moved or not old._inner.cells.numbered_as(cells)
        if old is None or renumbered or not cell_shapes.same_shape(old._inner.cells, cells):
            self.shape = cell_shapes.shape_of(cells)
            self.put("slab", cell_shapes.slab(grid.settings) if cells.height is None else None)
        if moved:
            self._scenery = None
        if renumbered:
            self._marks, self.replay, self.has_storeys = {}, None, has_storeys(cells)
        if old is None or old._inner.cells is not cells:
            arrows, entries = link_arrows(cells)
            self.put("links", arrows, *entries)
        self._paint()
        if grid.scene is not None:
            self.set_scene(grid.scene)

    def set_scene(self, level: Scene) -> None:
        """Draw a scene's colliders. Objects that it shares with the last scene cost nothing."""
        self.scene = level = as_scanned(given := level, (self.grid or level).settings)
        if self.grid is None:
            self.survey = survey_of(given)
            self.has_storeys = has_storeys(self.survey)
        rules = self._rules(level)
        if self._scenery is None or self._scenery.rules != rules:
            self._scenery = Scenery(rules)
        self._scenery.update(level.objects, self.survey)
        self._put_scenery(self._scenery)
        self.set_cut(self.below)
        if self.grid is None:
            self.put("slab", None if rules.flat_height is None else cell_shapes.slab(fitted(level, level.settings)))

    def open_up(self, below: float | None) -> None:
        """Find where the level may be cut, and cut it: at `below`, or else so that what is drawn so far can be seen."""
        self.cutaway = cutaway_of(self.survey, self.scene, below, self.bake.vertices if self.bake else None)
        if below is None and self.cutaway is not None and self.survey is not None:
            below = first_cut(self.cutaway, self.survey, self.scene, self.in_question())
        self.set_cut(WHOLE if below is None else below)

    def set_cut(self, below: float) -> None:
        """Leave out all that is higher than `below` metres. Whatever shows the parts cuts them, at `cut_plane`."""
        self.below = below
        scenery = None if below == WHOLE else self._scenery
        faces, edges = scenery.cut_parts(self.cut_plane, self.survey) if scenery else (None, None)
        self.put("cut faces", faces)
        self.put("cut edges", edges)
        self._entries["cut"] = [CUT_ENTRY] * ("cut faces" in self.parts)
        self._name_scenery()
        if self.is_still and self.cells is not None:
            self._entries["part links"] = link_arrows(self.cells, self.cut_plane)[1]
            self._paint()

    def set_coloring(self, coloring: ColorBy | Coloring) -> None:
        """Colour the cells by one of `coloring.COLORINGS`, by values, or with given colours. None is plain grey."""
        self._coloring = coloring if isinstance(coloring, Coloring) else None
        self.color_by = None if isinstance(coloring, Coloring) else checked_coloring(coloring)
        self._paint()

    def mark_cells(self, name: str, which: Bools | Indices, color: str) -> None:
        """Colour some cells, blocked or not, given by number or as a mask. `name` goes in the legend."""
        self._marks[name] = which, LegendLine(color, name)
        self._paint()

    def mark_costs(self, are_covered: bool) -> None:
        """Put a dark corner on each cell that costs more, for when a search's colours cover its shade."""
        dear = [entry for entry in self.cell_colors().entries if entry.color == palette.DEAR] if are_covered else []
        self.put("cost marks", cell_shapes.dear_corners(self.cells) if dear and self.cells else None, *dear)

    def set_routes(self, routes: Iterable[Route]) -> None:
        """Draw routes, each in its own colour."""
        old, self.routes = self.routes, tuple(routes)
        if self.routes != old:
            self.lesson = lesson_from(self.routes[0]) if len(self.routes) == 1 and self.teaches else Lesson()
        searching = self.replay is not None and self.step < self.replay.steps
        solid, line = (
            (None, None) if searching else route_parts(self.routes, self.route_colors, cubes=not self.is_compact)
        )
        self.put("routes", None if self.replay else solid)
        is_plain = self.cells is not None and cell_shapes.has_cubes(self.cells) and not self.has_storeys
        may_be_hidden = bool(self.scene and self.scene.objects) and not self.replay
        self.put("route lines", None if self.replay and is_plain else line, *[THIN_LINE] * may_be_hidden)
        marks = lessons.lesson_parts(self.routes[0], self.lesson) if self.routes and not searching else {}
        for name in lessons.NAMES:
            self.put(name, *marks.get(name, (None,)))
        self._entries["routes"] = route_entries(self.routes, self.route_colors, self.route_names)
        if searching and self.is_still:
            self._entries["routes"] = []
        if self.replay and len(self.routes) == 1:
            self._entries["routes"] = [entry._replace(color=palette.ON_ROUTE) for entry in self._entries["routes"]]

    def set_ends(
        self, player: ArrayLike | None, target: ArrayLike | None, *, walking: bool = False, are_met: bool = False
    ) -> None:
        """Stand the red and the yellow block on the cells at these positions, or at (n, 3) of them.

        `walking` is as for `feet`, and says so of the player. Ends that agents meet are frames, to hide nobody.
        """
        self._ends = player, target
        unit, entries = self.unit, []
        for name, color, where in (("player", palette.PLAYER, player), ("target", palette.TARGET, target)):
            spots = np.array([] if where is None else where, np.float64).reshape(-1, 3)
            stays = not (walking or are_met or any(isinstance(route, MeshRoute) for route in self.routes))
            spots = cell_shapes.centred(self.cells, spots) if stays and self.cells is not None else spots
            feet = self.feet(spots, walking=walking and name == "player")
            entries += [LegendLine(color, self.end_names[name == "target"])] * bool(len(feet))
            is_flat = self.replay is not None or (are_met and not (walking and name == "player"))
            state = (feet.tolist(), unit, is_flat, self._is_far, self.has_storeys)
            if self._end_states.get(name) != state:
                self._end_states[name] = state
                # In a replay a block would hide the cell's numbers.
                self.put(name, rim(feet, unit, color) if is_flat else blocks(feet, 0.96 * unit, 1.8 * unit, color))
                heads = feet if is_flat else feet + _UP * 1.8 * unit
                self.put(f"{name} dot", self._dots(heads, color, 13, always=is_flat and self.replay is None))
                ghost = self.parts.get(name) if self.has_storeys else None  # Seen through the floors over it.
                self.put(f"{name} ghost", ghost and ghost._replace(on_top=True, opacity=0.6))
        self._entries["ends"] = entries

    def set_agents(self, positions: ArrayLike) -> None:
        """Draw a block at each of (n, 3) positions."""
        feet = self.feet(positions)
        self.put("agents", blocks(feet, 0.7 * self.unit, 1.4 * self.unit, palette.AGENT))
        self.put("agent dots", self._dots(feet, palette.AGENT, 7))
        self._entries["agents"] = [LegendLine(palette.AGENT, "agent")] if len(feet) else []

    def set_bodies(self, bodies: Part, feet: Floats, cast: Sequence[LegendLine]) -> None:
        """As `set_agents`, with a shape, a colour and a name for each. The legend names a few, or else none."""
        colors = np.array([palette.rgb(entry.color) for entry in cast])
        spots = self._dots(feet, palette.AGENT, 7) if len(cast) <= _MOST_DOTTED else None
        self.put("agents", bodies)
        self.put("agent dots", spots and spots._replace(colors=colors))
        self._entries["agents"] = (
            cast if len(cast) <= _MOST_NAMED else [LegendLine(cast[0].color, f"{len(cast):,} agents, in many colours")]
        )

    def parts_of(self, items: Iterable[SceneObject]) -> list[Part]:
        """Some of the scene's colliders by themselves."""
        assert self._scenery is not None
        return list(ColliderBatch(items, self._scenery.rules, None).parts.values())

    def set_replay(self, route: Route | None, step: int | None = None) -> None:
        """Show a traced route's search after `step` steps, up to `self.replay.steps`, the default. None ends it."""
        if is_new := route is None or self.replay is None or self.replay.route is not route:
            self.replay = None if route is None else Replay(route)
        last = self.replay.steps if self.replay else 0
        self.step = last if step is None else min(max(step, 0), last)
        self._paint()
        if is_new:
            self.mark_costs(self.replay is not None)
        self.set_routes(self.routes)
        self.set_ends(*self._ends)

    def set_highlight(
        self, items: Iterable[SceneObject], color: str = palette.CULPRIT, label: str = "", *, name: str = "highlight"
    ) -> None:
        """Tint objects, and outline them through whatever hides them. Each `name` is a highlight of its own."""
        self._tints[name] = dict.fromkeys(self._as_drawn(items), color)
        if self._scenery is not None:
            ghost, edges = self._scenery.highlight(self._tints[name], color)
            self.put(name, ghost)
            self.put(f"{name} edges", edges)
            self._entries[f"tint {name}"] = [LegendLine(color, label)] if label and self._tints[name] else []
            self._put_scenery(self._scenery)
            self._name_scenery()

    def set_ghosts(self, items: Iterable[SceneObject], color: str, label: str) -> None:
        """Lay a colour over objects, seen through whatever hides them. Unlike a highlight, it redraws no collider."""
        drawn = [item for item in self._as_drawn(items) if item._inner.solid]
        faces = merged(part for part in self.parts_of(drawn) if part.indices.shape[1] == 3) if drawn else None
        ghost = faces and plain(faces.points, faces.indices, color, on_top=True, opacity=0.3)
        self.put("ghosts", ghost, LegendLine(color, label))

    def set_status(self, text: str | None) -> None:
        """Replace the status, which may have several lines. None goes back to `summary`."""
        self._status = text

    @property
    def coloring(self) -> ColorBy | Coloring:
        return self._coloring or self.color_by

    @property
    def status(self) -> str:
        if self._status is not None:
            return self._status
        step = [self.replay.describe(self.step)] if self.replay else []
        return "\n".join([self.summary, *self.remarks, *step])

    @property
    def remarks(self) -> list[str]:
        """What must be said under the summary for the picture not to mislead."""
        return [*self.cautions, *self.lesson.sentences]

    @property
    def caption(self) -> str:
        """The status, with the height of the cut in its first line."""
        first, newline, rest = self.status.partition("\n")
        return "  ·  ".join(filter(None, (first, describe_cut(self.below)))) + newline + rest

    @property
    def cut_plane(self) -> float:
        """The height at which parts are cut. It clears the cells of a floor that is exactly at `below`."""
        return self.below + 1.1 * (cell_shapes.thickness(self.cells) if self.cells else 0.01 * self.unit)

    @property
    def summary(self) -> str:
        """The grid and the routes in one line."""
        return summary_of(self.grid, self.scene, self.routes, has_bake=bool(self.bake), replays=bool(self.replay))

    @property
    def legend(self) -> list[LegendLine]:
        extras = [name for name in self._entries if name not in _LEGEND_ORDER]
        if self.is_still and self.below != WHOLE:
            parts = {name: self.parts.get(name.removeprefix("part ")) for name in extras}
            extras = [name for name, part in parts.items() if part is None or is_seen(part, self.cut_plane)]
        groups = (self._entries.get(name, ()) for name in (*_LEGEND_ORDER[:3], *extras, *_LEGEND_ORDER[3:]))
        entries = sorted(dict.fromkeys(itertools.chain(*groups)), key=lambda entry: entry.color == palette.NO_SWATCH)
        return entries + (self.replay.key if self.replay else [])

    @property
    def unit(self) -> float:
        """Metres across a cell, or across the agent of a NavMesh."""
        if self.bake and not self.grid:
            return self.bake._inner.marker_width
        owner = self.grid or self.scene
        return cell_shapes.marker_width(owner.settings) if owner else 1.0

    def feet(self, positions: ArrayLike, lift: float = 0.0, *, walking: bool = False) -> Floats:
        """(n, 3) positions, raised or lowered onto the drawn cells, and then `lift` cell widths above them.

        Those of someone `walking` are not lowered where there are links, since they may be on a ladder or falling.
        """
        points = np.array(positions, np.float64).reshape(-1, 3)
        feet = points if self.cells is None else cell_shapes.over(self.cells, points)
        if walking and self.cells is not None and self.cells.links is not None:
            feet[:, 1] = np.maximum(feet[:, 1], points[:, 1])
        return feet + _UP * lift * self.unit

    def in_question(self) -> Floats:
        """(n, 3) points on the cells that the picture is about."""
        if len(self.subjects):
            return self.subjects
        ends = [self.feet(where) for where in self._ends if where is not None]
        return np.vstack([self.subjects, *ends, *(route.points for route in self.routes)])

    def cell_colors(self) -> Coloring:
        """New colours for the cells, with their marks but without the replay."""
        assert self.grid is not None
        given = self._coloring
        coloring = given._replace(texels=given.texels.copy()) if given else colored(self.grid, self.color_by)
        for which, entry in self._marks.values():
            coloring.texels[which] = palette.texel(entry.color)
        return coloring

    @property
    def _is_far(self) -> bool:
        return self.grid is not None and max(self.grid.shape) > _FAR

    def _dots(self, points: Floats, color: str, width: float, *, always: bool = False) -> Part | None:
        """Dots for blocks that are too small to find, or that a floor may hide."""
        is_needed = always or self._is_far or self.has_storeys
        return dots(points, color, width)._replace(leeway=2 * self.unit) if is_needed else None

    def _as_drawn(self, items: Iterable[SceneObject]) -> list[SceneObject]:
        """A scene may be drawn as its twin, whose objects stand for those with their paths and poses."""
        if self.scene is None or not is_other_method((self.grid or self.scene).settings.method):
            return list(items)
        twins = defaultdict(list)
        for twin in self.scene.objects:
            twins[twin.path, id(twin._inner.pose)].append(twin)
        return [twin for item in items for twin in twins.get((item.path, id(item._inner.pose)), [item])]

    def _rules(self, level: Scene) -> RoleRules:
        settings = (self.grid or level).settings
        depth_bias = cell_shapes.depth_bias(self.cells) if self.cells else 0.04 * settings.node_radius
        rules = RoleRules.of(settings, depth_bias, cell_shapes.CUBE_HEIGHT * 2 * settings.node_radius, self.has_storeys)
        return rules._replace(has_cells=self.grid is not None)

    def _put_scenery(self, scenery: Scenery) -> None:
        tints = {item: color for group in self._tints.values() for item, color in group.items()}
        parts = {f"scenery {name}": part for name, part in scenery.parts(tints).items()}
        for name in [*parts, *(name for name in self.parts if name.startswith("scenery ") and name not in parts)]:
            self.put(name, parts.get(name))

    def _name_scenery(self) -> None:
        seen_under = self.cut_plane if self.is_still else WHOLE
        self._entries["scenery"] = self._scenery.entries(seen_under) if self._scenery else []

    def _paint(self) -> None:
        if self.shape is None or self.cells is None:
            return
        texels, entries, self.scale = self.cell_colors()
        marks = [entry for _, entry in self._marks.values()]
        self._entries.update(cells=among(entries, texels), marks=among(marks, texels), replay=())
        if self.replay is not None:
            self.replay.paint(texels, self.step)
            self._entries["replay"] = ENTRIES
        if self.is_still:
            seen = texels[self.cells.heights <= self.cut_plane]
            self._entries.update({name: among(self._entries[name], seen) for name in ("cells", "marks", "replay")})
        if "slab" in self.parts and not self.cells.walkable.all():
            self._entries["cells"] = [*self._entries["cells"], LegendLine(palette.SLAB, "blocked")]
        self.put("cells", self.shape.painted(texels))
