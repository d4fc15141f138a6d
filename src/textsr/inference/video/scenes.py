"""A scene: one frame, made finer and cleaner with what its neighbours show of the same things."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

_SKETCH_SIDE, _CORNERS = 420, 120
_SCENE_PIXELS, _MOST_ZOOM, _FUSED_PIXELS = 1280 * 720, 2.5, 5_000_000
"""The last is what all the frames that go into a scene may have together."""
_LEAST_DOUBT, _SAME_SHOT = 9.0, 0.6


class Scene(NamedTuple):
    pixels: np.ndarray
    key: int
    """The frame whose view it has."""
    zoom: float
    to_frames: list[np.ndarray]
    """For each frame, the (3, 3) map to its pixels' centres from the scene's, by the camera's motion."""
    in_shot: np.ndarray
    """For each frame, whether it shows much the same as the key."""


def sketch(pixels: np.ndarray) -> np.ndarray:
    """Small and grey, for telling how the camera moves."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    while max(grey.shape) > _SKETCH_SIDE and min(grey.shape) > 64:
        grey = cv2.pyrDown(grey)
    return grey


def outwards(key: int, count: int) -> Iterator[tuple[int, int]]:
    """Each other frame, with its neighbour on the side of the key."""
    yield from ((index, index - 1) for index in range(key + 1, count))
    yield from ((index, index + 1) for index in range(key - 1, -1, -1))


def fuse_scene(frames: Sequence[np.ndarray], sketches: Sequence[np.ndarray], key: int) -> Scene:
    """Whatever moves by itself, or changes, stays as the key shows it."""
    height, width = frames[key].shape[:2]
    zoom = float(np.clip((_SCENE_PIXELS / (width * height)) ** 0.5, 1, _MOST_ZOOM))
    size, shrunk = (round(width * zoom), round(height * zoom)), 2 ** round(np.log2(width / sketches[key].shape[1]))
    to_key = np.array([(1 / zoom, 0, 0.5 / zoom - 0.5), (0, 1 / zoom, 0.5 / zoom - 0.5), (0, 0, 1)])
    grow = np.diag([shrunk, shrunk, 1.0])
    motions, likeness = _motions(sketches, key)
    to_frames = [grow @ motion @ np.linalg.inv(grow) @ to_key for motion in motions]
    near = sorted(np.flatnonzero(likeness > _SAME_SHOT).tolist(), key=lambda index: abs(index - key))
    near = near[: max(_FUSED_PIXELS // (width * height), 1)]
    total = WeightedViews(size)
    own = cv2.blur(frames[key], (3, 3))
    for index in near:
        back = to_frames[index] @ np.linalg.inv(to_key)
        weight = _agreement(cv2.blur(warped(frames[index], back, (width, height), cv2.INTER_LINEAR), (3, 3)), own)
        total.add(warped(frames[index], to_frames[index], size), cv2.resize(weight, size))
    return Scene(total.mean(), key, zoom, to_frames, likeness > _SAME_SHOT)


class WeightedViews:
    """A weighted mean of aligned views."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._sum, self._weight = np.zeros((*size[::-1], 3), np.float32), np.full(size[::-1], 1e-6, np.float32)

    def add(self, view: np.ndarray, weight: np.ndarray) -> None:
        self._sum += cv2.multiply(view, cv2.merge([weight] * 3), dtype=cv2.CV_32F)
        self._weight += weight

    def mean(self) -> np.ndarray:
        return cv2.convertScaleAbs(cv2.divide(self._sum, cv2.merge([self._weight] * 3)))


def warped(pixels: np.ndarray, to_pixels: np.ndarray, size: Sequence[int], kernel: int = cv2.INTER_CUBIC) -> np.ndarray:
    flags = kernel | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(pixels, to_pixels, tuple(size), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _agreement(view: np.ndarray, key: np.ndarray) -> np.ndarray:
    """1 where two views differ by no more than their noise, falling to 0."""
    difference = cv2.dilate(cv2.cvtColor(cv2.absdiff(view, key), cv2.COLOR_RGB2GRAY), np.ones((3, 3), np.uint8))
    doubt = _LEAST_DOUBT + 3 * float(np.median(difference[::8, ::8]))
    return cv2.LUT(difference, np.exp(-((np.arange(256, dtype=np.float32) / np.float32(doubt)) ** 4)))


def _motions(sketches: Sequence[np.ndarray], key: int) -> tuple[list[np.ndarray], np.ndarray]:
    """The map from the key to each sketch, and how alike the two then are."""
    own, size = sketches[key], sketches[key].shape[::-1]
    corners = cv2.goodFeaturesToTrack(cv2.blur(own, (3, 3)), _CORNERS, 0.02, 6)
    motions, likeness = [np.eye(3)] * len(sketches), np.ones(len(sketches))
    for index, before in outwards(key, len(sketches)):
        guesses = [motions[before]]
        if corners is not None and len(corners) > 3:
            guesses += _fitted(own, sketches[index], corners, motions[before])
        scores = [_likeness(own, sketches[index], guess, size) for guess in guesses]
        motions[index], likeness[index] = guesses[int(np.argmax(scores))], max(scores)
    return motions, likeness


def _fitted(own: np.ndarray, other: np.ndarray, corners: np.ndarray, guess: np.ndarray) -> list[np.ndarray]:
    """Corners are followed in a view that the guess has set nearly right, so that turns and zooms do not add up."""
    view = warped(other, guess, own.shape[::-1], cv2.INTER_LINEAR)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(own, view, corners, corners.copy(), winSize=(15, 15), maxLevel=4)
    before, after = corners[found == 1], moved[found == 1]
    if len(before) < 4:
        return []
    rigid, inliers = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=1.0)
    fits = [] if rigid is None else [np.vstack([rigid, (0, 0, 1)])]
    if fits and inliers.sum() > 12:
        fits += [cv2.findHomography(before, after, cv2.RANSAC, 1.0, maxIters=100)[0]]
    return [guess @ fit for fit in fits if fit is not None and 0.5 < np.linalg.det(fit[:2, :2]) < 2]


def _likeness(own: np.ndarray, other: np.ndarray, motion: np.ndarray, size: Sequence[int]) -> float:
    view = warped(other, motion, size, cv2.INTER_LINEAR)
    return correlation(*(cv2.blur(pixels, (3, 3)) for pixels in (own, view)))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """From -1 to 1, whatever their brightness and contrast. Two blanks are alike."""
    a, b = (pixels.astype(np.float32).ravel() for pixels in (first, second))
    a, b, floor = a - a.mean(), b - b.mean(), 2.0 * len(a)
    return float((a @ b + floor) / ((a @ a + floor) ** 0.5 * (b @ b + floor) ** 0.5))
