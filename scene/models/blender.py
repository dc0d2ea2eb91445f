"""Finding the user's Blender, and having it export a .blend file without running anything that the file holds."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scene.errors import SceneError
from scene.support.files import read_bytes

WORKER = Path(__file__).with_name("blender_worker.py")
_OPTIONS = ("--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1")


def find_blender() -> Path | None:
    """The program that UNWALK_BLENDER names, or the one on PATH, or the newest where its installers put it."""
    if chosen := os.environ.get("UNWALK_BLENDER"):
        if not (found := shutil.which(chosen)):
            raise SceneError(f"UNWALK_BLENDER is {chosen!r}, which is not a program; set it to Blender's own file")
        return Path(found).absolute()
    if found := shutil.which("blender"):
        return Path(found).absolute()
    installed = [program for folder, pattern in _installations() for program in folder.glob(pattern)]
    return max(installed, key=lambda path: [int(part) for part in re.findall(r"\d+", path.parent.name)], default=None)


def _installations() -> list[tuple[Path, str]]:
    """The installers for Windows and macOS leave PATH alone."""
    if sys.platform == "darwin":
        program = "Blender*.app/Contents/MacOS/Blender"
        return [(Path("/Applications"), program), (Path.home() / "Applications", program)]
    folders = [Path(os.environ[name]) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)") if name in os.environ]
    programs = ("Blender Foundation/Blender*/blender.exe", "Steam/steamapps/common/Blender/blender.exe")
    return [(folder, program) for folder in folders for program in programs]


def export(path: Path, seconds: float) -> tuple[bytes, dict[str, Any]]:
    """The file as FBX, and the facts about it that the worker gives."""
    if not (blender := find_blender()):
        raise SceneError(
            "a .blend file is read through Blender, which was not found; install it from blender.org, "
            "or set UNWALK_BLENDER to its program"
        )
    with tempfile.TemporaryDirectory(prefix="unwalk-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        # The file is opened where it lies, so that the libraries that it links are found.
        command: list[str | Path] = [blender, *_OPTIONS, "--python", WORKER, "--", path.absolute(), folder]
        try:
            with (folder / "log").open("wb") as log:
                streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                subprocess.run(command, cwd=folder, env=_environment(folder), timeout=seconds, check=False, **streams)
        except subprocess.TimeoutExpired:
            raise SceneError(f"Blender did not finish in {seconds:.0f} s; export the model from it as FBX") from None
        except OSError as error:
            raise SceneError(f"Blender ({blender}) cannot be started: {error.strerror}") from None
        if not (folder / "facts.json").exists():
            said = re.findall(r"(?m)^\w*Error: (?:Error: )?(.*\S)", (folder / "log").read_text("utf-8", "replace"))
            cause = repr(said[-1].replace(str(path.absolute()), path.name)[:200]) if said else "it crashed"
            raise SceneError(f"Blender cannot read it ({cause}); it is damaged, or needs a newer Blender")
        return read_bytes(folder / "model.fbx"), json.loads((folder / "facts.json").read_bytes())


def _environment(folder: Path) -> dict[str, str]:
    """Keeps Blender from the user's add-ons and from our Python, and its crash logs in `folder`."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "BLENDER_USER_"))}
    # A Linux distribution's Blender takes its standard library from the first Python on PATH.
    kept["PATH"] = os.pathsep.join([*filter(os.path.isabs, os.defpath.split(os.pathsep)[::-1]), kept.get("PATH", "")])
    moved = ("BLENDER_USER_RESOURCES", "BLENDER_USER_CONFIG", "BLENDER_USER_SCRIPTS", "TMPDIR", "TEMP")
    return kept | dict.fromkeys(moved, str(folder))
