"""Every command, with its keys and its line of help. Buttons and keys both come here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pathing.search.table import ALGORITHMS, UnsupportedError
from pathing.view.drawing.coloring import COLORINGS
from pathing.view.editor import edits
from pathing.view.editor.pointer import Pointer
from pathing.view.editor.state import Editor
from scene.support.values import folded

_TURN = 15  # Degrees.
PLAIN = "plain"


class Command(NamedTuple):
    name: str
    keys: tuple[str, ...]  # As X names them, in lower case, after "ctrl+" and "shift+" if those are held.
    # None for what the window does itself, as it has the camera.
    run: Callable[[Pointer], object] | None = None
    enabled: Callable[[Editor], object] = lambda editor: True


class Choice(NamedTuple):
    """A line of a menu."""

    label: str
    chosen: bool
    enabled: bool = True


def run(pointer: Pointer, name: str) -> None:
    """Carry out a command, or a menu's choice written as "menu=choice"."""
    editor = pointer.editor
    menu, is_choice, choice = name.partition("=")
    with editor.reporting():
        if pointer.is_dragging:
            if name == "cancel":
                pointer.cancel()
            return
        if name not in ("cancel", "help", "confirm") and menu != "menu":
            editor.popup = None
        if is_choice:
            _choose(editor, menu, choice)
        elif (command := COMMANDS[name]).run and command.enabled(editor):
            command.run(pointer)


def choices(editor: Editor, menu: str) -> list[Choice]:
    if menu == "algorithm":
        current = editor.options.get("algorithm", "auto")
        return [Choice(name, name == folded(current), _can_run(editor, name)) for name in ALGORITHMS]
    if menu == "color":
        return [Choice(name, name == (editor.color_by or PLAIN)) for name in (PLAIN, *COLORINGS)]
    if menu == "layer" and editor.selected:
        current = folded(editor.level[editor.selected].layer)
        return [
            Choice(name, folded(name) == current) for name in edits.layer_choices(editor.level, editor.grid.settings)
        ]
    return [Choice(kind, kind == editor.adding) for kind in edits.NEW_SHAPES] if menu == "add" else []


def _choose(editor: Editor, menu: str, choice: str) -> None:
    match menu:
        case "menu":
            editor.popup = None if editor.popup == choice else choice
        case "algorithm":
            editor.search_by(algorithm=choice)
        case "moves":
            editor.search_by(moves=4 if choice == "4" else None)  # None is eight, or the algorithm's own rule.
            editor.performance = None
        case "color":
            editor.color_by = None if choice == PLAIN else choice
        case "add":
            editor.adding = choice
        case "layer" if editor.selected:
            editor.edit(edits.relayered(editor.level, editor.selected, choice))


def _can_run(editor: Editor, algorithm: str) -> bool:
    try:
        editor.query_with(algorithm=algorithm)
    except UnsupportedError:
        return False
    return True


def _next_in(menu: str) -> Callable[[Pointer], None]:
    def choose(pointer: Pointer) -> None:
        usable: Sequence[Choice] = [choice for choice in choices(pointer.editor, menu) if choice.enabled]
        at = next((at for at, choice in enumerate(usable) if choice.chosen), -1)
        _choose(pointer.editor, menu, usable[(at + 1) % len(usable)].label)

    return choose


def _switch_moves(pointer: Pointer) -> None:
    _choose(pointer.editor, "moves", "8" if pointer.editor.options.get("moves") == 4 else "4")


def _toggle_replay(pointer: Pointer) -> None:
    editor = pointer.editor
    editor.stop_replay() if editor.playhead else editor.start_replay()


def _simulate(pointer: Pointer) -> None:
    pointer.editor.stop_replay()
    pointer.editor.play()


def _seek(steps: float) -> Callable[[Pointer], None]:
    def seek(pointer: Pointer) -> None:
        assert pointer.editor.playhead is not None
        pointer.editor.playhead.seek(pointer.editor.playhead.step + steps)

    return seek


def _turn(degrees: float) -> Callable[[Pointer], None]:
    return lambda pointer: pointer.editor.edit(
        edits.turned(pointer.editor.level, pointer.editor.selected or "", degrees)
    )


def _delete(pointer: Pointer) -> None:
    editor = pointer.editor
    editor.edit(editor.level.remove(editor.selected or ""))


def _select_parent(pointer: Pointer) -> None:
    editor = pointer.editor
    editor.selected = editor.level[editor.selected or ""].parent


def _undo(pointer: Pointer) -> None:
    pointer.editor.document.undo()
    pointer.editor.refresh()


def _redo(pointer: Pointer) -> None:
    pointer.editor.document.redo()
    pointer.editor.refresh()


