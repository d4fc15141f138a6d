"""The reading flow, for a photo and for crops."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from textsr.geometry.outline import from_box, heading, signed_area
from textsr.inference import proposals
from textsr.inference.candidates import Candidate, merit_of, read_regions, select
from textsr.inference.detection import Region, detect
from textsr.inference.engines import Engine, OtherEngine, View
from textsr.inference.lines import aligned, in_lines
from textsr.recognition.decoding import Constraint, Piece
from textsr.recognition.score import Origin, Setting
from textsr.results import Box, Reading
from textsr.spotting.network import Spotter
from textsr.text.lexicon import Lexicon

_WHOLE = Region(from_box(0, 0, 1, 1), 1.0)
"""A crop's words all have this place."""
_PAGE_WORDS = 20
"""With so many words that all run one way, a turned photo is a page, and worth reading again upright."""


def region_candidates(
    photo: Image.Image, found: Sequence[Region], spotter: Spotter, engine: Engine, others: Sequence[Region] = ()
) -> tuple[list[Candidate], list[list[Candidate]]]:
    """The words as found and read once, and those of each proposal for the doubtful ones, such as `others`."""
    found = aligned(found)
    first = in_lines(photo, found, engine.overhang) if engine.reads_lines else found
    setting = Setting(regions=max(len(found), 1))
    [words] = read_regions(engine, photo, [first], setting)
    proposed = list(proposals.for_photo(photo, first, words, spotter, engine.decoder.language, aligned(others)))
    return words, read_regions(engine, photo, proposed, setting)


def read_photo(photo: Image.Image, spotter: Spotter, engine: Engine) -> list[Candidate]:
    """Every word of a photo, however doubtful."""
    return select(*region_candidates(photo, detect(spotter, photo), spotter, engine))


class Upright(NamedTuple):
    """A photo's words in a view of it where its text is neither mirrored nor, on a page, turned."""

    words: list[Candidate]
    to_photo: np.ndarray
    """The (2, 3) affine map from that view to the photo."""


def read_upright(photo: Image.Image, spotter: Spotter, engine: Engine, box: Box | None = None) -> Upright:
    """A photo is read as it is and, if its words show it to be a turned page or mirrored, once more set right."""
    if box:
        left, top, right, bottom = (min(edge, limit) for edge, limit in zip(box, 2 * photo.size, strict=True))
        if left == right or top == bottom:
            return Upright([], np.eye(2, 3))
        words, to_part = read_upright(photo.crop((left, top, right, bottom)), spotter, engine)
        return Upright(words, to_part + np.array([(0, 0, left), (0, 0, top)]))
    words = read_photo(photo, spotter, engine)
    weights = np.array([word.merit for word in words])
    mirrored = np.array([signed_area(word.outline) < 0 for word in words], bool)
    is_mirrored = weights[mirrored].sum() > weights[~mirrored].sum()
    words, weights = (
        [w for w, m in zip(words, mirrored, strict=True) if m == is_mirrored],
        weights[mirrored == is_mirrored],
    )
    flow = weights @ np.array([heading(word.outline) for word in words]).reshape(-1, 2)
    across = np.sign(flow) * (np.arange(2) == np.abs(flow).argmax())
    is_turned_page = across[0] < 1 and len(words) >= _PAGE_WORDS and np.abs(flow).max() > 0.6 * weights.sum()
    if not is_mirrored and not is_turned_page:
        return Upright(words, np.eye(2, 3))
    linear = np.column_stack([across, (-1) ** is_mirrored * np.array([-across[1], across[0]])])
    to_photo = np.column_stack([linear, (linear.sum(1) < 0) * photo.size])
    size = (np.abs(linear.T) @ photo.size).astype(int).tolist()
    view = photo.transform(tuple(size), Image.Transform.AFFINE, to_photo.ravel().tolist())
    return Upright([word for word in read_photo(view, spotter, engine) if signed_area(word.outline) > 0], to_photo)


def crop_candidates(
    crops: Sequence[Image.Image], spotter: Callable[[], Spotter], engine: Engine
) -> list[list[list[Candidate]]]:
    """For each crop, the words of its first reading and, if that is doubtful, of other views of it."""

    def whole(view: View, pieces: list[Piece], origin: Origin) -> list[Candidate]:
        setting = Setting(origin="closer" if view.region else origin)
        return [Candidate(piece, _WHOLE.outline, setting, engine.score(piece, setting), _WHOLE) for piece in pieces]

    first = [View(crop, brisk=engine.reads_lines) for crop in crops]
    readings = [[whole(view, pieces, "found")] for view, pieces in zip(first, engine.read(first), strict=True)]
    others = list(proposals.for_crops(first, [words for [words] in readings], spotter))
    for (number, view), pieces in zip(others, engine.read([view for _, view in others]), strict=True):
        readings[number].append(whole(view, pieces, "wider" if view.image is crops[number] else "turned"))
    return readings


def read_crops(
    crops: Sequence[Image.Image], spotter: Callable[[], Spotter], engine: Engine, constraint: Constraint | None
) -> list[Reading]:
    """A crop is read whole, so all its readings overlap, and that of most merit stays."""
    if isinstance(engine, OtherEngine):
        readings = engine.readings(list(crops))
        return [_allowed([Piece(*reading)], engine, constraint) for reading in readings] if constraint else readings
    best = [max(own, key=merit_of) for own in crop_candidates(crops, spotter, engine)]
    if constraint:
        return [_allowed([word.piece for word in words], engine, constraint) for words in best]
    return [
        Reading(" ".join(word.piece.text for word in words), math.prod(word.confidence for word in words) * bool(words))
        for words in best
    ]


def _allowed(pieces: list[Piece], engine: Engine, constraint: Constraint) -> Reading:
    """Where the picture supports no entry of a lexicon, the nearest is given, with a confidence of 0."""
    text, chance = engine.decoder.match(pieces, constraint)[:2] if pieces else ("", 0.0)
    if not text and isinstance(constraint, Lexicon):
        text = constraint.nearest(" ".join(piece.text for piece in pieces))
    return Reading(text, chance)
