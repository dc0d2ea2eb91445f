import numpy as np
import pytest

from pathing import build_grid, diff, find_path
from pathing.audit.diff.difference import difference_json
from pathing.grid import with_arrays
from tests.support.levels import BARE, STACKED, box, ramp, slab, two_storeys
from tests.support.towers import all_costs, random_tower

LADDER = {"name": "Ladder", "from": [-1.25, 0, 0.25], "to": [1.25, 3, 0.25]}
STILL = {"size": [18, 8], "center": [0, 0, 0]}
both_kinds = pytest.mark.parametrize("kind", [BARE, STACKED])


def surfaces(level):
    return set(map(tuple, build_grid(level).surfaces.round(3).tolist()))


@both_kinds
@pytest.mark.parametrize("seed", range(6))
def test_the_counts_are_the_surfaces_that_differ_on_any_storey(kind, seed):
    random = np.random.default_rng(seed)
    places = [[random.uniform(1, 7), random.choice([0.5, 3.5]), random.uniform(-2, 2)] for _ in range(2)]
    old = two_storeys(slab("Crate", places[0], [1.5, 1, 1.5]), kind=kind, **STILL)
    new = old.update("Crate", position=places[1]) if seed % 2 else old.remove("Crate")
    found = diff(old, new)
    counts = len(surfaces(new) - surfaces(old)), len(surfaces(old) - surfaces(new))
    assert (difference_json(found)["opened"], difference_json(found)["closed"]) == counts
    assert [(one.object, one.opened, one.closed) for one in found.objects] == [("Crate", *counts)]
    assert not diff(old, old)


def test_a_change_upstairs_is_found_although_the_masks_show_the_face():
    old = two_storeys(**STILL)
    found = diff(old, old.add(slab("Post", [4, 4, 0], [0.1, 2, 0.1])))
    assert (bool(found), found.closed.any(), found.objects[0].closed) == (True, False, 4)
    assert "\n0 cells became walkable, and 4 stopped" in str(found)


@both_kinds
def test_a_ramp_that_goes_cuts_off_the_deck(kind):
    old = two_storeys(ramp(), kind=kind, **STILL)
    found = diff(old, old.remove("Ramp"))
    assert [(area.position[1], area.holds) for area in found.cut_off] == [(pytest.approx(3), ("target",))]
    assert [one.object for one in found.objects] == ["Ramp"]
    assert diff(old.remove("Ramp"), old).joined == found.cut_off
    assert not diff(old.replace(links=[LADDER]), old.remove("Ramp").replace(links=[LADDER])).cut_off


@both_kinds
def test_a_doorstep_changes_nothing(kind):
    old = two_storeys(kind=kind, **STILL)
    assert not diff(old, old.add(slab("Step", [-4, 0.1, 0], [2, 0.2, 2])))


@both_kinds
def test_links_that_come_go_or_turn_round(kind):
    bare = two_storeys(kind=kind)
    up, down = bare.replace(links=[LADDER]), bare.replace(links=[{"from": LADDER["to"], "to": LADDER["from"]}])
    found = diff(up, bare)
    assert (bool(found), found.cut_off[0].holds, found.joined) == (True, ("target",), ())
    assert "Closed: the link 'Ladder' from (-1.25, 0, 0.25) to (1.25, 3, 0.25)" in str(found)
    assert diff(down, up).joined == found.cut_off
    assert (bool(diff(bare, down)), diff(bare, down).joined) == (True, ())


def test_a_pane_that_bars_drops_is_blamed():
    old = two_storeys(kind=STACKED, max_drop=4, size=[16, 6], center=[0, 0, 0])
    new = old.add(box("Pane", [-0.1, 4, 0], [0.02, 2, 6]))
    assert not find_path(build_grid(new), "target", "player")
    found = diff(old, new)
    assert [one.object for one in found.objects] == ["Pane"]
    assert "drops, as from" in str(found)


@pytest.mark.parametrize("seed", range(20))
def test_whatever_the_largest_region_no_longer_reaches_is_cut_off(seed):
    old = random_tower(seed, most=5, links=12)
    cells, regions = old._inner.cells, old._inner.graph().regions
    new = with_arrays(old, links=cells.links.where(slice(None, None, 2)))
    home = np.flatnonzero(regions == np.bincount(regions[regions >= 0]).argmax())[0]
    lost = np.isfinite(all_costs(old)[home]) & np.isinf(all_costs(new)[home])
    assert sum(area.cells for area in diff(old, new).cut_off) == lost.sum()
