"""Which controls an editor shows, and where in the window. Pixels count from the top left."""

from typing import NamedTuple

from pathing.view.editor import widgets
from pathing.view.editor.commands import COMMANDS, PLAIN, choices
from pathing.view.editor.help import HELP
from pathing.view.editor.notices import Notice
from pathing.view.editor.own_functions import label_of
from pathing.view.editor.resizing import SIDES
from pathing.view.editor.state import Editor
from pathing.view.editor.strokes import ERASE, PAINT
from pathing.view.editor.widgets import Box, Control, Widget
from pathing.view.render import cards

Groups = tuple[tuple[Control, ...], ...]
SLIDERS = {"scrub": "replay", "cut": "cutaway"}  # The widget that each one's command is in.
_BETWEEN, _COMPASS = 6, 86  # Pixels at a zoom of 1.


class PlacedWidget(NamedTuple):
    widget: Widget
    left: int
    top: int

    def box(self, command: str) -> Box:
        left, top, right, bottom = self.widget.boxes[command]
        return self.left + left, self.top + top, self.left + right, self.top + bottom

    def command_at(self, x: float, y: float) -> str | None:
        """The command under a pixel: empty between the buttons, and None off the widget."""
        x, y = x - self.left, y - self.top
        if not (0 <= x < self.widget.image.width and 0 <= y < self.widget.image.height):
            return None
        reach = dict.fromkeys(SLIDERS, self.widget.image.height / 5)  # A knob overhangs the ends of its track.
        for command, (left, top, right, bottom) in self.widget.boxes.items():
            if left - reach.get(command, 0) <= x < right + reach.get(command, 0) and top <= y < bottom:
                return command
        return ""


