"""The process behind `RealWindow`. It runs the code in its argument, which opens the window.

Between frames it answers each expression on its input with a line of JSON.
"""

import json
import os
import queue
import sys
import threading


def _serve(code):
    from pathing.view.editor.window import Window

    run = Window.run
    # Multisampling makes software rendering several times slower, and no test looks at an edge.
    Window.run = lambda window: (window.plotter.render_window.SetMultiSamples(0), run(window))

    questions, tick = queue.Queue(), Window.tick

    def tick_and_answer(window):
        asked = not questions.empty()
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

    Window.tick = tick_and_answer
    lines = open(os.dup(0))  # noqa: PTH123, SIM115 (a thread that is reading sys.stdin would spoil the exit)
    threading.Thread(target=lambda: [questions.put(line) for line in lines], daemon=True).start()
    exec(code, {})


if __name__ == "__main__":
    _serve(sys.argv[1])
