"""From a recognizer's probabilities to words. This alone decides spaces, and applies language, pattern and lexicon."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from textsr.recognition.beam import likeliest_texts
from textsr.text.alphabet import RARE, UNREADABLE, bare, gist, is_code, merging, without
from textsr.text.language import Language
from textsr.text.lexicon import Lexicon
from textsr.text.pattern import Pattern

Constraint = Pattern | Lexicon

_CLEAR = 0.9
"""Language does not change a spelling that is this likely."""
_FOREIGN = 0.35
"""The chance of another script from which a word is marked. No one Latin spelling is then as likely."""
_WORD_STEPS = 32
"""That chance is gathered from no more steps than a word has, or any long blank would reach it."""
_PLAUSIBLE = 5.0
"""The word list is searched if the likeliest spelling has less favour than this."""
_FAINTEST_LETTER, _FAINTEST_MATCH, _LONGEST_WORD = 0.002, 1e-6, 24
_LISTED_ACCENTS, _EXPECTED = 4.0, 10.0
"""Odds in favour of accents as the language writes them, and of a text that the caller's pattern or lexicon allows."""
_SLACK = 1000
"""A match has many paths, and is favoured: one path may be this much less likely than it, and still count."""
_SURE_SPACE, _CLOSE_CALL = 7.0, 3.2
"""Log odds: the most that a space can have, and what a convention or a word adds for or against one."""
_SPOTTED_GAP = 2.0
"""And what a gap between the spotter's words adds. Beside a point or a bracket, it sees gaps that are no spaces."""
_UNSPACED = re.compile(r"\d[.,]\|\d|\d\|[.,]\d|\.\|[a-z]")
"""Places, marked |, where a space is a surprise: in a number or an address."""
_DECIMAL = re.compile(r"(?<=\d)[.,](?=\d\d(?![.,]?\d))")
_LETTERS = without("case", "accents", "punctuation")


class Piece(NamedTuple):
    """One word of a crop."""

    text: str
    chance: float
    """Of its `gist`, as far as the recognizer and the language can tell."""
    start: float = 0.0
    stop: float = 1.0
    """The places of its first and last characters, as shares of the crop's length."""
    favour: float = 0.0
    steps: np.ndarray | None = None
    """Its probabilities, if the recognizer gives any."""


def chance_of(pieces: Sequence[Piece]) -> float:
    """That a crop's words are all right. One that reads as nothing has none."""
    return math.prod(piece.chance for piece in pieces) * bool(pieces)


class Match(NamedTuple):
    text: str
    chance: float
    may_go_on: bool
    """Whether a longer text that the constraint allows may start with the same words."""


