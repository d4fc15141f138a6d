"""Reading print line by line.

On a page, the spotter knows where the lines are but not always where a word ends: it joins short words, splits a
monospaced number at its comma and misses a lone I. Given the line, the recognizer reads the spaces too.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from PIL import Image

from textsr.geometry.crops import MARGIN
from textsr.geometry.layout import chains, frame_along
from textsr.geometry.outline import from_box, heading, measure_all
from textsr.inference.detection import Detection
from textsr.inference.reading import NetworkReader
from textsr.inference.words import Candidate, flatten_outlines
from textsr.recognition.decoding import Piece
from textsr.results import Reading

_PRINT_WORDS, _PAGE_WORDS = 8, 30
"""A photo is print if so many words stand in straight lines of three or more: the fewer, if they are of even height."""
_EVEN = 1.8
"""The ninth decile of heights over the first. Signs mix sizes more, and read better word by word."""
_LONGEST, _WIDEST_SPACE, _OVERHANG = 20, 1.9, 0.8
"""In text heights: of a stretch that is read at once; within a line; past its ends."""
_CROOKED, _BAND, _TALLEST = 0.3, 0.45, 1.7
"""In text heights: how far off a straight line a chain's words may lie, and other words; and how tall any may be."""
_SURE = 0.75
"""Below this mean confidence, a stretch is read word by word after all."""


class _Stretch(NamedTuple):
    """Part of a straight line, in a frame where it runs rightwards."""

    frame: np.ndarray
    box: tuple[float, float, float, float]
    members: list[int]
    spans: np.ndarray

    def outline(self, left: float, right: float) -> np.ndarray:
        return (from_box(left, self.box[1], right, self.box[3]) @ self.frame.T).astype(np.float32)


def read_print(
    reader: NetworkReader, photo: Image.Image, found: Sequence[Detection]
) -> tuple[list[Candidate], list[Detection]]:
    """The words of printed lines, read, and the detections that are left to read one by one."""
    if len(found) < _PRINT_WORDS:
        return [], list(found)
    outlines = _aligned(np.array([word.outline for word in found]))
    stretches = [stretch for line in _lines(outlines) for stretch in _stretches(line)]
    low, tall = np.quantile(measure_all(outlines)[1], (0.1, 0.9))
    in_lines = sum(len(stretch.members) for stretch in stretches if len(stretch.members) > 2)
    if in_lines < (_PRINT_WORDS if tall < _EVEN * low else _PAGE_WORDS):
        return [], list(found)
    crops = flatten_outlines(photo, [stretch.outline(*stretch.box[::2]) for stretch in stretches])
    words, left = [], np.ones(len(found), bool)
    for stretch, crop, pieces in zip(stretches, crops, reader.word_by_word(crops), strict=True):
        if len(pieces) >= len(stretch.members) / 2 and np.mean([p.reading.confidence for p in pieces]) > _SURE:
            score = float(np.mean([found[member].score for member in stretch.members]))
            for piece in pieces:
                outline = _outline_of(piece, stretch, outlines)
                words.append(Candidate(outline, score, crop, piece.reading, Reading("", 0.0)))
            left[_within(stretch, outlines)] = left[stretch.members] = False
    return words, list(compress(found, left))


def _aligned(outlines: np.ndarray) -> np.ndarray:
    """The spotter cannot tell which way a character or two run, so they are made to run as the page does."""
    lengths, heights = measure_all(outlines)
    headings = np.array([heading(outline) for outline in outlines])
    frame, aligned = frame_along(*lengths @ headings), outlines.copy()
    for index in np.flatnonzero((headings @ frame[:, 0] < 0.7) & (lengths < 2 * heights)):
        points = outlines[index] @ frame
        (left, top), (right, bottom) = points.min(0), points.max(0)
        aligned[index] = from_box(left, top, right, bottom) @ frame.T
    return aligned


