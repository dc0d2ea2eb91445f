"""The public names, their members and the commands' flags change only on purpose."""

import inspect
import re

import pytest

import pathing
from pathing import Scene, SceneObject
from pathing.cli.app import COMMANDS, build_app
from tests.support import DATA, ROOT
from tests.support.towers import with_links

MADE_BY_USERS = ("Scene", "SceneObject", "Replanner", "Simulation")
SEQUENCE_METHODS = ("__len__", "__iter__", "__getitem__")
UNADVERTISED = ("Scene.settings.concerns", "Scene.settings.overridden", "Scene.settings.plain")


def arguments(function):
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    return str(inspect.Signature(bare))


def members(name, kind):
    for member in sorted({*vars(kind), *inspect.get_annotations(kind)}):
        value = getattr(kind, member, None)
        if member in SEQUENCE_METHODS or member == "__bool__":
            yield f"{name}.{member}"
        elif not member.startswith("_"):
            yield f"{name}.{member}{arguments(value) if inspect.isroutine(value) and callable(value) else ''}"


def route_over_a_link():
    grid = with_links(pathing.Grid.from_array([[True, False, True]]), ((0, 0), (0, 2), 1.0))
    return pathing.find_path(grid, (0, 0), (0, 2))


def unnamed_results():
    """A value of each class that users are handed but never import, under the way in which they get it."""
    patrol = {"points": [[0, 0, 9], [1, 0, 9]]}
    walls = [SceneObject(f"Wall{z}", layer="UnWalk", shape="box", position=[0, 0, z], size=[1, 2, 2]) for z in (-2, 2)]
    level = Scene(
        [*walls, SceneObject("Guard", patrol=patrol)],
        player=[-3, 0, 0],
        target=[3, 0, 0],
        settings={"size": [9, 5]},
        agents=[{"position": [-3, 0, 0]}],
        checks=[{}],
    )
    grid = pathing.build_grid(level)
    linked = level.replace(links=[{"from": "player", "to": "target"}])
    shut = pathing.diff(level, level.update("Wall2", position=[0, 0, 0.5], size=[1, 2, 5]))
    explanation = pathing.explain(level)
    return {
        "Comparison[0]": pathing.compare(grid, "player", "target", algorithms=["astar"])[0],
        "Difference.cut_off[0]": shut.cut_off[0],
        "Difference.objects[0]": shut.objects[0],
        "Explanation.blockers[0]": pathing.explain(level, at="Wall2").blockers[0],
        "Explanation.gap": explanation.gap,
        "Explanation.tightest": explanation.tightest,
        "Report.findings[0]": pathing.check(level).findings[0],
        "Route.links[0]": route_over_a_link().links[0],
        "Route.trace": pathing.find_path(grid, "player", "target", trace=True).trace,
        "Scene.agents[0]": level.agents[0],
        "Scene.checks[0]": level.checks[0],
        "Scene.links[0]": linked.links[0],
        "Scene.raycast()": level.raycast([0, 5, 2], [0, -1, 0]),
        "Scene.settings": level.settings,
        "SceneObject.patrol": level["Guard"].patrol,
        "find_paths()": pathing.find_paths(grid, "player", "target"),
    }


def public_surface():
    for name in sorted(pathing.__all__):
        thing = getattr(pathing, name)
        yield name + arguments(thing) if not inspect.isclass(thing) or name in MADE_BY_USERS else name
        if inspect.isclass(thing):
            yield from members(name, thing)
    for name, value in unnamed_results().items():
        assert value is not None, name
        yield from members(name, type(value))
    for name, command in build_app(COMMANDS).commands.items():
        yield f"unwalk {name} {' '.join(sorted(flag for p in command.params for flag in (*p.opts, *p.secondary_opts)))}"


PROMISED = (DATA / "public_surface.txt").read_text().splitlines()
REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


def test_the_public_surface_is_the_one_promised():
    """A line may be added to the file, or gain an optional argument. None may go."""
    assert list(public_surface()) == PROMISED


def test_scene_still_exports_its_own_names():
    import scene

    for name in ("Scene", "SceneError", "SceneObject", "SceneWarning", "load_scene", "save_scene"):
        assert getattr(scene, name) is getattr(pathing, name)


@pytest.mark.parametrize("line", [line for line in PROMISED if "." not in line.replace("()", "").partition("(")[0]])
def test_the_reference_names_it(line):
    words = line.split()[1:] if line.startswith("unwalk ") else [line.partition("(")[0]]
    assert [word for word in words if word not in REFERENCE and (word.startswith("-") or word == words[0])] == []


def promised_members():
    """Each value's members, under the name that the promise gives to the value."""
    found = {}
    for line in PROMISED:
        named = re.fullmatch(r"([\w.]+(?:\[0\]|\(\))?)\.([a-z]\w*)(?:\(.*)?", line)
        if named and ".".join(named.groups()) not in UNADVERTISED:
            found.setdefault(named[1], []).append(named[2])
    return found


@pytest.mark.parametrize(("value", "promised"), promised_members().items(), ids=list(promised_members()))
def test_the_reference_lists_its_members(value, promised):
    """In the table that the value's name heads, or in the row that it begins."""
    entries = re.findall(rf"^\| `{re.escape(value)}(?:\(.*?\))?` .*(?:\n\| ---.*(?:\n\|.*)*)?", REFERENCE, re.M)
    listed = re.findall(r"`(\w+)[`(]", "\n".join(entries))
    assert [member for member in promised if member not in listed] == []
