"""Finding the words, or runs of words, that a pattern or a lexicon allows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from textsr.geometry.layout import chains
from textsr.geometry.outline import joined
from textsr.inference.candidates import Candidate, select
from textsr.inference.engines import Engine
from textsr.recognition.decoding import Constraint, Match, Piece
from textsr.text.lexicon import Lexicon

_WIDEST_SPACE = 2.0
"""Text heights between the parts of one match."""


def matches(words: Sequence[Candidate], engine: Engine, constraint: Constraint, least: float) -> list[Candidate]:
    """The matches with a confidence of at least `least`, for words that are in reading order."""
    if not words:
        return []
    lines = chains(np.stack([word.outline for word in words]), _WIDEST_SPACE)
    following = {before: after for line in lines for before, after in pairwise(line)}
    found = []
    for first in range(len(words)):
        run = [first]
        while len(run) <= constraint.most_words:
            in_line = all(following.get(before) == after for before, after in pairwise(run))
            parts = [words[index] for index in run]
            match = engine.decoder.match([part.piece for part in parts], constraint, least)
            found.append(list(_matched(parts, in_line, engine, match)))
            # A listed phrase may go on in the next line.
            after = following.get(run[-1], run[-1] + 1 if isinstance(constraint, Lexicon) else len(words))
            if after == len(words) or not match.may_go_on:
                break
            run.append(after)
    return select([], (group for group in found if all(word.confidence >= least for word in group)))


def _matched(parts: list[Candidate], in_line: bool, engine: Engine, match: Match) -> Iterator[Candidate]:
    """One word for each part if the match has as many, or else one for them all."""
    text, chance, _ = match
    whole = Piece(text, chance, favour=max(part.piece.favour for part in parts))
    setting = max(parts, key=lambda part: len(part.piece.text)).setting
    confidence = min(engine.score(whole, setting), chance) if parts[0].piece.steps is not None else chance
    if len(text.split()) == len(parts):
        for part, word in zip(parts, text.split(), strict=True):
            yield replace(part, piece=whole._replace(text=word), confidence=confidence)
    elif text and in_line:
        outline = reduce(joined, (part.outline for part in parts))
        yield replace(parts[0], piece=whole, outline=outline, confidence=confidence)
