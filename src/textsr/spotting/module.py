"""Training a spotter, on its own or end to end through a recognizer."""

from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from textsr.data.alphabet import spell
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.records import Instance
from textsr.geometry.crops import CROP_HEIGHT, MARGIN
from textsr.geometry.spline import flatten, widen
from textsr.layers import fold_batch_norm
from textsr.metrics.spotting import DetectionScore
from textsr.optim.module import NetworkModule, Optimisation
from textsr.output.sheets import Sheet
from textsr.recognition.ctc import ctc_loss
from textsr.recognition.network import Recognizer
from textsr.spotting import maps
from textsr.spotting.instances import SURE_SCORE, find_words
from textsr.spotting.labels import Targets, make_targets
from textsr.spotting.loss import offset_loss, region_loss, soft_schedule
from textsr.spotting.network import Spotter
from textsr.spotting.shape_transform import decode, fiducial_points

_READ_SIZE = CROP_HEIGHT, 128
_WORDS_READ = 3
"""In each scene, end to end. It bounds the cost of a dense one."""


class SpotterModule(NetworkModule):
    """Trains a spotter, and validates by detection F.

    Args:
        network: The spotter.
        optimisation: The optimiser and its schedule.
        recognizer: If given, training is end to end: this frozen recognizer reads the predicted outlines, and its
            errors move their points.
        reading_weight: Scales the recognition loss.
    """

    network: Spotter

    def __init__(
        self,
        network: Spotter,
        optimisation: Optimisation,
        recognizer: Recognizer | None = None,
        reading_weight: float = 0.05,
    ) -> None:
        super().__init__(network, optimisation)
        self.recognizer, self.reading_weight = recognizer, reading_weight
        if recognizer:
            fold_batch_norm(recognizer.requires_grad_(False))
        self.detection = DetectionScore()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.recognizer:
            self.recognizer.eval()
        return self

    def training_step(self, batch: SceneBatch, batch_idx: int) -> Tensor:
        targets = batch_targets(batch)
        logits, offsets = (planes.float() for planes in self.network(batch.photos))
        terms = {
            "regions": region_loss(logits, targets),
            "corners": offset_loss(offsets, targets, maps.CORNER_OFFSETS),
            "sides": offset_loss(offsets, targets, maps.SIDE_OFFSETS),
            "reading": self.reading_loss(batch, targets, offsets),
        }
        regression, reading = soft_schedule(self.progress) if self.recognizer else (1.0, 0.0)
        loss = terms["regions"] + regression * (4 * terms["corners"] + 2 * terms["sides"])
        return self.log_losses(len(batch.photos), loss + reading * self.reading_weight * terms["reading"], **terms)

    def reading_loss(self, batch: SceneBatch, targets: Targets, offsets: Tensor) -> Tensor:
        """CTC on crops cut along the predicted points. The true regions choose the cells that vote."""
        if self.recognizer is None:
            return offsets.new_zeros(())
        crops, texts = [], []
        for index, scene in enumerate(batch.scenes):
            planes = F.one_hot(targets.regions[index], len(maps.REGIONS)).permute(2, 0, 1).float().numpy(force=True)
            owners, readable = targets.words[index].numpy(force=True), []
            for word in find_words(np.ascontiguousarray(planes)):
                instance = scene.words[np.bincount(word.centre.of(owners)).argmax()]
                in_view = (instance.polygon >= 0).all() and (instance.polygon <= batch.photos.shape[:1:-1]).all()
                if in_view and len(word.ends) == 2 and (text := spell(instance.text, self.recognizer.alphabet)):
                    readable.append((word, text))
            readable = [readable[choice] for choice in torch.randperm(len(readable))[:_WORDS_READ]]
            ends = planes[maps.HEAD] + planes[maps.TAIL]
            outlines = fiducial_points([word for word, _ in readable], ends, offsets[index])
            crops += flatten(batch.photos[index], widen(outlines, MARGIN), [_READ_SIZE] * len(readable))
            texts += [text for _, text in readable]
        if not crops:
            return offsets.new_zeros(())
        return ctc_loss(self.recognizer(torch.stack(crops)), texts, self.recognizer.alphabet)

    def detect(self, batch: SceneBatch) -> list[list[Instance]]:
        decoded = map(decode, *self.network(batch.photos))
        return [[Instance(outline, "") for outline in outlines[scores > SURE_SCORE]] for outlines, scores in decoded]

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


def batch_targets(batch: SceneBatch) -> Targets:
    height, width = batch.photos.shape[2:]
    each = [
        make_targets([word.polygon for word in scene.words], [other.polygon for other in scene.ignored], height, width)
        for scene in batch.scenes
    ]
    return Targets(*(torch.stack(planes).to(batch.photos.device) for planes in zip(*each, strict=True)))
