"""Training an enhancer."""

import copy
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from textsr.base_module import USUAL, NetworkModule, Optimisation
from textsr.data.augment.camera import jostle
from textsr.data.augment.random import Dice
from textsr.data.batches import PairBatch
from textsr.errors import InputError
from textsr.layers import Network, brightness_and_contrast, double
from textsr.metrics.images import PSNR, SSIM
from textsr.metrics.words import WordAccuracy
from textsr.output.sheets import Sheet
from textsr.recognition.ctc import best_path, ctc_loss
from textsr.recognition.network import Recognizer
from textsr.sr.loss import Loss
from textsr.sr.network import Enhancer
from textsr.sr.prior import text_prior
from textsr.text.alphabet import spell

_TATTS = Loss()


class EnhancerModule(NetworkModule):
    """Trains an enhancer, and validates by PSNR, SSIM and what the frozen recognizer reads in its output.

    Args:
        network: The enhancer.
        recognizer: Stays frozen. It gives the prior or, with a student, reads the sharp target as the teacher.
        loss: Terms and weights.
        optimisation: The optimiser and its schedule.
        student: Tune a copy of the recognizer to give the prior. Every term's gradient reaches it.
        hinted_share: Without a student, this part of each batch gets its prior from the sharp target, in training only.
            An enhancer learns to use its prior far sooner if the prior is often right.
    """

    network: Enhancer

    def __init__(
        self,
        network: Enhancer,
        recognizer: Recognizer,
        loss: Loss = _TATTS,
        optimisation: Optimisation = USUAL,
        student: bool = False,
        hinted_share: float = 0.0,
    ) -> None:
        super().__init__(network, optimisation)
        self.arguments |= {"recognizer": recognizer, "loss": loss, "student": student, "hinted_share": hinted_share}
        if network.alphabet not in (None, recognizer.alphabet):
            raise InputError("the enhancer was trained for the prior of another alphabet than this recognizer's")
        self.loss, self.hinted_share = loss, hinted_share
        self.student = copy.deepcopy(recognizer) if student and network.alphabet else None
        self.teacher = recognizer
        self.keep_frozen(recognizer)
        self.psnr, self.ssim, self.accuracy = PSNR(), SSIM(), WordAccuracy()

    def trained_networks(self) -> list[Network]:
        return [self.network, self.student] if self.student else [self.network]

    def prior(self, crops: Tensor) -> Tensor | None:
        return text_prior(self.student or self.teacher, crops) if self.network.alphabet else None

    def loss_terms(self, batch: PairBatch) -> dict[str, Tensor]:
        deform = self.loss.deformation(batch.low)
        plain = self.network.channels(batch.low)
        low, high = deform(plain), deform(self.network.channels(batch.high))
        hinted = Dice(low).flag(0 if self.student else self.hinted_share)
        prior = self.prior(torch.lerp(double(low), high, hinted))
        made = self.network(low, prior).float()
        terms = {"pixel": self.loss.pixel(made, high)}
        if self.student and prior is not None:
            terms["prior"] = self.loss.prior(prior, text_prior(self.teacher, high))
        if self.loss.beta:
            terms["consistency"] = self.loss.consistency(made, deform(self.network(plain, prior).float()), high)
        return terms | self.legibility_terms(made[:, :3], high[:, :3], batch.texts)

    def legibility_terms(self, made: Tensor, target: Tensor, texts: list[str]) -> dict[str, Tensor]:
        terms = {"reading": self._reading_loss(made, texts)} if self.loss.reading else {}
        if self.loss.strokes:
            terms["strokes"] = self.loss.stroke_distance(self.teacher, made, target)
        return terms

    def _reading_loss(self, made: Tensor, texts: list[str]) -> Tensor:
        """The output is jostled and noised first, so that only real strokes help and a faint signal cannot."""
        noise = 0.2 * brightness_and_contrast(made.detach())[1] * torch.randn_like(made)
        spelled = [spell(text, self.teacher.alphabet) or None for text in texts]
        return ctc_loss(self.teacher(jostle(made + noise)), spelled, self.teacher.alphabet)

    def training_step(self, batch: PairBatch, batch_idx: int) -> Tensor:
        terms = self.loss_terms(batch)
        return self.log_losses(len(batch.low), self.loss.total(terms), **terms)

    def doubled(self, low: Tensor) -> Tensor:
        return self.network(self.network.channels(low), self.prior(double(low)))[:, :3]

    def enhance(self, low: Tensor) -> PairBatch:
        """The crops, the enhancer's output, and what the frozen recognizer reads in that."""
        made = self.doubled(low).float().clamp(0, 1)
        return PairBatch(low, made, best_path(self.teacher(made), self.teacher.alphabet))

    def score(self, batch: PairBatch) -> None:
        _, made, texts = self.enhance(batch.low)
        self.psnr.update(made, batch.high)
        self.ssim.update(made, batch.high)
        self.accuracy.update(texts, batch.texts)

    def scores(self) -> dict[str, Tensor]:
        return {"psnr": self.psnr.compute(), "ssim": self.ssim.compute(), "accuracy": self.accuracy.compute()}

    def predict_step(self, batch: PairBatch, batch_idx: int) -> list[dict[str, Any]]:
        _, made, texts = self.enhance(batch.low)
        scores = zip(batch.texts, texts, self.psnr.scores(made, batch.high).tolist(), strict=True)
        return [{"label": label, "text": text, "psnr": psnr} for label, text, psnr in scores]

    def picture(self, batch: PairBatch) -> Image.Image:
        return Sheet(self.enhance(batch.low).pictures()).draw()
