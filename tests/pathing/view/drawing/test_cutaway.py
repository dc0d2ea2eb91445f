"""Seeing inside: the cut, the cells of every storey, and links."""

import math

import numpy as np
import pytest
import trimesh

from pathing import (
    Grid,
    Scene,
    SceneObject,
    Simulation,
    build_grid,
    check,
    find_path,
    flow_field,
    load_scene,
    plot,
    show,
)
from pathing.cells.links import DROP
from pathing.view.drawing import cell_shapes, palette
from pathing.view.drawing.cutaway import WHOLE, ceilings
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.links import arcs
from pathing.view.drawing.routes import route_line
from pathing.view.drawing.sections import section_of
from pathing.view.results.dispatch import draw
from tests.support.commands import unwalk
from tests.support.levels import box
from tests.support.pictures import near, pixels_of, require_opengl
from tests.support.towers import random_tower, with_links


def drawn(*things, **options):
    drawing = Drawing()
    draw(drawing, things, **options)
    return drawing


def block(low, high):
    return trimesh.creation.box(bounds=[low, high])


def dungeon(*, roof=True):
    """One mesh: a room of 12 x 8 m with a narrow passage off it, and walls whose tops can be stood on."""
    blocks = [block((0, -0.3, 0), (12, 0, 8)), block((12, -0.3, 3), (24, 0, 6))]
    blocks += [block((x0, 0, z0), (x1, 3, z1)) for x0, z0, x1, z1 in [(-1, -1, 12, 0), (-1, 8, 12, 9), (-1, 0, 0, 8)]]
    blocks += [block((12, 0, 2), (24, 3, 3)), block((12, 0, 6), (24, 3, 7))]
    blocks += [block((-1, 3, -1), (12, 3.3, 9))] * roof
    level = Scene([SceneObject("Dungeon", mesh=trimesh.util.concatenate(blocks))], player=[3, 0, 3], target=[9, 0, 6])
    return build_grid(level, floor="auto", unwalkable="Default")


def test_the_tower_shows_off_its_storeys_and_passes_its_checks(tower):
    assert [(link.name, link.kind) for link in tower.links] == [("Ladder", "link"), (None, "drop")]
    assert {0, 3, 6} <= set(tower.points[:, 1].round(6))
    assert check("tower") and not tower._inner.grid.warnings


def test_the_keys_stop_once_over_each_floor_that_has_something_above(tower):
    cutaway = drawn(tower).cutaway
    assert cutaway.storeys == (1.4, 4.4, WHOLE)
    assert [cutaway.stepped(2, up) for up in (False, True)] == [1.4, 4.4]
    assert (cutaway.stepped(1.4, up=False), cutaway.stepped(WHOLE, up=True)) == (1.4, WHOLE)
    assert [cutaway.at_share(cutaway.share_of(height)) for height in cutaway.notches] == list(cutaway.notches)


def test_the_first_view_takes_off_only_a_roof_that_hides_the_route(tower):
    grid = tower._inner.grid
    assert drawn(tower).below == WHOLE
    assert drawn(find_path(grid, (-5, 0, -6), (-5, 0, 5))).below == 1.4
    assert drawn(find_path(grid, (-5, 0, -6), (-5, 3, 5))).below == 4.4
    assert drawn(find_path(grid, (-5, 0, -6), (6, 0, -8))).below == WHOLE
    assert drawn(find_path(grid, (-5, 0, -6), (-5, 0, 5)), below=math.inf).below == WHOLE


def test_a_level_without_storeys_is_cut_only_when_asked(tutorial):
    assert drawn(*tutorial).cutaway is None
    assert drawn(tutorial[0], below=0.5).cutaway.storeys == (0.5, WHOLE)
    assert drawn(*tutorial, below=0.5).caption.endswith("cut at y = 0.5 m")


@pytest.mark.parametrize(
    ("below", "cause"), [(math.nan, "below"), ("high", "below"), (-math.inf, "below"), (-9, "nothing")]
)
def test_a_bad_height_is_refused(tower, tmp_path, below, cause):
    with pytest.raises(ValueError, match=cause):
        show(tower, html=tmp_path / "page.html", below=below)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["view", "explain", "check", "compare"])
def test_commands_pass_the_height_on(command, tmp_path):
    assert unwalk(command, "tutorial", "--below", "0.75", "--html", tmp_path / "page.html").status == 0
    assert "cut at y = 0.75 m" in (tmp_path / "page.html").read_text()
    assert "--below takes a height" in unwalk(command, "tutorial", "--below", "nan").err


def test_a_cut_without_a_picture_is_refused():
    ran = unwalk("check", "tutorial", "--below", "1")
    assert ran.status == 2 and "needs --screenshot" in ran.err and not ran.out


