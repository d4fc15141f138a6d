"""Running networks for inference."""

import ctypes
import math
import platform
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import torch
from PIL import Image
from torch import Tensor, nn

from textsr import int8
from textsr.errors import InputError
from textsr.layers import Network, fold_batch_norm
from textsr.pipeline.crew import side_by_side
from textsr.sequences import chunks

Result = TypeVar("Result")

PIXELS_AT_ONCE = 16_000_000
_CROPS_AT_ONCE = 1024
_BATCH_COLUMNS = {"cpu": 3072, "cuda": 65536}
"""The summed width of a batch at the reading height. On a CPU, more would fall out of the cache."""


def choose_device(name: str | torch.device | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from error
    return device


def prepare(network: Network, device: torch.device, use_int8: bool) -> Network:
    """Fold batch norm and move to the device, channels last; on a CPU, perhaps in 8-bit integers."""
    fold_batch_norm(network)
    if use_int8 and device.type == "cpu" and int8.is_supported():
        int8.convert(network)
    return network.requires_grad_(False).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def by_width(crops: Sequence[Tensor], device: torch.device, run: Callable[[Tensor], Iterable[Result]]) -> list[Result]:
    """`run`'s result for each (3, height, width) crop. Only equals share a batch, so batch-mates change nothing."""
    groups: dict[torch.Size, list[int]] = defaultdict(list)
    for index, crop in enumerate(crops):
        groups[crop.shape].append(index)
    batches: list[Sequence[int]] = []
    for (_, height, width), indices in groups.items():
        size = max(_BATCH_COLUMNS.get(device.type, _BATCH_COLUMNS["cpu"]) * height // 32 // width, 1)
        batches += chunks(indices, size)
    batches.sort(key=lambda chosen: -len(chosen) * crops[chosen[0]].numel())  # so that the cores finish together

    @torch.inference_mode()
    def run_batch(chosen: Sequence[int]) -> list[tuple[int, Result]]:
        batch = torch.stack([crops[index] for index in chosen]).to(device, memory_format=torch.channels_last)
        return list(zip(chosen, run(batch), strict=True))

    results = dict(chain.from_iterable(side_by_side(run_batch, batches)))
    return [results[index] for index in range(len(crops))]


def in_groups(items: Iterable[Result], share: Callable[[Result], float]) -> Iterator[list[Result]]:
    """Consecutive items, until their shares add up to 1. If the source fails, those before the failure still come."""
    group, total = [], 0.0
    try:
        for item in items:
            group.append(item)
            if (total := total + share(item)) >= 1:
                yield group
                group, total = [], 0.0
                _return_free_memory()
    except InputError:
        yield group
        raise
    if group:
        yield group


def crop_groups(items: Iterable[Result], crop_of: Callable[[Result], Image.Image]) -> Iterator[list[Result]]:
    """Enough crops to fill batches of each width, and few enough to keep memory flat."""
    return in_groups(items, lambda item: 1 / _CROPS_AT_ONCE + math.prod(crop_of(item).size) / PIXELS_AT_ONCE)


def _return_free_memory() -> None:
    """glibc seldom reuses the aligned blocks that torch frees, and would keep hundreds of megabytes of them."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
