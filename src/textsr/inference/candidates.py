"""Words as they may be: each read, scored and placed; and the selection among those that overlap."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from textsr.geometry.crops import MARGIN
from textsr.geometry.outline import measure, section
from textsr.geometry.polygons import best_of
from textsr.inference.detection import Region
from textsr.inference.engines import Engine, View
from textsr.inference.ink import UNSPOTTED
from textsr.recognition.decoding import Piece
from textsr.recognition.score import Setting
from textsr.text.alphabet import UNREADABLE, bare

Proposal = Sequence[Region]
"""Regions that together may be a better account of whatever they overlap."""

_WHOLENESS, _FOREIGN_LETTERS = 1.2, 4
_HALF_A_LETTER, _AGREEMENT = 0.3, 0.55
"""In text heights: from a character's place to its word's end; and how near to that a spotter's outline must end."""


@dataclass(frozen=True, eq=False)
class Candidate:
    piece: Piece
    outline: np.ndarray
    setting: Setting
    confidence: float
    region: Region
    """That was read: this word's own, or its line's."""

    @property
    def merit(self) -> float:
        """About the number of characters read rightly. A word of the language counts for more than its parts."""
        text = self.piece.text
        letters = (
            max(self.setting.aspect, _FOREIGN_LETTERS) if text == UNREADABLE else (len(bare(text)) + len(text)) / 2
        )
        return self.confidence * letters ** (_WHOLENESS if self.piece.favour else 1)


def merit_of(words: Iterable[Candidate]) -> float:
    return sum(word.merit for word in words)


def read_regions(
    engine: Engine, photo: Image.Image, proposals: Sequence[Proposal], setting: Setting
) -> list[list[Candidate]]:
    """The words of each proposal. All share batches."""
    readings = iter(engine.read([View(photo, region) for regions in proposals for region in regions]))
    return [
        [word for region in regions for word in _placed(next(readings), region, engine, setting)]
        for regions in proposals
    ]


def select(words: Sequence[Candidate], proposed: Iterable[list[Candidate]]) -> list[Candidate]:
    """A proposal's words replace those that they overlap if they have more merit than those together.

    The least go first, so that a join must beat its halves as they are once mended.
    """
    words, groups = _without_echoes(words), sorted(filter(None, proposed), key=merit_of)
    everyone, starts = (
        [*words, *(word for group in groups for word in group)],
        np.cumsum([len(words), *map(len, groups)]),
    )
    challengers = map(range, starts[:-1], starts[1:])
    kept = best_of([word.outline for word in everyone], [word.merit for word in everyone], len(words), challengers)
    return [everyone[index] for index in kept]


def _without_echoes(words: Sequence[Candidate]) -> list[Candidate]:
    """The spotter may outline the end of a word once more, by itself. Those letters count once."""
    merits, texts = [word.merit for word in words], [bare(word.piece.text) for word in words]

    def echoes(part: int, whole: int) -> bool:
        return bool(texts[part]) and (texts[whole].startswith(texts[part]) or texts[whole].endswith(texts[part]))

    longest_first = ([index] for index in sorted(range(len(words)), key=lambda index: -len(texts[index])))
    return [words[index] for index in best_of([word.outline for word in words], merits, 0, longest_first, echoes)]


def _placed(pieces: list[Piece], region: Region, engine: Engine, setting: Setting) -> Iterator[Candidate]:
    """Each word gets the spotter's outline where that agrees with what was read, or else its part of the region."""
    length, height = measure(region.outline)
    unit, spans = height / max(length, 1), np.array([(piece.start, piece.stop) for piece in pieces]).reshape(-1, 2)
    spans = spans * (1 + 2 * MARGIN * unit) - MARGIN * unit
    between = np.concatenate([[0], (spans[1:, 0] + spans[:-1, 1]) / 2, [1]])
    for index, piece in enumerate(pieces):
        span = (spans[index] + np.array([-1, 1]) * _HALF_A_LETTER * unit).clip(*between[index : index + 2].clip(0, 1))
        outline, score = region.outline, region.score
        if region.members:
            outline, score = _in_line(region, span, unit, between[index : index + 2], piece.text == UNREADABLE)
        elif len(pieces) > 1:
            outline = section(outline, span[0] if index else 0, span[1] if index < len(pieces) - 1 else 1)
        own_length, own_height = measure(outline)
        own = setting._replace(region=score, aspect=own_length / max(own_height, 1), origin=region.origin)
        yield Candidate(piece, outline, own, engine.score(piece, own), region)


def _in_line(line: Region, span: np.ndarray, unit: float, room: np.ndarray, vague: bool) -> tuple[np.ndarray, float]:
    """The outline and region score of a word that was read over this span. A `vague` span is some part of its word."""
    spotted = line.member_spans()
    shared = np.minimum(spotted[:, 1], span[1]) - np.maximum(spotted[:, 0], span[0])
    if shared.max() <= 0:
        return section(line.outline, *span), UNSPOTTED
    member, own = line.members[shared.argmax()], spotted[shared.argmax()]
    span = own.clip(*room) if vague else span
    agrees = np.abs(own - span).max() < _AGREEMENT * unit
    return member.outline if agrees else section(line.outline, *span), member.score
