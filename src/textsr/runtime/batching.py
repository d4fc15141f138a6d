"""Running networks for inference."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import torch
from PIL import Image
from torch import Tensor, nn

from textsr.errors import InputError
from textsr.layers import Network, fold_batch_norm
from textsr.runtime import gpu, int8, memory
from textsr.runtime.parallel import side_by_side
from textsr.runtime.sequences import chunks, until_failure

Crop = TypeVar("Crop")
Result = TypeVar("Result")

PIXELS_AT_ONCE = 16_000_000
_CROPS_AT_ONCE = 1024
_BATCH_COLUMNS = {"cpu": 2048, "cuda": 65536}
"""The summed width of a batch at the reading height. On a CPU, more would fall out of the cache."""


def choose_device(name: str | torch.device | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from error
    return device


def prepare(network: Network, device: torch.device, use_int8: bool) -> Network:
    """Fold batch norm and move to the device, channels last: perhaps in 8-bit integers, or on a GPU in bfloat16."""
    memory.expect_large_blocks()
    fold_batch_norm(network)
    if gpu.is_gpu(device):
        if network.role != "enhancer":
            gpu.share(network, in_half=use_int8 and gpu.has_bfloat16(device))
    elif use_int8 and device.type == "cpu" and int8.is_supported():
        int8.convert(network)
    return network.requires_grad_(False).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def by_width(
    crops: Sequence[Crop],
    width_of: Callable[[Crop], int],
    device: torch.device,
    run: Callable[[list[Crop]], Iterable[Result]],
) -> list[Result]:
    """`run`'s result for each crop. Only those of one width at the reading height share a batch, unpadded."""
    groups: dict[int, list[int]] = defaultdict(list)
    for index, crop in enumerate(crops):
        groups[width_of(crop)].append(index)
    columns = _BATCH_COLUMNS.get(device.type, _BATCH_COLUMNS["cpu"])
    batches = [(width, some) for width, group in groups.items() for some in chunks(group, max(columns // width, 1))]
    batches.sort(key=lambda batch: -batch[0] * len(batch[1]))  # so that the cores finish together

    @torch.inference_mode()
    def run_batch(chosen: Sequence[int]) -> list[tuple[int, Result]]:
        return list(zip(chosen, run([crops[index] for index in chosen]), strict=True))

    results = dict(chain.from_iterable(side_by_side(run_batch, (chosen for _, chosen in batches))))
    return [results[index] for index in range(len(crops))]


def stacked(crops: Iterable[Tensor], device: torch.device) -> Tensor:
    """(3, height, width) crops as one batch, channels last."""
    return torch.stack([crop.permute(1, 2, 0) for crop in crops]).to(device).permute(0, 3, 1, 2)


def is_small(image: Image.Image) -> bool:
    """Whether several like it may be in work at once. A larger one shares out its tiles instead."""
    return image.width * image.height < PIXELS_AT_ONCE / 4


def crop_groups(crops: Iterable[Image.Image]) -> Iterator[list[Image.Image]]:
    """Enough crops to fill batches of each width, and few enough to keep memory flat."""
    group, total = [], 0.0
    with until_failure(crops) as sound:
        for crop in sound:
            group.append(crop)
            if (total := total + 1 / _CROPS_AT_ONCE + math.prod(crop.size) / PIXELS_AT_ONCE) >= 1:
                yield group
                group, total = [], 0.0
                memory.return_free_memory()
        if group:
            yield group
