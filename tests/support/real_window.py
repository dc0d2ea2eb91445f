"""The real window, in a process of its own on a virtual screen, worked with xdotool's mouse and keyboard."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from tests.support import ROOT

needs_xvfb = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="a real window needs Xvfb and xdotool"
)
_ANSWER = "answer: "
_PATIENCE = 120  # Seconds. The first answer may have to wait for kernels to compile.


@contextmanager
def virtual_screen():
    """Yield the name of a new X display."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class RealWindow:
    """Pixels count from the top left of the screen, which the window fills."""

    def __init__(self, display, folder, code):
        self.display, self.log = display, folder / "stderr.txt"
        self.environment = os.environ | {"DISPLAY": display, "PYTHONPATH": str(ROOT), "XDG_DATA_HOME": str(folder)}
        for name in ("VTK_DEFAULT_OPENGL_WINDOW", "PYVISTA_OFF_SCREEN"):
            self.environment.pop(name, None)
        with self.log.open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
            command = [sys.executable, "-P", ROOT / "tests" / "support" / "window_process.py", code]
            self.process = subprocess.Popen(command, cwd=folder, env=self.environment, **pipes)

    def __enter__(self):
        self.ask("1")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def ask(self, expression):
        """The value of an expression in `window`, `editor`, `stage` and `camera`."""
        print(expression, file=self.process.stdin, flush=True)
        watchdog = threading.Timer(_PATIENCE, self.process.kill)
        watchdog.start()
        try:
            for line in self.process.stdout:
                if line.startswith(_ANSWER):
                    return json.loads(line.removeprefix(_ANSWER))
        finally:
            watchdog.cancel()
        raise AssertionError(f"the window has closed:\n{self.log.read_text()}")

    def until(self, expression, seconds=60):
        end = time.monotonic() + seconds
        while not self.ask(f"bool({expression})"):
            assert time.monotonic() < end, f"never true: {expression}\n{self.log.read_text()}"

    def queue(self, *words):
        """Run xdotool, whether or not the window is listening."""
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def send(self, *words):
        """Run xdotool, and wait for the window to have drawn what came of it."""
        self.queue(*words)
        self.ask("1")
        self.ask("1")

    def key(self, *keys):
        self.send("key", *keys)

    def move(self, pixel):
        self.send("mousemove", *np.rint(pixel).astype(int))

    def click(self, pixel):
        self.move(pixel)
        self.send("click", 1)

    def drag(self, start, end, *, button=1, release=True):
        self.move(start)
        self.send("mousedown", button)
        for pixel in np.linspace(start, end, 4)[1:]:
            self.move(pixel)
        if release:
            self.send("mouseup", button)

    def pixel(self, x, y, z):
        across, up = self.ask(f"stage.to_pixels({[float(x), float(y), float(z)]})[0]")
        return np.array([across, self.ask("stage.renderer.GetSize()[1]") - 1 - up])

    def box(self, command):
        return self.ask(f"next(p.box({command!r}) for p in window.widgets.values() if {command!r} in p.widget.boxes)")

    def press(self, *commands):
        for command in commands:
            self.click(np.reshape(self.box(command), (2, 2)).mean(axis=0))

    def picture(self):
        return ImageGrab.grab(xdisplay=self.display)

    def color_at(self, x, y, z):
        return self.picture().getpixel(tuple(np.rint(self.pixel(x, y, z)).astype(int).tolist()))[:3]

    def close(self):
        """Send what a window manager does for the close button, which xdotool cannot without one."""
        search = ["xdotool", "search", "--onlyvisible", "--name", "unwalk"]
        window = int(subprocess.check_output(search, env=self.environment))
        xlib = ctypes.CDLL("libX11.so.6")
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(self.display.encode()))
        protocols, delete = (xlib.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = (ctypes.c_long * 24)(33, 0, 0, 0, window, protocols, 32, delete)
        xlib.XSendEvent(display, ctypes.c_ulong(window), 0, ctypes.c_long(0), client_message)
        xlib.XCloseDisplay(display)

    def ended(self):
        """Wait for the process, and return its exit status and what it wrote to stderr."""
        return self.process.wait(60), self.log.read_text()
