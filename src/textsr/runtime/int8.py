"""Inference in 8-bit integers through oneDNN, which saves over half of a network's time on an x86 processor.

Each layer's input range is measured once and stored with the weights. No scale depends on the batch, so batch-mates
still change nothing beyond rounding.
"""

import os
import platform
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from textsr.layers import ConvNorm, FeedForward, Network, Residual

Layer = ConvNorm | nn.Conv2d | nn.Linear

_SLAB = 250_000


@cache
def is_supported() -> bool:
    """oneDNN's operations are private to torch and may change, so they must first give a known answer."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    code = Code.covering(*torch.tensor([0.0, 0.5, 1.0]).expand(8, 3).T)
    try:
        for layer, quick, shape in (
            (nn.Conv2d(8, 8, 1, device="meta"), Int8Conv, (1, 8, 2, 2)),
            (nn.Linear(8, 8, device="meta"), Int8Linear, (1, 8)),
        ):
            layer.weight, layer.bias = (nn.Parameter(torch.ones(own.shape)) for own in layer.parameters())
            if (quick(layer, code)(torch.ones(shape)) - 9).abs().max() > 0.2:  # type: ignore[arg-type]
                return False
    except (AttributeError, RuntimeError, TypeError):
        return False
    return True


def _weight_levels() -> int:
    """Without VNNI instructions, sums of two products would overflow, so one bit is given up."""
    features = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    held_back = any(f"{name}_MAX_CPU_ISA" in os.environ for name in ("ONEDNN", "DNNL"))
    return 127 if (features.get("avx512_vnni") or features.get("avx_vnni")) and not held_back else 63


class Code(NamedTuple):
    """How a layer's input is held in bytes: a channel's byte is `zero` + `per_unit` x its value."""

    per_unit: Tensor
    zero: int
    mean: Tensor

    @classmethod
    def covering(cls, least: Tensor, mean: Tensor, greatest: Tensor) -> "Code":
        """Each channel has its own step, since channels differ tenfold in range."""
        below, above = (-least).clamp(min=0), greatest.clamp(min=0)
        zero = int((254 * below.sum() / (below + above).sum().clamp(min=1e-6)).ceil())
        steps = torch.maximum(below / max(zero, 1), above / (255 - zero))
        return cls(1 / steps.clamp(min=0.1 * steps.mean() + 1e-8), zero, mean)


class Int8Layer(nn.Module):
    """It takes floats, or bytes in its `code` from the layer before it. The code's steps go into the weights."""

    def __init__(self, weight: Tensor, bias: Tensor | None, code: Code, groups: int = 1) -> None:
        super().__init__()
        assert bias is not None, "batch norm must be folded first"
        self.code, self.rounding = code, torch.tensor(code.zero + 0.5)
        weight = weight.detach() / code.per_unit.view(groups, -1, 1, 1)  # dense, or one group a channel
        self.scales = (weight.abs().amax((1, 2, 3)) / _weight_levels()).clamp(min=1e-12)
        self.kernel = (weight / self.scales.view(-1, 1, 1, 1)).round()
        # Inputs are not centred, so rounded weights would shift every output. The bias takes that shift back.
        errors = weight - self.kernel * self.scales.view(-1, 1, 1, 1)
        self.bias = bias.detach() + (errors * (code.mean * code.per_unit).view(groups, -1, 1, 1)).sum((1, 2, 3))
        self.kernel_zeros = torch.zeros(len(weight), dtype=torch.int32)
        self.output = 1.0, 0, torch.float32

    def feed(self, following: "Int8Layer") -> None:
        """Give bytes, for a layer that alone takes this one's output, or for several that share its code."""
        self.scales, self.bias = (values * following.code.per_unit for values in (self.scales, self.bias))
        self.output = 1.0, following.code.zero, torch.uint8

    def _inputs(self, x: Tensor) -> tuple:
        """What oneDNN's operations take first."""
        return x, 1.0, self.code.zero, self.kernel, self.scales, self.kernel_zeros, self.bias

    def _as_bytes(self, cells: Tensor) -> Tensor:
        """In slabs that stay in the cache, with whole rows as the inner loop: a few channels would make a slow one."""
        if not cells.is_floating_point():
            return cells
        steps = self.code.per_unit.repeat(cells.shape[-2]) if cells.shape[-1] < 64 else self.code.per_unit
        rows = cells.reshape(-1, steps.shape[0])
        slabs = rows.tensor_split(1 + rows.numel() // (_SLAB * torch.get_num_threads()))
        # Two casts are quicker than one.
        levels = [torch.addcmul(self.rounding, slab, steps).clamp_(0, 255).short().byte() for slab in slabs]
        return (torch.cat(levels) if len(levels) > 1 else levels[0]).view(cells.shape)


class Int8Conv(Int8Layer):
    def __init__(self, layer: ConvNorm | nn.Conv2d, code: Code) -> None:
        conv = layer.conv if isinstance(layer, ConvNorm) else layer
        super().__init__(conv.weight, conv.bias, code, conv.groups)
        self.geometry = conv.stride, conv.padding, (1, 1), conv.groups
        self.activation = "relu" if isinstance(layer, ConvNorm) and not layer.linear else "none"
        levels, usual_input = self.kernel.to(torch.int8).contiguous(), [8, conv.in_channels, 32, 32]
        self.kernel = torch.ops.onednn.qconv_prepack(levels, self.scales, 1.0, code.zero, *self.geometry, usual_input)

    def forward(self, x: Tensor) -> Tensor:
        inputs = self._inputs(self._as_bytes(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))
        return torch.ops.onednn.qconv_pointwise(*inputs, *self.geometry, *self.output, self.activation, [], "")


class Int8Linear(Int8Layer):
    def __init__(self, layer: nn.Linear, code: Code) -> None:
        super().__init__(layer.weight[..., None, None], layer.bias, code)
        self.kernel = torch.ops.onednn.qlinear_prepack(self.kernel.flatten(1).to(torch.int8), None)
        self.activation = "none"

    def feed_through_gelu(self, following: "Int8Linear") -> None:
        """A step cannot pass through GELU into the weights, so all of the following layer's channels must share one."""
        self.activation = "gelu"
        self.output = 1 / float(following.code.per_unit[0]), following.code.zero, torch.uint8

    def forward(self, x: Tensor) -> Tensor:
        inputs = self._inputs(self._as_bytes(x.flatten(0, -2)))
        rows = torch.ops.onednn.qlinear_pointwise(*inputs, *self.output, self.activation, [], "none")
        return rows.unflatten(0, x.shape[:-1])


def convert(network: Network) -> None:
    """Replace, in place, each layer that has a range. The network's batch norm must have been folded."""
    ranges = {name: values.float().clone() for name, values in network.ranges.items()}
    blocks = {name: block for name, block in network.named_modules() if isinstance(block, FeedForward)}
    blocks = {name: block for name, block in blocks.items() if {f"{name}.1", f"{name}.3"} <= ranges.keys()}
    for least, _, greatest in (ranges[f"{name}.3"] for name in blocks):
        least[:], greatest[:] = least.min(), greatest.max()
    for name, layer in list(_layers(network)):
        if name in ranges:
            code = Code.covering(*ranges[name])
            network.set_submodule(
                name, Int8Linear(layer, code) if isinstance(layer, nn.Linear) else Int8Conv(layer, code)
            )
    for block in blocks.values():
        cast(Int8Linear, block[1]).feed_through_gelu(cast(Int8Linear, block[3]))
        block[2] = nn.Identity()
    for chain in [chain for chain in network.modules() if isinstance(chain, nn.Sequential)]:
        for index in reversed(range(1, len(chain))):
            if isinstance(conv := chain[index - 1], Int8Conv) and isinstance(chain[index], nn.ReLU):
                conv.activation = "relu"
                del chain[index]
    chains = [chain.children() for chain in network.modules() if isinstance(chain, nn.Sequential | Residual)]
    for first, second in [*(pair for chain in chains for pair in pairwise(chain)), *network.links()]:
        if isinstance(first, Int8Layer) and isinstance(second, Int8Layer):
            first.feed(second)


def measure_ranges(
    network: Network, batches: Iterable[Tensor], covering: dict[str, Tensor] | None = None
) -> dict[str, Tensor]:
    """For each layer, (3, channels): the least, the mean and the greatest input that each channel met.

    Earlier ranges that they are `covering` count as one more batch.
    """
    seen = defaultdict(list, {name: [ends.float()] for name, ends in (covering or {}).items()})

    def record(name: str, layer: nn.Module, x: Tensor) -> None:
        cells = (x if isinstance(layer, nn.Linear) else x.movedim(1, -1)).flatten(0, -2)
        seen[name].append(torch.stack([cells.amin(0), cells.mean(0), cells.amax(0)]).cpu())

    hooks = [
        layer.register_forward_pre_hook(lambda own, inputs, name=name: record(name, own, inputs[0]))
        for name, layer in _layers(network)
    ]
    with torch.no_grad():
        for batch in batches:
            network.eval().rehearse(batch)
    for hook in hooks:
        hook.remove()
    gathered = {name: torch.stack(records, 1) for name, records in seen.items()}
    return {
        name: torch.stack([low.amin(0), mean.mean(0), high.amax(0)]) for name, (low, mean, high) in gathered.items()
    }


def _layers(network: nn.Module) -> Iterator[tuple[str, Layer]]:
    """All but the last, and the lone depthwise convolutions, which are quicker than their input could be rounded."""
    for name, layer in network.named_modules():
        left_out = isinstance(layer, nn.Conv2d) and (layer.groups > 1 or name.endswith(".conv"))
        if isinstance(layer, Layer) and not left_out and name.rpartition(".")[2] != "head":
            yield name, layer
