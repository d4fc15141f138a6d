"""The Shape Transform Module: cells vote for a word's fiducial points, in training and inference alike.

Every point is a weighted mean of votes, and every vote is linear in one offset. The weights are chosen without
gradient and applied to the live offsets, so a reading error reaches each cell that voted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.geometry.outline import SIDE_POINTS
from textsr.spotting import maps
from textsr.spotting.instances import SURE_SCORE, Cells, WordCells, find_words

_CELLS_PER_STRIP = 3


@dataclass
class _Ballot:
    """points = base, plus pull x offsets[channel, row, column] at the slot of each vote."""

    base: np.ndarray
    votes: list[tuple[np.ndarray, ...]] = field(default_factory=list)

    def add(self, slots: np.ndarray, channels: np.ndarray, cells: Cells, pulls: np.ndarray) -> None:
        """Each argument is (votes a cell, cells), or broadcasts to it; `pulls` has a last axis of (x, y)."""
        places = np.broadcast_arrays(slots, channels, cells.rows, cells.columns)
        self.votes.append((np.stack(places).reshape(4, -1), maps.OFFSET_UNIT * pulls.reshape(-1, 2)))

    def count(self, offsets: Tensor) -> Tensor:
        points = torch.from_numpy(self.base).to(offsets).view(-1, 2)
        if self.votes:
            places, pulls = zip(*self.votes, strict=True)
            slots, *index = torch.from_numpy(np.concatenate(places, 1)).to(offsets.device)
            moves = torch.from_numpy(np.concatenate(pulls)).to(offsets) * offsets[tuple(index)][:, None]
            points = points.index_add(0, slots, moves)
        return points.view(self.base.shape)


def fiducial_points(
    words: Sequence[WordCells], end_probability: np.ndarray, offsets: Tensor, side_points: int = SIDE_POINTS
) -> Tensor:
    """(words, 2 x side_points, 2) outlines in pixels, differentiable in the (8, rows, columns) `offsets`.

    A word that lacks an end, or whose votes contradict its cells, gets the rectangle around its cells.
    """
    if not words:
        return offsets.new_zeros(0, 2 * side_points, 2)
    ballot = _Ballot(np.zeros((len(words), 2 * side_points, 2)))
    bends = np.zeros(len(words), bool)
    corners = offsets[maps.CORNER_OFFSETS].numpy(force=True)
    end_edges = maps.OFFSET_UNIT * (corners[2:] - corners[:2])
    for index, word in enumerate(words):
        weights = [_own_share(word, end, end_edges) * end.of(end_probability) ** 2 for end in word.ends]
        if len(weights) == 2 and all(map(np.any, weights)):
            _vote_for_corners(ballot, index, word, weights)
            height = np.mean([np.hypot(*end.of(end_edges)).mean() for end in word.ends])
            is_long = len(word.centre) * maps.STRIDE**2 > height**2
            bends[index] = is_long and _vote_for_sides(ballot, index, word)
    sides = ballot.count(offsets).unflatten(1, (2, side_points))
    bent = torch.from_numpy(bends).to(offsets.device).view(-1, 1, 1, 1)
    outlines = torch.where(bent, _evenly(sides, side_points), _evenly(sides[:, :, [0, -1]], side_points)).flatten(1, 2)

    x, y = (outlines - outlines[:, :1]).detach().unbind(2)
    areas = (x * y.roll(-1, 1) - y * x.roll(-1, 1)).sum(1) / 2
    covers_cells = areas > 0.75 * maps.STRIDE**2 * offsets.new_tensor([len(word.centre) for word in words])
    if not (failed := (~covers_cells).nonzero()[:, 0]).numel():
        return outlines
    rectangles = torch.from_numpy(np.stack([_rectangle(words[index]) for index in failed.tolist()])).to(offsets)
    return outlines.index_copy(0, failed, _evenly(rectangles, side_points).flatten(1, 2))


def _own_share(word: WordCells, end: Cells, end_edges: np.ndarray) -> np.ndarray:
    """Which cells of an end speak for this word. Those of a touching neighbour see its edge run the other way."""
    cells, place = word.centre.centres(), end.centres().mean(0)
    nearest = cells[np.hypot(*(cells - place).T).argsort()[: 2 * len(end) + 2]]
    (out_x, out_y), (edge_x, edge_y) = place - nearest.mean(0), end.of(end_edges)
    return out_x * edge_y > out_y * edge_x


def _vote_for_corners(ballot: _Ballot, index: int, word: WordCells, end_weights: list[np.ndarray]) -> None:
    points = ballot.base.shape[1]
    corner_slots = [points - 1, 0], [points // 2 - 1, points // 2]
    for end, corners, unscaled in zip(word.ends, corner_slots, end_weights, strict=True):
        weights = unscaled / unscaled.sum()
        ballot.base[index, corners] = weights @ end.centres()
        pulls = np.tile(np.eye(2), (2, 1))[:, None] * weights[:, None]
        ballot.add(index * points + np.repeat(corners, 2)[:, None], np.arange(4)[:, None], end, pulls)


def _vote_for_sides(ballot: _Ballot, index: int, word: WordCells) -> bool:
    """Cut the centre into strips from head to tail; each votes for a point above it and one below. False if too small.

    Cells are ordered by their distance from the head over that from the tail. Lines of equal ratio cross any arc
    through both ends at right angles, so this holds past a half circle, where the paper's bisection cuts both arms.
    """
    points, cells = ballot.base.shape[1], word.centre.centres()
    strips = points // 2 - 2
    head, tail = ballot.base[index, 0], ballot.base[index, points // 2]
    from_head, from_tail = np.hypot(*(cells - head).T), np.hypot(*(cells - tail).T)
    if not strips or len(cells) < _CELLS_PER_STRIP * strips:
        return False
    progress = ((from_head / (from_head + from_tail)).argsort().argsort() + 0.5) / len(cells)
    strip = np.floor(progress * (strips + 1) - 0.5).astype(int)
    voting = (strip >= 0) & (strip < strips)  # the cells nearest the ends lie by the corners
    voters, cells, strip = Cells(word.centre.rows[voting], word.centre.columns[voting]), cells[voting], strip[voting]
    sizes = np.bincount(strip)
    middles = np.stack([np.bincount(strip, axis) for axis in cells.T], 1) / sizes[:, None]
    spine = np.vstack([head, middles, tail])
    heading = spine[2:] - spine[:-2]
    up = heading[:, ::-1] * (1, -1) / (np.hypot(*heading.T)[:, None] + 1e-6)
    outwards = np.stack([up, -up])
    # Side offsets follow the image's axes: take the one nearest the normal, and project it on to the normal.
    alignment = np.concatenate([-outwards, outwards], 2)
    pulls = outwards * (alignment.max(2) / sizes)[..., None]
    slots = np.stack([1 + np.arange(strips), points - 2 - np.arange(strips)])
    ballot.base[index, slots] = middles - np.diff(spine, 2, axis=0) / 10  # a bent strip's mean lies inside the bend
    channels = maps.SIDE_OFFSETS.start + alignment.argmax(2)
    ballot.add(index * points + slots[:, strip], channels[:, strip], voters, pulls[:, strip])
    return True


def _rectangle(word: WordCells) -> np.ndarray:
    """(2 sides, 2 corners, 2): the smallest rectangle around the cells and their band, read rightwards or down."""
    cells = np.concatenate([part.centres() for part in (word.centre, *word.ends)]).astype(np.float32)
    centre, size, degrees = cv2.minAreaRect(cells)
    growth = maps.STRIDE + 0.3 * min(size)
    corners = cv2.boxPoints((centre, (size[0] + growth, size[1] + growth), degrees))
    turns = corners[(np.arange(4) + np.arange(4)[:, None]) % 4]
    across, down = (turns[:, 1] - turns[:, 0]).T
    return turns[(across + 0.45 * down).argmax()].reshape(2, 2, 2)


def _evenly(chains: Tensor, count: int) -> Tensor:
    """`count` points at equal distances along each (..., points, 2) chain. The spacing carries no gradient."""
    travelled = F.pad(chains.detach().diff(dim=-2).norm(dim=-1).clamp(min=1e-3).cumsum(-1), (1, 0))
    stops = travelled[..., -1:] * torch.linspace(0, 1, count).to(chains)
    shares = ((stops[..., None] - travelled[..., None, :-1]) / travelled.diff(dim=-1)[..., None, :]).clamp(0, 1)
    return chains[..., :1, :] + (shares[..., None] * chains.diff(dim=-2)[..., None, :, :]).sum(-2)


def decode(
    logits: Tensor,
    offsets: Tensor,
    side_points: int = SIDE_POINTS,
    least_score: float = SURE_SCORE,
    need_ends: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """The outlines of words, and their scores, from one image's maps.

    With `need_ends`, as in the paper, a region that lacks a head or a tail is dropped. Otherwise it gets a rectangle.
    """
    probabilities = logits.float().softmax(0).contiguous().numpy(force=True)
    words = [word for word in find_words(probabilities, least_score) if len(word.ends) == 2 or not need_ends]
    ends = probabilities[maps.HEAD] + probabilities[maps.TAIL]
    outlines = fiducial_points(words, ends, offsets.float(), side_points)
    return outlines.numpy(force=True), np.array([word.score for word in words])
