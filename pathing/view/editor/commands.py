"""Every command, with its keys and its line of help. Buttons and keys both come here."""

from collections.abc import Callable
from typing import NamedTuple

from pathing.search.table import ALGORITHMS, UnsupportedError, name_of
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
    run: Callable[[Editor], object] | None = None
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
            command.run(editor)


def choices(editor: Editor, menu: str) -> list[Choice]:
    if menu == "algorithm":
        return [Choice(name, name == name_of(editor.query.algorithm), _can_run(editor, name)) for name in ALGORITHMS]
    if menu == "color":
        return [Choice(name, name == (editor.color_by or PLAIN)) for name in (PLAIN, *COLORINGS)]
    if menu == "layer" and editor.selected:
        current = folded(editor.level[editor.selected].layer)
        layers = edits.layer_choices(editor.level, editor.grid.settings)
        return [Choice(name, folded(name) == current) for name in layers]
    return [Choice(kind, kind == editor.adding) for kind in edits.NEW_SHAPES] if menu == "add" else []


def _choose(editor: Editor, menu: str, choice: str) -> None:
    match menu:
        case "menu":
            editor.popup = None if editor.popup == choice else choice
        case "algorithm":
            editor.search_by(algorithm=choice)
        case "moves":
            is_usual = int(choice) == editor.grid._inner.stepping.moves == 8  # None leaves an algorithm its own rule.
            editor.search_by(moves=None if is_usual else int(choice))
            editor.live = None
        case "color":
            editor.color_by = None if choice == PLAIN else choice
        case "add":
            editor.adding = choice
        case "layer" if editor.selected:
            editor.edit(edits.relayered(editor.level, editor.selected, choice))


def _can_run(editor: Editor, algorithm: str) -> bool:
    try:
        editor.request_with(algorithm=algorithm)
    except UnsupportedError:
        return False
    return True


def _next_in(menu: str) -> Callable[[Editor], None]:
    def choose(editor: Editor) -> None:
        usable = [choice for choice in choices(editor, menu) if choice.enabled]
        at = next((at for at, choice in enumerate(usable) if choice.chosen), -1)
        _choose(editor, menu, usable[(at + 1) % len(usable)].label)

    return choose


def _switch_moves(editor: Editor) -> None:
    _choose(editor, "moves", "8" if editor.moves == 4 else "4")


def _simulate(editor: Editor) -> None:
    editor.stop_replay()
    editor.play()


def _seek(steps: float) -> Callable[[Editor], object]:
    return lambda editor: editor.playhead.seek(editor.playhead.step + steps) if editor.playhead else None


def _step_cut(up: bool) -> Callable[[Editor], object]:
    return lambda editor: editor.cut(editor.cutaway.stepped(editor.below, up)) if editor.cutaway else None


def _turn(degrees: float) -> Callable[[Editor], None]:
    return lambda editor: editor.edit(edits.turned(editor.level, editor.selected or "", degrees))


def _delete(editor: Editor) -> None:
    with editor.telling_warnings():  # A link may name the object.
        editor.edit(editor.level.remove(editor.selected or ""))


def _parent_of_selection(editor: Editor) -> str | None:
    return editor.selected and editor.level[editor.selected].parent


def _select_parent(editor: Editor) -> None:
    editor.selected = _parent_of_selection(editor)


def _ask_to_overwrite(editor: Editor) -> None:
    """Confirming takes another key, so that holding this one down cannot overwrite the file."""
    if editor.edited.saver.original is None:
        raise ValueError("Only a .toml or .json file of your own can be overwritten; Ctrl+S saves a new one")
    editor.popup = "overwrite"


def _overwrite(editor: Editor) -> None:
    editor.popup = None
    editor.save(overwrite=True)


def _cancel(editor: Editor) -> None:
    """Back out of the innermost thing that is going on."""
    if editor.popup or editor.adding:
        editor.popup = editor.adding = None
    elif editor.selected:
        editor.selected = None
    elif editor.playhead:
        editor.stop_replay()
    else:
        editor.stop_simulation()


def _has_scene(editor: Editor) -> bool:
    return editor.edited.has_scene


def _has_selection(editor: Editor) -> bool:
    return editor.selected is not None


def _is_replaying(editor: Editor) -> bool:
    return editor.playhead is not None


COMMANDS = {
    command.name: command
    for command in (
        Command("play", ("space",), Editor.play),
        Command("simulate", (), _simulate),
        Command("stop", (), Editor.stop_simulation, lambda editor: editor.live),
        Command("replay", ("s",), Editor.toggle_replay, lambda editor: editor.routes or editor.playhead),
        Command("first", ("home",), _seek(-1e18), _is_replaying),
        Command("back", ("left",), _seek(-1), _is_replaying),
        Command("forward", ("right",), _seek(1), _is_replaying),
        Command("last", ("end",), _seek(1e18), _is_replaying),
        Command("algorithm", ("a",), _next_in("algorithm")),
        Command("moves", ("m",), _switch_moves),
        Command("color", ("c",), _next_in("color")),
        Command("player", ("p",), lambda editor: editor.place(edits.PLAYER)),
        Command("target", ("g",), lambda editor: editor.place(edits.TARGET)),
        Command("box", ("b",), lambda editor: editor.add("box"), _has_scene),
        Command("wall", ("w",), lambda editor: editor.add("wall"), _has_scene),
        Command("cylinder", ("o",), lambda editor: editor.add("cylinder"), _has_scene),
        Command("turn left", ("comma",), _turn(-_TURN), _has_selection),
        Command("turn right", ("period",), _turn(_TURN), _has_selection),
        Command("parent", ("u",), _select_parent, _parent_of_selection),
        Command("layer", ("l",), _next_in("layer"), _has_selection),
        Command("delete", ("delete", "backspace"), _delete, _has_selection),
        Command("undo", ("ctrl+z",), Editor.undo, lambda editor: editor.edited.past),
        Command("redo", ("ctrl+y", "ctrl+shift+z"), Editor.redo, lambda editor: editor.edited.future),
        Command("save", ("ctrl+s",), Editor.save, _has_scene),
        Command("overwrite", ("ctrl+shift+s",), _ask_to_overwrite, _has_scene),
        Command("confirm", ("return",), _overwrite, lambda editor: editor.popup == "overwrite"),
        Command("cancel", ("escape",), _cancel),
        Command("help", ("h", "f1", "question"), lambda editor: _choose(editor, "menu", "help")),
        Command("storey up", ("up", "prior"), _step_cut(up=True)),
        Command("storey down", ("down", "next"), _step_cut(up=False)),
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
        ("Up, Down", "Cut a storey higher, lower"),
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
