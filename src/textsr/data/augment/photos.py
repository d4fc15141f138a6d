"""Staging a photo for training. This is the one module that imports albumentations."""

import os
import random

import numpy as np
from PIL import Image

from textsr.data.records import Instance

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it asks the network for a newer version
import albumentations as A


class SceneAugmenter:
    """Every call is seeded from `rng`, since albumentations ignores global seeds."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._appearance = A.Compose(
            [
                A.OneOf([A.GaussianBlur(sigma_limit=(0.4, 1.4)), A.MotionBlur(blur_limit=(3, 7))], p=0.25),
                A.ImageCompression(quality_range=(30, 95), p=0.25),
            ]
        )

    def place(self, stage: np.ndarray, photo: Image.Image, words: list[Instance]) -> list[Instance]:
        """Paste a zoomed photo on the square stage, usually with a word near the middle, and return its moved words."""
        rng, side = self.rng, len(stage)
        legible = [word.polygon.mean(0) for word in words if word.cared]
        anywhere = np.array([rng.uniform(0, extent) for extent in photo.size])
        focus = rng.choice(legible) if legible and rng.random() < 0.8 else anywhere
        zoom = min(1280 / max(photo.size), 1) * 0.5 * 3.3 ** rng.random()
        shift = side * np.array([rng.uniform(0.35, 0.65) for _ in "xy"]) - focus * zoom
        extent = np.maximum(np.multiply(photo.size, zoom), 2)
        # Views are cut from the middle, so the photo is moved to cover that.
        shift = shift.clip(*np.sort([np.full(2, 0.25 * side), 0.75 * side - extent], 0)).round()
        near, far = (corner.clip(0, side).astype(int) for corner in (shift, shift + extent))
        box = ((np.stack([near, far]) - shift) / zoom).clip(0, photo.size).ravel().tolist()
        part = photo.resize((far - near).tolist(), Image.Resampling.BILINEAR, tuple(box))
        stage[near[1] : far[1], near[0] : far[0]] = np.asarray(part)
        return [Instance((word.polygon * zoom + shift).astype(np.float32), word.text) for word in words]

    def appearance(self, image: np.ndarray) -> np.ndarray:
        self._appearance.set_random_seed(self.rng.getrandbits(32))
        return self._appearance(image=image)["image"]
