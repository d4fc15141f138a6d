"""Gathering the words of print into lines.

On a page, the spotter knows where the lines are but not always where a word ends: it joins short words, splits a
monospaced number at its comma and misses a minus sign. Given the line, the recognizer reads the spaces too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from textsr.geometry.crops import MARGIN
from textsr.geometry.layout import chains, frame_along
from textsr.geometry.outline import SIDE_POINTS, box_round, from_box, heading, measure_all
from textsr.inference.detection import Region
from textsr.inference.ink import LETTER, is_plain, with_stray_ink

_PRINT_WORDS, _PAGE_WORDS = 6, 30
"""A photo is print if so many words have neighbours in straight lines: the fewer, if they are of even height."""
_EVEN = 1.6
"""The ninth decile of heights over the first. Signs mix sizes more, and read better word by word."""
_LONGEST, _LEAST_SPACE, _WIDEST_SPACE = 36, 0.12, 1.9
"""In text heights: of a stretch that is read at once; of the gaps between the words of a line."""
_CROOKED, _BAND, _TALLEST = 0.3, 0.45, 1.7
"""In text heights: how far off a straight line a chain's words may lie, and other words; and how tall any may be."""
_UNDERSCORE = 0.8
"""Text heights below the middle of a line, down to which a small mark belongs to it."""
_SQUAT = 2.0
"""Length over height, below which the spotter cannot tell which way a word runs."""


class _Line(NamedTuple):
    """In a frame where it runs rightwards."""

    frame: np.ndarray
    top: float
    bottom: float
    members: np.ndarray
    spans: np.ndarray


