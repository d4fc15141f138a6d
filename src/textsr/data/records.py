"""Samples of a data set, before their images are opened."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from textsr.data.stored import StoredImage
from textsr.io.images import load_image
from textsr.text.alphabet import Omission

DONT_CARE = "###"


@dataclass(frozen=True, slots=True)
class WordRecord:
    image: StoredImage
    text: str
    omitted: tuple[Omission, ...] = ()


@dataclass(frozen=True, slots=True)
class PairRecord:
    low: StoredImage
    high: StoredImage
    text: str


@dataclass(frozen=True, slots=True)
class Instance:
    """One word of a scene. Its text is empty where a format gives none."""

    polygon: np.ndarray
    text: str

    @property
    def cared(self) -> bool:
        return self.text != DONT_CARE


@dataclass(frozen=True, slots=True)
class SceneRecord:
    image: Path
    instances: list[Instance]
    upright: bool = True
    """Whether the polygons follow the image as shown. Those of the research sets ignore its EXIF orientation."""
    omitted: tuple[Omission, ...] = ()

    def open(self) -> Image.Image:
        return load_image(self.image, upright=self.upright)


def word_count(scenes: list[SceneRecord]) -> int:
    return sum(word.cared for scene in scenes for word in scene.instances)
