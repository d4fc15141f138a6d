"""The enhancer's DataModule."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from textsr.data.augment.camera import defocus, photograph_small, recolour, shrink, stretch_of
from textsr.data.augment.chosen import Degradations, OneOf
from textsr.data.augment.random import Dice, sometimes
from textsr.data.batches import PairBatch
from textsr.data.findings import outline_findings
from textsr.data.folders import Paths, read_pairs, read_scenes, read_split, read_splits, read_words
from textsr.data.records import PairRecord, word_count
from textsr.data.stored import StoredImage, open_image
from textsr.data.streams import StreamedData, endlessly
from textsr.data.word_sources import HALF, RawWords, Synthesis, WordSource
from textsr.errors import InputError
from textsr.geometry.crops import resized
from textsr.runtime.sequences import chunks
from textsr.text.alphabet import PRINTABLE

HEIGHT, WIDTH = 32, 128
"""Of the sharp half of a pair, as in TextZoom."""


class RawPairs(NamedTuple):
    real: PairBatch | None
    sharp: RawWords | None


def load_pairs(records: Sequence[PairRecord]) -> PairBatch:
    """Pairs at TextZoom's sizes. Where a record has one sharp image for both halves, this shrinks it."""
    low = torch.stack([resized(open_image(record.low), WIDTH // 2, HEIGHT // 2) for record in records])
    high = torch.stack([resized(open_image(record.high), WIDTH, HEIGHT) for record in records])
    return PairBatch(low / 255, high / 255, [record.text for record in records])


class PairData(StreamedData):
    """Small crops with their sharp doubles: photographed pairs, and sharp words that are degraded on the device.

    Args:
        synthesis: How sharp words are made up.
        pairs: Folders or TextZoom databases of photographed pairs.
        words: Folders of sharp words, labelled or not.
        scenes: Folders of photos with outlined words.
        pair_share: The part of each batch that is photographed pairs, if there are any.
        augment_pairs: Recolour the photographed pairs, and blur some further.
        batch_size: Pairs a step on each device.
        workers: Loader processes for each device.
        test: Sets for `textsr lightning test` and `predict`.
        reuse: Steps for each loaded batch, which is varied afresh on the device every time.
        degradations: Modules, or "blur", "contrast" and "noise" as TATT's supplement sets them. Half of the inputs get
            one of them, after all other damage.
    """

    sharp_height = HEIGHT

    def __init__(
        self,
        synthesis: Synthesis = HALF,
        pairs: Paths = (),
        words: Paths = (),
        scenes: Paths = (),
        pair_share: float = 1.0,
        augment_pairs: bool = False,
        batch_size: int = 64,
        workers: int = 0,
        test: Paths = (),
        reuse: int = 1,
        degradations: Degradations = (),
    ) -> None:
        super().__init__(batch_size, workers, reuse)
        if not 0 <= pair_share <= 1:
            raise InputError(f"pair_share must be between 0 and 1, not {pair_share}")
        self.synthesis, self.augment_pairs, self.degrade = synthesis, augment_pairs, OneOf(degradations)
        self.pairs, paired = read_splits(read_pairs, pairs)
        self.real_count = round(pair_share * batch_size) if self.pairs else 0
        self.words, sharp = read_splits(read_words, words)
        self.scenes = read_split(read_scenes, scenes, "train")
        self.validation = paired or [PairRecord(word.image, word.image, word.text) for word in sharp]
        self.test = read_split(read_pairs, test, "all")

    def findings(self) -> dict[str, object]:
        counts: dict[str, Sequence] = {
            "training pairs": self.pairs,
            "sharp words": self.words,
            "validation pairs": self.validation,
        }
        return {name: len(records) for name, records in counts.items()} | (
            outline_findings(self.scenes) if self.scenes else {}
        )

    def sample_count(self) -> int:
        return len(self.pairs) + len(self.words) + word_count(self.scenes)

    def stored_images(self) -> Iterator[StoredImage]:
        yield from (half for pair in (*self.pairs, *self.validation) for half in (pair.low, pair.high))
        yield from (word.image for word in self.words)
        yield from (scene.image for scene in self.scenes)

    def training_batches(self, rng: random.Random) -> Iterator[RawPairs]:
        pairs, sharp = endlessly(self.pairs, rng), self._sharp_words(self.batch_size - self.real_count, rng)
        while True:
            real = load_pairs([next(pairs) for _ in range(self.real_count)]) if self.real_count else None
            yield RawPairs(real, next(sharp, None))

    def _sharp_words(self, count: int, rng: random.Random) -> Iterator[RawWords]:
        if count:
            source = WordSource(self.words, self.scenes, PRINTABLE, self.synthesis, rng, labelled=False)
            while True:
                yield source.collate([source.draw() for _ in range(count)], 4 * self.sharp_height, self.sharp_height)

    def scoring_batches(self, records: Sequence[PairRecord]) -> Iterator[PairBatch]:
        return map(load_pairs, chunks(records, self.batch_size))

    def on_after_batch_transfer(self, batch: RawPairs | PairBatch, dataloader_idx: int) -> PairBatch:
        if isinstance(batch, PairBatch):
            return batch
        parts = [_degraded(batch.sharp)] if batch.sharp else []
        if batch.real:
            parts.append(_augmented(batch.real) if self.augment_pairs else batch.real)
        lows, highs, texts = zip(*parts, strict=True)
        low, high = (torch.cat(halves).contiguous(memory_format=torch.channels_last) for halves in (lows, highs))
        return PairBatch(self.degrade(low), high, [text for part in texts for text in part])


def _degraded(words: RawWords) -> PairBatch:
    high = words.develop()
    dice = Dice(high)
    radius = dice.between(0, 5.5)
    radius[len(words.ink) :] *= 0.7  # photographs have blur of their own
    blurred = photograph_small(high, radius, stretch_of(words.texts, high), noise=0.5)
    return PairBatch(torch.lerp(blurred, shrink(high).clamp(0, 1), dice.flag(0.1)), high, words.texts)


def _augmented(pairs: PairBatch) -> PairBatch:
    def blur_further(low: Tensor, stretch: Tensor) -> Tensor:
        return (defocus(low, Dice(low).between(0.5, 2.2), stretch) * 255).round() / 255

    def from_the_target(_: Tensor, high: Tensor, stretch: Tensor) -> Tensor:
        return photograph_small(high, Dice(high).between(1, 5), stretch, noise=0.4)

    stretch = stretch_of(pairs.texts, pairs.low)
    low = sometimes(from_the_target, 0.3, sometimes(blur_further, 0.4, pairs.low, stretch), pairs.high, stretch)
    # Side by side as one image, both halves get the same colours.
    both = recolour(torch.cat([low.flatten(2), pairs.high.flatten(2)], 2)[..., None])
    low_pixels, high_pixels = both.split([low[0, 0].numel(), HEIGHT * WIDTH], 2)
    return PairBatch(low_pixels.reshape(low.shape), high_pixels.reshape(pairs.high.shape), pairs.texts)
