"""Word accuracy."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchmetrics import Metric

from textsr.text.alphabet import plain


class WordAccuracy(Metric):
    """The share of texts read right: ignoring case and punctuation, unless `exact`."""

    higher_is_better = True
    right: Tensor
    total: Tensor

    def __init__(self, exact: bool = False) -> None:
        super().__init__()
        self.exact = exact
        self.add_state("right", torch.tensor(0), dist_reduce_fx="sum")
        self.add_state("total", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, readings: Sequence[str], truths: Sequence[str]) -> None:
        form = str if self.exact else plain
        self.right += sum(form(reading) == form(truth) for reading, truth in zip(readings, truths, strict=True))
        self.total += len(truths)

    def compute(self) -> Tensor:
        return self.right / self.total


def accuracy(readings: Sequence[str], truths: Sequence[str], exact: bool = False) -> float:
    return float(WordAccuracy(exact)(readings, truths))
