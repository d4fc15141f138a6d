"""The `fast` spotter: MobileNetV4-small (Qin et al., 2024) under a feature pyramid."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from textsr.geometry.crops import CROP_HEIGHT, MARGIN
from textsr.geometry.outline import SIDE_POINTS
from textsr.geometry.spline import flatten, widen
from textsr.layers import ConvNorm, Network, Residual
from textsr.runtime.int8 import Int8Layer
from textsr.spotting.attention import AttentionReader
from textsr.spotting.labels import Targets
from textsr.spotting.loss import region_loss
from textsr.spotting.maps import OFFSET_COUNT, REGIONS

SIZE_STEP = 32
"""A spotter's input has sides that are multiples of this."""


class Attempt(NamedTuple):
    """What a spotter makes of a training batch."""

    region_loss: Tensor
    offsets: Tensor
    sources: Tensor
    """What words are cut from to be read: the photos, or the spotter's own features."""


class Spotter(Network):
    """(batch, 3, height, width) photos, as bytes or in [0, 1] -> region logits and offsets, as in `maps`.

    One that has a `reader` of its own also gives, third, the features that this reads.
    """

    role = "spotter"
    side_points = SIDE_POINTS
    reader: AttentionReader | None

    def __init__(self, **settings: object) -> None:
        super().__init__(**settings)
        self.reader = None

    def attempt(self, photos: Tensor, targets: Targets) -> Attempt:
        logits, offsets = self(photos)
        return Attempt(region_loss(logits.float(), targets), offsets.float(), photos)

    def cut(self, source: Tensor, outlines: Tensor) -> list[Tensor]:
        """Words of one of an attempt's sources, flattened to one size."""
        return flatten(source, widen(outlines, MARGIN), [(CROP_HEIGHT, 128)] * len(outlines))


def standardised(photos: Tensor) -> Tensor:
    if photos.dtype == torch.uint8:
        return photos.float().sub_(0.45 * 255).div_(0.225 * 255)
    return (photos - 0.45).div_(0.225)


class Bottleneck(nn.Sequential):
    """An inverted bottleneck, with depthwise kernels of the given sizes (0 for none) before and inside it."""

    def __init__(self, inputs: int, outputs: int, hidden: int, before: int, inside: int, stride: int = 1) -> None:
        super().__init__()
        if before:
            self.append(ConvNorm(inputs, inputs, before, groups=inputs, linear=True))
        self.append(ConvNorm(inputs, hidden, 1))
        if inside:
            self.append(ConvNorm(hidden, hidden, inside, stride, groups=hidden))
        self.append(ConvNorm(hidden, outputs, 1, linear=True))
        self.skip = stride == 1

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) + x if self.skip else super().forward(x)


class FastSpotter(Spotter):
    def __init__(self) -> None:
        super().__init__()
        stride_4 = ConvNorm(3, 32, stride=2), ConvNorm(32, 32, stride=2), ConvNorm(32, 32, 1)
        stride_8 = ConvNorm(32, 96, stride=2), ConvNorm(96, 64, 1)
        stride_16 = (
            Bottleneck(64, 96, 192, 5, 5, stride=2),
            *(Bottleneck(96, 96, 192, 0, 3) for _ in range(4)),
            Bottleneck(96, 96, 384, 3, 0),
        )
        shapes = (512, 5, 5), (512, 0, 5), (384, 0, 5), (512, 0, 3), (512, 0, 3)
        stride_32 = (
            Bottleneck(96, 128, 576, 3, 3, stride=2),
            *(Bottleneck(128, 128, *shape) for shape in shapes),
            ConvNorm(128, 960, 1),
        )
        self.stages = nn.ModuleList(nn.Sequential(*stage) for stage in (stride_4, stride_8, stride_16, stride_32))
        widths = (32, 64, 96, 128)
        self.lateral = nn.ModuleList(ConvNorm(a, b, 1) for a, b in zip((32, 64, 96, 960), widths, strict=True))
        self.fuse = nn.ModuleList(Residual(width) for width in widths)
        self.narrow = nn.ModuleList(ConvNorm(a, b, 1) for a, b in zip(widths[1:], widths, strict=False))
        self.head = nn.Conv2d(32, len(REGIONS) + OFFSET_COUNT, 3, padding=1)

    def links(self) -> list[tuple[nn.Module, nn.Module]]:
        return [(list(stage.children())[-1], lateral) for stage, lateral in zip(self.stages, self.lateral, strict=True)]

    def forward(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        # The first layer's range is that of a pixel, so in 8 bits its code is the photo's own bytes.
        as_they_are = photos.dtype == torch.uint8 and isinstance(self.stages.get_submodule("0.0"), Int8Layer)
        x, levels = photos if as_they_are else standardised(photos), []
        for stage, lateral in zip(self.stages, self.lateral, strict=True):
            x = stage(x)
            levels.append(lateral(x))
        x = self.fuse[3](levels[3])
        for index in (2, 1, 0):
            coarser = F.interpolate(self.narrow[index](x), scale_factor=2, mode="bilinear")
            x = self.fuse[index](coarser.add_(levels[index]))
        return self.head(x).split((len(REGIONS), OFFSET_COUNT), 1)
