"""Following one word of a scene through the frames, also where it moves by itself."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from textsr.geometry.outline import measure
from textsr.inference.video.scenes import Scene, WeightedViews, correlation, outwards, warped

_HEIGHT, _CONTEXT, _REACH = 16, 0.3, 2.5
"""Pixels at which text is compared; in text heights, what is seen round it, and how far it is searched for."""
_ALIKE, _BETTER, _UNLIKE = 0.93, 0.02, 0.5
"""Correlations: that needs no search; by which a word's own motion must beat the camera's; of another thing."""
_CHANGED, _NOISES = 0.4, 1.7
"""A letter has changed if it differs by so much of the word's contrast, and by so many times the noise."""
_WORTH_FUSING = 40
"""Pixels of height in the frame. A taller word is plain enough in the scene."""


class Trail(NamedTuple):
    to_frames: list[np.ndarray]
    """As the scene's, for this word."""
    seen: np.ndarray
    """For each frame, whether it shows the word as the key does."""
    lost: np.ndarray
    """Whether it shows the word's place, with something else there."""


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Outlines count from a pixel's corner, and maps from its centre."""
    return cv2.perspectiveTransform(points[None].astype(np.float32) - 0.5, matrix)[0] + np.float32(0.5)


def follow(outline: np.ndarray, scene: Scene, frames: Sequence[np.ndarray]) -> Trail:
    height = max(measure(outline)[1], 1)
    step = max(height / _HEIGHT, scene.zoom)
    corner, far = outline.min(0) - _CONTEXT * height, outline.max(0) + _CONTEXT * height
    size = np.maximum(((far - corner) / step).round().astype(int), 4)
    place = np.array([(step, 0, corner[0]), (0, step, corner[1]), (0, 0, 1)])
    mask = cv2.fillPoly(np.zeros(size[::-1], np.uint8), [((outline - corner) / step).round().astype(np.int32)], [1])
    template, reach = _patch(frames[scene.key], scene.to_frames[scene.key] @ place, size), round(_REACH * height / step)

    # A drift is the word's own motion within its patch, on top of the camera's.
    count = len(frames)
    drifts, views, scores, speed = [np.eye(3)] * count, [template] * count, np.ones(count), np.eye(3)
    for index, before in outwards(scene.key, count):
        camera, speed = scene.to_frames[index] @ place, np.eye(3) if before == scene.key else speed
        drifts[index], views[index], scores[index] = _found(
            template, frames[index], camera, drifts[before] @ speed, reach
        )
        if scores[index] > _UNLIKE and scores[before] > _UNLIKE:
            speed = np.eye(3)
            speed[:2, 2] = (np.linalg.inv(drifts[before]) @ drifts[index])[:2, 2] * 0.5
    to_frames = [own @ place @ drift @ np.linalg.inv(place) for own, drift in zip(scene.to_frames, drifts, strict=True)]
    bounds, slack = np.array(frames[0].shape[1::-1]), _CONTEXT * height / scene.zoom
    inside = np.array([(abs(moved(outline, own) - bounds / 2) < bounds / 2 + slack).all() for own in to_frames])
    same = (scores > _UNLIKE) & _unchanged(views, scene.key, mask, round(0.6 * height / step))
    seen = same & inside | (np.arange(count) == scene.key)
    return Trail(to_frames, seen, inside & ~seen)


def _patch(frame: np.ndarray, to_frame: np.ndarray, size: Sequence[int] | np.ndarray) -> np.ndarray:
    """Grey, and smoothed so that neither noise nor a change of focus counts for much."""
    dense = 1 + int(np.hypot(*to_frame[:2, 0]) > 1.7)
    finer = np.array([(1 / dense, 0, 0.5 / dense - 0.5), (0, 1 / dense, 0.5 / dense - 0.5), (0, 0, 1)])
    view = warped(frame, to_frame @ finer, [dense * int(side) for side in size], cv2.INTER_LINEAR)
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return cv2.GaussianBlur(cv2.resize(grey, None, fx=1 / dense, fy=1 / dense), (0, 0), 0.7)


