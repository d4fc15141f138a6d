"""Scene augmentation. This is the one module that imports albumentations."""

import os
import random

import numpy as np
from PIL import Image

from textsr.data.records import Instance

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it asks the network for a newer version
import albumentations as A


class SceneAugmenter:
    """Random square views of photos. Every call is seeded from `rng`, since albumentations ignores global seeds."""

    def __init__(self, size: int, rng: random.Random) -> None:
        self.size, self.rng = size, rng
        self._appearance = A.Compose(
            [
                A.ColorJitter(brightness=0.35, contrast=0.35, saturation=0.5, hue=0.5, p=0.7),
                A.InvertImg(p=0.1),
                A.OneOf([A.GaussianBlur(sigma_limit=(0.4, 1.4)), A.MotionBlur(blur_limit=(3, 5))], p=0.25),
                A.GaussNoise(std_range=(0.005, 0.04), p=0.15),
                A.ImageCompression(quality_range=(35, 95), p=0.25),
            ]
        )

    def view(self, photo: Image.Image, words: list[Instance], degrees: float) -> tuple[np.ndarray, list[Instance]]:
        """A zoomed, turned and sheared part of the photo, usually near a word."""
        rng = self.rng
        legible = [word.polygon.mean(0) for word in words if word.cared]
        anywhere = np.array([rng.uniform(0, side) for side in photo.size])
        focus = rng.choice(legible) if legible and rng.random() < 0.8 else anywhere
        zoom = min(1280 / max(photo.size), 1) * 0.5 * 3.8 ** rng.random()
        span = round(1.5 * self.size)  # room for the view to turn in
        extent = round(span / zoom)
        corner = (focus + [rng.uniform(-0.2, 0.2) * extent - extent / 2 for _ in "xy"]).round()
        patch = photo.crop((*corner, *(corner + extent))).resize((span, span), Image.Resampling.BILINEAR)
        turn = A.Compose(
            [
                A.Affine(scale=(0.88, 1.14), rotate=(degrees, degrees), shear={"x": (-8, 8), "y": (0, 0)}, p=1),
                A.CenterCrop(self.size, self.size),
            ],
            keypoint_params=A.KeypointParams("xy", remove_invisible=False),
            seed=rng.getrandbits(32),
        )
        points = np.concatenate([np.empty((0, 2)), *(word.polygon for word in words)])
        turned = turn(image=np.asarray(patch), keypoints=(points - corner) * span / extent - 0.5)
        polygons = np.split(turned["keypoints"] + 0.5, np.cumsum([len(word.polygon) for word in words]))
        moved = [Instance(p.astype(np.float32), word.text) for p, word in zip(polygons, words, strict=False)]
        return np.ascontiguousarray(turned["image"]), moved

    def appearance(self, image: np.ndarray) -> np.ndarray:
        self._appearance.set_random_seed(self.rng.getrandbits(32))
        return self._appearance(image=image)["image"]
