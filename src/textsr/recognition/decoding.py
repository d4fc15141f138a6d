"""From a recognizer's probabilities to one text and a confidence."""

from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textsr.data.alphabet import plain
from textsr.data.strings import ENGLISH
from textsr.recognition.beam import likeliest_texts
from textsr.results import Reading

_ENGLISH_ODDS = 15.0
_LIKELY_SPACE = 0.05
"""Spaces are far commoner in a line of print than among the crops that a recognizer learns from."""


class Piece(NamedTuple):
    """One word of a line, with the places of its first and last characters as shares of the line's length."""

    reading: Reading
    start: float
    stop: float


@cache
def _english() -> frozenset[str]:
    return frozenset(word for word in ENGLISH.read_text(encoding="utf-8").split() if len(word) > 2)


def decode(probabilities: np.ndarray, alphabet: str, prefer_english: bool = False) -> Reading:
    """The likeliest text of (steps, classes) probabilities.

    Its confidence is the probability of its letters and digits, in any case and with any punctuation.
    `prefer_english` settles close calls in favour of dictionary words. It cannot overrule a clear reading.
    """
    texts = likeliest_texts(probabilities, alphabet)
    spellings: dict[str, float] = defaultdict(float)
    for text, probability in texts.items():
        spellings[plain(text)] += probability
    unlisted = max(1 - sum(spellings.values()), 0)
    if prefer_english and len(spellings) > 1:
        for spelling in _english().intersection(spellings):
            spellings[spelling] *= _ENGLISH_ODDS
    best = max(spellings, key=spellings.__getitem__)
    text = next(text for text in texts if plain(text) == best)
    return Reading(text, spellings[best] / (unlisted + sum(spellings.values())) if text else 0.0)


def decode_words(probabilities: np.ndarray, alphabet: str, prefer_english: bool = False) -> list[Piece]:
    """Each word between the spaces of the likeliest path, decoded by itself."""
    best, space = probabilities.argmax(1), alphabet.index(" ") + 1
    best[(best == 0) & (probabilities[:, space] > _LIKELY_SPACE)] = space
    spaces = np.flatnonzero(best == space).tolist()
    pieces = []
    for before, after in pairwise([-1, *spaces, len(best)]):
        inked = before + 1.5 + np.flatnonzero(best[before + 1 : after])
        if len(inked):
            reading = decode(probabilities[before + 1 : after], alphabet, prefer_english)
            pieces.append(Piece(reading, inked[0] / len(best), inked[-1] / len(best)))
    return pieces
