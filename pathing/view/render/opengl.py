"""Finding out whether VTK can draw here, before it crashes the process by trying."""

import os
import re
import subprocess
import sys
import threading
from functools import cache
from typing import Any

_PROBE = (
    "import vtkmodules.vtkRenderingOpenGL2; from vtkmodules.vtkRenderingCore import vtkRenderWindow as W; "
    "w = W(); w.SetOffScreenRendering(1); w.Render(); print(w.ReportCapabilities(), w.GetClassName())"
)
_SCREENLESS = ("vtkEGLRenderWindow", "vtkOSOpenGLRenderWindow")
_INSTALL_MESA = "install Mesa (Debian, Ubuntu: `sudo apt install libegl1 libegl-mesa0 libgl1-mesa-dri`)"


def window_class() -> str | None:
    """The kind of window that VTK makes here, or None if it can make none."""
    return next(reversed(_probe().split()), None)


def is_software() -> bool:
    """Whether the processor draws, as on a virtual machine."""
    return re.search("llvmpipe|softpipe|swiftshader|software r", _probe(), re.IGNORECASE) is not None


def has_display() -> bool:
    # Over SSH, macOS and Windows open a window on a desktop that the user cannot see. X forwards it.
    is_remote = sys.platform in ("darwin", "win32") and "SSH_CONNECTION" in os.environ
    return not is_remote and window_class() not in (None, *_SCREENLESS)


def require_window_thread() -> None:
    """macOS ends a process that opens a window from any thread but the main one."""
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise RuntimeError("on macOS only the main thread can open a window; call show() there, or pass html=")


def require_on_screen(window: Any) -> None:
    """If the display has gone since it was probed, VTK makes a window that nobody sees, and closes it with no error."""
    if window.GetClassName() in _SCREENLESS:
        raise OSError("the display does not answer, so no window can open; try again, or ask for a screenshot")


def require_opengl() -> None:
    if window_class() is None:
        remedy = _INSTALL_MESA if sys.platform == "linux" else "install or update the graphics driver"
        raise OSError(
            f"drawing needs OpenGL, and none works here: {remedy}. "
            "A web page needs none: use --html FILE.html, or html= in Python"
        )
    if window_class() in _SCREENLESS:
        # Or VTK would try X first, and print a warning.
        os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", str(window_class()))


@cache
def _probe() -> str:
    probe = subprocess.run([sys.executable, "-P", "-c", _PROBE], capture_output=True, text=True, errors="replace")
    return probe.stdout if probe.returncode == 0 else ""
