"""Training the network that restores whole pictures."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.data.augment.camera import shrink
from textsr.data.batches import DamagedBatch, PairBatch
from textsr.data.pairs import HEIGHT, WIDTH
from textsr.errors import InputError
from textsr.recognition.network import Recognizer
from textsr.sr.module import EnhancerModule
from textsr.sr.network import Enhancer
from textsr.sr.whole import WholeEnhancer

_CELL = 32
_UNSEEN_ERROR = 2e-4
"""A mean squared error, of 37 dB, below which a part of a picture is as good as right."""


class PictureModule(EnhancerModule):
    """Trains a `whole` enhancer's picture network on `DamagedData`, and leaves its word network as it is.

    Args:
        network: The enhancer.
        recognizer: Stays frozen, and compares the strokes of the words.
    """

    def __init__(self, network: Enhancer, recognizer: Recognizer, **kwargs: Any) -> None:
        if not isinstance(network, WholeEnhancer):
            raise InputError(f"{type(network).__name__} has no picture network; use architecture=whole")
        network.requires_grad_(False).general.requires_grad_(True)
        super().__init__(network, recognizer, **kwargs)

    def training_step(self, batch: DamagedBatch, batch_idx: int) -> Tensor:  # type: ignore[override]
        words, patches = ([self._restored(group) for group in groups] for groups in (batch.words, batch.patches))
        errors = [torch.cat([_cell_errors(*pair) for pair in pairs]).mean() for pairs in (words, patches) if pairs]
        made, sharp = (torch.cat([shrink(own, (HEIGHT, WIDTH)) for own in side]) for side in zip(*words, strict=True))
        texts = [text for group in batch.words for text in group.texts]
        terms = {"pixel": torch.stack(errors).mean()} | self.legibility_terms(made, sharp, texts)
        return self.log_losses(len(texts), self.loss.total(terms), **terms)

    def _restored(self, group: PairBatch) -> tuple[Tensor, Tensor]:
        made = self.network.picture(group.low).float()
        return made, shrink(group.high, made.shape[2:])

    def doubled(self, low: Tensor) -> Tensor:
        return self.network.picture(low)


def _cell_errors(made: Tensor, target: Tensor) -> Tensor:
    """On a scale of decibels, so that faint text is not smoothed away for the sake of bold edges elsewhere."""
    squared = F.avg_pool2d((made - target).square().mean(1, keepdim=True), _CELL, ceil_mode=True)
    return (squared / _UNSEEN_ERROR).log1p().flatten()
