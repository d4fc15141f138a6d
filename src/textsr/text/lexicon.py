"""Restricting readings to a list of entries."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from textsr.errors import InputError
from textsr.io.files import read_lines
from textsr.text.alphabet import bare, gist
from textsr.text.language import has_prefix

_MOST_PARTS = 4
"""An entry may be printed in this many more pieces than it is listed in, as a number plate is."""


class Lexicon:
    """Words or phrases, or a UTF-8 file with one on each line. Case, accents and spaces do not count in a match."""

    def __init__(self, source: str | os.PathLike[str] | Iterable[str]) -> None:
        lines = read_lines(source) if isinstance(source, str | os.PathLike) else list(source)
        if not all(isinstance(line, str) for line in lines):
            raise InputError("a lexicon's entries must be strings")
        self.entries = list(dict.fromkeys(unicodedata.normalize("NFC", line.strip()) for line in lines if line.strip()))
        if not self.entries:
            raise InputError("the lexicon: has no words")
        self.most_words = max(len(entry.split()) for entry in self.entries) + _MOST_PARTS
        self._alike = defaultdict(list)
        for entry in self.entries:
            self._alike[bare(entry)].append(entry)
        self._spellings, self._lower_case = sorted(self._alike), [entry.lower() for entry in self.entries]

    def extend(self, spelling: str, character: str) -> str | None:
        longer = spelling + bare(character)
        return longer if has_prefix(self._spellings, longer) else None

    def complete(self, spelling: str, seen: str) -> str | None:
        """The entry so spelled that is most like the text seen. 1.50 is not 150."""
        entries = self._alike.get(spelling := bare(spelling), [])
        if spelling == bare(seen):
            entries = [entry for entry in entries if gist(entry) == gist(seen) and (spelling or entry == seen)]
        return min(entries, key=lambda entry: Levenshtein.distance(entry.lower(), seen.lower()), default=None)

    def nearest(self, text: str) -> str:
        """By edit distance, ignoring case: the rule of the benchmark protocols."""
        match = process.extractOne(text.lower(), self._lower_case, scorer=Levenshtein.distance)
        return self.entries[match[2]] if text and match else text


LexiconSource = str | os.PathLike[str] | Iterable[str] | Lexicon
