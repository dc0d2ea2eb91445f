"""An editor worked without a window, by rays from straight above."""

import numpy as np

from pathing import build_grid
from pathing.view.drawing.drawing import Drawing
from pathing.view.editor import commands
from pathing.view.editor.picking import Ray
from pathing.view.editor.pointer import Pointer
from pathing.view.editor.presenter import Presenter
from pathing.view.editor.state import Editor


def above(x, z):
    return Ray(np.array([x, 50.0, z]), np.array([0.0, -1.0, 0.0]))


class Hands:
    def __init__(self, subject, drawing=None, **keys):
        self.editor = subject if isinstance(subject, Editor) else Editor(build_grid(subject), **keys)
        self.pointer, self.presenter = Pointer(self.editor), Presenter(self.editor, drawing or Drawing())

    @property
    def level(self):
        return self.editor.level

    @property
    def drawing(self):
        self.presenter.update()
        return self.presenter.drawing

    def do(self, *names):
        for name in names:
            commands.run(self.pointer, name)

    def hover(self, x, z):
        self.pointer.hover(above(x, z))

    def click(self, x, z):
        self.pointer.click(above(x, z))

    def drag(self, start, end, *, drop=True, snap=False):
        assert self.pointer.grab(above(*start))
        for spot in np.linspace(start, end, 3)[1:]:
            self.pointer.drag(above(*spot), snap=snap)
        if drop:
            self.pointer.drop()

    def wait(self, seconds):
        for _ in range(round(seconds * 4)):
            self.editor.advance(0.25)