def test_a_cut_uncovers_cells_closes_solids_and_dims_the_target(look, tower):
    camera = look(tower, color_by="height", size=(700, 480))
    under_the_gallery, in_the_pier = (-5.25, 0.05, 0.25), (8.25, 1.4, 5.25)
    bright = near(camera.pixels, palette.TARGET).sum()
    assert not near(camera.at([under_the_gallery]), palette.RAMP[0], 30).any()
    camera.stage.set_cut(1.4)
    camera.shoot()
    assert near(camera.at([under_the_gallery]), palette.RAMP[0], 30).all()
    assert near(camera.at([in_the_pier]), palette.CUT).all()
    assert near(camera.pixels, palette.TARGET).sum() < bright
    red, green, blue = camera.at([(10.25, 4.9, -1.25)])[0].astype(int)
    assert min(red, green) > blue + 80
    camera.stage.set_cut(WHOLE)
    assert near(camera.shoot(), palette.TARGET).sum() == bright


def test_a_floor_at_just_the_height_of_the_cut_is_kept(look, tower):
    camera = look(tower, below=3, size=(700, 480))
    assert near(camera.at([(-5.25, 3.04, 4.75)]), palette.WALKABLE).all()


def test_plot_cuts_too(tower, tmp_path):
    require_opengl()
    plotter = plot(tower, below=1.4)
    plotter.off_screen = True
    plotter.screenshot(tmp_path / "cut.png")
    plotter.close()
    assert near(pixels_of(tmp_path / "cut.png"), palette.CUT, 3).mean() > 0.02


@pytest.mark.parametrize("seed", range(6))
def test_a_section_covers_just_what_is_inside(seed):
    rng = np.random.default_rng(seed)
    meshes = [trimesh.creation.annulus(1, 2, 3), trimesh.creation.icosphere(2, 2), block((-2, -2, -1), (2, 2, 1))]
    mesh = meshes[seed % 3].apply_transform(trimesh.transformations.random_rotation_matrix(rng.random(3)))
    owners = np.zeros(len(mesh.faces), int)
    faces = section_of(np.array(mesh.vertices), np.array(mesh.faces), owners, 0.3, np.array([False]), None).faces
    spots = rng.uniform(-3, 3, (300, 2))
    spokes = faces - spots[:, None, None]
    turns = spokes[..., 0] * np.roll(spokes[..., 1], -1, axis=2) - spokes[..., 1] * np.roll(spokes[..., 0], -1, axis=2)
    covered = ((turns >= -1e-12).all(axis=2) & (turns.sum(axis=2) > 1e-12)).any(axis=1)
    assert covered.any() and covered.tolist() == mesh.contains(np.insert(spots, 1, 0.3, axis=1)).tolist()


def test_a_room_that_is_one_shell_is_outlined_and_not_filled():
    shell = block((0, 0, 0), (8, 3, 8))
    shell.update_faces(shell.face_normals[:, 1] < 0.5)
    grid = build_grid(Scene([SceneObject("Room", mesh=shell)]), floor="auto", unwalkable="Default")
    parts = drawn(grid, below=1.5).parts
    assert "cut faces" not in parts and len(parts["cut edges"].indices) == 4


def test_a_dungeon_opens_with_its_roof_off_its_floors_green_and_fills_the_view(look):
    camera = look(dungeon(), size=(640, 400))
    assert 1 < camera.stage.below < 2
    assert near(camera.at([(6, 0, 7.3), (17.5, 0, 3.7), (17.5, 0, 5.3)]), palette.GROUND).all()
    assert near(camera.at([(6, camera.stage.below, 8.5)]), palette.CUT).all()
    columns = np.flatnonzero(near(camera.pixels[200:], palette.CUT).any(axis=0))
    assert np.ptp(columns) > 0.75 * 640


def test_a_scene_without_a_grid_is_opened_too(look):
    camera = look(dungeon().scene.replace(settings={"floor": "auto", "unwalkable": "Default"}), size=(640, 400))
    assert "cells" not in camera.stage.parts and len(camera.stage.cutaway.storeys) == 2
    assert near(camera.at([(6, 0, 2)]), palette.GROUND).all()


def test_an_agent_on_a_ladder_is_drawn_in_the_air():
    simulation = Simulation(load_scene("tower").replace(player=[-6.75, 3, 1.25]))
    simulation.step(0.4)
    assert 3.5 < simulation.positions[0, 1] < 5.5
    drawing = drawn(simulation)
    assert drawing.parts["player"].points[:, 1].min() == pytest.approx(simulation.positions[0, 1])
    assert drawing.below == WHOLE and drawing.parts["way lines"].on_top  # Its way leads over the top storey.