def _ask_to_overwrite(pointer: Pointer) -> None:
    """The answer is another command, so that a key which is held down cannot give it."""
    editor = pointer.editor
    if editor.document.saver.original is None:
        raise ValueError("Only a .toml or .json file of your own can be overwritten; Ctrl+S saves a new one")
    editor.popup = "overwrite"


def _overwrite(pointer: Pointer) -> None:
    pointer.editor.popup = None
    pointer.editor.save(overwrite=True)


def _cancel(pointer: Pointer) -> None:
    """Back out of the innermost thing that is going on."""
    editor = pointer.editor
    if editor.popup or editor.adding:
        editor.popup = editor.adding = None
    elif editor.selected:
        editor.selected = None
    elif editor.playhead:
        editor.stop_replay()
    else:
        _stop(pointer)


def _stop(pointer: Pointer) -> None:
    pointer.editor.performance = None


def _has_scene(editor: Editor) -> bool:
    return editor.document.has_scene


def _has_selection(editor: Editor) -> bool:
    return editor.selected is not None


def _is_replaying(editor: Editor) -> bool:
    return editor.playhead is not None


COMMANDS = {
    command.name: command
    for command in (
        Command("play", ("space",), lambda pointer: pointer.editor.play()),
        Command("simulate", (), _simulate),
        Command("stop", (), _stop, lambda editor: editor.performance),
        Command("replay", ("s",), _toggle_replay, lambda editor: editor.routes or editor.playhead),
        Command("first", ("home",), _seek(-1e18), _is_replaying),
        Command("back", ("left",), _seek(-1), _is_replaying),
        Command("forward", ("right",), _seek(1), _is_replaying),
        Command("last", ("end",), _seek(1e18), _is_replaying),
        Command("algorithm", ("a",), _next_in("algorithm")),
        Command("moves", ("m",), _switch_moves),
        Command("color", ("c",), _next_in("color")),
        Command("player", ("p",), lambda pointer: pointer.place(edits.PLAYER)),
        Command("target", ("g",), lambda pointer: pointer.place(edits.TARGET)),
        Command("box", ("b",), lambda pointer: pointer.add("box"), _has_scene),
        Command("wall", ("w",), lambda pointer: pointer.add("wall"), _has_scene),
        Command("cylinder", ("o",), lambda pointer: pointer.add("cylinder"), _has_scene),
        Command("turn left", ("comma",), _turn(-_TURN), _has_selection),
        Command("turn right", ("period",), _turn(_TURN), _has_selection),
        Command(
            "parent", ("u",), _select_parent, lambda editor: editor.selected and editor.level[editor.selected].parent
        ),
        Command("layer", ("l",), _next_in("layer"), _has_selection),
        Command("delete", ("delete", "backspace"), _delete, _has_selection),
        Command("undo", ("ctrl+z",), _undo, lambda editor: editor.document.past),
        Command("redo", ("ctrl+y", "ctrl+shift+z"), _redo, lambda editor: editor.document.future),
        Command("save", ("ctrl+s",), lambda pointer: pointer.editor.save(), _has_scene),
        Command("overwrite", ("ctrl+shift+s",), _ask_to_overwrite, _has_scene),
        Command("confirm", ("return",), _overwrite, lambda editor: editor.popup == "overwrite"),
        Command("cancel", ("escape",), _cancel),
        Command("help", ("h", "f1", "question"), lambda pointer: _choose(pointer.editor, "menu", "help")),
        Command("top view", ("t",)),
        Command("reset view", ("r",)),
        Command("close", ("q", "ctrl+q", "ctrl+w")),
    )
}
KEYS = {key: command.name for command in COMMANDS.values() for key in command.keys}

HELP = {
    "Look": (
        ("Drag", "Orbit"),
        ("Shift+drag", "Pan"),
        ("Wheel", "Zoom"),
        ("T", "Top view"),
        ("R", "Reset view"),
        ("C", "Next colouring"),
        ("Q", "Close"),
    ),
    "Search": (
        ("A", "Next algorithm"),
        ("M", "4 or 8 moves"),
        ("S", "Replay the search"),
        ("Left, Right", "Step the replay"),
        ("Home, End", "First, last step"),
        ("Space", "Play or pause"),
        ("Esc", "Stop, or cancel"),
    ),
    "Edit": (
        ("Drag it", "Move; with Ctrl, by cells"),
        ("Click it", "Select"),
        ("U", "Select its parent"),
        ("P, G", "Player, target here"),
        ("B, W, O", "Box, wall, cylinder here"),
        ("Comma, Period", "Turn"),
        ("L", "Next layer"),
        ("Delete", "Delete"),
    ),
    "Keep": (
        ("Ctrl+Z", "Undo"),
        ("Ctrl+Y", "Redo"),
        ("Ctrl+S", "Save as a new file"),
        ("Ctrl+Shift+S", "Overwrite the loaded file"),
    ),
}
