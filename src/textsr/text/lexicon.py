"""Restricting readings to a list of words."""

import os
from collections.abc import Iterable
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from textsr.errors import InputError
from textsr.results import Reading


class Lexicon:
    """Words, or a UTF-8 file with one entry on each line."""

    def __init__(self, source: str | os.PathLike[str] | Iterable[str]) -> None:
        name = "the lexicon"
        if isinstance(source, str | os.PathLike):
            name = os.fspath(source)
            try:
                source = Path(source).read_text(encoding="utf-8-sig").splitlines()
            except (OSError, UnicodeError) as error:
                raise InputError(f"{name}: cannot be read as UTF-8 text ({error})") from error
        self._entries = {entry.strip().lower(): entry.strip() for entry in reversed(list(source)) if entry.strip()}
        self._keys = list(reversed(self._entries))
        if not self._keys:
            raise InputError(f"{name}: has no words")

    def correct(self, reading: Reading) -> Reading:
        """The nearest entry by edit distance, ignoring case. Confidence falls with the share of it that changed."""
        key = reading.text.lower()
        if key in self._entries:
            return Reading(self._entries[key], reading.confidence)
        if not key or not (match := process.extractOne(key, self._keys, scorer=Levenshtein.distance)):
            return reading
        nearest, distance, _ = match
        return Reading(self._entries[nearest], reading.confidence * (1 - distance / max(len(key), len(nearest))))


LexiconSource = str | os.PathLike[str] | Iterable[str] | Lexicon
