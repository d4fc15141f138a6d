"""The spotter's DataModule."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from textsr.data.alphabet import PRINTABLE
from textsr.data.augment import SceneAugmenter
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.findings import outline_findings
from textsr.data.folders import read_scenes, read_split
from textsr.data.fonts import Fonts
from textsr.data.records import DONT_CARE, Instance, SceneRecord
from textsr.data.signs import SignWriter
from textsr.data.staging import add_sign, any_angle, backdrop
from textsr.data.stored import StoredImage
from textsr.data.streams import StreamedData, endlessly
from textsr.data.strings import Strings
from textsr.data.word_sources import Synthesis
from textsr.errors import InputError
from textsr.geometry.crops import resized
from textsr.geometry.outline import from_annotation

_VALIDATION_SIDE = 1280


class SceneData(StreamedData):
    """Square views of photos at any angle, some with synthetic signs added, and wholly synthetic scenes.

    Args:
        synthesis: How text is made up. Its share is that of wholly synthetic scenes.
        scenes: Folders of photos with outlined words.
        alphabet: For synthetic text.
        size: The side of a view in pixels; a multiple of 32.
        batch_size: Views a step on each device.
        workers: Loader processes for each device.
        test: Sets for `textsr lightning test` and `predict`.
    """

    def __init__(
        self,
        synthesis: Synthesis,
        scenes: tuple[Path, ...] = (),
        alphabet: str = PRINTABLE,
        size: int = 320,
        batch_size: int = 8,
        workers: int = 0,
        test: tuple[Path, ...] = (),
    ) -> None:
        super().__init__(batch_size, workers)
        if size < 32 or size % 32:
            raise InputError(f"size must be a multiple of 32, not {size}")
        self.synthesis, self.alphabet, self.size = synthesis, alphabet, size
        self.training, self.validation = (read_split(read_scenes, scenes, split) for split in ("train", "validation"))
        self.test = read_split(read_scenes, test, "all")

    def findings(self) -> dict[str, object]:
        return outline_findings(self.training) | {"validation photos": len(self.validation)}

    def stored_images(self) -> Iterator[StoredImage]:
        return (record.image for record in (*self.training, *self.validation))

    def training_batches(self, rng: random.Random) -> Iterator[SceneBatch]:
        scenes = self._training_scenes(rng)
        while True:
            images, labels = zip(*(next(scenes) for _ in range(self.batch_size)), strict=True)
            yield SceneBatch(torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2), list(labels))

    def scoring_batches(self, records: Sequence[SceneRecord]) -> Iterator[SceneBatch]:
        for record in records:
            photo = record.open()
            zoom = min(_VALIDATION_SIDE / max(photo.size), 1)
            size = [32 * max(round(side * zoom / 32), 1) for side in photo.size]
            words = [Instance(word.polygon * size / photo.size, word.text) for word in record.instances]
            yield SceneBatch(resized(photo, *size)[None], [_labels(words)])

    def on_after_batch_transfer(self, batch: SceneBatch, dataloader_idx: int) -> SceneBatch:
        return SceneBatch((batch.photos / 255).contiguous(memory_format=torch.channels_last), batch.scenes)

    def _training_scenes(self, rng: random.Random) -> Iterator[tuple[np.ndarray, SceneLabels]]:
        photos, augmenter = _photos(self.training, rng), SceneAugmenter(self.size, rng)
        writer = SignWriter(Strings(self.alphabet, self.synthesis.word_list), Fonts(self.synthesis.fonts), rng)
        while True:
            degrees = any_angle(rng)
            if self.training and rng.random() >= self.synthesis.share:
                image, words = augmenter.view(*next(photos), degrees)
                signs = rng.choice((0, 0, 0, 1, 2)) if self.synthesis.share else 0
            else:
                image, words, signs = backdrop(self.size, rng), [], rng.randint(1, 4)
            for _ in range(signs):
                words += add_sign(image, words, writer, degrees if rng.random() < 0.6 else any_angle(rng))
            in_view = [
                word for word in words if word.polygon.max(0).min() > 0 and word.polygon.min(0).max() < self.size
            ]
            yield augmenter.appearance(image), _labels(in_view)


def _photos(records: Sequence[SceneRecord], rng: random.Random) -> Iterator[tuple[Image.Image, list[Instance]]]:
    """Each photo is decoded once for two views."""
    for record in endlessly(records, rng):
        yield from [(record.open(), _outlined(record))] * 2


def _outlined(record: SceneRecord) -> list[Instance]:
    """Corners are found before a photo is turned. A word whose polygon gives no outline is ignored, not background."""
    words = []
    for word in record.instances:
        try:
            words.append(Instance(from_annotation(word.polygon, word.text), word.text) if word.cared else word)
        except InputError:
            words.append(Instance(word.polygon, DONT_CARE))
    return words


def _labels(words: list[Instance]) -> SceneLabels:
    return SceneLabels([word for word in words if word.cared], [word for word in words if not word.cared])
