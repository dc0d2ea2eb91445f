"""Pictures of navmeshes, flow fields, comparisons and audits."""

import numpy as np
import pytest

from pathing import (
    Grid,
    build_grid,
    build_navmesh,
    check,
    compare,
    diff,
    explain,
    find_path,
    flow_field,
    load_navmesh,
    plot,
)
from pathing.view.drawing import palette
from pathing.view.drawing.drawing import Drawing
from pathing.view.results.dispatch import draw, panels_of
from tests.support.bakes import slab, tile_bytes, write_bake
from tests.support.levels import box, doorway
from tests.support.pictures import near, require_opengl


@pytest.fixture(scope="module")
def shut():
    return doorway(3).add(box("大门", [0, 0, 0], [3, 2, 0.8]))


def test_a_navmesh_covers_the_walkable_cells(look, tutorial):
    grid = tutorial[1]
    mesh = build_navmesh(grid)
    camera = look(mesh, size=(800, 640))
    assert near(camera.on(grid.sample(200, seed=0)), palette.NAVMESH, 35).mean() > 0.8
    assert near(camera.pixels, palette.NAVMESH_EDGE, 60).sum() > 1000
    assert len(camera.stage.parts["navmesh"].indices) == len(mesh.triangles)


def test_a_bake_is_drawn_by_area_with_its_links_and_a_route(look, tmp_path):
    tiles = [tile_bytes([slab(1, 1, 4, 9, y=1), slab(6, 1, 9, 9)], areas=[0, 3])]
    mesh = load_navmesh(write_bake(tmp_path / "NavMesh.asset", tiles, [((4, 1, 2), (6, 0, 2), 1, 0)]))
    route = find_path(mesh, (2, 1, 2), (8, 0, 2))
    camera = look(route, size=(800, 640))
    assert near(camera.at([(2.5, 1, 7)]), palette.AREAS[0], 35).all()
    assert near(camera.at([(7.5, 0, 7)]), palette.AREAS[1], 35).all()
    assert near(camera.pixels, palette.ROUTES[0], 40).sum() > 300
    drawing = Drawing()
    draw(drawing, [mesh, route], below=0.5)
    assert [line.text for line in drawing.legend] == ["player", "target", "route", "Walkable", "Area 3", "drop"]
    assert drawing.status.startswith("route 6.24 m, cost 8.47\n2 polygons over 48.0 m²")
    assert len(panels_of([route, load_navmesh(tmp_path / "NavMesh.asset")])) == 2


def test_a_flow_field_darkens_away_from_its_goal_and_points_the_way(look):
    field = flow_field(Grid.from_array(np.ones((9, 4), bool)), (8, 0))
    camera = look(field)
    beside_arrows = camera.at([(x + 0.5, 0.07, 0.85) for x in range(7)]).sum(axis=1, dtype=int)
    assert (np.diff(beside_arrows) > 0).all()
    arrows = camera.stage.parts["flow arrows"].points.reshape(-1, 7, 3)
    middles = (arrows[:, 0] + arrows[:, 4:6].mean(axis=1)) / 2
    cells = camera.stage.grid.cell_at(middles)
    assert len(cells) == 35
    assert np.array_equal(np.sign((arrows[:, 0] - middles)[:, ::2].round(6)), field.direction[tuple(cells.T)])


def test_a_comparison_has_linked_panels_with_what_each_explored(tutorial):
    require_opengl()
    rows = compare(tutorial[1], "player", "target", algorithms=["astar", "dijkstra", "jps"], moves=4)
    plotter = plot(rows)
    try:
        plotter.off_screen = True
        panels = np.array_split(plotter.screenshot(window_size=(1200, 400))[:-80], 2, axis=1)
        assert all(renderer.GetActiveCamera() is plotter.camera for renderer in plotter.renderers)
    finally:
        plotter.close()
    astar, dijkstra = (near(panel, palette.CLOSED).sum() for panel in panels)
    assert astar / dijkstra == pytest.approx(len(rows["astar"].explored) / len(rows["dijkstra"].explored), abs=0.1)


@pytest.mark.parametrize("audit", [explain, check])
def test_the_object_in_the_way_is_highlighted(look, shut, audit):
    result = audit(shut)
    (culprit,) = explain(shut).remove
    camera = look(result)
    tops = {"大门": (1.2, 1, 0.2), "West": (-3.5, 2, 0), "East": (3.5, 2, 0)}
    assert near(camera.at([*tops.values()]), palette.CULPRIT, 50).tolist() == [name == culprit for name in tops]
    assert (palette.CULPRIT, repr(culprit)) in camera.stage.legend
    assert f"Removing {culprit!r}" in camera.stage.footnote


def test_the_cell_asked_about_and_the_tightest_spot_are_ringed(look, shut):
    camera = look(explain(shut, at=(1, 0, 0)), size=(1000, 600))  # With room for the legend.
    assert near(camera.at([(1.5, 0.07, 0), (1, 0.07, -0.5)]), palette.SPOT, 40).all()
    found = explain(doorway(2.4, at=0.3))
    ring = look(found).stage.parts["tightest spot"].points[:48]
    assert np.linalg.norm((ring - found.tightest.position)[:, ::2], axis=1) == pytest.approx(found.tightest.clearance)


def test_a_difference_has_two_colours(look):
    old = doorway(3).add(box("Pole", [-3, 0, 2], [0.1, 0.1, 0.1]))
    change = diff(old, old.update("Pole", position=[3, 0, -2]))
    camera = look(change)
    corner = np.array([0.3, 0.07, 0.3])
    for mask, color in ((change.opened, palette.OPENED), (change.closed, palette.CULPRIT)):
        assert near(camera.at(change.new.center_of(np.argwhere(mask)) + corner), color).tolist() == [True]


def test_audits_of_odd_things_still_draw(look, shut, tmp_path):
    grid = build_grid(shut)
    for result in (explain(grid, at=(99, 0, 0)), explain(grid, (0, 0), (40, 40)), diff(shut, shut)):
        stage = look(result).stage
        assert [stage.title, stage.status] == repr(result).splitlines()[:2]
    with pytest.raises(ValueError, match="nothing to draw"):
        plot(check(tmp_path / "missing.toml"))
