"""What the DataModules hand to the LightningModules. Images are (batch, 3, height, width) RGB in [0, 1]."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image
from torch import Tensor

from textsr.data.records import Instance
from textsr.io.pixels import to_image
from textsr.layers import double
from textsr.output.drawing import draw_words
from textsr.text.alphabet import Omission

Pictures = list[list[tuple[Image.Image, str]]]
"""For each sample, images and their captions."""


class WordBatch(NamedTuple):
    crops: Tensor
    texts: list[str]
    omissions: Sequence[tuple[Omission, ...]] = ()
    """For each text, what it does not record."""

    def pictures(self) -> Pictures:
        return [[(to_image(crop), text)] for crop, text in zip(self.crops, self.texts, strict=True)]


class PairBatch(NamedTuple):
    low: Tensor
    high: Tensor
    """Twice the size of `low`."""
    texts: list[str]

    def pictures(self) -> Pictures:
        pairs = zip(double(self.low), self.high, self.texts, strict=True)
        return [[(to_image(low), text), (to_image(high), "")] for low, high, text in pairs]


class DamagedBatch(NamedTuple):
    """Groups of pairs, each of one size. Here a target may be more than twice the size of its input."""

    low: Tensor
    """Of the patches, if there are any."""
    words: list[PairBatch]
    patches: list[PairBatch]

    def pictures(self) -> Pictures:
        return [row for group in self.words + self.patches for row in group.pictures()]


class SceneLabels:
    """The annotation of one scene. Not a tuple or dataclass, so loaders pass it on as it is."""

    def __init__(self, words: list[Instance], ignored: list[Instance]) -> None:
        self.words = words
        """Their polygons are outlines."""
        self.ignored = ignored


class SceneBatch(NamedTuple):
    photos: Tensor
    scenes: list[SceneLabels]

    def pictures(self) -> Pictures:
        return [
            [(draw_words(to_image(photo), [(word.polygon, word.text) for word in scene.words]), "")]
            for photo, scene in zip(self.photos, self.scenes, strict=True)
        ]
