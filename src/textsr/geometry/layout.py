"""Reading order: words chain into runs, and runs form the rows of columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from textsr.geometry.outline import measure, measure_all

_WIDEST_SPACE = 1.3
"""In text heights, as are the distances below."""
_PROSE_WORDS, _PROSE_LINES = 3.5, 3


class _Run(NamedTuple):
    """Words that follow each other, and their box in a frame where the page's text runs rightwards."""

    words: list[int]
    left: float
    top: float
    right: float
    bottom: float


def reading_order(outlines: Sequence[np.ndarray]) -> list[list[int]]:
    """Indices of the outlines, line by line. The page may lie at any angle."""
    if not outlines:
        return []
    linked = chains(np.stack(outlines))
    frame = frame_along(*_direction([[outlines[index] for index in chain] for chain in linked]))
    points = [np.concatenate([outlines[index] for index in chain]) @ frame for chain in linked]
    runs = [_Run(chain, *own.min(0), *own.max(0)) for chain, own in zip(linked, points, strict=True)]
    return [row for block in _blocks(runs) for row in _rows(block)]


def frame_along(x: float, y: float) -> np.ndarray:
    """The turn that makes this vector point rightwards."""
    return np.array([(x, -y), (y, x)]) / (np.hypot(x, y) + 1e-9)


def _direction(chains: list[list[np.ndarray]]) -> tuple[float, float]:
    """The way the text runs. A tilt too slight to tell from the wobble of outlines counts as none."""
    spans = np.array([_spine(chain[-1])[-1] - _spine(chain[0])[0] for chain in chains])
    lengths = np.hypot(*spans.T)
    angle = np.arctan2(*(lengths @ spans)[::-1])
    square = np.round(angle / (np.pi / 2)) * np.pi / 2
    wobble = 0.25 * measure(chains[lengths.argmax()][0])[1] / (np.linalg.norm(lengths) + 1e-6)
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


def _blocks(runs: list[_Run]) -> list[list[_Run]]:
    """Columns of prose are read one after the other. Short runs side by side, as on a receipt, stay in their rows."""
    sections: list[list[_Run]] = []
    for band in _separated(runs, "top", "bottom"):
        in_columns = sections and len(_separated(sections[-1], "left", "right")) > 1
        if in_columns and len(_separated(sections[-1] + band, "left", "right")) > 1:
            sections[-1] += band
        else:
            sections.append(band)
    blocks = []
    for section in sections:
        columns = _separated(section, "left", "right")
        blocks += columns if all(map(_is_prose, columns)) else [section]
    return blocks


def _is_prose(runs: list[_Run]) -> bool:
    return len(runs) >= _PROSE_LINES and sum(len(run.words) for run in runs) >= _PROSE_WORDS * len(runs)


def _separated(runs: list[_Run], start: str, end: str) -> list[list[_Run]]:
    """Groups of runs with clear space between them along one axis."""
    groups: list[list[_Run]] = []
    reached = -np.inf
    for run in sorted(runs, key=lambda run: getattr(run, start)):
        if getattr(run, start) > reached:
            groups.append([])
        groups[-1].append(run)
        reached = max(reached, getattr(run, end))
    return groups


def _rows(runs: list[_Run]) -> list[list[int]]:
    rows: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if rows and all(_beside(run, other) for other in rows[-1]):
            rows[-1].append(run)
        else:
            rows.append([run])
    rows.sort(key=lambda row: min(run.top for run in row))  # an arch comes before the words under it
    return [[word for run in sorted(row, key=lambda run: run.left) for word in run.words] for row in rows]


def _beside(first: _Run, second: _Run) -> bool:
    height = min(first.bottom - first.top, second.bottom - second.top)
    level = abs(first.top + first.bottom - second.top - second.bottom) / 2 < 0.6 * height
    return level and min(first.right, second.right) - max(first.left, second.left) < height
