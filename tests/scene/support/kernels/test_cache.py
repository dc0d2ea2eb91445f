import errno
import os
import time
from pathlib import Path

import numpy as np
import pytest

from scene.support.kernels import cache, compile_from_now_on, notices
from scene.support.kernels.definition import Definition
from tests.scene.support.kernels import samples
from tests.support.twin_kernels import anew


@pytest.fixture
def run(new_machine, capsys):
    """Call a kernel as a new process would, check its answer, and return what it said."""
    compile_from_now_on()

    def run(dtype=np.float64):
        notices.say_once.cache_clear()
        values = np.array([1, 2], dtype)
        anew(samples.scale)(values)
        assert values.tolist() == [2, 4]
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:100], lambda data: data[:3000] + bytes(64) + data[3064:]]
)
def test_a_damaged_file_is_compiled_again_and_mended(run, new_machine, damage):
    assert "compiling kernels" in run()
    (path,) = new_machine.rglob("*.nbc")
    path.write_bytes(damage(path.read_bytes()))
    assert "compiling kernels" in run()
    assert run() == ""


def test_code_for_other_arguments_is_never_run(run, new_machine):
    run(np.float64), run(np.int8)
    one, other = new_machine.rglob("*.nbc")
    one.write_bytes(other.read_bytes())
    assert (run(np.float64) + run(np.int8)).count("compiling kernels") == 1


def test_a_cache_that_cannot_be_made_is_named(run, new_machine):
    new_machine.touch()
    assert f"cannot be kept in {new_machine}" in run()


def test_a_full_disk_leaves_no_half_file(run, new_machine, monkeypatch):
    def write_a_little(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_a_little)
    assert "No space left" in run()
    assert list(new_machine.rglob("*.nbc")) == []


def test_only_our_own_unused_files_are_removed(tmp_path):
    name = "0123456789abcdef"
    unused = [f"kernels/scene.a.f-{name}/1.nbc", f"kernels-{name}/search_12/f.nbi", f"kernels/scene.a.g-{name}/1.nbc"]
    used = [f"kernels/scene.a.g-{name}/2.nbc", f"kernels-{name[::-1]}/search_12/f.nbi"]
    beside_used = [f"kernels-{name[::-1]}/search_12/g.nbi"]
    not_ours = ["theirs_12/f.nbi", "kernels/theirs/f.nbc", "kernels-1/f.nbc", f"kernels/scene.b.f-{name}/notes.txt"]
    for file in unused + used + beside_used + not_ours:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
        long_ago = time.time() - 40 * 24 * 3600
        os.utime(tmp_path / file, (time.time() if file in used else long_ago, long_ago))
    cache.remove_unused(tmp_path)
    left = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {*used, *beside_used, *not_ours}
    assert not (tmp_path / f"kernels-{name}").exists()


SOURCE = """
import numpy as np
from typing import NamedTuple
from scene.support.kernels import kernel

TABLE = np.array([1, 2])

class Pair(NamedTuple):
    low: int; high: int

@kernel(inner=True)
def inner(x):
    "Words."
    return Pair(x, TABLE[x] + 3).low

@kernel
def outer(x):
    return inner(x)

def other():
    return 5
"""


@pytest.mark.parametrize(
    ("old", "new", "is_renewed"),
    [
        ("+ 3", "+ 4", True),
        ("+ 3", "+ 3.0", True),
        ("+ 3", "- 3", True),
        ("[1, 2]", "[1, 3]", True),
        ("low: int; high: int", "high: int; low: int", True),
        ("@kernel\n", "@kernel(allocates=True)\n", True),
        ("Words.", "Other words.", False),
        ("TABLE =", "# A comment.\nTABLE =", False),
        ("return 5", "return 6", False),
    ],
)
def test_a_kernel_is_renewed_by_what_goes_into_its_code_and_nothing_else(old, new, is_renewed):
    def fingerprint(source):
        exec(source, names := {"__name__": "example"})
        assert isinstance(names["outer"], Definition)
        return names["outer"].fingerprint

    assert (fingerprint(SOURCE.replace(old, new)) != fingerprint(SOURCE)) == is_renewed
