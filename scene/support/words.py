"""Counts and names, as messages give them."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

from scene.support.axes import shown_point


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "cell"), counted(1200, "cell")
    ('1 cell', '1,200 cells')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote names for a message.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def flag_value(names: Iterable[str]) -> str:
    """Names as they are typed after a flag.

    >>> flag_value(["Walls", "Props"]), flag_value(["Small props"])
    ('Walls,Props', '"Small props"')
    """
    text = ",".join(names)
    return f'"{text}"' if " " in text else text


def either(phrases: Sequence[str]) -> str:
    """Join alternatives.

    >>> either(["walls"]), either(["walls", "pits", "doors"])
    ('walls', 'walls, pits or doors')
    """
    return " or ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def one_line(name: str) -> str:
    """A name, quoted only if it could pass itself off as more lines of output."""
    return name if name.isprintable() else repr(name)


def chained(names: list[str]) -> str:
    """Show how files or nodes lead from one to the next, without the middle of a long chain.

    >>> chained(["a", "b", "a"])
    'a -> b -> a'
    """
    return " -> ".join(names if len(names) < 10 else [*names[:4], "…", *names[-4:]])


def nearest(word: str, known: Iterable[str], *, most: int = 1, cutoff: float = 0.0) -> list[str]:
    """Return the known words most like `word`, whatever their letter case.

    >>> nearest("Postion", ["rotation", "position"])
    ['position']
    """
    spellings = {name.casefold(): name for name in known}
    return [spellings[match] for match in difflib.get_close_matches(word.casefold(), spellings, most, cutoff)]


def is_slip(typed: str, meant: str) -> bool:
    """Whether two names differ only in punctuation or width, or by a letter that is added, lost or swapped.

    >>> [is_slip(typed, "UnWalk") for typed in ("Un Walk.", "UnWlak", "UnWak", "UnWalk2", "Walk", "OnWalk")]
    [True, True, True, False, False, False]
    """
    names = ("".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) for name in (typed, meant))
    shorter, longer = sorted(names, key=len)
    if len(longer) < 6:  # Short words that differ by a letter are often both real.
        return bool(shorter) and shorter == longer
    letters = [at for at, character in enumerate(longer) if character.isalpha()]
    lost = [longer[:at] + longer[at + 1 :] for at in letters]
    swapped = [longer[:at] + longer[at : at + 2][::-1] + longer[at + 2 :] for at in letters]
    return shorter in (longer, *lost, *swapped)


def point(position: Iterable[float]) -> str:
    """A position, to the millimetre and in the user's axes.

    >>> point([1.0, -0.0, 2 / 3])
    '(1, 0, 0.667)'
    """
    return f"({', '.join(f'{round(number, 3) + 0.0:.15g}' for number in shown_point(position))})"
