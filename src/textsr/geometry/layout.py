"""Reading order: words chain into runs, and runs form the rows of columns."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from textsr.geometry.columns import Words, columns
from textsr.geometry.outline import measure, measure_all

_WIDEST_SPACE = 1.3
"""In text heights, as are the distances below."""
_PARAGRAPH_GAP, _INDENT = 0.5, 0.8


class _Run(NamedTuple):
    """Words that follow each other, and their box in a frame where the page's text runs rightwards."""

    words: list[int]
    left: float
    top: float
    right: float
    bottom: float


class Layout(NamedTuple):
    blocks: list[list[list[int]]]
    """Paragraphs of lines of the outlines' indices, in reading order."""
    way: np.ndarray
    """The unit vector along which the page's text runs."""


def arrange(outlines: Sequence[np.ndarray], wordy: Sequence[bool] | None = None) -> Layout:
    """The page may lie at any angle. `wordy` tells which outlines hold letters, as those of prose do."""
    if not outlines:
        return Layout([], np.array([1.0, 0.0]))
    stacked = np.stack(outlines)
    linked = chains(stacked)
    frame = frame_along(*_direction([stacked[chain] for chain in linked]))
    boxes = np.hstack([(stacked @ frame).min(1), (stacked @ frame).max(1)])
    run, place, gap = np.zeros(len(boxes), int), np.zeros(len(boxes), int), np.full(len(boxes), np.inf)
    for number, chain in enumerate(linked):
        run[chain], place[chain], gap[chain[1:]] = number, range(len(chain)), boxes[chain[1:], 0] - boxes[chain[:-1], 2]
    letters = np.ones(len(boxes), bool) if wordy is None else np.array(wordy)
    blocks = []
    for column in columns(Words(np.arange(len(boxes)), boxes, run, gap, letters)):
        ordered = column[np.lexsort((place[column], run[column]))]
        parts = np.split(ordered, np.flatnonzero(np.diff(run[ordered])) + 1)
        runs = [_Run(part.tolist(), *boxes[part, :2].min(0), *boxes[part, 2:].max(0)) for part in parts]
        blocks += _paragraphs(_rows(runs))
    return Layout(blocks, frame[:, 0])


def frame_along(x: float, y: float) -> np.ndarray:
    """The turn that makes this vector point rightwards."""
    return np.array([(x, -y), (y, x)]) / (np.hypot(x, y) + 1e-9)


def _direction(chains: list[np.ndarray]) -> tuple[float, float]:
    """The way that most text runs. A tilt too slight to tell from the wobble of outlines counts as none."""
    spans = np.array([_spine(chain[-1])[-1] - _spine(chain[0])[0] for chain in chains])
    lengths = np.hypot(*spans.T) + 1e-6
    mean = np.arctan2(*(lengths @ spans)[::-1])
    turns = (np.arctan2(*spans.T[::-1]) - mean + np.pi) % (2 * np.pi) - np.pi
    angle = mean + np.quantile(turns, 0.5, weights=lengths**2, method="inverted_cdf")
    square = np.round(angle / (np.pi / 2)) * np.pi / 2
    wobble = 0.25 * measure(chains[lengths.argmax()][0])[1] / np.linalg.norm(lengths)
    angle = square if abs(angle - square) < wobble else angle
    return np.cos(angle), np.sin(angle)


def _spine(outlines: np.ndarray) -> np.ndarray:
    """The middle line of (..., points, 2) outlines, from head to tail."""
    half = outlines.shape[-2] // 2
    return (outlines[..., :half, :] + outlines[..., : half - 1 : -1, :]) / 2


def chains(outlines: np.ndarray, widest_space: float = _WIDEST_SPACE) -> list[list[int]]:
    """Join each word's tail to the nearest head that continues it, along a straight line or a curve."""
    spine = _spine(outlines)
    heads, tails = spine[:, 0], spine[:, -1]
    entering, leaving = (_unit(spine[:, b] - spine[:, a]) for a, b in ((0, 2), (-3, -1)))
    heights = measure_all(outlines)[1]
    before, after = shapely.STRtree(shapely.points(heads)).query(shapely.points(tails), "dwithin", 3 * heights)
    gap, way = heads[after] - tails[before], _unit(leaving[before] + entering[after])
    tall, low = np.maximum(heights[before], heights[after]), np.minimum(heights[before], heights[after])
    ahead, aside = (gap * way).sum(1) / tall, abs(gap[:, 0] * way[:, 1] - gap[:, 1] * way[:, 0]) / tall
    in_line = (aside < 0.5) & ((leaving[before] * entering[after]).sum(1) > 0.5) & (tall < 2.5 * low)
    moves_on = ((spine[after].mean(1) - spine[before].mean(1)) * way).sum(1) > 0
    links = np.flatnonzero(in_line & moves_on & (ahead > -0.7) & (ahead < widest_space))

    following: dict[int, int] = {}
    followed: set[int] = set()
    for link in links[np.argsort((abs(ahead) + 2 * aside)[links])]:
        if before[link] not in following and after[link] not in followed:
            following[int(before[link])] = int(after[link])
            followed.add(int(after[link]))

    linked, unplaced = [], set(range(len(outlines)))
    for start in sorted(unplaced, key=lambda index: (index in followed, heads[index, 0])):  # a ring has no first word
        chain, word = [], start
        while word in unplaced:
            unplaced.remove(word)
            chain.append(word)
            word = following.get(word, -1)
        linked += [chain] if chain else []
    return linked


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.hypot(*vectors.T)[:, None] + 1e-9)


def _rows(runs: list[_Run]) -> list[_Run]:
    rows: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if rows and all(_beside(run, other) for other in rows[-1]):
            rows[-1].append(run)
        else:
            rows.append([run])
    return sorted(map(_row, rows), key=lambda row: row.top)  # an arch comes before the words under it


def _row(runs: list[_Run]) -> _Run:
    words, lefts, tops, rights, bottoms = zip(*sorted(runs, key=lambda run: run.left), strict=True)
    return _Run([word for own in words for word in own], min(lefts), min(tops), max(rights), max(bottoms))


def _beside(first: _Run, second: _Run) -> bool:
    height = min(first.bottom - first.top, second.bottom - second.top)
    level = min(first.bottom, second.bottom) - max(first.top, second.top) > 0.45 * height
    return level and min(first.right, second.right) - max(first.left, second.left) < height


def _paragraphs(rows: list[_Run]) -> list[list[list[int]]]:
    """A paragraph starts after a wider gap than usual, or with an indented line after a short one."""
    _, lefts, tops, rights, bottoms = map(np.array, zip(*(row._replace(words=[]) for row in rows), strict=True))
    height, gaps = np.median(bottoms - tops), tops[1:] - bottoms[:-1]
    apart = gaps > np.clip(np.median(gaps) if len(gaps) else 0, 0, height) + _PARAGRAPH_GAP * height
    indented = (np.diff(lefts) > _INDENT * height) & (np.diff(rights) > _INDENT * height)
    starts = [0, *(np.flatnonzero(apart | indented) + 1), len(rows)]
    return [[row.words for row in rows[start:stop]] for start, stop in pairwise(starts)]
