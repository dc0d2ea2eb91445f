"""Grid scripts that stray from the tutorial's, and scripts that only look like one."""

import pickle

import pytest

from pathing import build_grid
from scene.formats.load import load_scene
from tests.support.commands import unwalk
from tests.support.unity import Ref, UnityProject, mask

WALLS, GROUND, PROPS = mask(1 << 8), mask(1 << 9), mask(1 << 3)
MASK, SIZE, RADIUS = {"unwalkableMask": WALLS}, {"gridWorldSize": (6, 4)}, {"nodeRadius": 0.25}
GRID = {"center": (0, 0, 0), "size": (6, 4), "node_radius": 0.25, "unwalkable": ("UnWalk",)}


@pytest.fixture
def scene(tmp_path):
    scene = UnityProject(tmp_path, {3: "Small props", 9: "Ground"}).file("Level.unity")
    for layer in (3, 8, 9):
        scene.cube(layer=layer)
    return scene


def with_script(scene, fields):
    scene.attach(scene.add("Manager"), "MonoBehaviour", **fields)
    return scene.load()


@pytest.mark.parametrize(
    "fields",
    [
        MASK | SIZE | {"nodeRaidus": 0.25},
        MASK | SIZE | {"Noderaius": 0.25},
        MASK | SIZE | {"radius": 0.25},
        MASK | SIZE | {"halfNodeSize": 0.25},
        MASK | SIZE | {"nodeWidth": 0.5},
        MASK | SIZE | {"nodeGizmoRadius": 0.1, "nodeGradient": 3, "nodeSize": 0.5},
        MASK | SIZE | {"nodeRadius": 0, "nodeDiameter": 0.5},
        MASK | {"boxSize": (1, 1, 1), "gridSize": (6, 4)} | RADIUS,
        MASK | SIZE | RADIUS | {"gridOffset": (0, 0, 0), "walkableMask": mask(0), "wallMask": WALLS},
        {"settings": MASK | SIZE | RADIUS},
    ],
)
def test_other_names_give_the_same_grid(scene, fields):
    level = with_script(scene, fields)
    assert (dict(level.settings), level.warnings) == (GRID, ())


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"walkableMask": GROUND, "collisionMask": WALLS} | SIZE | RADIUS, "--ground Ground"),
        ({"passable": GROUND, "impassable": WALLS} | SIZE | RADIUS, "--ground Ground"),
        ({"floorLayer": GROUND, "muros": WALLS} | SIZE | RADIUS, "--ground Ground"),
        ({"cannonMask": PROPS, "solidLayers": WALLS} | SIZE | RADIUS, "cannonMask"),
        ({"wallMask": PROPS, "obstacleMask": WALLS} | SIZE | RADIUS, '--unwalkable "Small props,UnWalk"'),
        ({"walkableMask": WALLS} | SIZE | RADIUS, "walkableMask is taken to block"),
        (MASK | {"gridSize": (6, 4), "cellSize": 0.5}, "--size 3,2"),
        (MASK | {"gridSize": (6, 4), "cellRadius": 0.25}, "--size 3,2"),
        (MASK | SIZE | RADIUS | {"gridOrigin": (5, 0, 5)}, "gridOrigin"),
        (MASK | SIZE | {"nodeCheckRadius": 0.4} | RADIUS, "--agent-radius 0.4"),
    ],
)
def test_what_only_the_code_could_settle_is_said(scene, fields, advice):
    level = with_script(scene, fields)
    assert dict(level.settings) == GRID
    (warning,) = level.warnings
    assert "'Manager'" in warning
    assert advice in warning


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"width": 20, "cellSize": 2, "obstacleLayer": PROPS}, '"Small props" --node-radius 1'),
        (MASK | {"cellWidth": 2, "cellHeight": 2}, "no size"),
        (MASK | {"cellSize": (2, 2), "nodeRadius": 1}, "no size"),
        (MASK | {"wallCheckSize": (1, 1), "tileSize": 1}, "no size"),
        (MASK | SIZE | {"resolution": 2}, "no node radius"),
        (SIZE | RADIUS, "--size 6,4 --node-radius 0.25"),
        ({"placementLayer": GROUND, "gridSize": (6, 4), "cellSize": 1}, "no mask of obstacles"),
        ({"data": {"dataString": "UEsD", "cacheStartup": 0}}, "A* Pathfinding Project"),
        ({"astarData": {"data": "504b", "cacheStartup": 0}}, "A* Pathfinding Project"),
    ],
)
def test_a_script_that_is_not_understood_is_named(scene, fields, advice):
    level = with_script(scene, fields)
    assert dict(level.settings) == {"node_radius": 0.5, "unwalkable": ("UnWalk",)}
    (warning,) = level.warnings
    assert "'Manager'" in warning
    assert advice in warning


