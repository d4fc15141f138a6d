"""What English says about close calls."""

import math
import re
from array import array
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path

ENGLISH = Path(__file__).with_name("english.txt")
"""Words and names from the web and Wikipedia, commonest first. `english.copyright` has their terms."""

_MOST_FAVOUR = 9.0
_FAVOUR_BASE, _FAVOUR_A_LETTER, _FAVOUR_BY_RANK = 3.45, 1.63, 0.74
"""Fitted to validation words."""
_SPACED_OUT = 8
_PARTS = re.compile(r"[a-z']+|[0-9]+")
_SHORT_WORDS = re.compile("a[mnst]?|i[fnst]?|o[fnr]|u[ps]|[bhmw]e|[dgnst]o|[bm]y")
_JOINTS = re.compile(r"(?=[a-z][0-9]|[0-9][a-z])")


@cache
def _dictionary() -> tuple[list[str], array]:
    """The words in alphabetical order, and their ranks. A `dict` would take twice the memory, and find no prefixes."""
    words = ENGLISH.read_text(encoding="utf-8").split()
    ranks = array("i", sorted(range(len(words)), key=words.__getitem__))
    return [words[rank] for rank in ranks], ranks


def _first_from(letters: str) -> tuple[str, int]:
    """The first word that does not sort before these letters, or else the last, and its rank."""
    words, ranks = _dictionary()
    place = bisect_left(words, letters, hi=len(words) - 1)
    return words[place], ranks[place]


def _rank(spelling: str) -> int | None:
    word, rank = _first_from(spelling)
    return rank if word == spelling else None


@lru_cache(maxsize=4096)
def begins_word(letters: str) -> bool:
    return _first_from(letters)[0].startswith(letters)


def favour(spelling: str) -> float:
    """The log of how much likelier a spelling is than its looks alone say; 0 unless it is a word.

    Common words get more, and so do long ones, which a misreading seldom spells by chance. Almost any one or two
    letters are in the list, so they get none.
    """
    if len(spelling) < 3 or (rank := _rank(spelling)) is None:
        return 0.0
    odds = _FAVOUR_BASE + _FAVOUR_A_LETTER * len(spelling) - _FAVOUR_BY_RANK * math.log(rank + 100)
    return min(max(odds, 0.0), _MOST_FAVOUR)


def is_word(spelling: str) -> bool:
    """Rare short entries, which are mostly abbreviations, do not count."""
    return favour(spelling) > 2


def stands_alone(spelling: str) -> bool:
    """As `is_word`, but the everyday short words count."""
    return is_word(spelling) or _SHORT_WORDS.fullmatch(spelling) is not None


def surprise(text: str) -> float:
    """Roughly minus the log of a text's chance, by Zipf's law. Punctuation is free; a digit beside a letter is not."""
    total = 3.0 * len(_JOINTS.findall(text.lower()))
    for part in _PARTS.findall(text.lower()):
        if part.isdigit():
            total += 3 + len(part)
        elif (rank := _rank(part.removesuffix("'s"))) is not None:
            total += math.log(rank + 30)
        else:
            total += math.log(len(_dictionary()[0])) + len(part)
    return total


def is_one_word_spaced_out(text: str) -> bool:
    """As CALI FORN IA is, on a sign with wide gaps, and as CAR PET and St Louis are not."""
    parts = text.lower().split()
    if len(parts) < 2 or not is_word(whole := "".join(parts)) or all(map(stands_alone, parts)):
        return False
    return sum(map(surprise, parts)) > surprise(whole) + _SPACED_OUT


def unlikely_spaces(text: str) -> list[int]:
    """The full stops after which a space is a surprise, since a small letter follows: as in an address."""
    return [match.start() for match in re.finditer(r"\.[a-z]", text)]
