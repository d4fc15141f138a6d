"""Parting a page into columns of prose, at its gutters. Tables and receipts have none, and stay in their rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_PROSE_WORDS, _PROSE_LINES = 3.4, 3
_LEAST_GUTTER, _INDENT, _BREAK = 0.45, 2.5, 1.5
"""In text heights: a gutter's clear width; how far off it a column's lines may start; the gap that ends a section."""
_WIDER_THAN_SPACES, _SPECK = 1.7, 0.7


class Words(NamedTuple):
    """One row for each word, in a frame where the page's text runs rightwards."""

    number: np.ndarray
    boxes: np.ndarray
    """Left, top, right and bottom."""
    run: np.ndarray
    """Words that follow each other closely have the same."""
    gap: np.ndarray
    """To the word before it in its run; infinite for the first."""
    wordy: np.ndarray
    """Whether it has letters."""

    def where(self, chosen: np.ndarray) -> "Words":
        return Words(*(column[chosen] for column in self))


class _Gutter(NamedTuple):
    lines: int
    x: float
    top: float
    bottom: float


def columns(words: Words) -> Iterator[np.ndarray]:
    """The numbers of the words in each part, in reading order. The longest gutter parts the page first."""
    waiting = [words]
    while waiting:
        part = waiting.pop()
        if not len(part.number):
            continue
        if not (gutter := max(_gutters(part), default=None)):
            yield part.number
            continue
        x, y = (part.boxes[:, :2] + part.boxes[:, 2:]).T / 2
        place = np.select([y < gutter.top, y > gutter.bottom, x < gutter.x], [0, 3, 1], 2)
        waiting += [part.where(place == index) for index in (3, 2, 1, 0)]


def _gutters(words: Words) -> Iterator[_Gutter]:
    """Clear strips down the page, with lines of prose ending on their left and starting on their right."""
    left, top, right, bottom = words.boxes.T
    height, y, spaces = np.median(bottom - top), (top + bottom) / 2, words.gap[np.isfinite(words.gap)]
    after_gap = words.gap > max(_LEAST_GUTTER * height, _WIDER_THAN_SPACES * np.median(spaces) if len(spaces) else 0)
    untried = after_gap.copy()
    for start in np.flatnonzero(after_gap):
        if not untried[start]:
            continue
        x = left[start] - _LEAST_GUTTER * height
        near, across = after_gap & (left > x) & (left < x + _INDENT * height), (left < x) & (right > x)
        across &= right - left > _SPECK * height
        beside = _between(words, across, y[start])
        untried &= ~(beside & (np.abs(left - left[start]) < 0.2 * height))
        # A line that spans both columns may have a space just here, but a narrower one than the gutter.
        width = np.quantile(np.append(words.gap[beside & near], words.gap[start]), 0.25, method="lower")
        beside = _between(words, across | (left >= x) & (left - words.gap < x) & (words.gap < 0.75 * width), y[start])
        starts = beside & near
        if starts.sum() < _PROSE_LINES:
            continue
        before = beside & (right <= x)
        sides = [_prose(words, beside & (left >= x), starts), _prose(words, before, _last_of_each_row(words, before))]
        if (lines := min(map(len, sides))) >= _PROSE_LINES:
            low, high = max(side.min() for side in sides), min(side.max() for side in sides)
            if min(((side > low - height) & (side < high + height)).sum() for side in sides) >= _PROSE_LINES - 1:
                yield _Gutter(lines, x, *_section(np.sort(y[beside]), np.append(*sides), height))


def _between(words: Words, blocking: np.ndarray, level: float) -> np.ndarray:
    """The words that lie between the nearest of the `blocking` ones above this level and below it."""
    top, bottom = words.boxes[:, 1::2].T
    y = (top + bottom) / 2
    return (y > bottom[blocking & (y < level)].max(initial=-np.inf)) & (
        y < top[blocking & (y >= level)].min(initial=np.inf)
    )


def _last_of_each_row(words: Words, chosen: np.ndarray) -> np.ndarray:
    """Those of the chosen words that have no other to their right."""
    own = np.flatnonzero(chosen)
    _, top, right, bottom = words.boxes[own].T
    step = np.median(bottom - top) / 4 if len(own) else 1
    first, middle, last = (
        ((edge - top.min(initial=0)) / step).astype(int) for edge in (top, (top + bottom) / 2, bottom)
    )
    farthest = np.full(last.max(initial=0) + 1, -np.inf)
    for rows in (np.minimum(first + 1, middle), middle - (middle > 0), middle, np.maximum(last - 1, middle)):
        np.maximum.at(farthest, rows, right)
    return np.isin(np.arange(len(chosen)), own[right >= farthest[middle]])


def _prose(words: Words, side: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """The levels of the long lines on one side of a strip, or none if those at its `edge` are short on the whole."""
    counts = np.bincount(words.run[side], words.wordy[side], words.run.max() + 1)[words.run[edge]]
    levels = words.boxes[edge][:, 1::2].mean(1)
    return levels[counts >= 3] if len(counts) and counts.mean() >= _PROSE_WORDS else levels[:0]


def _section(levels: np.ndarray, prose: np.ndarray, height: float) -> tuple[float, float]:
    """From the break above the prose to the break below it, among the ordered levels of the words beside a gutter."""
    breaks = np.flatnonzero(np.diff(levels, prepend=-np.inf, append=np.inf) > (1 + _BREAK) * height)
    firsts, lasts = levels[breaks[:-1]], levels[breaks[1:] - 1]
    return firsts[firsts <= prose.min() + 1e-3].max() - 1e-3, lasts[lasts >= prose.max() - 1e-3].min() + 1e-3
