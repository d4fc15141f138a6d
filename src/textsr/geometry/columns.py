"""Parting a page into columns of prose, at its gutters. Tables and receipts have none, and stay in their rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_PROSE_WORDS, _PROSE_LINES = 3.4, 3
_LEAST_GUTTER, _INDENT, _BREAK = 0.45, 2.5, 1.5
"""In text heights: a gutter's clear width; how far off it a column's lines may start; the gap that ends a section."""
_WIDER_THAN_SPACES, _SPECK, _FLUSH = 1.7, 0.7, 0.25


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
    untried, reach = after_gap.copy(), left - np.where(np.isfinite(words.gap), words.gap, 0)
    for start in np.flatnonzero(after_gap):
        if not untried[start]:
            continue
        x = left[start] - _LEAST_GUTTER * height
        flush, spanning = np.abs(left - left[start]) < _FLUSH * height, (left >= x) & (reach < x)
        across = (left < x) & (right > x) & (right - left > _SPECK * height)
        # A page's tilt is known only roughly, so a line after a wide gap may start a little off the others.
        across |= spanning & ~flush & ~(after_gap & (left < left[start] + 2 * _FLUSH * height))
        ceiling = bottom[across & (y < y[start])].max(initial=-np.inf)
        beside = (y > ceiling) & (y < top[across & (y >= y[start])].min(initial=np.inf))
        untried &= ~(beside & flush)
        starts = beside & after_gap & (left > x) & (left < x + _INDENT * height)
        if starts.sum() < _PROSE_LINES:
            continue
        starts |= beside & flush
        before = beside & (right <= x)
        sides = _prose(words, beside & (left >= x), starts), _prose(words, before, _last_of_each_row(words, before))
        if (lines := min(map(len, sides))) >= _PROSE_LINES:
            levels = np.sort(y[beside])
            breaks = levels[1:][np.diff(levels) > (1 + _BREAK) * height]
            on_right, on_left, spanned = (
                np.histogram(own, [-np.inf, *breaks, np.inf])[0] for own in (*sides, y[beside & spanning])
            )
            # A heading over both columns may have a space just here.
            parted = np.flatnonzero((on_right + on_left > 0) & ((spanned == 0) | (on_right >= _PROSE_LINES)))
            if (on_right * on_left)[parted].any():
                edges = np.concatenate([levels[:1], breaks, [levels[-1] + height]]) - 1e-3
                yield _Gutter(lines, x, edges[parted[0]], edges[parted[-1] + 1].clip(max=levels[-1] + 1e-3))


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
    usual = np.sort(counts)[int(len(counts) > _PROSE_LINES) :]  # a heading, or a paragraph's last line, may be short
    return levels[counts >= 3] if len(counts) and usual.mean() >= _PROSE_WORDS else levels[:0]
