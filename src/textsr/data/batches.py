"""What the DataModules hand to the LightningModules. Images are (batch, 3, height, width) RGB in [0, 1]."""

from typing import NamedTuple

from torch import Tensor


class WordBatch(NamedTuple):
    crops: Tensor
    texts: list[str]


class PairBatch(NamedTuple):
    low: Tensor
    high: Tensor
    """Twice the size of `low`."""
    texts: list[str]
