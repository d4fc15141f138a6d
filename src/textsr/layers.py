"""Blocks that the networks share."""

from collections.abc import Sequence
from functools import lru_cache
from inspect import signature
from typing import Any, ClassVar, Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

Role = Literal["spotter", "recognizer", "enhancer"]

_REACH = 128
"""Columns: the widest training crop, and so the farthest that attention has learned to look."""


class Network(nn.Module):
    """A network that can be stored. `settings` are its constructor's arguments, as JSON types.

    They are those that it was called with, and those that it passes on to this constructor.
    """

    role: ClassVar[Role | None] = None
    settings: dict[str, Any]

    def __new__(cls, *arguments: Any, **named: Any) -> Self:
        network = super().__new__(cls)
        names = list(signature(cls.__init__).parameters)[1:]
        vars(network)["settings"] = dict(zip(names, arguments, strict=False)) | named
        return network

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings | {name: value for name, value in self.settings.items() if name not in settings}
        self.history: list[dict[str, Any]] = []
        """The training runs that led to these weights, oldest first."""
        self.origin: str | None = None
        """The name or folder that they were loaded from."""
        self.ranges: dict[str, Tensor] = {}
        """Each layer's usual inputs, where they have been measured for 8-bit inference."""
        self.abilities: dict[str, Any] = {}
        """What these weights are good for, as JSON types. They are stored with them, and fine-tuning inherits them."""

    def rehearse(self, images: Tensor) -> object:
        """Run the layers that may work in 8 bits, so that their ranges can be measured."""
        return self(images)

    def links(self) -> list[tuple[nn.Module, nn.Module]]:
        """Pairs of layers in different blocks, where the first's output goes to the second and to layers alone."""
        return []


class ConvNorm(nn.Module):
    """Convolution, batch norm and, unless `linear`, ReLU."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 3,
        stride: int | tuple[int, int] = 1,
        groups: int = 1,
        linear: bool = False,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)
        self.linear = linear

    def forward(self, x: Tensor) -> Tensor:
        if self.conv.groups > 1 and x.is_cpu and x.dtype == torch.bfloat16:  # oneDNN has no quick gradient for it
            with torch.autocast("cpu", enabled=False):
                x = self.norm(self.conv(x.float())).bfloat16()
        else:
            x = self.norm(self.conv(x))
        return x if self.linear else x.relu_()


def fold_batch_norm(network: nn.Module) -> None:
    """Merge each ConvNorm's batch norm into its convolution, in place. The network can then only infer."""
    for block in network.eval().modules():
        if isinstance(block, ConvNorm) and isinstance(block.norm, nn.BatchNorm2d):
            block.conv, block.norm = fuse_conv_bn_eval(block.conv, block.norm), nn.Identity()


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = ConvNorm(width, width)
        self.second = ConvNorm(width, width, linear=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x)).add_(x).relu_()


