"""What fine-tuning gained and what it cost."""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch
from PIL import Image
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.utilities import rank_zero_info

from textsr.base_module import NetworkModule
from textsr.data.folders import Paths, read_labelled_words, read_scenes, read_split
from textsr.data.stored import open_image
from textsr.data.word_sources import Synthesis
from textsr.data.words import WordData
from textsr.errors import InputError
from textsr.evaluation.tables import percent
from textsr.geometry.crops import MARGIN, cut_out
from textsr.geometry.outline import from_annotation
from textsr.io.pixels import to_image
from textsr.metrics.words import accuracy
from textsr.reader import Reader

Labelled = tuple[Image.Image, str]


class CompareSkills(Callback):
    """When a recognizer's run ends, `Reader` reads with the weights that it started from and with those it stored.

    The scores are printed, and written to `skills.json`. New skill is the share of the run's own validation words that
    are exactly right. General skill is the share of other words whose letters and digits are right.

    Args:
        scenes: The run's folders of photos. The words of their validation part count towards the new skill.
        general: Sets of cut-out words that stand for ordinary text. If there are none, words are made up.
        count: The most words that each skill is measured on.
    """

    def __init__(self, scenes: Paths = (), general: Paths = (), count: int = 500) -> None:
        self.scenes, self.count = read_split(read_scenes, scenes, "validation"), count
        self.general = read_labelled_words(general, "all")

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, NetworkModule)
        if not trainer.is_global_zero:
            return
        folder, data = Path(trainer.default_root_dir), trainer.datamodule  # type: ignore[attr-defined]
        weights = {"before": pl_module.network.origin, "after": folder}
        readers = {when: Reader(recognizer=own, device=pl_module.device) for when, own in weights.items() if own}
        report = {}
        for skill, words in {"new": self._own_words(data), "general": self._general_words()}.items():
            if samples := list(islice(words, self.count)):
                scores = {when: _score(reader, samples, exact=skill == "new") for when, reader in readers.items()}
                report[skill] = {"words": len(samples), **scores}
                told = ", ".join(f"{score:.1f}% {when}" for when, score in scores.items())
                rank_zero_info(f"{skill} skill, on {len(samples)} words: {told}")
        (folder / "skills.json").write_text(json.dumps(report), encoding="utf-8")

    def _own_words(self, data: WordData) -> Iterator[Labelled]:
        yield from ((open_image(record.image), record.text) for record in _shuffled(data.validation))
        for scene in _shuffled(self.scenes):
            photo = scene.open()
            for word in (word for word in scene.instances if word.cared and word.text):
                try:
                    yield to_image(cut_out(photo, from_annotation(word.polygon, word.text), MARGIN)), word.text
                except InputError:  # a polygon without area
                    continue

    def _general_words(self) -> Iterator[Labelled]:
        if self.general:
            return ((open_image(record.image), record.text) for record in _shuffled(self.general))
        return made_up_words()


def made_up_words() -> Iterator[Labelled]:
    """Signs, print, plates and displays in printable ASCII, as degraded as in training. Every call gives the same."""
    data, rng = WordData(Synthesis(share=1), batch_size=8), random.Random("general skill")
    for raw in data.training_batches(rng):
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(rng.getrandbits(63))
            crops, texts, _ = data.on_after_batch_transfer(raw, 0)
        yield from ((to_image(crop), text) for crop, text in zip(crops, texts, strict=True) if text)


def _shuffled(records: Sequence) -> list:
    """So that the first few come from every set."""
    return random.Random(0).sample(records, len(records))


def _score(reader: Reader, samples: list[Labelled], exact: bool) -> float:
    crops, truths = zip(*samples, strict=True)
    return percent(accuracy([reading.text for reading in reader.recognize(crops)], truths, exact))
