"""Training targets for a batch of scenes, from their outlines, made on the device that trains."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from textsr.data.batches import SceneLabels
from textsr.geometry.outline import SIDE_POINTS, measure_all
from textsr.spotting import maps

SMALLEST_HEIGHT = 7.0
"""Pixels. Lower text may have no centre cell, and is neither taught nor penalised."""
_NO_CLAIM = torch.iinfo(torch.int64).max


class Targets(NamedTuple):
    """(batch, rows, columns) planes of one value a cell; offsets and scales have a channel axis after the batch."""

    regions: Tensor
    weights: Tensor
    """Of the region loss: 0 where the truth is unknown, and more for small words, which have few cells."""
    offsets: Tensor
    scales: Tensor
    """For each offset: 0 where it is not defined, else the factor that makes its error relative to text height."""
    words: Tensor
    """The index in its scene of the word that owns the cell, or -1."""


class _Words(NamedTuple):
    """One row for each word of a batch or, once repeated, for each cell near a word."""

    outline: Tensor
    length: Tensor
    height: Tensor
    scene: Tensor
    number: Tensor


def make_targets(scenes: Sequence[SceneLabels], size: Sequence[int], device: torch.device | None = None) -> Targets:
    """For scenes of (height, width) `size`. The smaller word wins a cell, so it keeps its cells inside a large one."""
    shape = len(scenes), size[0] // maps.STRIDE, size[1] // maps.STRIDE
    places = [(number, index) for number, scene in enumerate(scenes) for index in range(len(scene.words))]
    outlines = np.array([word.polygon for scene in scenes for word in scene.words], np.float32)
    outlines = outlines.reshape(-1, 2 * SIDE_POINTS, 2)
    lengths, heights = measure_all(outlines)
    taught = heights >= SMALLEST_HEIGHT
    known = np.ones(shape, np.uint8)
    unknown = [(number, other.polygon) for number, scene in enumerate(scenes) for other in scene.ignored]
    for number, polygon in unknown + [(places[tiny][0], outlines[tiny]) for tiny in np.flatnonzero(~taught)]:
        cv2.fillPoly(known[number], [np.floor(polygon / maps.STRIDE).astype(np.int32)], (0,))

    columns = outlines, lengths, heights, *np.array(places, np.int64).reshape(-1, 2).T
    words, cells = _cells_near(_Words(*(torch.from_numpy(column[taught]) for column in columns)), shape[1:], device)
    region, inside, offset, defined = _describe(words, (cells + 0.5) * maps.STRIDE)
    # The band's outer half gives way to a neighbour, but not to a much larger word around this one.
    rank = (16 * words.height * (2 - inside.float())).long() << 32 | torch.arange(len(cells), device=device)
    place = (words.scene * shape[1] + cells[:, 1]) * shape[2] + cells[:, 0]
    best = torch.full(shape, _NO_CLAIM, device=device)
    best.view(-1).scatter_reduce_(0, place, rank.where(region != maps.BACKGROUND, _NO_CLAIM), "amin")
    winner = (best & 0xFFFFFFFF).clamp(max=len(cells))

    def plane(values: Tensor, elsewhere: float) -> Tensor:
        return torch.cat([values, values.new_full((1, *values.shape[1:]), elsewhere)])[winner]

    background_weights = torch.from_numpy(known).to(best.device, non_blocking=True)
    return Targets(
        regions=plane(region, maps.BACKGROUND),
        weights=plane((40 / words.height).clamp(0.5, 2.5), 0).where(best != _NO_CLAIM, background_weights),
        offsets=plane(offset.where(defined, 0) / maps.OFFSET_UNIT, 0).movedim(-1, 1),
        scales=plane(defined * maps.OFFSET_UNIT / (words.height[:, None] + 8), 0).movedim(-1, 1),
        words=plane(words.number, -1),
    )


def _band(text_height: Tensor) -> Tensor:
    return (0.11 * text_height).clamp(min=maps.STRIDE / 2)


def _cells_near(words: _Words, shape: Sequence[int], device: torch.device | None) -> tuple[_Words, Tensor]:
    """Each word once for every cell of its box, and those cells as (column, row)."""
    reach, limit = _band(words.height)[:, None], torch.tensor([shape[1], shape[0]])
    corner = ((words.outline.amin(1) - reach) // maps.STRIDE).long().clamp(min=0)
    extent = (((words.outline.amax(1) + reach) // maps.STRIDE + 1).long().minimum(limit) - corner).clamp(min=0)
    counts = extent.prod(1)
    total = int(counts.sum())
    corner, extent, counts, *rest = (x.to(device, non_blocking=True) for x in (corner, extent, counts, *words))
    owner = torch.repeat_interleave(counts, output_size=total)
    within, across = torch.arange(total, device=device) - (counts.cumsum(0) - counts)[owner], extent[owner, 0]
    return _Words(*(column[owner] for column in rest)), corner[owner] + torch.stack(
        [within % across, within // across], 1
    )


def _describe(words: _Words, cells: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For each cell and its word: its region, whether it is inside, its offsets in pixels, and which are defined."""
    tail_edge, head_edge = SIDE_POINTS - 1, 2 * SIDE_POINTS - 1
    starts = words.outline - cells[:, None]
    ends = starts.roll(-1, 1)
    steps = ends - starts
    along = (-(starts * steps).sum(2) / (steps.square().sum(2) + 1e-6)).clamp(0, 1)
    distance = (starts + along[..., None] * steps).square().sum(2).sqrt()
    to_side = distance.unflatten(1, (2, SIDE_POINTS))[..., :-1].amin((1, 2))
    to_head, to_tail = distance[:, head_edge], distance[:, tail_edge]
    to_end = to_head.minimum(to_tail)

    travel = torch.stack([_crossings(starts, ends, axis) for axis in (0, 1)], 1)
    rays = torch.cat([-travel, travel], 1)
    rays = rays.where(rays > 0, torch.inf)
    inside = rays[:, 0].isfinite().sum(1) % 2 == 1
    in_end = to_end <= (0.35 * words.height).clamp(min=maps.STRIDE + 0.5).minimum(0.3 * words.length)
    region = torch.where(in_end, torch.where(to_head <= to_tail, maps.HEAD, maps.TAIL), maps.CENTRE)
    region = region.where(inside, maps.BACKGROUND)
    region = region.masked_fill((to_side <= _band(words.height)) & (inside | (to_side < to_end)), maps.BAND)

    is_head = (region == maps.HEAD)[:, None]
    corners = starts.roll(1, 1)[:, :2].flatten(1).where(is_head, starts[:, tail_edge : tail_edge + 2].flatten(1))
    at_end = (is_head | (region == maps.TAIL)[:, None]).expand(-1, 4)
    reach, edge = rays.min(2)
    meets_side = (
        (region == maps.CENTRE)[:, None] & (edge % SIDE_POINTS != tail_edge) & (reach < 2 * words.height[:, None])
    )
    return region, inside, torch.hstack([corners, reach]), torch.hstack([at_end, meets_side])


def _crossings(starts: Tensor, ends: Tensor, axis: int) -> Tensor:
    """(cells, edges): how far along `axis`, forwards or back, each edge lies from each cell; 0 if it is not in line."""
    before, after = starts[..., 1 - axis], ends[..., 1 - axis]
    travel = torch.lerp(starts[..., axis], ends[..., axis], before / (before - after))
    return travel.where((before > 0) != (after > 0), 0)
