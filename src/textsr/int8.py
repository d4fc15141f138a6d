"""Inference in 8-bit integers through oneDNN, which saves about a third of a network's time on an x86 processor.

Each layer's input range is measured once and stored with the weights. No scale depends on the batch, so batch-mates
still change nothing beyond rounding.
"""

import platform
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import torch
from torch import Tensor, nn

from textsr.layers import ConvNorm, Network, Residual

Layer = ConvNorm | nn.Conv2d | nn.Linear

_SLAB = 250_000
_WEIGHT_LEVELS = 63
"""One bit is given up, or sums of two products would overflow on processors without VNNI instructions."""


def is_supported() -> bool:
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return x86 and torch.backends.mkldnn.is_available() and hasattr(torch.ops.onednn, "qconv_pointwise")


class Int8Layer(nn.Module):
    """A folded ConvNorm, a Conv2d or a Linear. It takes floats, or bytes from the layer before it.

    Each input channel has its own step, which is multiplied into the weights: channels differ tenfold in range.
    """

    def __init__(self, layer: Layer, input_range: Tensor) -> None:
        super().__init__()
        least, mean, greatest = input_range.float()
        peaks = torch.maximum(-least, greatest)
        self.zero = 128 if (least < 0).any() else 0
        self.per_step = (255 - self.zero) / peaks.clamp(min=0.1 * peaks.mean() + 1e-6)
        self.rounding = torch.tensor(self.zero + 0.5)
        self.geometry: tuple
        bias: Tensor | None
        if isinstance(layer, nn.Linear):
            weight, bias, self.geometry = layer.weight[..., None, None], layer.bias, ((1, 1), (0, 0), (1, 1), 1)
        else:
            conv = layer.conv if isinstance(layer, ConvNorm) else layer
            weight, bias, self.geometry = conv.weight, conv.bias, (conv.stride, conv.padding, (1, 1), conv.groups)
        assert bias is not None, "batch norm must be folded first"
        weight = weight.detach() / self.per_step.view(self.geometry[3], -1, 1, 1)  # dense, or one group a channel
        self.scales = (weight.abs().amax((1, 2, 3)) / _WEIGHT_LEVELS).clamp(min=1e-12)
        levels = (weight / self.scales.view(-1, 1, 1, 1)).round().to(torch.int8).contiguous()
        # Inputs are not centred, so rounded weights would shift every output. The bias takes that shift back.
        mean_steps = (mean * self.per_step).view(self.geometry[3], -1, 1, 1)
        self.bias = bias.detach() + ((weight - levels * self.scales.view(-1, 1, 1, 1)) * mean_steps).sum((1, 2, 3))
        usual_input = [8, len(peaks), 32, 32]
        self.kernel = torch.ops.onednn.qconv_prepack(levels, self.scales, 1.0, self.zero, *self.geometry, usual_input)
        self.kernel_zeros = torch.zeros(len(weight), dtype=torch.int32)
        self.activation = "relu" if isinstance(layer, ConvNorm) and not layer.linear else "none"
        self.output = 1.0, 0, torch.float32

    def feed(self, following: "Int8Layer") -> None:
        """Hand bytes straight to the layer that alone takes this one's output."""
        self.scales, self.bias = (values * following.per_step for values in (self.scales, self.bias))
        self.output = 1.0, following.zero, torch.uint8

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim == 3:  # (batch, cells, channels) is a channels-last image of one row
            return self(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0]
        if x.is_floating_point():
            x = self._as_bytes(x)
        weights = self.kernel, self.scales, self.kernel_zeros, self.bias
        after: tuple = *self.output, self.activation, [], ""
        return torch.ops.onednn.qconv_pointwise(x, 1.0, self.zero, *weights, *self.geometry, *after)

    def _as_bytes(self, x: Tensor) -> Tensor:
        """In slabs that stay in the cache, with whole rows as the inner loop: a few channels would make a slow one."""
        cells = x.permute(0, 2, 3, 1)
        steps = self.per_step.repeat(x.shape[3]) if x.shape[1] < 64 else self.per_step
        rows = cells.reshape(-1, steps.shape[0])
        slabs = rows.tensor_split(1 + rows.numel() // (_SLAB * torch.get_num_threads()))
        # Two casts are quicker than one.
        levels = [torch.addcmul(self.rounding, slab, steps).clamp_(0, 255).short().byte() for slab in slabs]
        return (torch.cat(levels) if len(levels) > 1 else levels[0]).view(cells.shape).permute(0, 3, 1, 2)


def convert(network: Network) -> None:
    """Replace, in place, each layer that has a range. The network's batch norm must have been folded."""
    for name, layer in list(_layers(network)):
        if name in network.ranges:
            network.set_submodule(name, Int8Layer(layer, network.ranges[name]))
    for chain in network.modules():
        if isinstance(chain, nn.Sequential | Residual):
            for first, second in pairwise(chain.children()):
                if isinstance(first, Int8Layer) and isinstance(second, Int8Layer):
                    first.feed(second)


def measure_ranges(network: Network, batches: Iterable[tuple[Tensor, ...]]) -> dict[str, Tensor]:
    """For each layer, (3, channels): the least, the mean and the greatest input that each channel met."""
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def record(name: str, x: Tensor) -> None:
        cells = (x.movedim(1, -1) if x.ndim == 4 else x).flatten(0, -2)
        seen[name].append(torch.stack([cells.amin(0), cells.mean(0), cells.amax(0)]))

    hooks = [
        layer.register_forward_pre_hook(lambda _, inputs, name=name: record(name, inputs[0]))
        for name, layer in _layers(network)
    ]
    with torch.no_grad():
        for batch in batches:
            network.eval()(*batch)
    for hook in hooks:
        hook.remove()
    gathered = {name: torch.stack(records, 1) for name, records in seen.items()}
    return {
        name: torch.stack([low.amin(0), mean.mean(0), high.amax(0)]) for name, (low, mean, high) in gathered.items()
    }


def _layers(network: nn.Module) -> Iterator[tuple[str, Layer]]:
    """All but the last, and the lone depthwise convolutions, which are quicker than their input could be rounded."""
    for name, layer in network.named_modules():
        lone_and_dense = isinstance(layer, nn.Conv2d) and layer.groups == 1 and not name.endswith(".conv")
        if isinstance(layer, Layer) and (lone_and_dense or not isinstance(layer, nn.Conv2d)) and name != "head":
            yield name, layer
