import hashlib
import os
import shutil
import subprocess

import pytest

from pathing import SceneError, build_grid, diff, load_scene
from pathing.audit.diff.revision import load_revision
from scene.errors import SceneWarning
from tests.support import SHARED, needs_shared
from tests.support.commands import unwalk

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and a shell")

LEVEL = '[grid]\nsize = [9, 9]\n[[objects]]\nname = "Wall"\nlayer = "UnWalk"\nmesh = "{}"\n'


def wall(x):
    return f"v {x} -1 -1\nv {x} 1 -1\nv {x} 1 1\nv {x} -1 1\nf 1 2 3 4\n"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def committed(folder, files=None):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, newline="")
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Level"]):
        git(folder, *arguments)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def repository(tmp_path):
    files = {
        "levels/a level é.toml": 'base = "base.toml"\n',
        "levels/base.toml": LEVEL.format("..\\\\Models/WALL.obj"),
        "models/wall.obj": wall(1),
    }
    committed(tmp_path, files).joinpath("models/wall.obj").write_text(wall(3))
    return tmp_path


def test_the_old_level_has_its_old_base_and_model_and_nothing_is_touched(repository, monkeypatch):
    before = contents(repository)
    monkeypatch.chdir(repository / "levels")
    ran = unwalk("diff", "--against", "HEAD", "a level é.toml", "--json")
    assert (ran.status, ran.err, ran.json["opened"], ran.json["objects"][0]["what"]) == (1, "", 3, "reshaped")
    assert contents(repository) == before
    committed(repository)
    assert [bool(diff("base.toml", against=revision)) for revision in ("HEAD", "HEAD~1")] == [False, True]


@pytest.mark.parametrize(
    "revision", ["--output=made", "-h", "", "nowhere", "^HEAD", "HEAD..HEAD", "HEAD:models/wall.obj"]
)
def test_what_is_no_revision_is_refused(repository, revision):
    before = contents(repository)
    ran = unwalk("diff", f"--against={revision}", repository / "levels" / "base.toml")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert contents(repository) == before


def test_errors_name_the_users_files(repository):
    (repository / "new.toml").write_text(LEVEL.format("later.obj"))
    (repository / "later.obj").write_text(wall(1))
    with pytest.raises(SceneError, match=r"that revision has no 'new\.toml'"):
        diff(repository / "new.toml", against="HEAD")
    committed(repository, {".gitignore": "later.obj"})
    with pytest.raises(SceneError, match=r"new\.toml at HEAD: .*later\.obj.*no such file") as raised:
        diff(repository / "new.toml", against="HEAD")
    assert "unwalk-" not in str(raised.value)


def test_a_file_that_is_in_no_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    (tmp_path / "level.toml").write_text("[grid]\n")
    with pytest.raises(SceneError, match="not in a git repository"):
        diff(tmp_path / "level.toml", against="HEAD")


def test_a_model_outside_the_repository_is_borrowed_with_a_warning(tmp_path):
    (tmp_path / "wall.obj").write_text(wall(1))
    committed(tmp_path / "game", {"level.toml": LEVEL.format("../wall.obj")})
    with pytest.warns(SceneWarning, match="no old version of .*wall.obj"):
        assert not diff(tmp_path / "game" / "level.toml", against="HEAD")


def test_a_model_in_the_local_lfs_store(tmp_path):
    oid = hashlib.sha256(wall(1).encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(wall(1))}\n"
    committed(tmp_path, {"level.toml": LEVEL.format("wall.obj"), "wall.obj": pointer})
    (tmp_path / "wall.obj").write_text(wall(1))
    git(tmp_path, "remote", "add", "studio", tmp_path)
    commit = subprocess.check_output(["git", "-C", tmp_path, "rev-parse", "HEAD"], text=True).strip()
    with pytest.raises(SceneError, match=f"LFS pointer.*; run `git lfs fetch studio {commit}`$"):
        diff(tmp_path / "level.toml", against="HEAD")
    (store := tmp_path / ".git/lfs/objects" / oid[:2] / oid[2:4]).mkdir(parents=True)
    (store / oid).write_text(wall(1))
    assert not diff(tmp_path / "level.toml", against="HEAD")


@needs_posix
def test_a_linked_folder_and_a_submodule(tmp_path):
    committed(tmp_path / "art", {"wall.obj": wall(1)})
    (tmp_path / "models").symlink_to("art")
    committed(tmp_path, {"level.toml": LEVEL.format("models/wall.obj")})
    committed(tmp_path / "art", {"wall.obj": wall(3)})
    assert diff(tmp_path / "level.toml", against="HEAD").opened.sum() == 3


@needs_posix
def test_no_filter_or_hook_runs(repository):
    committed(repository, {".gitattributes": "* filter=mark diff=mark\n"})
    command = f"touch '{repository / 'ran'}'; cat"
    for key in ("filter.mark.smudge", "filter.mark.clean", "diff.mark.textconv", "core.fsmonitor", "core.pager"):
        git(repository, "config", key, command)
    assert diff(repository / "levels" / "base.toml", against="HEAD~1")
    assert not (repository / "ran").exists()


@needs_shared
@pytest.mark.parametrize("project", ["ludum-dare-46", "lague-boids"])
def test_a_unity_scene_comes_with_its_prefabs_models_and_settings(project, tmp_path):
    folder = committed(shutil.copytree(SHARED / "unity" / "projects" / project, tmp_path / project))
    (scene,) = folder.rglob("*.unity")
    present = load_scene(scene)
    for name in ("Assets", "ProjectSettings"):
        shutil.rmtree(folder / name)
    old = load_revision(str(scene), "HEAD")
    assert [(o.path, o.layer, o.world_position) for o in old.objects] == [
        (o.path, o.layer, o.world_position) for o in present.objects
    ]
    assert (build_grid(old).walkable == build_grid(present).walkable).all()
    assert len(old.warnings) == len(present.warnings)
