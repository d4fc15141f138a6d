"""Ink that the spotter passed over. On paper, nearly all of it is text: a lone digit, a sign, a very long token."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from textsr.geometry.outline import from_box, heading, measure
from textsr.geometry.polygons import rivals
from textsr.inference.detection import Region

UNSPOTTED = 0.7
"""The region score of a word where the spotter saw none."""
_PLAIN_SHARE, _PLAIN_SHADES = 0.55, 13
_LOWEST, _HEIGHT, _MOST_PIXELS, _FAINTEST = 14, 20, 4_000_000, 20
"""Text is taken to be at least so high, and is seen at most so high; and the least contrast of ink."""
LETTER = 1.35
"""Length over height, below which a region may be one letter."""
_SPECK, _MARK, _TALL, _TALLEST, _RULE, _SPACE = 0.13, 0.42, 1.8, 4.5, 2.0, 0.6
"""In text heights: the sizes of a speck, a mark, a letter and an initial; the length of a rule; a gap in a word."""


def is_plain(photo: Image.Image) -> bool:
    """Whether most of it has one shade, as a scan, a screenshot or a close view of a label has."""
    size = np.minimum(photo.size, 128).tolist()
    shades = photo.resize(size, Image.Resampling.NEAREST).convert("L").histogram()
    return np.convolve(shades, np.ones(_PLAIN_SHADES)).max() > _PLAIN_SHARE * sum(shades)


class Ink(NamedTuple):
    words: list[Region]
    """The regions that were found, and runs of letters that were not."""
    marks: list[Region]
    """Too small to be read but as part of a line."""


def with_stray_ink(photo: Image.Image, found: Sequence[Region]) -> Ink:
    """Ink also outlines a lone letter better than the spotter, which cannot tell which way it runs."""
    lengths, heights = np.array([measure(region.outline) for region in found]).reshape(-1, 2).T
    words = list(compress(found, lengths > LETTER * heights))
    if words and np.median([heading(word.outline)[0] for word in words]) < 0.98:
        return Ink(list(found), [])
    strays = _strays(photo, words, float(np.median(heights)) if found else None)
    letters = [region for region in found if region not in words]
    rivalry = rivals([region.outline for region in (*letters, *strays.words)], 0.5)
    for index, letter in enumerate(letters):
        own = [other - len(letters) for other in rivalry[index] if other >= len(letters)]
        words += [] if own else [letter]
        for other in own:
            stray = strays.words[other]
            strays.words[other] = replace(stray, score=max(stray.score, letter.score), as_spotted=letter)
    tallest = _TALL * np.median(heights) if found else np.inf  # more would be a picture, a bar or an initial
    kept = [w for w in strays.words if w.as_spotted or measure(w.outline)[1] < tallest or _heads_lines(w, found)]
    return Ink(words + kept, strays.marks)


def _heads_lines(stray: Region, found: Sequence[Region]) -> bool:
    """Whether several lines start just after it, as they do after a dropped capital."""
    (_, top), (right, bottom) = stray.outline.min(0), stray.outline.max(0)
    x, y = np.array([region.outline[[0, -1]].mean(0) for region in found]).T
    return int(np.count_nonzero((abs(x - right) < (bottom - top) / 3) & (top < y) & (y < bottom))) > 1


def _strays(photo: Image.Image, found: Sequence[Region], usual: float | None) -> Ink:
    """Level runs of ink, of about the `usual` height of text, outside these regions. Rules and leaders are not."""
    height = usual or min(photo.size)
    shrink = max(int((usual or 0) / _HEIGHT), int((photo.width * photo.height / _MOST_PIXELS) ** 0.5), 1)
    grey, height = np.asarray(photo.reduce(shrink).convert("L")), height / shrink
    spotted = np.zeros_like(grey)
    for region in found:
        cv2.fillPoly(spotted, [(region.outline / shrink).round().astype(np.int32)], [1])
    ink = _ink(grey, spotted if found else None, height)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink, connectivity=8)
    free = np.bincount(labels[spotted > 0], minlength=len(stats)) < 0.4 * stats[:, 4]
    boxes = stats[1:][free[1:]][:, :4]
    if not len(boxes):
        return Ink([], [])
    height = height if found else max(1.2 * np.quantile(boxes[:, 3], 0.8), _LOWEST)
    boxes = boxes[(boxes[:, 2:].max(1) > _SPECK * height) & (boxes[:, 3] < _TALLEST * height)]
    boxes = boxes[(boxes[:, 2] < _TALLEST * height) & (boxes[:, 3] < np.maximum(12 * boxes[:, 2], 1.2 * height))]
    small = boxes[:, 3] < _MARK * height
    marks, runs = _runs(boxes[small], grey.shape, 0.8 * height)
    boxes = np.concatenate([boxes[~small], boxes[small][marks[runs, 2] - marks[runs, 0] < _RULE * height]])
    strays, tall = Ink([], []), boxes[:, 3] > _TALL * height
    runs = np.concatenate([_runs(own, grey.shape, _SPACE * height)[0] for own in (boxes[tall], boxes[~tall])])
    for left, top, right, bottom in runs.tolist():
        is_mark = bottom - top < _MARK * height
        pad = 0 if is_mark else max(0.1 * (bottom - top), (0.9 * height - bottom + top) / 2)
        box = from_box(left - 0.1 * height, top - pad, right + 0.1 * height, bottom + pad)
        (strays.marks if is_mark else strays.words).append(Region(box * shrink, UNSPOTTED))
    return strays


def _ink(grey: np.ndarray, spotted: np.ndarray | None, height: float) -> np.ndarray:
    """Where it differs from its ground by about half as much as the spotted text does, and the same way."""
    if spotted is None:
        contrast = grey - np.float32(np.bincount(grey.ravel()).argmax())
    else:
        step = max(round(height / 5), 1)
        ground = cv2.medianBlur(np.ascontiguousarray(grey[::step, ::step]), 15)
        contrast = cv2.subtract(grey, cv2.resize(ground, grey.shape[::-1]), dtype=cv2.CV_32F)
    known = contrast.ravel() if spotted is None or not spotted.any() else contrast[spotted > 0]
    usual = max(np.quantile(known, (0.002, 0.998) if spotted is None else (0.05, 0.95)), key=abs)
    return (contrast * np.sign(usual) > max(0.4 * abs(usual), _FAINTEST)).astype(np.uint8)


def _runs(boxes: np.ndarray, shape: tuple[int, ...], gap: float) -> tuple[np.ndarray, np.ndarray]:
    """The (left, top, right, bottom) of each run of (x, y, width, height) boxes, and the run of each box."""
    joined = np.zeros(shape, np.uint8)
    for x, y, width, height in boxes.tolist():
        joined[y : y + height, x : x + width + round(gap)] = 1
    runs = np.unique(cv2.connectedComponents(joined)[1][boxes[:, 1], boxes[:, 0]], return_inverse=True)[1]
    near, far = np.full((runs.max(initial=-1) + 1, 2), max(shape)), np.zeros((runs.max(initial=-1) + 1, 2), int)
    np.minimum.at(near, runs, boxes[:, :2])
    np.maximum.at(far, runs, boxes[:, :2] + boxes[:, 2:])
    return np.hstack([near, far]), runs
