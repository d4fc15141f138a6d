"""Turned and zoomed views of staged scenes, cut on the device that trains."""

import random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.data.augment.camera import develop_badly, recolour, sensor, shrink
from textsr.data.augment.random import Dice, sometimes
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.records import Instance
from textsr.data.synthetic.staging import any_angle
from textsr.degradations import Noise
from textsr.layers import resample

STAGE_RATIO = 1.5
"""A stage's side over a view's: room for the view to turn in."""


class Stages(NamedTuple):
    """Upright square scenes as they leave the loader, in bytes."""

    photos: Tensor
    scenes: list[SceneLabels]

    def views(self, size: int) -> SceneBatch:
        side, rng = self.photos.shape[2], random.Random(torch.randint(2**62, ()).item())
        frames = np.stack([_frame(rng) for _ in self.scenes])
        on_device = torch.from_numpy(frames).to(self.photos.device, non_blocking=True)
        grid = F.affine_grid(on_device, [len(frames), 3, size, size], align_corners=False)
        photos = F.grid_sample(self.photos.float(), grid, "bilinear", "border", False).div_(255)
        photos = sometimes(_grainy, 0.25, develop_badly(sometimes(_enlarged, 0.15, recolour(photos))))
        scenes = []
        for frame, scene in zip(frames, self.scenes, strict=True):
            linear = np.linalg.inv(frame[:, :2]).T * size / side
            shift = size / 2 - (frame[:, 2] + 1) * side / 2 @ linear
            scenes.append(SceneLabels(*(_moved(words, linear, shift, size) for words in (scene.words, scene.ignored))))
        return SceneBatch(photos, scenes)


def _enlarged(photos: Tensor) -> Tensor:
    """As a thumbnail or a frame of video is, when it is looked at closely."""
    side = round(photos.shape[2] / float(torch.empty(()).uniform_(1.4, 2.8)))
    return resample(sensor(shrink(photos, (side, side)), 0.3), photos.shape[2:], "bicubic").clamp_(0, 1)


def _grainy(photos: Tensor) -> Tensor:
    return Noise(255 * Dice(photos).between(0, 0.04))(photos)


def _frame(rng: random.Random) -> np.ndarray:
    """The affine map from a view to a part of its stage, both spanning -1 to 1."""
    angle, zoom = np.radians(any_angle(rng)), STAGE_RATIO * 0.85 * 1.7 ** rng.random()
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.array([[np.exp(rng.gauss(0, 0.12)), rng.uniform(-0.15, 0.15)], [0, 1]]) @ turn / zoom
    linear /= max(np.abs(linear).sum(1).max(), 1)
    shift = [rng.triangular(-room, room) for room in 1 - np.abs(linear).sum(1)]
    return np.column_stack([linear, shift]).astype(np.float32)


def _moved(words: list[Instance], linear: np.ndarray, shift: np.ndarray, size: int) -> list[Instance]:
    """Those that are at least partly in view."""
    if not words:
        return []
    points = (np.concatenate([word.polygon for word in words]) @ linear + shift).astype(np.float32)
    starts = np.cumsum([0] + [len(word.polygon) for word in words])
    low, high = (extreme.reduceat(points, starts[:-1]) for extreme in (np.minimum, np.maximum))
    seen = np.flatnonzero(((high > 0) & (low < size)).all(1)).tolist()
    return [Instance(points[starts[index] : starts[index + 1]], words[index].text) for index in seen]
