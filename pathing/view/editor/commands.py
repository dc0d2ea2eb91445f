"""Every command, with its keys. Buttons and keys both come here."""

from collections.abc import Callable
from typing import NamedTuple

from pathing.view.drawing.cell_shapes import marker_width
from pathing.view.drawing.coloring import COLORINGS
from pathing.view.editor import edits
from pathing.view.editor.own_functions import label_of
from pathing.view.editor.pointer import Pointer
from pathing.view.editor.resizing import SIDES, resized, size_of
from pathing.view.editor.searching import WEIGHTS
from pathing.view.editor.state import Editor
from pathing.view.editor.strokes import ERASE, PAINT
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


def command_for(key: str, has_ctrl: object, has_shift: object) -> str | None:
    """The command of a key, as X names it. Shift is passed over where it means nothing, as it types some keys."""
    ctrl, key = "ctrl+" * bool(has_ctrl), key.lower()
    return KEYS.get(f"{ctrl}{'shift+' * bool(has_shift)}{key}") or KEYS.get(f"{ctrl}{key}")


def choices(editor: Editor, menu: str) -> list[Choice]:
    searches = editor.searches
    if menu in ("algorithm", "heuristic"):
        chosen = label_of(editor.query.algorithm if menu == "algorithm" else searches.heuristic)
        offered = searches.offered(menu).items()
        return [Choice(label, label == chosen, searches.allows(**{menu: choice})) for label, choice in offered]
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
        case "algorithm" | "heuristic":
            editor.search_by(**{menu: editor.searches.offered(menu)[choice]})
        case "moves":
            is_usual = int(choice) == editor.grid._inner.stepping.moves == 8  # None leaves an algorithm its own rule.
            editor.search_by(moves=None if is_usual else int(choice))
            editor.live = None
        case "color":
            editor.color_by = None if choice == PLAIN else choice
        case "add":
            editor.adding = choice
            editor.tool = None
        case "layer" if editor.selected:
            editor.edit(edits.relayered(editor.level, editor.selected, choice))


def _next_in(menu: str) -> Callable[[Editor], None]:
    def choose(editor: Editor) -> None:
        every = choices(editor, menu)
        usable = [choice for choice in every if choice.enabled] or every  # Choosing one of those says why not.
        at = next((at for at, choice in enumerate(usable) if choice.chosen), -1)
        _choose(editor, menu, usable[(at + 1) % len(usable)].label)

    return choose


def _switch_moves(editor: Editor) -> None:
    _choose(editor, "moves", "8" if editor.searches.router.graph.moves == 4 else "4")


def _weigh(more: bool) -> Callable[[Editor], None]:
    def weigh(editor: Editor) -> None:
        now = editor.searches.weight
        higher, lower = [weight for weight in WEIGHTS if weight > now], [weight for weight in WEIGHTS if weight < now]
        editor.search_by(weight=min(higher, default=now) if more else max(lower, default=now))

    return weigh


def _take_up(tool: str) -> Callable[[Editor], None]:
    def take_up(editor: Editor) -> None:
        editor.tool = None if editor.tool == tool else tool
        editor.selected = editor.adding = editor.notice = None

    return take_up


def _resize(side: str, sign: int) -> Callable[[Editor], None]:
    def resize(editor: Editor) -> None:
        path = editor.selected or ""
        editor.edit(resized(editor.level, path, side, sign * marker_width(editor.grid.settings)))
        width, height, length = (f"{round(metres, 2):g} m" for metres in size_of(editor.level, path))
        editor.tell(f"{width} wide, {height} high and {length} long")

    return resize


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
    elif editor.tool:
        editor.tool = None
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
        Command("heuristic", ("e",), _next_in("heuristic")),
        Command("more weight", ("plus", "equal", "kp_add"), _weigh(more=True)),
        Command("less weight", ("minus", "kp_subtract"), _weigh(more=False)),
        Command("moves", ("m",), _switch_moves),
        Command("color", ("c",), _next_in("color")),
        Command("player", ("p",), lambda editor: editor.place(edits.PLAYER)),
        Command("target", ("g",), lambda editor: editor.place(edits.TARGET)),
        Command("box", ("b",), lambda editor: editor.add("box"), _has_scene),
        Command("wall", ("w",), lambda editor: editor.add("wall"), _has_scene),
        Command("cylinder", ("o",), lambda editor: editor.add("cylinder"), _has_scene),
        Command("paint", ("d",), _take_up(PAINT), _has_scene),
        Command("erase", ("shift+d",), _take_up(ERASE), _has_scene),
        *(
            Command(f"{word} {side}", (f"{shift}{key}",), _resize(side, sign), _has_selection)
            for side, key in zip(SIDES, "xyz", strict=True)
            for word, shift, sign in (("more", "", 1), ("less", "shift+", -1))
        ),
        Command("turn left", ("comma",), _turn(-_TURN), _has_selection),
        Command("turn right", ("period",), _turn(_TURN), _has_selection),
        Command("parent", ("u",), _select_parent, _parent_of_selection),
        Command("layer", ("l",), _next_in("layer"), _has_selection),
        Command("delete", ("delete", "backspace"), _delete, _has_selection),
        Command("undo", ("ctrl+z",), Editor.undo, lambda editor: editor.edited.past),
        Command("redo", ("ctrl+y", "ctrl+shift+z"), Editor.redo, lambda editor: editor.edited.future),
        Command("new", ("ctrl+n",), Editor.start_blank),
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
