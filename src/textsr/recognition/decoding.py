"""From a recognizer's probabilities to one text and a confidence."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textsr.data.alphabet import plain
from textsr.recognition.beam import likeliest_texts
from textsr.recognition.english import is_word, surprise, unlikely_spaces
from textsr.results import Reading

_ENGLISH_ODDS = 15.0
_SPACE_ODDS = 4.0
"""Spaces are commoner in a line of print than among the crops that a recognizer learns from."""
_ENGLISH_WEIGHT, _CLOSE_CALL = 0.8, 7.0
"""English has a say about a space unless the log of its odds, or of those against it, exceeds the second."""


class Piece(NamedTuple):
    """One word of a line, with the places of its first and last characters as shares of the line's length."""

    reading: Reading
    start: float
    stop: float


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
        for spelling in filter(is_word, spellings):
            spellings[spelling] *= _ENGLISH_ODDS
    best = max(spellings, key=spellings.__getitem__)
    text = next(text for text in texts if plain(text) == best)
    return Reading(text, spellings[best] / (unlisted + sum(spellings.values())) if text else 0.0)


def decode_words(probabilities: np.ndarray, alphabet: str, prefer_english: bool = False) -> list[Piece]:
    """Each word of a line, decoded by itself. `prefer_english` also settles close calls about spaces."""
    best, space = probabilities.argmax(1), alphabet.index(" ") + 1
    inked = (best != 0) & (best != space)
    firsts, lasts = (np.flatnonzero(inked & (np.diff(best, **{end: 0}) != 0)) for end in ("prepend", "append"))
    if not len(firsts):
        return []
    text = "".join(alphabet[index - 1] for index in best[firsts])
    chances = np.maximum.reduceat(probabilities[: firsts[-1] + 1, space], firsts)[:-1]
    cuts = _likeliest_cuts(text, chances, _ENGLISH_WEIGHT * prefer_english)
    unspaced = probabilities.copy()
    unspaced[:, 0], unspaced[:, space] = probabilities[:, 0] + probabilities[:, space], 0
    borders = [0, *((lasts[cut - 1] + firsts[cut] + 1) // 2 for cut in cuts[1:-1]), len(best)]
    return [
        Piece(
            decode(unspaced[start:stop], alphabet, prefer_english),
            *(np.array([firsts[a], lasts[b - 1]]) + 0.5) / len(best),
        )
        for (a, b), (start, stop) in zip(pairwise(cuts), pairwise(borders), strict=True)
    ]


def _likeliest_cuts(text: str, chances: np.ndarray, english_weight: float) -> list[int]:
    """Where words start and end in `text`, given the chance of a space after each character but the last."""
    chances = chances.astype(float).clip(1e-9, 1 - 1e-9)
    gains = np.append(np.log(_SPACE_ODDS * chances / (1 - chances)), 0)
    gains[unlikely_spaces(text)] -= 3 * english_weight
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}
    for stop in (np.flatnonzero(gains > -_CLOSE_CALL) + 1).tolist():
        score, cuts = max(
            (score - english_weight * surprise(text[start:stop]), cuts) for start, (score, cuts) in best.items()
        )
        best = ({} if gains[stop - 1] > _CLOSE_CALL else best) | {stop: (score + gains[stop - 1], [*cuts, stop])}
    return best[len(text)][1]
