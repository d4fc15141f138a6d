"""Random parameters for a batch of images: one draw an image, shaped to broadcast over it."""

from collections.abc import Callable

import torch
from torch import Tensor

from textsr.layers import resample


class Dice:
    """Draws from torch's generator, on the device of the (batch, channels, height, width) tensor it is made for."""

    def __init__(self, images: Tensor) -> None:
        self.count, self.device = len(images), images.device
        self.size = images.shape[2:]

    def between(self, low: float = 0.0, high: float = 1.0, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).uniform_(low, high)

    def around(self, reach: float, chance: float = 1.0) -> Tensor:
        """Within `reach` of zero for a `chance` share of the images, and zero for the rest."""
        return self.between(-reach, reach) * self.flag(chance)

    def flag(self, chance: float) -> Tensor:
        return (self.between() < chance).float()

    def clouds(self, channels: int, rows: int, columns: int) -> Tensor:
        """Smooth noise of the images' size, with about `rows` by `columns` blobs."""
        coarse = torch.randn(self.count, channels, rows, columns, device=self.device)
        return resample(coarse, self.size, "bilinear")


def some_of(count: int, chance: float) -> Tensor:
    """Random indices below `count`. They are drawn on the CPU, so that a GPU is never waited for."""
    return (torch.rand(count) < chance).nonzero()[:, 0]


def sometimes(change: Callable[..., Tensor], chance: float, images: Tensor, *per_image: Tensor) -> Tensor:
    """Apply a costly change to a random share of the images only."""
    chosen = some_of(len(images), chance).to(images.device, non_blocking=True)
    if not len(chosen):
        return images
    return images.index_copy(0, chosen, change(images[chosen], *(values[chosen] for values in per_image)))
