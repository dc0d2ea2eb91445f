"""Sphere, body and ray queries against their plain twins."""

import numpy as np
import pytest
import trimesh

from pathing import Scene, SceneObject
from scene.physics import probes
from tests.support.twins import KINDS, box, gaps, least_gaps, random_object, random_scene


@pytest.mark.parametrize("seed", range(8))
def test_spheres_overlap_what_the_twin_says(seed):
    rng, level = np.random.default_rng(seed), random_scene(seed)
    points, radius = rng.uniform(-1, 1, (200, 3)) * (8, 2, 8), rng.choice([0.05, 0.5, 2])
    expected = np.array([gaps(item, points) <= radius for item in level.objects]).T
    assert 0 < expected.any(axis=1).sum() < len(points)
    assert (level.check_sphere(points, radius, "unwalk") == expected.any(axis=1)).all()
    found = [[item.name for item in hits] for hits in level.overlap_sphere(points, radius, ["UnWalk"])]
    assert found == [[f"o{n}" for n in np.flatnonzero(row)] for row in expected]


@pytest.mark.parametrize("kind", KINDS)
def test_a_swept_capsule_is_as_near_as_its_nearest_point(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    level = Scene([random_object(rng, "It", kind, spread=0)])
    feet, moves = rng.uniform(-3, 2, (40, 3)), rng.uniform(-2, 2, (40, 3)) * rng.integers(0, 2, (40, 3))
    along, up = np.mgrid[0:1:25j, 0:1.2:13j].reshape(2, -1, 1)
    for row, _, gap in probes.contacts(level._inner.index, None, feet, 50, rise=1.2, moves=moves):
        samples = feet[row] + along * moves[row] + up * (0, 1, 0)
        nearest = min(sample_gap for *_, sample_gap in probes.contacts(level._inner.index, None, samples, 50))
        assert nearest - 0.1 <= gap <= nearest + 1e-9


@pytest.mark.parametrize(("radius", "touches"), [(0.5, True), (0.499999, False)])
def test_a_body_that_slides_along_a_wall_touches_it(radius, touches):
    level = Scene([box("Wall", [1, 0, 0], [1, 9, 1], rotation=[0, 90, 0])])
    hit = probes.touching(
        level._inner.index, None, np.array([[0, 0, -2.0]]), radius, rise=1, moves=np.array([[0, 0, 5.0]])
    )
    assert hit.tolist() == [touches]


@pytest.mark.parametrize("seed", range(8))
def test_a_ray_stops_on_the_first_surface(seed):
    rng, level = np.random.default_rng(seed), random_scene(seed, count=8)
    origins = rng.uniform(-9, 9, (60, 3))
    origins = origins[least_gaps(level.objects, origins) > 0]
    directions = (
        rng.choice([item.position for item in level.objects], len(origins))
        + rng.normal(0, 0.7, origins.shape)
        - origins
    )
    hits = level.raycast(origins, directions)
    assert 10 < hits.hit.sum() < len(origins)
    for row in np.flatnonzero(hits.hit):
        assert gaps(hits.object[row], hits.point[[row]]) < 1e-6
        assert hits.normal[row] @ directions[row] < 0
        assert np.linalg.norm(hits.normal[row]) == pytest.approx(1)
    # Nothing lies on the way, by the swept test, which knows nothing of rays.
    ways = directions / np.linalg.norm(directions, axis=1, keepdims=True) * (hits.distance.clip(max=50)[:, None] - 1e-4)
    assert not probes.touching(level._inner.index, None, origins, 0.0, moves=ways).any()


def test_rays_honour_layers_distance_and_insides():
    ball = trimesh.creation.icosphere(1)
    level = Scene([box("Crate", [0, 2, 0], [1, 1, 1]), SceneObject("Ball", layer="Toy", mesh=ball, collider="convex")])
    assert level.raycast([0, 5, 0], [0, -9, 0]).distance == 2.5
    assert level.raycast([0, 5, 0], [0, -1, 0], "Toy").object.name == "Ball"
    assert level.raycast([0, 2, 0], [0, -1, 0]).object.name == "Ball"
    assert not level.raycast([0, 0, 0], [0, -1, 0])
    assert level.raycast([0, 5, 0], [0, -1, 0], max_distance=2.5)
    missed = level.raycast([0, 5, 0], [0, -1, 0], max_distance=2.4)
    assert (bool(missed), missed.distance, missed.object) == (False, np.inf, None)


@pytest.mark.parametrize("flipped", [[], [0, 5]])
def test_a_solid_mesh_holds_points_under_its_edges_whatever_its_winding(flipped):
    cube = trimesh.creation.box([4, 4, 4])
    faces = cube.faces.copy()
    faces[flipped] = faces[flipped, ::-1]
    level = Scene([SceneObject("Cube", vertices=cube.vertices, faces=faces, collider="solid")])
    inside = [[0, 0, 0], [1, 0, 1], [1, 0, -1]]
    assert level.check_sphere([*inside, [0, -3, 0], [2, -3, 2], [2, -3, 0]], 0.1).tolist() == [True] * 3 + [False] * 3


def test_overlapping_shells_of_one_solid_mesh_are_inside_where_they_overlap():
    shells = trimesh.creation.box([4, 4, 4]) + trimesh.creation.box([6, 2, 2])
    assert Scene([SceneObject("Both", mesh=shells, collider="solid")]).check_sphere([0, 0, 0], 0.1) is True


def test_an_open_mesh_cannot_be_solid_and_says_so():
    item = SceneObject("Lid", layer="UnWalk", vertices=np.eye(3), faces=[[0, 1, 2]], collider="solid")
    assert "'Lid' has a solid collider but is not closed" in Scene([item]).warnings[0]
    mended = Scene([item]).update("Lid", collider="surface")
    assert (mended.warnings, mended.update("Lid", collider="solid").warnings) == ((), Scene([item]).warnings)


def test_the_hull_of_a_flat_mesh_fills_its_notch():
    points = [[0, 0, 0], [4, 0, 0], [1, 0, 1], [0, 0, 4]]
    keys = {"vertices": points, "faces": [[0, 1, 2], [0, 2, 3]]}
    hits = [Scene([SceneObject(collider=c, **keys)]).check_sphere([1.9, 0, 1.9], 0.1) for c in ("surface", "convex")]
    assert hits == [False, True]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda level: level.check_sphere([0, 0], 1), r"shape \(3,\) or \(n, 3\), not \(2,\)"),
        (lambda level: level.check_sphere([[0, 0, 0], [0, np.nan, 0]], 1), "center 1 is not finite"),
        (lambda level: level.check_sphere([0, 0, 0], -1), "radius must be 0 or more"),
        (lambda level: level.overlap_sphere([0, 0, 0], 1, 8), "a layer's name"),
        (lambda level: level.raycast([0, 0, 0], [0, 0, 0]), "no length"),
        (lambda level: level.raycast(np.ones((2, 3)), np.ones((3, 3))), r"\(2, 3\) but direction has shape \(3, 3\)"),
    ],
)
def test_bad_queries_name_their_cause(ask, cause):
    with pytest.raises(ValueError, match=cause):
        ask(random_scene(0))


def test_nothing_to_ask_or_nothing_to_hit():
    assert random_scene(0).check_sphere(np.empty((0, 3)), 1).shape == (0,)
    assert (Scene().check_sphere([0, 0, 0], 1), Scene().overlap_sphere([0, 0, 0], 1)) == (False, [])
    assert not Scene().raycast([0, 0, 0], [0, 1, 0])