class Decoder(NamedTuple):
    alphabet: str
    language: Language

    def words(self, probabilities: np.ndarray, gaps: Sequence[float] = ()) -> list[Piece]:
        """The words in (steps, classes) probabilities. The spotter saw `gaps` at these shares of their length."""
        space, foreign = (self.alphabet.find(character) + 1 for character in (" ", UNREADABLE))
        native = 1 - probabilities[:, foreign] * bool(foreign)
        probabilities = _with_foreign_words(probabilities, space, foreign) if foreign else probabilities
        best = probabilities.argmax(1)
        inked = (best != 0) & (best != space)
        firsts, lasts = (np.flatnonzero(inked & (np.diff(best, **{end: 0}) != 0)) for end in ("prepend", "append"))
        if not len(firsts):
            return []
        text, cuts = "".join(self.alphabet[index - 1] for index in best[firsts]), [0, len(firsts)]
        if space:
            unspaced = np.multiply.reduceat(1 - probabilities[: firsts[-1] + 1, space], firsts)[:-1].clip(
                1e-6, 1 - 1e-6
            )
            spotted = np.isin(range(1, len(firsts)), np.searchsorted(firsts + 0.5, np.multiply(gaps, len(best))))
            spotted &= np.array([(first + second).isalnum() for first, second in pairwise(text)], bool)
            odds = np.log(1 / unspaced - 1) + _SPOTTED_GAP * spotted
            cuts = [0, *self._spaces(text, odds.clip(max=_SURE_SPACE)), len(text)]
            probabilities = probabilities.copy()
            probabilities[:, 0] += probabilities[:, space]
            probabilities[:, space] = 0
        borders = [0, *((lasts[cut - 1] + firsts[cut] + 1) // 2 for cut in cuts[1:-1]), len(best)]
        pieces = []
        for (first, last), (start, stop) in zip(pairwise(cuts), pairwise(borders), strict=True):
            word, chance = self._word(steps := probabilities[start:stop])
            chance = 1 - float(native[start:stop].prod()) if word == UNREADABLE else chance
            span = (firsts[first] + 0.5) / len(best), (lasts[last - 1] + 0.5) / len(best)
            pieces.append(Piece(word, chance, *span, self.language.favour(bare(word)), steps))
        return [piece for piece in pieces if piece.text]

    def in_agreement(self, pieces: Sequence[Piece]) -> list[Piece]:
        """A page's words. It writes amounts with a point or with a comma, so its others settle a close call."""
        options = {}
        for index, piece in enumerate(pieces):
            if piece.steps is not None and _DECIMAL.search(piece.text):
                texts = likeliest_texts(piece.steps, self.alphabet, _FAINTEST_LETTER)
                point, comma = (_DECIMAL.sub(mark, piece.text) for mark in ".,")
                odds = math.log((texts.get(point, 0) + _FAINTEST_LETTER) / (texts.get(comma, 0) + _FAINTEST_LETTER))
                options[index] = point, comma, odds
        agreed, total = list(pieces), sum(odds for *_, odds in options.values())
        for index, (point, comma, odds) in options.items():
            if odds := odds + min(max(total - odds, -_CLOSE_CALL), _CLOSE_CALL):
                agreed[index] = pieces[index]._replace(text=point if odds > 0 else comma)
        return agreed

    def match(self, pieces: Sequence[Piece], constraint: Constraint, least: float = 0.0) -> Match:
        """The likeliest text that these words together may be and that the constraint allows.

        The search is far quicker if it may pass over matches whose chance would be well under `least`.
        """
        seen, texts = " ".join(piece.text for piece in pieces), self._beginnings(pieces, constraint, least / _SLACK)
        may_go_on = any(text and chance > _FAINTEST_LETTER for text, chance in texts.items())
        matches = {
            match: chance for text, chance in reversed(texts.items()) if (match := constraint.complete(text, seen))
        }
        if not matches:
            return Match("", 0.0, may_go_on)
        best, allowed = max(matches, key=matches.__getitem__), min(sum(matches.values()), 1)
        odds = 1 if pieces[0].steps is None else _EXPECTED  # another engine's confidence is passed on as it is
        return Match(best, min(odds * matches[best] / (odds * allowed + 1 - allowed), 1), may_go_on)

    def _beginnings(self, pieces: Sequence[Piece], constraint: Constraint, least_path: float) -> dict[str, float]:
        if len(steps := [piece.steps for piece in pieces if piece.steps is not None]) == len(pieces):
            space = np.eye(1, len(self.alphabet) + 1, self.alphabet.find(" ") + 1)
            line = np.concatenate([part for own in steps for part in (space, own)][1:])
            return likeliest_texts(line, self.alphabet, max(least_path, _FAINTEST_MATCH), constraint.extend, least_path)
        text: str | None = ""
        for character in " ".join(piece.text for piece in pieces):
            text = None if text is None else constraint.extend(text, character)
        return {} if text is None else {text: min(piece.chance for piece in pieces)}

    def _spaces(self, text: str, odds: np.ndarray) -> Iterator[int]:
        """Where new words start in `text`, given the log odds of a space after each character but the last."""
        doubts = (np.flatnonzero(odds > -_CLOSE_CALL) + 1).tolist()
        for cut in doubts:
            odds[cut - 1] -= _CLOSE_CALL * bool(
                _UNSPACED.search(f"{text[max(cut - 2, 0) : cut]}|{text[cut : cut + 2]}")
            )
        ends, start = [*(cut for cut in doubts if odds[cut - 1] > 0), len(text)], 0
        while start < len(text):
            stops = ends[(next_end := int(np.searchsorted(ends, start, "right"))) : next_end + _LONGEST_WORD]
            stop = self._whole_word(text, odds, start, stops)
            yield from self._run_together(text, odds, start, stop)
            if (start := stop) < len(text):
                yield start

    def _whole_word(self, text: str, odds: np.ndarray, start: int, stops: list[int]) -> int:
        """Where the word from `start` ends. Parts that are no words, as in CALI FORN IA, speak for joining them."""
        end, strays, surest = stops[0], 0, 0.0
        for before, stop in pairwise([start, *stops]):
            whole = bare(text[start:stop])
            if not text[start:stop].isalpha() or self.language.extend(whole, "") is None:
                break
            strays += not self.language.is_word(bare(text[before:stop]), _CLOSE_CALL)
            surest = max(surest, odds[before - 1]) if before > start else 0
            end = stop if self.language.favour(whole) > _PLAUSIBLE and surest < strays * _CLOSE_CALL else end
        return end

    def _run_together(self, text: str, odds: np.ndarray, start: int, stop: int) -> list[int]:
        """A faint space within what is no word, between two that are."""
        is_word = self.language.is_word
        if not text[start:stop].isalpha() or is_word(bare(text[start:stop])):
            return []
        cuts = [cut for cut in range(start + 1, stop) if odds[cut - 1] > -_CLOSE_CALL]
        cuts = [cut for cut in cuts if is_word(bare(text[start:cut])) and is_word(bare(text[cut:stop]))]
        return sorted(cuts, key=lambda cut: odds[cut - 1])[-1:]

    def _word(self, probabilities: np.ndarray) -> tuple[str, float]:
        """The likeliest text without spaces, and the chance of its gist."""
        texts = likeliest_texts(probabilities, self.alphabet)
        gists: dict[str, float] = defaultdict(float)
        for text, probability in texts.items():
            gists[gist(text)] += probability
        unlisted = max(1 - sum(gists.values()), 0)
        gists = self._favoured(gists, probabilities)
        best = max(gists, key=gists.__getitem__)
        written = {text: probability for text, probability in texts.items() if gist(text) == best}
        if not all(map(str.isascii, written)):
            accented = [chance for text, chance in written.items() if not text.isascii()]
            pooled = sum(accented) / max(accented)  # doubt about which accent it is does not speak for none
            written = {t: p * self._accent_odds(t) * (1 if t.isascii() else pooled) for t, p in written.items()}
        text = max(written, key=written.__getitem__) if written else _respelled(next(iter(texts)), best)
        return UNREADABLE if UNREADABLE in text else text, gists[best] / (unlisted + sum(gists.values()))

    def _accent_odds(self, text: str) -> float:
        return _LISTED_ACCENTS ** (1 if self.language.has_accents_of(text) else -len(RARE.intersection(text.lower())))

    def _favoured(self, gists: dict[str, float], probabilities: np.ndarray) -> dict[str, float]:
        """The odds once words have been favoured, with any other words that the crop may show. Codes are spared."""
        seen, favour = max(gists, key=gists.__getitem__), self.language.favour
        if is_code(seen):
            return gists
        clear = gists[seen] >= _CLEAR
        if not clear and 2 < len(seen) < _LONGEST_WORD and favour(seen) < _PLAUSIBLE:
            letters = probabilities @ merging(self.alphabet, _LETTERS, ascii_lowercase)
            words = likeliest_texts(letters, ascii_lowercase, _FAINTEST_LETTER, self.language.extend)
            gists = {word: probability for word, probability in words.items() if favour(word)} | gists
        most = favour(seen) if clear else math.inf
        return {spelling: chance * math.exp(min(favour(spelling), most)) for spelling, chance in gists.items()}


def _with_foreign_words(probabilities: np.ndarray, space: int, foreign: int) -> np.ndarray:
    """The mark for another script belongs to no one letter, so its chance is spread thinly over the word. Gather it."""
    chances = probabilities[:, foreign]
    if chances.sum() < _FOREIGN:
        return probabilities
    gathered = probabilities.copy()
    for steps in np.split(np.arange(len(chances)), np.flatnonzero(probabilities.argmax(1) == space)):
        if 1 - np.prod(1 - np.sort(chances[steps])[-_WORD_STEPS:]) > _FOREIGN:
            signs = steps[(probabilities[steps, 0] < 0.97) & (probabilities[steps].argmax(1) != space)]
            if len(signs):
                gathered[signs[0] : signs[-1] + 1] = np.eye(1, probabilities.shape[1], foreign)
    return gathered


def _respelled(text: str, word: str) -> str:
    """`word` with the case and punctuation of `text`, which nearly spells it."""
    characters = list(text.replace(UNREADABLE, ""))
    places = [index for index, character in enumerate(characters) if bare(character)]
    capitals = sum(map(str.isupper, text[1:])) > sum(map(str.islower, text[1:]))
    for edit in list(Levenshtein.editops(bare("".join(characters)), word))[::-1]:
        place = places[edit.src_pos] if edit.src_pos < len(places) else max(places, default=-1) + 1
        letter = "" if edit.tag == "delete" else word[edit.dest_pos]
        capital = capitals or (edit.dest_pos == 0 and text[:1].isupper())
        characters[place : place + (edit.tag != "insert")] = letter.upper() if capital else letter
    return "".join(characters)