@pytest.mark.parametrize(
    "fields",
    [
        {"hitMask": PROPS, "boxSize": (1, 1, 1), "projectileRadius": 0.2},
        {"obstacleMask": PROPS, "areaSize": (9, 9), "hostileRadius": 4},
        {"wallMask": PROPS, "wallCheckSize": (1, 1), "radius": 0.2},
        {"gridSize": (6, 4), "cellSize": 64},
    ],
)
def test_other_scripts_are_passed_over(scene, fields):
    level = with_script(scene, fields)
    assert (level.settings.size, level.warnings) == (None, ())


@pytest.mark.parametrize(
    "counts",
    [
        {"gridCountX": 5, "gridCountY": 3},
        {"gridSizeX": 5, "gridSizeY": 9, "gridSizeZ": 3},
        {"width": 5, "height": 3},
        {"numOfRows": 3, "numOfColumns": 5},
        {"cellCount": (5, 3)},
    ],
)
def test_a_script_that_counts_cells_is_followed(scene, counts):
    level = with_script(scene, MASK | counts | {"cellSize": 2})
    assert (level.settings.size, level.settings.node_radius) == ((10, 6), 1)
    (warning,) = level.warnings
    assert "count 5 × 3 cells" in warning


@pytest.mark.parametrize(("wall", "center"), [((9, 0, 5), (5, 0, 3)), ((8, 0, 4), (4, 0, 2)), ((-4, 0, -2), (0, 0, 0))])
def test_the_walls_tell_where_counted_cells_start(tmp_path, wall, center):
    scene = UnityProject(tmp_path).file("Level.unity")
    scene.cube(position=wall)
    assert with_script(scene, MASK | {"width": 5, "height": 3, "cellSize": 2}).settings.center == center


def test_the_likelier_of_two_scripts_is_the_grid(scene):
    scene.attach(scene.add("Builder"), "MonoBehaviour", layers=PROPS, gridSize=(3, 3), cellSize=1)
    assert dict(with_script(scene, MASK | SIZE | RADIUS).settings) == GRID


@pytest.mark.parametrize("fields", [{"gridSize": (6, 4), "cellSize": 0.5}, {"width": 6, "cellSize": 0.5}])
def test_a_doubt_lapses_once_the_user_settles_it(scene, tmp_path, fields):
    level = pickle.loads(pickle.dumps(with_script(scene, MASK | fields)))
    assert set(level.warnings) & set(build_grid(level).warnings)
    assert not set(level.warnings) & set(build_grid(level, size=[3, 2]).warnings)
    assert "--size" in unwalk("scan", level._inner.source).err
    assert "--size" not in unwalk("scan", level._inner.source, "--size", "3,2").err
    (tmp_path / "own.toml").write_text('base = "Assets/Level.unity"\n[grid]\nsize = [3, 2]')
    assert load_scene(tmp_path / "own.toml").warnings == ()


@pytest.mark.parametrize("names", [("StartPosition", "TargetPosition"), ("playerTransform", "endPoint")])
def test_longer_names_for_the_ends(scene, names):
    ends = [Ref(scene.add("Marker", position=(x, 0, 0)).transform) for x in (1, 2)]
    scene.grid(**dict(zip(names, ends, strict=True)))
    level = scene.load()
    assert (level.player, level.target) == ((1, 0, 0), (2, 0, 0))


def test_a_script_that_searches_for_another_object_is_no_agent(scene):
    scene.grid()
    seeker, target = (Ref(scene.add("Marker", position=(x, 0, 0)).transform) for x in (1, 2))
    level = with_script(scene, {"seeker": seeker, "target": target})
    assert (level.player, level.target, level.agents) == ((1, 0, 0), (2, 0, 0), ())