def aligned(found: Sequence[Region]) -> list[Region]:
    """The regions, with those that run against the photo's others, or are too short to tell, made to run as they do."""
    if not found:
        return []
    lengths, heights = measure_all(np.array([region.outline for region in found]))
    headings = np.array([heading(region.outline) for region in found])
    frame, regions = frame_along(*np.maximum(lengths / heights - LETTER, 0) @ headings + (1, 0)), list(found)
    for index in np.flatnonzero(headings @ frame[:, 0] < 0.7).tolist():
        if headings[index] @ frame[:, 0] < -0.7:
            regions[index] = replace(found[index].turned("found"), as_spotted=found[index])
        elif lengths[index] < _SQUAT * heights[index]:
            points = found[index].outline @ frame
            box = box_round(points, len(points) // 2)
            regions[index] = replace(found[index], outline=(box @ frame.T).astype(np.float32), as_spotted=found[index])
    return regions


def in_lines(photo: Image.Image, found: Sequence[Region], overhang: float) -> list[Region]:
    """If the photo is print, stretches of its straight lines, with their `members`; and the regions in none."""
    if not is_plain(photo) and not _is_print(np.array([region.outline for region in found])):
        return list(found)
    # A spotter with another number of points has outlines that ink's would not stack with.
    words, marks = (
        with_stray_ink(photo, found) if all(len(r.outline) == 2 * SIDE_POINTS for r in found) else (found, [])
    )
    if not words:
        return []
    everything = [*words, *marks]
    outlines = np.array([region.outline for region in everything])
    stretches = [
        part for line in _lines(outlines, len(words)) for part in _stretches(line, everything, outlines, overhang)
    ]
    taken = {member for stretch in stretches for member in stretch.members}
    return stretches + [region for region in words if region not in taken]


def _is_print(outlines: np.ndarray) -> bool:
    if len(outlines) < _PRINT_WORDS:
        return False
    low, tall = np.quantile(measure_all(outlines)[1], (0.1, 0.9))
    in_company = sum(len(line.members) for line in _lines(outlines, len(outlines)) if len(line.members) > 1)
    return in_company >= (_PRINT_WORDS if tall < _EVEN * low else _PAGE_WORDS)


def _lines(outlines: np.ndarray, words: int) -> Iterator[_Line]:
    """Straight lines. Each grows from a chain of words, longest first, by whatever else lies along it.

    That takes in the fragments, doubles and misdirected words at which a chain breaks; and the small marks,
    which are the outlines after the first `words`.
    """
    centres, (lengths, heights), free = outlines.mean(1), measure_all(outlines), np.ones(len(outlines), bool)
    for linked in sorted(chains(outlines[:words], _WIDEST_SPACE), key=lambda linked: -lengths[linked].sum()):
        if not (chain := [word for word in linked if free[word]]):
            continue
        middles = (outlines[chain] + outlines[chain, ::-1]).reshape(-1, 2) / 2
        way = np.linalg.svd(middles - middles.mean(0), full_matrices=False)[2][0]
        frame = frame_along(*way * np.sign(way @ sum(heading(outline) for outline in outlines[chain]) + 1e-9))
        height, level = np.median(heights[chain]), middles.mean(0) @ frame[:, 1]
        if np.abs(middles @ frame[:, 1] - level).max() > _CROOKED * height or heights[chain].max() > _TALLEST * height:
            continue
        below = (centres @ frame[:, 1] - level) / height
        in_band = (np.abs(below) < _BAND) & (heights <= _TALLEST * height) & (heights * _TALLEST**1.5 > height)
        in_band[words:] = (below[words:] > -_BAND) & (below[words:] < _UNDERSCORE)
        along = np.flatnonzero(free & in_band | np.isin(range(len(free)), chain))
        x = outlines[along] @ frame[:, 0]
        order = x.min(1).argsort()
        along, spans = along[order], np.stack([x.min(1), x.max(1)], 1)[order]
        runs = np.append(0, np.cumsum(_gaps(spans) > _WIDEST_SPACE * height))
        joined = np.isin(runs, runs[np.isin(along, chain)])
        free[along[joined]] = False
        upper, lower = (side.mean(1) for side in np.split(outlines[chain] @ frame[:, 1], 2, 1))
        bottom = (outlines[along[joined & (along >= words)]] @ frame[:, 1]).max(initial=np.quantile(lower, 0.85))
        yield _Line(frame, np.quantile(upper, 0.15), bottom, along[joined], spans[joined])


def _gaps(spans: np.ndarray) -> np.ndarray:
    """The clear space before each span but the first. They are in order, and may overlap."""
    return spans[1:, 0] - np.maximum.accumulate(spans[:-1, 1])


def _stretches(line: _Line, found: Sequence[Region], outlines: np.ndarray, overhang: float) -> Iterator[Region]:
    """A line, cut at its widest gaps into parts that the recognizer reads well. It stops short of other words."""
    frame, top, bottom, members, spans = line
    height, start, gaps = bottom - top, 0, _gaps(spans)
    x, y = np.moveaxis(np.delete(outlines, members, 0) @ frame, 2, 0)
    beside = np.minimum(y.max(1), bottom) - np.maximum(y.min(1), top) > 0.6 * np.minimum(np.ptp(y, axis=1), height)
    before, after = x[beside & (x.mean(1) < spans.min())], x[beside & (x.mean(1) > spans.max())]
    left = min(before.max(initial=spans.min() - overhang * height - MARGIN * height) + MARGIN * height, spans.min())
    end = max(after.min(initial=spans.max() + overhang * height + MARGIN * height) - MARGIN * height, spans.max())
    while start < len(members):
        stop, right, following = len(members), end, end
        if end - left > _LONGEST * height and (gaps[start:] > _LEAST_SPACE * height).any():
            off_length = np.maximum(np.abs((spans[1:, 0] - left) / height - 0.75 * _LONGEST) - 0.25 * _LONGEST, 0)
            stop = (
                start
                + 1
                + int(np.where(gaps > _LEAST_SPACE * height, gaps / height - off_length, -np.inf)[start:].argmax())
            )
            following = spans[stop, 0]  # a word that was missed in this gap goes with the first part
            right = following - min(2 * MARGIN * height, gaps[stop - 1])
        own = tuple(found[member] for member in members[start:stop])
        box = from_box(left, top, right, bottom, len(own[0].outline) // 2) @ frame.T
        yield Region(box.astype(np.float32), max(member.score for member in own), members=own, origin="line")
        start, left = stop, following
