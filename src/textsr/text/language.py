"""What a language says about close calls."""

import math
import os
import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from textsr.errors import InputError
from textsr.io.files import read_lines
from textsr.text.alphabet import bare, plain

ENGLISH = Path(__file__).with_name("english.txt")
"""Words and names from the web and Wikipedia, commonest first. `english.copyright` has their terms."""
EXTRA_CODES = ("de", "es", "eu", "fr", "it", "lv", "nl", "pt")
CODES = ("none", "en", *EXTRA_CODES)

_MOST_WORDS = 110_000
_MOST_FAVOUR = 9.0
_FAVOUR_BASE, _FAVOUR_A_LETTER, _FAVOUR_BY_RANK = 3.45, 1.63, 0.74
"""Fitted to English validation words."""
_FAVOUR_OF_NUMBERS = 1.5
"""A lone 0 is commoner than a lone O."""
_EVERYDAY = 130
"""A word of one or two letters must be among so many commonest to count as one."""


class Language:
    """Words, commonest first. Methods take `bare` spellings: small letters without accents, and digits."""

    def __init__(self, words: Sequence[str]) -> None:
        spellings = [word if word.isascii() and word.isalpha() and word.islower() else bare(word) for word in words]
        # Sorted, since a `dict` would take twice the memory and find no prefixes.
        self._ranks = array("i", sorted(range(len(words)), key=spellings.__getitem__))
        self._spellings = [spellings[rank] for rank in self._ranks]
        self._accented = {plain(word) for word in words if not word.isascii()}
        self._never_bare = set(map(bare, self._accented)).difference(words)

    def _rank(self, spelling: str) -> int | None:
        place = bisect_left(self._spellings, spelling)
        return self._ranks[place] if self._spellings[place : place + 1] == [spelling] else None

    def extend(self, letters: str, letter: str) -> str | None:
        """The longer spelling, if a word begins with it."""
        return letters + letter if has_prefix(self._spellings, letters + letter) else None

    def favour(self, spelling: str) -> float:
        """The log of how much likelier a spelling is than its looks alone say; 0 unless it is a word or a number.

        Common words get more, and so do long ones, which a misreading seldom spells by chance. Almost any one or two
        letters are in a list, so they get none.
        """
        if spelling.isdigit() and self._spellings:
            return _FAVOUR_OF_NUMBERS
        if len(spelling) < 3 or (rank := self._rank(spelling)) is None:
            return 0.0
        odds = _FAVOUR_BASE + _FAVOUR_A_LETTER * len(spelling) - _FAVOUR_BY_RANK * math.log(rank + 100)
        return min(max(odds, 0.0), _MOST_FAVOUR)

    def is_word(self, spelling: str, least_favour: float = 2.0) -> bool:
        """Rare short entries, which are mostly abbreviations, do not count."""
        if len(spelling) > 2:
            return self.favour(spelling) > least_favour
        is_letter = len(spelling) == 1 and spelling not in "aeiouy"
        return not is_letter and (rank := self._rank(spelling)) is not None and rank < _EVERYDAY

    def has_accents_of(self, text: str) -> bool:
        """Whether the list writes a word with just these accents, which may be none."""
        if (written := plain(text)).isascii():
            return self._rank(written) is not None and written not in self._never_bare
        return written in self._accented


def has_prefix(ordered: Sequence[str], prefix: str) -> bool:
    place = bisect_left(ordered, prefix)
    return place < len(ordered) and ordered[place].startswith(prefix)


def load_language(source: str | os.PathLike[str]) -> Language:
    """By its code, or from a file of words, commonest first."""
    if source in CODES:
        return _by_code(source)
    if isinstance(source, str) and re.fullmatch(r"[A-Za-z_-]+", source) and not Path(source).is_file():
        raise InputError(f"there is no language {source!r}; choose from {', '.join(CODES)}, or name a file of words")
    return Language([word for line in read_lines(source) for word in line.split()])


@cache
def _by_code(code: str) -> Language:
    if code not in EXTRA_CODES:
        return Language(ENGLISH.read_text(encoding="utf-8").split() if code == "en" else [])
    try:
        from spellchecker import SpellChecker
    except ImportError as error:
        raise InputError(f"the language {code!r} needs the `languages` extra: pip install pyspellchecker") from error
    counts = SpellChecker(language=code).word_frequency.dictionary
    return Language(sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_WORDS])
