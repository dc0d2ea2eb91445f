"""Status 1 only ever means "no", and long work is seen to be under way."""

import io
import os
import subprocess
import sys
import threading
from contextlib import redirect_stderr

import pytest

from pathing.cli import progress
from tests.support import ROOT
from tests.support.commands import unwalk

posix_only = pytest.mark.skipif(os.name != "posix", reason="it closes and fills streams as POSIX does")


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (MemoryError(), 3, "error: out of memory"),
        (RuntimeError("can't start new thread"), 3, "error: out of memory"),
        (ImportError("libLLVM.so: failed to map segment from shared object"), 3, "error: out of memory"),
        (IndexError("7"), 3, "a fault in unwalk itself"),
        (EOFError(), 3, "a fault in unwalk itself"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
@pytest.mark.parametrize("command", ["path", "check"])
def test_work_that_cannot_finish_does_not_say_no(monkeypatch, command, error, status, words):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("pathing.scan.build.fitted", fail)
    ran = unwalk(command, "tutorial")
    assert ran.status == status and words in ran.err
    assert "memory" not in words or len(ran.err.splitlines()) == 1


@posix_only
@pytest.mark.parametrize(("goal", "status"), [("target", 0), ("99,0,0", 1)])
def test_closed_streams_change_no_status(goal, status):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "pathing", "path", "tutorial", "--to", goal]
    ran = subprocess.run(command, cwd=ROOT, stdout=writer, preexec_fn=lambda: os.close(2))
    os.close(writer)
    assert ran.returncode == status


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no device that is always full")  # noqa: PTH110
def test_a_result_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "pathing", "--version"]
        ran = subprocess.run(command, cwd=ROOT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.returncode == 2 and "No space left" in ran.stderr and "Traceback" not in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize(("mebibytes", "status"), [(100, 3), (200, 3), (500, 3), (640, 0)])
def test_a_cap_on_memory_gives_the_answer_or_one_message(mebibytes, status):
    command = ["sh", "-c", f'ulimit -v {mebibytes << 10} && exec "$0" -m pathing path tutorial', sys.executable]
    ran = subprocess.run(command, cwd=ROOT, env=os.environ | {"UNWALK_COMPILE": "0"}, capture_output=True, text=True)
    assert ran.returncode == status
    assert [line[:20] for line in ran.stderr.splitlines()] == ["error: out of memory"] * bool(status)


def test_a_terminal_is_shown_the_innermost_work_as_text(monkeypatch):
    class Terminal(io.StringIO):
        shown = threading.Event()

        def isatty(self):
            return True

        def write(self, text):
            if "[bold]level" in text:
                self.shown.set()
            return super().write(text)

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_QUIET_FOR", 0)
    with redirect_stderr(Terminal()), progress.working("Checking"), progress.working(lambda: "Reading [bold]level"):
        assert Terminal.shown.wait(30)
