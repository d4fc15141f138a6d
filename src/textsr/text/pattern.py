"""Restricting readings to a regular expression."""

import re
import unicodedata
from functools import lru_cache

import regex

from textsr.errors import InputError
from textsr.text.alphabet import base_letter

_SEPARATORS = " -•"
_PATIENCE = 1.0
"""Seconds for one match. Only an expression that backtracks without end takes so long."""
_LONGEST_REPEAT = 1000


class Pattern:
    """A regular expression that a whole text must match. `regex` tells whether a beginning still can."""

    most_words = 8

    def __init__(self, source: str | re.Pattern[str]) -> None:
        text, flags = (source.pattern, source.flags) if isinstance(source, re.Pattern) else (source, 0)
        if not isinstance(text, str) or not text:
            raise InputError(f"a pattern must be a regular expression, not {source!r}")
        # `regex` unrolls repeats, and numbers its ASCII flag otherwise.
        if any(int(count) > _LONGEST_REPEAT for count in re.findall(r"\{(\d+)", text)):
            raise InputError(f"the pattern {text!r} has a repeat over the limit of {_LONGEST_REPEAT}")
        flags = sum(getattr(regex, flag.name or "") for flag in re.RegexFlag(flags))
        try:
            self._compiled = regex.compile(unicodedata.normalize("NFC", text), flags)
        except (regex.error, RecursionError) as error:
            raise InputError(f"the pattern {text!r} is not a regular expression: {error}") from error
        self._may_begin = lru_cache(maxsize=65536)(lambda text: self._matches(text, partial=True))

    def extend(self, text: str, character: str) -> str | None:
        """A character that cannot come next may in its other case or without its accent; a separator is passed over."""
        for form in (character, character.swapcase(), base_letter(character), base_letter(character).swapcase()):
            if self._may_begin(text + form):
                return text + form
        return text if character == " " or (text and character in _SEPARATORS) else None

    def complete(self, text: str, seen: str = "") -> str | None:
        return text if text and self._matches(text, partial=False) else None

    def _matches(self, text: str, partial: bool) -> bool:
        try:
            return self._compiled.fullmatch(text, partial=partial, timeout=_PATIENCE) is not None
        except TimeoutError as error:
            raise InputError(f"the pattern {self._compiled.pattern!r} takes too long to match; simplify it") from error
