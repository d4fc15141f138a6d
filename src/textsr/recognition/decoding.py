"""From a recognizer's probabilities to one text and a confidence."""

import math
from collections import defaultdict
from functools import cache
from itertools import pairwise
from string import ascii_lowercase, punctuation
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from textsr.recognition.beam import likeliest_texts
from textsr.results import Reading
from textsr.text.alphabet import plain
from textsr.text.language import (
    begins_word,
    favour,
    is_one_word_spaced_out,
    is_word,
    stands_alone,
    surprise,
    unlikely_spaces,
)

_CLEAR = 0.9
"""English does not change a spelling that is this likely."""
_PLAUSIBLE = 5.0
"""The dictionary is searched if the likeliest spelling has less favour than this."""
_FAINTEST_LETTER, _FAINTEST_SPACE, _LONGEST_WORD = 0.002, 0.04, 24
_LONGEST_LINE = 150
"""Characters. Weighing the spaces of a longer line could take time that grows with the cube of its length."""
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
    if prefer_english:
        spellings = _with_english(spellings, probabilities, alphabet)
    best = max(spellings, key=spellings.__getitem__)
    written = [text for text in texts if plain(text) == best]
    text = written[0] if written else _respelled(next(iter(texts)), best)
    if prefer_english and is_one_word_spaced_out(text):
        text = text.replace(" ", "")
    return Reading(text, spellings[best] / (unlisted + sum(spellings.values())) if text else 0.0)


def _with_english(spellings: dict[str, float], probabilities: np.ndarray, alphabet: str) -> dict[str, float]:
    """The spellings' odds, once words have been favoured, with any other words that the crop may show."""
    seen = max(spellings, key=spellings.__getitem__)
    clear, own_favour = spellings[seen] >= _CLEAR, favour(seen)
    if not clear and 2 < len(seen) < _LONGEST_WORD and own_favour < _PLAUSIBLE:
        letters = probabilities @ _as_letters(alphabet)
        words = likeliest_texts(letters, ascii_lowercase, _FAINTEST_LETTER, begins_word)
        spellings = {word: probability for word, probability in words.items() if favour(word)} | spellings
    most = own_favour if clear else math.inf
    return {spelling: chance * math.exp(min(favour(spelling), most)) for spelling, chance in spellings.items()}


@cache
def _as_letters(alphabet: str) -> np.ndarray:
    """A matrix from the classes to a blank and a to z. Punctuation counts as blank; digits and spaces end a word."""
    merged = np.zeros((1 + len(alphabet), 27), np.float32)
    for index, character in enumerate(map(str.lower, "-" + alphabet)):
        if character in ascii_lowercase + punctuation:
            merged[index, ascii_lowercase.find(character) + 1] = 1
    return merged


def _respelled(text: str, word: str) -> str:
    """`word` with the case and punctuation of `text`, which nearly spells it."""
    characters = list(text.replace(" ", ""))
    places = [index for index, character in enumerate(characters) if character.isalnum()]
    capitals = sum(map(str.isupper, text[1:])) > sum(map(str.islower, text[1:]))
    for edit in list(Levenshtein.editops(plain(text), word))[::-1]:
        place = places[edit.src_pos] if edit.src_pos < len(places) else max(places, default=-1) + 1
        letter = "" if edit.tag == "delete" else word[edit.dest_pos]
        capital = capitals or (edit.dest_pos == 0 and text[:1].isupper())
        characters[place : place + (edit.tag != "insert")] = letter.upper() if capital else letter
    return "".join(characters)


def decode_english(probabilities: np.ndarray, alphabet: str) -> Reading:
    """As `decode` with English, which also has its say in each of several words, and in a space that barely shows."""
    whole = decode(probabilities, alphabet, prefer_english=True)
    may_have_space = probabilities[:, alphabet.index(" ") + 1].max() > _FAINTEST_SPACE
    if not may_have_space or not 4 < len(whole.text) < _LONGEST_LINE or is_word(plain(whole.text)):
        return whole
    words = [piece.reading for piece in decode_words(probabilities, alphabet, prefer_english=True)]
    spellings = [plain(word.text) for word in words]
    if len(words) < 2 or not (" " in whole.text or all(stands_alone(s) or s.isdigit() for s in spellings)):
        return whole
    return Reading(" ".join(word.text for word in words), math.prod(word.confidence for word in words))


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
