"""The picture network's DataModule: words at several sizes and patches of whole photos, damaged on the device."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import Tensor

from textsr.data.augment.camera import recolour, stretch_of
from textsr.data.augment.damage import damage
from textsr.data.augment.random import Dice, sometimes
from textsr.data.batches import DamagedBatch, PairBatch
from textsr.data.folders import Paths, read_scenes, read_split
from textsr.data.pairs import HEIGHT, WIDTH, PairData
from textsr.data.streams import endlessly
from textsr.data.word_sources import HALF, RawWords, Synthesis
from textsr.io.pixels import to_tensor

_PATCH = 160
_PATCHES_A_PHOTO = 4
_LOW_HEIGHTS = (9, 10, 11, 12, 13, 14), (16,), (18, 20, 22, 24)
"""A step has words of one height from each."""


class RawDamaged(NamedTuple):
    sharp: RawWords
    patches: Tensor


class DamagedData(PairData):
    """Sharp words as in `PairData`, and as many patches, with or without text, of its `scenes` and of `pages`."""

    sharp_height = 2 * _LOW_HEIGHTS[-1][-1]

    def __init__(self, synthesis: Synthesis = HALF, pages: Paths = (), **kwargs: Any) -> None:
        super().__init__(synthesis, **kwargs)
        self.photos = self.scenes + read_split(read_scenes, pages, "train")[::3]

    def training_batches(self, rng: random.Random) -> Iterator[Any]:
        patches, count = self._patches(rng), self.batch_size * bool(self.photos)
        for sharp in self._sharp_words(self.batch_size, rng):
            yield RawDamaged(sharp, torch.stack([next(patches) for _ in range(count)]) if count else torch.empty(0))

    def _patches(self, rng: random.Random) -> Iterator[Tensor]:
        for record in endlessly(self.photos, rng):
            photo = record.open()
            for _ in range(_PATCHES_A_PHOTO):
                side = min(round(_PATCH * rng.choice((1, rng.uniform(1, 2.5)))), *photo.size)
                centre = [rng.uniform(0, extent) for extent in photo.size]
                if record.instances and rng.random() < 0.75:
                    centre = rng.choice(list(rng.choice(record.instances).polygon)).tolist()
                left, top = (
                    round(min(max(middle - side / 2, 0), extent - side))
                    for middle, extent in zip(centre, photo.size, strict=True)
                )
                box = left, top, left + side, top + side
                yield to_tensor(photo.resize((_PATCH, _PATCH), Image.Resampling.LANCZOS, box))

    def on_after_batch_transfer(self, batch: Any, dataloader_idx: int) -> Any:
        if isinstance(batch, PairBatch):
            return batch
        sharp, patches = batch
        words = [own._replace(low=self.degrade(own.low)) for own in _at_sizes(sharp.develop(), sharp.texts)]
        pictures = [_patch_pairs(patches / 255)] if len(patches) else []
        return DamagedBatch((pictures + words)[0].low, words, pictures)


def _at_sizes(sharp: Tensor, texts: list[str]) -> list[PairBatch]:
    """Each word's target keeps the size at which it was drawn."""
    groups = []
    for heights, chosen in zip(_LOW_HEIGHTS, torch.randperm(len(sharp)).chunk(len(_LOW_HEIGHTS)), strict=False):
        height, own = heights[torch.randint(len(heights), ())], [texts[index] for index in chosen.tolist()]
        high = sharp[chosen.to(sharp.device, non_blocking=True)]
        radius = Dice(high).between() ** 1.2 * sharp.shape[2] / HEIGHT * (5.5 if height > 12 else 4)
        low = damage(high, radius, stretch_of(own, high) ** Dice(high).flag(0.6), (height, height * WIDTH // HEIGHT))
        groups.append(PairBatch(low, high, own))
    return groups


def _patch_pairs(patches: Tensor) -> PairBatch:
    patches = patches.rot90(int(torch.randint(4, ()) * torch.randint(2, ())), (2, 3)).contiguous()
    high, dice = sometimes(recolour, 0.4, patches), Dice(patches)
    low = damage(high, 0.3 + 7.5 * dice.between() ** 2, 1.0, (_PATCH // 2, _PATCH // 2))
    return PairBatch(low, high, [""] * len(high))