def test_the_tops_of_walls_do_not_pass_for_floor(look):
    camera = look(dungeon(roof=False), size=(640, 400))
    assert near(camera.at([(5.5, 3.07, 8.5)]), palette.CUT_OFF).all()
    assert near(camera.at([(6.5, 0.07, 1.5)]), palette.WALKABLE).all()


@pytest.mark.parametrize("seed", range(5))
def test_strips_give_each_cell_of_each_storey_its_own_texel(seed, monkeypatch):
    monkeypatch.setattr(cell_shapes, "MOST_CUBES", 0)
    cells = random_tower(seed)._inner.cells
    shape = cell_shapes.shape_of(cells)
    part = shape.painted(np.arange(len(cells), dtype=np.uint32))
    corners, uv = part.points.reshape(-1, 4, 3), part.uv.reshape(-1, 4, 2)
    for cell in np.flatnonzero(cell_shapes.surfaces_of(cells)):
        x, y, z = cells.center(cell)
        offsets = np.array([x, z]) - corners[:, 0, ::2]
        shares = offsets / (corners[:, 2] - corners[:, 0])[:, ::2]
        (quad,) = np.flatnonzero((np.abs(shares - 0.5) < 0.5).all(axis=1) & (np.abs(corners[:, 0, 1] - y) < 1))
        row, column = (uv[quad, 0] + shares[quad, 1] * (uv[quad, 1] - uv[quad, 0])) * shape.size
        assert part.texture[int(row), int(column)] == cell == part.texture.flat[shape.texels_of(cell)]


def test_a_large_grid_shows_marks_on_a_hidden_storey(look):
    grid = build_grid(load_scene("tower"), node_radius=0.1)
    cells, spot = grid._inner.cells, np.array([-5.25, 0, 0.25])
    camera = look(grid, below=1.4, color_by="clearance", size=(700, 480))
    assert not cell_shapes.has_cubes(cells) and cells.at(spot) >= cells.face_count
    assert len(camera.stage.parts["cells"].indices) < len(cells) / 10
    camera.stage.mark_cells("marked", np.linalg.norm(cells.centers(np.arange(len(cells))) - spot, axis=1) < 1, "cyan")
    camera.shoot()
    assert near(camera.at([spot, (-5.25, 0, -1.75)]), "cyan", 60).tolist() == [True, False]


def test_ceilings_are_the_next_surface_up():
    cells = random_tower(3)._inner.cells
    surfaces = np.flatnonzero(cell_shapes.surfaces_of(cells))
    for cell in surfaces:
        others = cells.heights[surfaces[cells.faces_of(surfaces) == cells.faces_of(np.array([cell]))]]
        assert ceilings(cells)[cell] == others[others > cells.heights[cell]].min(initial=np.inf)


def test_a_flow_field_has_arrows_on_every_storey(tower):
    heights = drawn(flow_field(tower._inner.grid, "target")).parts["flow arrows"].points[:, 1]
    assert {0, 3, 6} <= set(np.floor(heights).tolist())


def test_a_route_follows_the_arcs_of_its_links_clear_of_the_floors(tower):
    level, cells = tower._inner.grid.scene, tower._inner.grid._inner.cells
    line, starts = route_line(tower), tower._inner.links.at_cells
    flights = arcs(cells, tower._inner.cells[starts], tower._inner.cells[starts + 1]).reshape(-1, 3)
    assert np.linalg.norm(line - flights[:, None], axis=2).min(axis=1).max() < 1e-9
    assert not level.check_sphere(flights, 0.001, "Floor").any()


def test_an_arrow_is_widest_near_the_cell_that_it_leads_to():
    grid = with_links(Grid.from_array(np.ones((12, 3), bool)), ((10, 1), (1, 1), 1))
    points = drawn(grid).parts["links"].points
    assert points[np.abs(points[:, 2] - 1.5).argmax(), 0] < 3


def test_thousands_of_drops_are_thinned_but_every_edge_keeps_some():
    level = Scene([box("Ground", [0, -0.5, 0], [40, 1, 40], "G"), box("Deck", [0, 1, 0], [30, 2, 30], "G")])
    drawing = drawn(build_grid(level, ground="G", node_radius=0.05, size=(34, 34), max_drop=3))
    count = np.count_nonzero(drawing.cells.links.kind == DROP)
    (text,) = (entry.text for entry in drawing.legend if entry.color == palette.LINKS[DROP])
    assert count > 1000 and text.endswith(f"of {count:,} drawn") and 8 <= int(text.split()[1]) <= 60
    x, _, z = drawing.parts["links"].points.T
    assert all(((side > 14) & (np.abs(along) < 5)).any() for side, along in ((x, z), (-x, z), (z, x), (-z, x)))
