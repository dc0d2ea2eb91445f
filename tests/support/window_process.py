"""The process behind `RealWindow`. It runs the code in its argument, which opens the window.

Between frames it answers each expression on its input with a line of JSON.
"""

import json
import os
import queue
import sys
import threading

_SOURCES = ("Key", "LeftButton", "MiddleButton", "RightButton")
_INPUTS = ("MouseMoveEvent", *(f"{source}{act}Event" for source in _SOURCES for act in ("Press", "Release")))


def _serve(code):
    from pathing.view.editor.window import Window

    run, tick = Window.run, Window.tick
    questions, inputs = queue.Queue(), []

    def run_and_listen(window):
        # Multisampling makes software rendering several times slower, and no test looks at an edge.
        window.plotter.render_window.SetMultiSamples(0)
        for event in _INPUTS:
            window.plotter.iren.interactor.AddObserver(event, lambda _, name: inputs.append(name), 20.0)
        run(window)

    def tick_and_answer(window):
        # When frames are slow, VTK takes one event between them, so more may be waiting behind any that has come.
        asked = not questions.empty() and not inputs
        inputs.clear()
        tick(window)
        if asked:
            stage = window.stage
            names = {"window": window, "editor": window.editor, "stage": stage, "camera": stage.plotter.camera}
            try:
                answer = json.dumps(eval(questions.get(), names), default=lambda array: array.tolist())
            except Exception as error:
                print(repr(error), file=sys.stderr, flush=True)
                os._exit(3)
            print("answer: " + answer, flush=True)

    Window.run, Window.tick = run_and_listen, tick_and_answer
    lines = open(os.dup(0))  # noqa: PTH123, SIM115 (a thread that is reading sys.stdin would spoil the exit)
    threading.Thread(target=lambda: [questions.put(line) for line in lines], daemon=True).start()
    exec(code, {})


if __name__ == "__main__":
    _serve(sys.argv[1])