def _lines(outlines: np.ndarray) -> Iterator[_Stretch]:
    """Straight lines. Each grows from a chain of words, longest first, by whatever else lies along it.

    That takes in the fragments, doubles and misdirected words at which a chain breaks.
    """
    centres, heights, free = outlines.mean(1), measure_all(outlines)[1], np.ones(len(outlines), bool)
    for linked in sorted(chains(outlines, _WIDEST_SPACE), key=len, reverse=True):
        if len(chain := [word for word in linked if free[word]]) < 2:
            continue
        middles = (outlines[chain] + outlines[chain, ::-1]).reshape(-1, 2) / 2
        way = np.linalg.svd(middles - middles.mean(0), full_matrices=False)[2][0]
        frame, height = frame_along(*way * np.sign(way @ (middles[-1] - middles[0]))), np.median(heights[chain])
        aside = np.abs((centres - centres[chain].mean(0)) @ frame[:, 1]) / height
        if aside[chain].max() > _CROOKED or heights[chain].max() > _TALLEST * height:
            continue
        along = np.flatnonzero(free & (aside < _BAND) & (heights <= _TALLEST * height))
        x = outlines[along] @ frame[:, 0]
        order = x.min(1).argsort()
        along, spans = along[order], np.stack([x.min(1), x.max(1)], 1)[order]
        runs = np.append(0, np.cumsum(_gaps(spans) > _WIDEST_SPACE * height))
        joined = np.isin(runs, runs[np.isin(along, chain)])
        free[along[joined]] = False
        upper, lower = (side.mean(1) for side in np.split(outlines[chain] @ frame[:, 1], 2, 1))
        left, right = spans[joined].min() - _OVERHANG * height, spans[joined].max() + _OVERHANG * height
        box = left, np.quantile(upper, 0.15), right, np.quantile(lower, 0.85)
        yield _Stretch(frame, box, along[joined].tolist(), spans[joined])


def _gaps(spans: np.ndarray) -> np.ndarray:
    """The clear space before each span but the first. They are in order, and may overlap."""
    return spans[1:, 0] - np.maximum.accumulate(spans[:-1, 1])


def _stretches(line: _Stretch) -> Iterator[_Stretch]:
    """A line, cut at its widest gaps into parts that the recognizer reads well and quickly."""
    frame, (left, top, end, bottom), members, spans = line
    height, start = bottom - top, 0
    gaps = _gaps(spans)
    while end - left > _LONGEST * height and (gaps[start:] > 0).any():
        off_length = np.maximum(np.abs((spans[1:, 0] - left) / height - 0.75 * _LONGEST) - 0.25 * _LONGEST, 0)
        stop = start + 1 + int(np.where(gaps > 0, gaps / height - off_length, -np.inf)[start:].argmax())
        following = spans[stop, 0]  # a word that was missed in this gap goes with the first part
        right = following - min(2 * MARGIN * height, gaps[stop - 1])
        yield _Stretch(frame, (left, top, right, bottom), members[start:stop], spans[start:stop])
        start, left = stop, following
    yield _Stretch(frame, (left, top, end, bottom), members[start:], spans[start:])


def _outline_of(piece: Piece, stretch: _Stretch, outlines: np.ndarray) -> np.ndarray:
    """The spotter's outline where it agrees with what was read, or else that part of the line."""
    left, top, right, bottom = stretch.box
    margin, overhang = MARGIN * (bottom - top), 0.25 * (bottom - top)
    span = np.interp((piece.start, piece.stop), (0, 1), (left - margin, right + margin)) + np.array([-1, 1]) * overhang
    errors = np.abs(stretch.spans - span).max(1)
    return outlines[stretch.members[errors.argmin()]] if errors.min() < 2 * overhang else stretch.outline(*span)


def _within(stretch: _Stretch, outlines: np.ndarray) -> np.ndarray:
    """Words that lie in a stretch, though perhaps outside its chain, have been read with it."""
    centres = outlines.mean(1) @ stretch.frame
    return ((centres > stretch.box[:2]) & (centres < stretch.box[2:])).all(1)