def _found(
    template: np.ndarray, frame: np.ndarray, camera: np.ndarray, expected: np.ndarray, reach: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """The drift at which a frame is most like the template, its view there, and how alike they are."""
    size = np.array(template.shape[::-1])

    def tried(drift: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        view = _patch(frame, camera @ drift, size)
        return drift, view, correlation(template, view)

    still = tried(np.eye(3))
    if still[2] > _ALIKE and np.allclose(expected, np.eye(3)):
        return still
    wide = expected @ _shift(-reach, -reach)
    around = _patch(frame, camera @ wide, size + 2 * reach)
    matches = cv2.matchTemplate(around, template, cv2.TM_CCOEFF_NORMED)
    distances = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) / max(reach, 1)
    fit = _shift(*cv2.minMaxLoc(matches - 0.1 * distances)[3])[:2].astype(np.float32)  # a table repeats its words
    best = tried(wide @ np.vstack([fit, (0, 0, 1)]))
    with suppress(cv2.error):  # it does not converge
        if best[2] > _UNLIKE:
            stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 1e-3
            fit = cv2.findTransformECC(template, around, fit, cv2.MOTION_AFFINE, stop, None, 1)[1]  # type: ignore[call-overload]
            if np.abs(fit[:, :2] - np.eye(2)).max() < 0.2:
                best = max(best, tried(wide @ np.vstack([fit, (0, 0, 1)])), key=lambda option: option[2])
    if best[2] < _UNLIKE:  # hidden: it goes on as it was going
        return expected, *best[1:]
    return best if best[2] > still[2] + _BETTER else still


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([(1, 0, x), (0, 1, y), (0, 0, 1.0)])


def _unchanged(views: Sequence[np.ndarray], key: int, mask: np.ndarray, letter: int) -> np.ndarray:
    """Whether no letter of each view differs from the key's. Changes are rare in time, so neighbours tell the noise."""
    inside = mask > 0 if mask.any() else np.ones_like(mask, bool)
    levelled = [(view - view[inside].mean()) / (view[inside].std() + 1) for view in views]

    def worst_letter(first: np.ndarray, second: np.ndarray) -> float:
        return float(cv2.blur(np.square(first - second) * inside, (max(letter, 3), max(2 * letter, 3))).max()) ** 0.5

    noise = np.median([worst_letter(levelled[a], levelled[b]) for a, b in outwards(key, len(views))] or [0])
    return np.array([worst_letter(view, levelled[key]) for view in levelled]) < max(_CHANGED, _NOISES * noise)


def fuse_word(outline: np.ndarray, trail: Trail, scene: Scene, frames: Sequence[np.ndarray]) -> None:
    """Lay the mean of a word's views over its place in the scene. Nearer views count for more."""
    height = measure(outline)[1]
    if height > _WORTH_FUSING * scene.zoom or trail.seen.sum() < 2:
        return
    bounds = scene.pixels.shape[1::-1]
    ends = outline.min(0) - 0.6 * height, outline.max(0) + 0.6 * height
    (left, top), (right, bottom) = np.clip(ends, 0, bounds).astype(int).tolist()
    if left == right or top == bottom:
        return
    size = right - left, bottom - top
    total = WeightedViews(size)
    for index in np.flatnonzero(trail.seen).tolist():
        nearness = measure(moved(outline, trail.to_frames[index]))[1] * scene.zoom / max(height, 1)
        view = warped(frames[index], trail.to_frames[index] @ _shift(left, top), size)
        total.add(view, np.full(size[::-1], min(nearness, 2) ** 4, np.float32))
    corners = [(outline - (left, top)).round().astype(np.int32)]
    mask = cv2.fillPoly(np.zeros(size[::-1], np.float32), corners, [1])
    cv2.polylines(mask, corners, True, [1], round(0.6 * height) + 1)
    cv2.blur(mask, (round(0.3 * height) + 1,) * 2, mask)
    place = scene.pixels[top:bottom, left:right]
    place[:] = cv2.blendLinear(total.mean(), place, mask, 1 - mask)