def widgets_for(
    editor: Editor, size: tuple[int, int], zoom: float, hot: str = "", *, has_scores: bool = True
) -> dict[str, PlacedWidget]:
    """The widgets from the back to the front. `hot` is the command under the mouse.

    `has_scores` says whether a replay's cells are large enough to show their numbers.
    """
    width, height = size
    least_left = round((cards.MARGIN + _COMPASS) * zoom)
    room = round(width - least_left - cards.MARGIN * zoom)
    bars = {
        "tools": _tools(editor),
        "search": _search(editor),
        "cutaway": _cutaway(editor),
        "replay": _replay(editor, has_scores),
        "selection": _selection(editor),
        "question": _question(editor),
    }
    stack = {name: widgets.bar(groups, _own(hot, groups), room, zoom) for name, groups in bars.items() if groups}
    if notice := _notice(editor):
        stack["notice"] = widgets.message(*notice, room, zoom)
    if editor.searches.error:
        stack["fault"] = widgets.message(editor.searches.error, True, room, zoom)
    if editor.load_error:
        stack["error"] = widgets.message(f"{editor.load_error}\nThis is the last level that loaded.", True, room, zoom)
    placed = {}
    floor = height - round(cards.MARGIN * zoom)
    for name, widget in stack.items():
        left = max((width - widget.image.width) // 2, least_left)
        placed[name] = PlacedWidget(widget, left, floor - widget.image.height)
        floor = placed[name].top - round(_BETWEEN * zoom)
    opener = f"menu={editor.popup}"
    if editor.popup == "help":
        sheet = widgets.help_sheet(tuple(HELP.items()), zoom)
        left, top = (width - sheet.image.width) // 2, (height - sheet.image.height) // 2
        placed["popup"] = PlacedWidget(sheet, left, max(top, 0))
    elif owner := next((one for one in placed.values() if opener in one.widget.boxes), None):
        lines = tuple(
            Control(widgets.short(label), f"{editor.popup}={label}", active=chosen, enabled=enabled)
            for label, chosen, enabled in choices(editor, editor.popup or "")
        )
        sheet = widgets.menu(lines, hot, zoom)
        left = min(round(owner.box(opener)[0]), width - sheet.image.width)
        placed["popup"] = PlacedWidget(sheet, left, max(owner.top - sheet.image.height - round(4 * zoom), 0))
    return placed


def command_at(placed: dict[str, PlacedWidget], x: float, y: float) -> str | None:
    found = (one.command_at(x, y) for one in reversed(placed.values()))
    return next((command for command in found if command is not None), None)


def _own(hot: str, groups: Groups) -> str:
    """`hot` if it is in this bar, so that the other bars are not drawn again as the mouse moves."""
    return hot if any(control.command == hot for group in groups for control in group) else ""


def _button(editor: Editor, label: str, command: str, icon: str = "", *, active: object = False) -> Control:
    return Control(label, command, icon, bool(active), bool(COMMANDS[command].enabled(editor)))


def _opener(editor: Editor, label: str, menu: str, widest: str = "") -> Control:
    return Control(label, f"menu={menu}", "menu", editor.popup == menu, widest=widest)


def _tools(editor: Editor) -> Groups:
    playing = bool(editor.live and editor.live.playing)
    play = Control("Pause" if playing else "Play", "play", "pause" if playing else "play", playing, widest="Pause")
    if editor.playhead:
        play = play._replace(command="simulate")
    save = _button(editor, "Save *" if editor.edited.is_unsaved else "Save", "save")._replace(widest="Save *")
    brushes = [_button(editor, tool.title(), tool, active=editor.tool == tool) for tool in (PAINT, ERASE)]
    building = [(*brushes, _opener(editor, "Add", "add"))] * editor.edited.has_scene
    return (
        (play, _button(editor, "", "stop", "stop"), _button(editor, "Replay search", "replay", active=editor.playhead)),
        (_opener(editor, f"Colour: {editor.color_by or PLAIN}", "color", "Colour: clearance"),),
        *building,
        (_button(editor, "Undo", "undo"), _button(editor, "Redo", "redo"), _button(editor, "New", "new"), save),
        (
            _button(editor, "Top", "top view"),
            _button(editor, "Reset", "reset view"),
            _button(editor, "Help", "help", active=editor.popup == "help"),
        ),
    )


def _search(editor: Editor) -> Groups:
    searches = editor.searches
    moves = searches.router.graph.moves
    has_heuristic = searches.allows(heuristic="none")
    algorithm = widgets.short(label_of(editor.query.algorithm))
    heuristic = widgets.short(label_of(searches.heuristic)) if has_heuristic else "n/a"
    estimate = (
        _opener(editor, f"Heuristic: {heuristic}", "heuristic", "Heuristic: manhattan"),
        *_stepper(editor, f"Weight {searches.weight:g}", "weight", "Weight 1.5"),
    )
    return (
        (
            _opener(editor, f"Algorithm: {algorithm}", "algorithm", "Algorithm: navmesh"),
            Control("8-way", "moves=8", active=moves == 8),
            Control("4-way", "moves=4", active=moves == 4),
        ),
        tuple(control._replace(enabled=has_heuristic) for control in estimate),
        (Control(searches.promise, widest="No promise: it overestimates diagonals"),),
    )


def _stepper(editor: Editor, label: str, amount: str, widest: str = "") -> tuple[Control, ...]:
    less, more = _button(editor, "", f"less {amount}", "minus"), _button(editor, "", f"more {amount}", "plus")
    return less, Control(label, widest=widest), more


def _replay(editor: Editor, has_scores: bool) -> Groups:
    if not (head := editor.playhead):
        return ()
    icons = {"first": "first", "back": "back", "play": "pause" if head.playing else "play"}
    buttons = tuple(Control("", *pair) for pair in (icons | {"forward": "forward", "last": "last"}).items())
    slider = Control(command="scrub", share=round(head.step / max(head.steps, 1), 3))
    count = Control(f"{head.step:,} / {head.steps:,}", widest=f"{head.steps:,} / {head.steps:,}")
    hints = "Zoom in to read F, G and H", "10 straight, 14 diagonal"
    return buttons, (slider, count), (Control(hints[has_scores], widest=hints[0]),)


def _cutaway(editor: Editor) -> Groups:
    if editor.cutaway is None:
        return ()
    slider = Control(command="cut", share=editor.cutaway.share_of(editor.below))
    return ((Control("Cut"), Control("", "storey down", "down"), slider, Control("", "storey up", "up")),)


def _selection(editor: Editor) -> Groups:
    if editor.selected is None:
        return ()
    item = editor.level[editor.selected]
    return (
        (Control(widgets.short(item.name)), *[_button(editor, "Select parent", "parent")] * bool(item.parent)),
        (_button(editor, "Turn left", "turn left"), _button(editor, "Turn right", "turn right")),
        *(_stepper(editor, side.title(), side) for side in SIDES),
        (_opener(editor, f"Layer: {widgets.short(item.layer)}", "layer"),),
        (_button(editor, "Delete", "delete"),),
    )


def _question(editor: Editor) -> Groups:
    if editor.popup != "overwrite" or not (original := editor.edited.saver.original):
        return ()
    loss = "Its comments go, and any base is merged in."
    if editor.edited.saver.has_changed(original):
        loss = "Something else has changed it, and that will be lost."
    words = f"Overwrite {widgets.short(original.name)}? {loss}"
    return (Control(words),), (Control("Overwrite", "confirm", active=True), Control("Cancel", "cancel"))


def _notice(editor: Editor) -> Notice | None:
    if editor.adding:
        return Notice(f"Click a cell to put the {editor.adding} there")
    if editor.tool and not editor.notice:
        return Notice(f"Drag over cells to {editor.tool} walls. Right-drag orbits, and Esc stops")
    if editor.notice or not editor.missing_end or editor.level.agents:
        return editor.notice or (Notice(warning) if (warning := editor.search_warning) else None)
    return Notice(f"Click a cell to place the {editor.missing_end.kind}")
