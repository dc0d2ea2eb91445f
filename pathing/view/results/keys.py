"""The legends, colour scales and footnotes of a picture: what its panels share, and what each keeps to itself."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from pathing.view.drawing.coloring import LegendLine, Scale
from pathing.view.drawing.drawing import Drawing
from pathing.view.drawing.palette import NO_SWATCH


class Key(NamedTuple):
    """What explains a picture."""

    entries: list[LegendLine]
    scales: list[Scale]
    footnotes: list[str]


def key_of(drawing: Drawing, left_out: Container[LegendLine] = ()) -> Key:
    entries = [entry for entry in drawing.legend if entry not in left_out]
    return Key(entries, [drawing.scale] if drawing.scale else [], [drawing.footnote] if drawing.footnote else [])


def shared_out(keys: Sequence[Key]) -> tuple[Key, list[Key]]:
    """One key for all the panels, and what is left for each.

    A colour or a scale that means different things in two panels stays with each, as does one panel's own footnote.
    """
    meanings = defaultdict(set)
    for key in keys:
        for color, _ in key.entries:
            meanings[color].add(frozenset(entry.text for entry in key.entries if entry.color == color))
    agreed = {color for color, texts in meanings.items() if len(texts) == 1} | {NO_SWATCH}
    entries = dict.fromkeys(entry for key in keys for entry in key.entries if entry.color in agreed)
    scales = list({scale for key in keys for scale in key.scales})
    footnotes = Counter(text for key in keys for text in key.footnotes)
    shared = Key(
        sorted(entries, key=lambda entry: entry.color == NO_SWATCH),
        scales if len(scales) == 1 else [],
        [text for text, count in footnotes.items() if count > 1 or len(keys) == 1],
    )
    return shared, [_without(shared, key) for key in keys]


def _without(shared: Key, key: Key) -> Key:
    return Key(
        [entry for entry in key.entries if entry not in shared.entries],
        [scale for scale in key.scales if scale not in shared.scales],
        [text for text in key.footnotes if text not in shared.footnotes],
    )
