"""The degradations that a run asks for, on top of those that every run has."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textsr.degradations import PRESETS
from textsr.errors import InputError

Degradations = Sequence[str | nn.Module]


class OneOf:
    """Half of a batch's images get one degradation each. The supplement, too, applies them one at a time."""

    def __init__(self, degradations: Degradations) -> None:
        named = PRESETS["supplement"]
        if unknown := [name for name in degradations if isinstance(name, str) and name not in named]:
            raise InputError(f"there is no degradation {unknown[0]!r}; give a list of {', '.join(named)}")
        self.modules = [named[own] if isinstance(own, str) else own for own in degradations]

    def __call__(self, images: Tensor) -> Tensor:
        if not self.modules:
            return images
        lots = torch.randint(2 * len(self.modules), (len(images),))
        for number, module in enumerate(self.modules):
            if len(chosen := (lots == number).nonzero()[:, 0].to(images.device, non_blocking=True)):
                images = images.index_copy(0, chosen, module(images[chosen].contiguous()))
        return images
