"""Alphabets, and the forms in which texts are compared."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np

PRINTABLE = "".join(map(chr, range(32, 127)))
"""Printable ASCII, with the space."""

LOWER_CASE = string.digits + string.ascii_lowercase
"""CRNN's alphabet."""

UNREADABLE = "\N{REPLACEMENT CHARACTER}"
"""Stands for a whole word in a script that the recognizer cannot spell."""

ACCENTED = "àáâãäåāăąæçćċčďđðèéêëēėęěğġģħìíîïīįķĺļľłñńņňòóôõöőøœŕřśşšșťțþùúûüūůűųŵýÿŷźżž"
RARE = frozenset("āċēėġģħīįķĺļľņŕūųŵŷÿ")
"""Letters of a few small languages. Training shows them far more often than the world does."""
SIGNS = "£€¥¢°±×÷§©®™µ²³½¼¾«»¿¡—•☐☑"
LATIN = PRINTABLE + ACCENTED + "ßı" + ACCENTED.upper() + "İ" + SIGNS + UNREADABLE
"""Europe's Latin scripts, with currency and common signs."""

Omission = Literal["case", "spaces", "accents", "punctuation"]
"""What a set's labels do not record."""

_UNDECOMPOSED = dict(zip("đðħłøıĐÐĦŁØ", "ddhloiDDHLO", strict=True))
_NUMBER_MARK = re.compile(r"(^-(?=[$£€]?\d)|(?<=\d)[.,](?=\d))|.")
_TYPOGRAPHY = str.maketrans("‘’′´“”„–−￡￥ţŢ", "''''\"\"\"--£¥țȚ")


def plain(text: str) -> str:
    """Lower case, letters and digits only: the field's convention for scoring words."""
    return "".join(filter(str.isalnum, text.lower()))


def bare(text: str) -> str:
    """As `plain`, and without accents."""
    return plain(text if text.isascii() else "".join(map(base_letter, text)))


def gist(text: str) -> str:
    """What must be right for a word to be: its `bare` spelling, with the sign and the points of a number."""
    if text.isalpha():
        return bare(text)
    return UNREADABLE if UNREADABLE in text else "".join(m[1] or bare(m[0]) for m in _NUMBER_MARK.finditer(text))


def is_code(text: str) -> bool:
    """Whether a text has too many digits to be a misread word."""
    digits = sum(map(str.isdigit, text))
    return digits > 1 or 4 * digits >= len(text) > 0


def base_letter(character: str) -> str:
    """The character without its accent."""
    return _UNDECOMPOSED.get(character) or unicodedata.normalize("NFD", character)[0]


def spell(text: str, alphabet: str) -> str | None:
    """`text` in the alphabet, or None if it cannot be. A missing curly quote or case gives way to the one it has."""
    forms = ((character, character.translate(_TYPOGRAPHY), character.swapcase()) for character in text)
    spelled = [next((form for form in own if len(form) == 1 and form in alphabet), None) for own in forms]
    return None if None in spelled else "".join(filter(None, spelled))


@lru_cache
def without(*omitted: Omission) -> Callable[[str], str]:
    """A function that writes a text as a label with these omissions would."""

    def written(text: str) -> str:
        if "accents" in omitted:
            text = "".join(map(base_letter, text))
        if "case" in omitted:
            text = "".join(character.lower()[0] for character in text)
        if "punctuation" in omitted:
            text = "".join(character for character in text if character.isalnum() or character in " " + UNREADABLE)
        return text.replace(" ", "") if "spaces" in omitted else text

    return written


@lru_cache(maxsize=64)
def merging(alphabet: str, form: Callable[[str], str], target: str | None = None) -> np.ndarray:
    """The matrix that takes CTC probabilities over `alphabet` to those of each character's `form`, over `target`.

    A character whose form is empty counts as the blank, and one whose form is not in the target counts for nothing.
    """
    target = target or alphabet
    matrix = np.zeros((1 + len(alphabet), 1 + len(target)), np.float32)
    for index, character in enumerate(["", *map(form, alphabet)]):
        if (spelled := spell(character, target)) is not None:
            matrix[index, target.index(spelled) + 1 if spelled else 0] = 1
    return matrix
