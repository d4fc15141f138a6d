"""The spotter's DataModule."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import torch
from PIL import Image

from textsr.data.augment.photos import SceneAugmenter
from textsr.data.augment.views import STAGE_RATIO, Stages
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.findings import outline_findings
from textsr.data.folders import Paths, read_scenes, read_split, read_splits
from textsr.data.records import DONT_CARE, Instance, SceneRecord
from textsr.data.stored import StoredImage
from textsr.data.streams import StreamedData, endlessly
from textsr.data.synthetic.signs import SignWriter
from textsr.data.synthetic.staging import add_sign, any_angle, backdrop
from textsr.data.word_sources import HALF, Synthesis
from textsr.errors import InputError
from textsr.geometry.crops import resized
from textsr.geometry.outline import from_annotation
from textsr.text.alphabet import PRINTABLE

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
        reuse: Steps for each loaded batch, which is varied afresh on the device every time.
    """

    def __init__(
        self,
        synthesis: Synthesis = HALF,
        scenes: Paths = (),
        alphabet: str = PRINTABLE,
        size: int = 320,
        batch_size: int = 8,
        workers: int = 0,
        test: Paths = (),
        reuse: int = 1,
    ) -> None:
        super().__init__(batch_size, workers, reuse)
        if size < 32 or size % 32:
            raise InputError(f"size must be a multiple of 32, not {size}")
        self.synthesis, self.alphabet, self.size = synthesis, alphabet, size
        self.training, self.validation = read_splits(read_scenes, scenes)
        self.test = read_split(read_scenes, test, "all")

    def findings(self) -> dict[str, object]:
        return outline_findings(self.training) | {"validation photos": len(self.validation)}

    def sample_count(self) -> int:
        return len(self.training)

    def stored_images(self) -> Iterator[StoredImage]:
        return (record.image for record in (*self.training, *self.validation))

    def training_batches(self, rng: random.Random) -> Iterator[Stages]:
        scenes = self._stages(rng)
        while True:
            images, labels = zip(*(next(scenes) for _ in range(self.batch_size)), strict=True)
            yield Stages(torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2), list(labels))

    def scoring_batches(self, records: Sequence[SceneRecord]) -> Iterator[SceneBatch]:
        for record in records:
            photo = record.open()
            zoom = min(_VALIDATION_SIDE / max(photo.size), 1)
            size = [32 * max(round(side * zoom / 32), 1) for side in photo.size]
            words = [Instance(word.polygon * size / photo.size, word.text) for word in record.instances]
            yield SceneBatch(resized(photo, *size)[None], [_labels(words)])

    def on_after_batch_transfer(self, batch: Stages | SceneBatch, dataloader_idx: int) -> SceneBatch:
        photos, scenes = batch.views(self.size) if isinstance(batch, Stages) else (batch.photos / 255, batch.scenes)
        return SceneBatch(photos.contiguous(memory_format=torch.channels_last), scenes)

    def _stages(self, rng: random.Random) -> Iterator[tuple[np.ndarray, SceneLabels]]:
        photos, augmenter = _photos(self.training, rng), SceneAugmenter(rng)
        writer = SignWriter(self.synthesis.strings(self.alphabet), self.synthesis.faces(), rng)
        while True:
            image, words, signs = backdrop(round(STAGE_RATIO * self.size), rng), [], rng.randint(2, 8)
            if self.training and rng.random() >= self.synthesis.share:
                words = augmenter.place(image, *next(photos))
                signs = rng.choice((0, 0, 1, 2, 4)) if self.synthesis.share else 0
            for _ in range(signs):
                with suppress(OSError):  # a few fonts' hinting fails at some small size
                    words += add_sign(image, words, writer, 0 if rng.random() < 0.75 else any_angle(rng))
            yield augmenter.appearance(image), _labels(words)


def _photos(records: Sequence[SceneRecord], rng: random.Random) -> Iterator[tuple[Image.Image, list[Instance]]]:
    """Each photo is decoded once for two stages."""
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
