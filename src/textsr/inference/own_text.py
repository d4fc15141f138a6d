"""A PDF's own visible text takes the place of what was read there, where the two agree that it is sound."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel

from textsr.geometry.outline import from_sides, measure
from textsr.geometry.polygons import covered, overlaps, shapes
from textsr.inference.candidates import Candidate
from textsr.inference.detection import Region
from textsr.inference.read import Upright
from textsr.io.pixels import OwnWord
from textsr.recognition.decoding import Piece
from textsr.recognition.score import Setting
from textsr.results import Box
from textsr.text.alphabet import UNREADABLE, bare

_AGREEMENT = 0.5


def with_own_text(read: Upright, own: Sequence[OwnWord], box: Box | None) -> Upright:
    """A font with a wrong map of its characters looks right and copies as nonsense, so each font is judged whole."""
    own = [word for word in own if word.visible and _is_text(word.text) and _within(word.corners.mean(0), box)]
    if not own:
        return read
    back = np.linalg.inv(read.to_photo[:, :2]).T
    corners = [(word.corners - read.to_photo[:, 2]) @ back for word in own]
    outlines = [from_sides(points[:2], points[2:]) for points in corners]
    seen: dict[int, str] = defaultdict(str)
    places = shapes(outlines), shapes([word.outline for word in read.words])
    for index, other, shared in zip(*overlaps(*places), strict=True):
        if shared > 0.3 * min(places[0][index].area, places[1][other].area):
            seen[index] += read.words[other].piece.text
    likeness = defaultdict(list)
    for index, text in seen.items():
        likeness[own[index].font].append(_likeness(own[index].text, text))
    sound = [
        _candidate(word.text, outline)
        for word, outline in zip(own, outlines, strict=True)
        if np.mean(likeness.get(word.font, 1)) >= _AGREEMENT
    ]
    shares = covered([word.outline for word in read.words], [word.outline for word in sound])
    return read._replace(words=[word for word, share in zip(read.words, shares, strict=True) if share < 0.3] + sound)


def _is_text(text: str) -> bool:
    return UNREADABLE not in text and not {unicodedata.category(c) for c in text} & {"Cc", "Co", "Cn", "Cs"}


def _within(point: np.ndarray, box: Box | None) -> bool:
    return box is None or bool(((box[:2] <= point) & (point <= box[2:])).all())


def _likeness(own: str, seen: str) -> float:
    """The recognizer has no say on letters of another script."""
    spelling = bare(own)
    if not spelling.isascii():
        return float(UNREADABLE in seen or sum(map(str.isascii, spelling)) < len(spelling) / 2)
    return Indel.normalized_similarity(spelling, bare(seen))


def _candidate(text: str, outline: np.ndarray) -> Candidate:
    length, height = measure(outline)
    return Candidate(Piece(text, 1.0), outline, Setting(aspect=length / max(height, 1)), 1.0, Region(outline, 1.0))
