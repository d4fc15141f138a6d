"""Training targets for a scene, from its outlines."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from textsr.geometry.outline import measure
from textsr.spotting import maps

SMALLEST_HEIGHT = 7.0
"""Pixels. Lower text may have no centre cell, and is neither taught nor penalised."""


class Targets(NamedTuple):
    """Planes of one value a cell; with a leading batch axis once stacked."""

    regions: Tensor
    weights: Tensor
    """Of the region loss: 0 where the truth is unknown, and more for small words, which have few cells."""
    offsets: Tensor
    scales: Tensor
    """For each offset: 0 where it is not defined, else the factor that makes its error relative to text height."""
    words: Tensor
    """The index of the outline that owns the cell, or -1."""


def make_targets(outlines: Sequence[np.ndarray], ignored: Sequence[np.ndarray], height: int, width: int) -> Targets:
    """Words are painted from the largest down, so a small word keeps its cells inside a large one."""
    shape = height // maps.STRIDE, width // maps.STRIDE
    regions, words = np.zeros(shape, np.int64), np.full(shape, -1)
    weights = np.ones(shape, np.float32)
    offsets, scales = np.zeros((2, maps.OFFSET_COUNT, *shape), np.float32)
    heights = [measure(outline)[1] for outline in outlines]
    for polygon in (*ignored, *(o for o, tall in zip(outlines, heights, strict=True) if tall < SMALLEST_HEIGHT)):
        cv2.fillPoly(weights, [np.floor(polygon / maps.STRIDE).astype(np.int32)], (0,))
    for index in np.argsort(heights)[::-1]:
        if (tall := heights[index]) < SMALLEST_HEIGHT:
            break
        rows, columns = _cells_near(outlines[index], _band(tall), shape)
        region, inside, offset, known = _describe(outlines[index], maps.cell_centres(rows, columns))
        # The band's outer half gives way to a neighbour, but not to a much larger word around this one.
        owner = words[rows, columns]
        free = (owner < 0) | (np.take(heights, owner) > 2 * tall)
        mine = (region != maps.BACKGROUND) & (inside | free)
        rows, columns = rows[mine], columns[mine]
        regions[rows, columns], words[rows, columns] = region[mine], index
        weights[rows, columns] = np.clip(40 / tall, 0.5, 2.5)
        offsets[:, rows, columns] = np.where(known, offset, 0)[mine].T / maps.OFFSET_UNIT
        scales[:, rows, columns] = known[mine].T * maps.OFFSET_UNIT / (tall + 8)
    return Targets(*map(torch.from_numpy, (regions, weights, offsets, scales, words)))


def _band(text_height: float) -> float:
    return max(0.11 * text_height, maps.STRIDE / 2)


def _cells_near(outline: np.ndarray, reach: float, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    left, top = np.maximum((outline.min(0) - reach) // maps.STRIDE, 0).astype(int)
    right, bottom = np.minimum((outline.max(0) + reach) // maps.STRIDE + 1, shape[::-1]).astype(int)
    rows, columns = np.meshgrid(np.arange(top, bottom), np.arange(left, right), indexing="ij")
    return rows.ravel(), columns.ravel()


def _describe(outline: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each cell: its region, whether it is inside, its offsets in pixels, and which of them are defined."""
    length, tall = measure(outline)
    tail_edge, head_edge = len(outline) // 2 - 1, len(outline) - 1
    is_side = ~np.isin(np.arange(len(outline)), (head_edge, tail_edge))
    starts = outline - cells[:, None].astype(np.float32)
    steps = np.roll(outline, -1, 0) - outline
    along = (-(starts * steps).sum(2) / ((steps**2).sum(1) + 1e-6)).clip(0, 1)
    distance = np.linalg.norm(starts + along[..., None] * steps, axis=2)
    to_side, to_head, to_tail = distance[:, is_side].min(1), distance[:, head_edge], distance[:, tail_edge]
    to_end = np.minimum(to_head, to_tail)

    rays = np.stack([_crossings(starts, axis, sign) for sign in (-1, 1) for axis in (0, 1)], 1)
    inside = np.isfinite(rays[:, 0]).sum(1) % 2 == 1
    region = np.select(
        [
            (to_side <= _band(tall)) & (inside | (to_side < to_end)),
            ~inside,
            to_end <= min(max(0.35 * tall, maps.STRIDE + 0.5), 0.3 * length),
        ],
        [maps.BAND, maps.BACKGROUND, np.where(to_head <= to_tail, maps.HEAD, maps.TAIL)],
        maps.CENTRE,
    )
    corners = np.where((region == maps.HEAD)[:, None, None], starts[:, [-1, 0]], starts[:, tail_edge : tail_edge + 2])
    at_end = np.isin(region, (maps.HEAD, maps.TAIL))[:, None].repeat(4, 1)
    meets_side = (region == maps.CENTRE)[:, None] & is_side[rays.argmin(2)] & (rays.min(2) < 2 * tall)
    return region, inside, np.hstack([corners.reshape(-1, 4), rays.min(2)]), np.hstack([at_end, meets_side])


def _crossings(starts: np.ndarray, axis: int, sign: int) -> np.ndarray:
    """(cells, edges): how far a ray from each cell travels along `axis` to each edge; infinite if it misses."""
    ends = np.roll(starts, -1, 1)
    before, after = starts[..., 1 - axis], ends[..., 1 - axis]
    crosses = (before > 0) != (after > 0)
    share = before / np.where(crosses, before - after, 1)
    travel = sign * (starts[..., axis] + share * (ends[..., axis] - starts[..., axis]))
    return np.where(crosses & (travel > 0), travel, np.inf)
