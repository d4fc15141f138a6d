"""The recognizer's DataModule."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from textsr.data.augment.camera import degrade, stretch_of
from textsr.data.augment.chosen import Degradations, OneOf
from textsr.data.augment.random import some_of
from textsr.data.batches import WordBatch
from textsr.data.findings import alphabet_findings, outline_findings
from textsr.data.folders import Paths, read_labelled, read_pairs, read_scenes, read_split, read_splits
from textsr.data.records import PairRecord, WordRecord, word_count
from textsr.data.stored import StoredImage, open_image
from textsr.data.streams import StreamedData
from textsr.data.synthetic.words import Sample
from textsr.data.word_sources import HALF, RawWords, Synthesis, WordSource
from textsr.geometry.crops import CROP_HEIGHT, brisk_width, crop_width, reading_width, resized
from textsr.text.alphabet import PRINTABLE, Omission

_WIDTHS = (48, 64, 80, 96, 112, 128, 160, 192, 256, 384, 512)
_FLIPS = {(2, 3): 0.025, (3,): 0.012, (2,): 0.008}
"""The shares of words that are shown upside down, and mirrored either way."""
_LEGIBLE_RADIUS = 5.5
"""Pixels of defocus: about a third of a character's width."""


class WordData(StreamedData):
    """Word crops, in batches of one width each. Words with characters outside the alphabet are left out.

    Args:
        synthesis: How words are made up.
        words: Folders of cut-out words.
        pairs: Folders of low- and high-resolution pairs; both are used as words.
        scenes: Folders of photos with outlined words.
        alphabet: The recognizer's.
        batch_size: Crops a step on each device, at a width of 128. Other widths get as many pixels.
        workers: Loader processes for each device.
        test: Sets for `textsr lightning test` and `predict`.
        reuse: Steps for each loaded batch, which is varied afresh on the device every time.
        pages: Folders of receipts, forms or other print, with boxes round words or lines.
        omitted: By a set's folder name, what its labels do not record. The loss accepts any text that they allow.
        degradations: Modules, or "blur", "contrast" and "noise" as TATT's supplement sets them. Half of the crops get
            one of them, after all other damage.
    """

    def __init__(
        self,
        synthesis: Synthesis = HALF,
        words: Paths = (),
        pairs: Paths = (),
        scenes: Paths = (),
        alphabet: str = PRINTABLE,
        batch_size: int = 64,
        workers: int = 0,
        test: Paths = (),
        reuse: int = 1,
        pages: Paths = (),
        omitted: dict[str, list[Omission]] | None = None,
        degradations: Degradations = (),
    ) -> None:
        super().__init__(batch_size, workers, reuse)
        self.synthesis, self.alphabet, self.degrade = synthesis, alphabet, OneOf(degradations)
        labelled, outlined = (partial(_with_omissions, read, omitted or {}) for read in (read_labelled, read_scenes))
        self.training, self.validation = map(_with_halves, read_splits(labelled, words), read_splits(read_pairs, pairs))
        self.scenes, self.pages = (read_split(outlined, sources, "train") for sources in (scenes, pages))
        self.test = read_split(read_labelled, test, "all")

    def findings(self) -> dict[str, object]:
        in_scenes = [word.text for scene in self.scenes + self.pages for word in scene.instances if word.cared]
        findings: dict[str, object] = {"training words": len(self.training), "validation words": len(self.validation)}
        findings |= outline_findings(self.scenes + self.pages) if in_scenes else {}
        return findings | alphabet_findings([word.text for word in self.training] + in_scenes, self.alphabet)

    def sample_count(self) -> int:
        return len(self.training) + word_count(self.scenes + self.pages)

    def stored_images(self) -> Iterator[StoredImage]:
        return (record.image for record in (*self.training, *self.validation, *self.scenes, *self.pages))

    def training_batches(self, rng: random.Random) -> Iterator[RawWords]:
        source = WordSource(self.training, self.scenes, self.alphabet, self.synthesis, rng, pages=self.pages)
        waiting: dict[int, list[Sample]] = defaultdict(list)
        while True:
            sample = source.draw()
            width = _training_width(sample, rng)
            waiting[width].append(sample)
            if len(waiting[width]) * width >= self.batch_size * 128:
                yield source.collate(waiting.pop(width), width)

    def scoring_batches(self, records: Sequence[WordRecord]) -> Iterator[WordBatch]:
        waiting: dict[int, list[tuple[torch.Tensor, str]]] = defaultdict(list)
        for record in records:
            image = open_image(record.image)
            width = reading_width(image)
            waiting[width].append((resized(image, width, CROP_HEIGHT), record.text))
            if len(waiting[width]) == self.batch_size:
                yield _as_batch(waiting.pop(width))
        yield from map(_as_batch, waiting.values())

    def on_after_batch_transfer(self, batch: RawWords | WordBatch, dataloader_idx: int) -> WordBatch:
        if isinstance(batch, WordBatch):
            return batch
        crops, texts = batch.develop(), list(batch.texts)
        worst_radius = crops.new_full((len(crops), 1, 1, 1), _LEGIBLE_RADIUS)
        worst_radius[len(batch.ink) :] *= 0.6  # photographs have blur of their own
        worst_radius *= 1 - 0.45 * batch.printed.view(-1, 1, 1, 1)
        crops = self.degrade(degrade(crops, worst_radius, stretch_of(texts, crops)))
        # Taught to say nothing for a flipped word, the recognizer can tell which way round a word is.
        for axes, share in _FLIPS.items():
            flipped = [index for index in some_of(len(texts), share).tolist() if len(texts[index]) > 2]
            chosen = torch.tensor(flipped, dtype=torch.long).to(crops.device, non_blocking=True)
            crops[chosen] = crops[chosen].flip(axes)
            texts = ["" if index in flipped else text for index, text in enumerate(texts)]
        return WordBatch(crops.contiguous(memory_format=torch.channels_last), texts, batch.omissions)


def _with_omissions(read: Callable[[Path], list], omitted: dict[str, list[Omission]], source: Path) -> list:
    return [replace(record, omitted=tuple(omitted.get(source.name, ()))) for record in read(source)]


def _with_halves(words: list[WordRecord], pairs: list[PairRecord]) -> list[WordRecord]:
    return words + [WordRecord(image, pair.text) for pair in pairs for image in (pair.low, pair.high)]


def _training_width(sample: Sample, rng: random.Random) -> int:
    """About the width at which the word would be read, with enough steps for its characters."""
    if len(sample.text) < 15 and not sample.printed and rng.random() < 0.15:
        return 128  # as other tools and TextZoom store every word
    stretch = rng.uniform(0.45, 0.95) if sample.typeset else rng.uniform(0.8, 1.15)  # ink has no margins yet
    usual = crop_width(stretch * sample.image.width / sample.image.height)
    wanted = max(rng.choice((usual, brisk_width(usual))), 8 * len(sample.text))
    return min(_WIDTHS, key=lambda width: abs(width - wanted) + rng.random())


def _as_batch(items: list[tuple[torch.Tensor, str]]) -> WordBatch:
    return WordBatch(torch.stack([crop for crop, _ in items]) / 255, [text for _, text in items])