class NearAttention(nn.Module):
    """Attention whose heads prefer near columns to differing degrees (ALiBi), so no position table limits the width.

    No cell looks farther than `reach` columns, which keeps time and memory linear in a line's length.
    """

    slopes: Tensor

    def __init__(self, width: int, heads: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)
        self.register_buffer("slopes", torch.logspace(0, -5, heads, base=2).view(1, -1, 1, 1), persistent=False)

    def forward(self, cells: Tensor, memory: Tensor) -> Tensor:
        """(batch, rows, columns, width) cells attend to memory that has the same columns."""
        query, both, columns = self.query(cells), self.key_value(memory), cells.shape[2]
        if torch.compiler.is_exporting() or columns <= 2 * self.reach:
            return self.out(self._attend(query, both, 0))
        blocks = [
            self._attend(block, both[:, :, max(start - self.reach, 0) : start + 2 * self.reach], min(start, self.reach))
            for start, block in zip(range(0, columns, self.reach), query.split(self.reach, 2), strict=True)
        ]
        return self.out(torch.cat(blocks, 2))

    def _attend(self, queries: Tensor, both: Tensor, lead: int) -> Tensor:
        """`both` are keys and values, whose columns start `lead` before those of the queries."""
        own, seen = (torch.arange(x.shape[2], device=x.device).float().repeat(x.shape[1]) for x in (queries, both))
        distance = ((own + lead)[:, None] - seen).abs()
        bias = (-self.slopes * distance.masked_fill(distance > self.reach, torch.inf)).to(queries.dtype)
        projected = queries.flatten(1, 2), *both.flatten(1, 2).chunk(2, -1)
        query, key, value = (x.unflatten(-1, (self.slopes.shape[1], -1)).transpose(1, 2) for x in projected)
        if query.is_cpu and query.dtype == torch.bfloat16:  # the fused operation's gradient is slow there
            mixed = (query * query.shape[3] ** -0.5 @ key.mT).add_(bias).softmax(-1) @ value
        else:
            mixed = F.scaled_dot_product_attention(query, key, value, bias)
        return mixed.transpose(1, 2).reshape(queries.shape)


class FeedForward(nn.Sequential):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__(nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))


class Mixer(nn.Module):
    """A transformer layer on a feature map, whose cells attend to each other or to one `memory` vector a column."""

    def __init__(self, width: int, heads: int, expansion: int, reach: int = _REACH) -> None:
        super().__init__()
        self.local = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.norm = nn.LayerNorm(width)
        self.attention = NearAttention(width, heads, reach)
        self.mlp = FeedForward(width, expansion * width)

    def forward(self, x: Tensor, memory: Tensor | None = None) -> Tensor:
        cells = (x + self.local(x)).permute(0, 2, 3, 1)
        normed = self.norm(cells)
        cells = cells + self.attention(normed, normed if memory is None else memory[:, None])
        return (cells + self.mlp(cells)).permute(0, 3, 1, 2)


def brightness_and_contrast(crops: Tensor) -> tuple[Tensor, Tensor]:
    """Each crop's mean and spread, shaped to standardise it. The spread has a floor, so blank crops stay finite."""
    mean = crops.mean((1, 2, 3), keepdim=True)  # `std_mean` takes ten times as long on a CPU
    return mean, (crops - mean).square().mean((1, 2, 3), keepdim=True).add(1e-10).sqrt() + 0.02


def double(crops: Tensor, halos: bool = True) -> Tensor:
    """Bicubic enlargement of (batch, channels, height, width) to twice the size.

    The networks are trained with torch's sharp kernel. Its `halos` cost an OCR engine words; Pillow's leaves fewer.
    """
    size = 2 * crops.shape[2], 2 * crops.shape[3]
    return resample(crops.contiguous(), size, "bicubic", antialias=not halos)  # channels last takes twice as long


def resample(images: Tensor, size: Sequence[int], mode: str, antialias: bool = False) -> Tensor:
    """`F.interpolate`. Its CUDA kernels take a batch's images in turn, so there small ones go by matrix products."""
    if not images.is_cuda or max(*size, *images.shape[2:]) > 1024:
        return F.interpolate(images, tuple(size), mode=mode, antialias=antialias)
    return resample_by_matrices(images, size, mode, antialias)


def resample_by_matrices(images: Tensor, size: Sequence[int], mode: str, antialias: bool) -> Tensor:
    sides = zip(images.shape[2:], size, strict=True)
    down, across = (_resampling(old, new, mode, antialias, images.device) for old, new in sides)
    with torch.autocast(images.device.type, enabled=False):
        return down @ (images.float().contiguous() @ across.T)


@lru_cache(maxsize=256)
def _resampling(old: int, new: int, mode: str, antialias: bool, device: torch.device) -> Tensor:
    with torch.inference_mode(False):  # a cached tensor may later take part in training
        return F.interpolate(torch.eye(old)[None, None], (new, old), mode=mode, antialias=antialias)[0, 0].to(device)
