"""What the DataModules hand to the LightningModules. Images are (batch, 3, height, width) RGB in [0, 1]."""

from typing import NamedTuple

from torch import Tensor

from textsr.data.folders import Instance


class WordBatch(NamedTuple):
    crops: Tensor
    texts: list[str]


class PairBatch(NamedTuple):
    low: Tensor
    high: Tensor
    """Twice the size of `low`."""
    texts: list[str]


class SceneLabels:
    """The annotation of one scene. Not a tuple or dataclass, so loaders pass it on as it is."""

    def __init__(self, words: list[Instance], ignored: list[Instance]) -> None:
        self.words = words
        """Their polygons are outlines."""
        self.ignored = ignored


class SceneBatch(NamedTuple):
    photos: Tensor
    scenes: list[SceneLabels]
