"""Training a spotter, on its own or end to end through a reader."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.base_module import USUAL, NetworkModule, Optimisation
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.records import Instance
from textsr.errors import InputError
from textsr.metrics.spotting import DetectionScore
from textsr.output.sheets import Sheet
from textsr.recognition.ctc import ctc_loss
from textsr.recognition.network import Recognizer
from textsr.spotting import maps
from textsr.spotting.attention import LONGEST
from textsr.spotting.instances import WordCells, find_words
from textsr.spotting.labels import Targets, make_targets
from textsr.spotting.loss import offset_loss, one_hot, soft_schedule
from textsr.spotting.network import Attempt, Spotter
from textsr.spotting.shape_transform import decode, fiducial_points
from textsr.text.alphabet import spell


class SpotterModule(NetworkModule):
    """Trains a spotter, and validates by detection F.

    Args:
        network: The spotter.
        optimisation: The optimiser and its schedule.
        recognizer: A frozen reader, for a spotter that has none of its own. Without either, nothing is read.
        reading_weight: Scales the recognition loss.
        end_to_end: Words are cut along the predicted points, so that reading errors move them. If false, they are cut
            along the true ones, which teaches only a spotter's own reader and features.
        words_read: At most, in each scene. It bounds the cost of a dense one.
    """

    network: Spotter

    def __init__(
        self,
        network: Spotter,
        optimisation: Optimisation = USUAL,
        recognizer: Recognizer | None = None,
        reading_weight: float = 0.05,
        end_to_end: bool = True,
        words_read: int = 3,
    ) -> None:
        super().__init__(network, optimisation)
        self.arguments |= {"recognizer": recognizer, "reading_weight": reading_weight}
        self.arguments |= {"end_to_end": end_to_end, "words_read": words_read}
        if recognizer and network.reader:
            raise InputError("this spotter has a reader of its own, and takes no recognizer")
        self.recognizer, self.reading_weight, self.words_read = recognizer, reading_weight, words_read
        self.end_to_end = end_to_end and bool(recognizer or network.reader)
        if recognizer:
            self.keep_frozen(recognizer)
        self.detection = DetectionScore()

    def training_step(self, batch: SceneBatch, batch_idx: int) -> Tensor:
        targets = make_targets(batch.scenes, batch.photos.shape[2:], batch.photos.device)
        attempt = self.network.attempt(batch.photos, targets)
        terms = {
            "regions": attempt.region_loss,
            "corners": offset_loss(attempt.offsets, targets, maps.CORNER_OFFSETS),
            "sides": offset_loss(attempt.offsets, targets, maps.SIDE_OFFSETS),
            "reading": self.reading_loss(batch, targets, attempt),
        }
        regression, reading = soft_schedule(self.progress) if self.end_to_end else (1.0, 1.0)
        loss = terms["regions"] + regression * (4 * terms["corners"] + 2 * terms["sides"])
        return self.log_losses(len(batch.photos), loss + reading * self.reading_weight * terms["reading"], **terms)

    def reading_loss(self, batch: SceneBatch, targets: Targets, attempt: Attempt) -> Tensor:
        """The loss on words cut by the Shape Transform Module. The true regions choose the cells that vote."""
        spotter, reader = self.network, self.network.reader or self.recognizer
        if reader is None:
            return attempt.offsets.new_zeros(())
        offsets = attempt.offsets if self.end_to_end else targets.offsets
        regions, owners = (planes.numpy(force=True) for planes in (one_hot(targets.regions), targets.words))
        crops, texts = [], []
        for index, scene in enumerate(batch.scenes):
            readable = _readable(regions[index], owners[index], scene, reader.alphabet)
            readable = [readable[choice] for choice in torch.randperm(len(readable))[: self.words_read]]
            ends = regions[index, maps.HEAD] + regions[index, maps.TAIL]
            outlines = fiducial_points([word for word, _ in readable], ends, offsets[index], spotter.side_points)
            crops += spotter.cut(attempt.sources[index], outlines)
            texts += [text for _, text in readable]
        if not crops:  # DDP still needs a gradient for every parameter
            return 0 * torch.stack([parameter.sum() for parameter in spotter.parameters()]).sum()
        if spotter.reader:
            return spotter.reader.loss(torch.stack(crops), texts)
        return ctc_loss(reader(torch.stack(crops)), texts, reader.alphabet)

    def detect(self, batch: SceneBatch) -> list[list[Instance]]:
        planes = zip(*self.network(batch.photos)[:2], strict=True)
        decoded = (decode(logits, offsets, self.network.side_points) for logits, offsets in planes)
        return [[Instance(outline, "") for outline in outlines] for outlines, _ in decoded]

    def score(self, batch: SceneBatch) -> None:
        for found, scene in zip(self.detect(batch), batch.scenes, strict=True):
            self.detection.update(found, scene.words + scene.ignored)

    def scores(self) -> dict[str, Tensor]:
        return {"detection_f": self.detection.compute()["f"]}

    def predict_step(self, batch: SceneBatch, batch_idx: int) -> list[dict[str, Any]]:
        size = list(batch.photos.shape[:1:-1])
        return [{"size": size, "polygons": [word.polygon.tolist() for word in found]} for found in self.detect(batch)]

    def picture(self, batch: SceneBatch) -> Image.Image:
        return Sheet(
            SceneBatch(batch.photos, [SceneLabels(found, []) for found in self.detect(batch)]).pictures()
        ).draw()


def _readable(
    regions: np.ndarray, owners: np.ndarray, scene: SceneLabels, alphabet: str
) -> list[tuple[WordCells, str]]:
    """The words that are wholly in view, have both ends, and can be spelled."""
    readable, size = [], maps.STRIDE * np.array(owners.shape[::-1])
    for word in find_words(regions):
        instance = scene.words[np.bincount(word.centre.of(owners)).argmax()]
        whole = len(word.ends) == 2 and (instance.polygon >= 0).all() and (instance.polygon <= size).all()
        if whole and len(instance.text) <= LONGEST and (text := spell(instance.text, alphabet)):
            readable.append((word, text))
    return readable
