"""Training an enhancer."""

import copy
from typing import Self

from torch import Tensor

from textsr.data.batches import PairBatch
from textsr.errors import InputError
from textsr.layers import Network, fold_batch_norm
from textsr.metrics.images import PSNR, SSIM
from textsr.metrics.words import WordAccuracy
from textsr.optim.module import NetworkModule, Optimisation
from textsr.recognition.ctc import best_path
from textsr.recognition.network import Recognizer
from textsr.sr.loss import Loss
from textsr.sr.network import Enhancer
from textsr.sr.prior import text_prior


class EnhancerModule(NetworkModule):
    """Trains an enhancer, and validates by PSNR, SSIM and what the frozen recognizer reads in its output.

    Args:
        network: The enhancer.
        recognizer: Stays frozen. It gives the prior or, with a student, reads the sharp target as the teacher.
        loss: Terms and weights.
        optimisation: The optimiser and its schedule.
        student: Tune a copy of the recognizer to give the prior. Every term's gradient reaches it.
    """

    network: Enhancer

    def __init__(
        self, network: Enhancer, recognizer: Recognizer, loss: Loss, optimisation: Optimisation, student: bool = False
    ) -> None:
        super().__init__(network, optimisation)
        if network.alphabet not in (None, recognizer.alphabet):
            raise InputError("the enhancer was trained for the prior of another alphabet than this recognizer's")
        self.loss = loss
        self.student = copy.deepcopy(recognizer) if student and network.alphabet else None
        fold_batch_norm(recognizer)
        self.teacher = recognizer.requires_grad_(False)
        self.psnr, self.ssim, self.accuracy = PSNR(), SSIM(), WordAccuracy()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.teacher.eval()
        return self

    def trained_networks(self) -> list[Network]:
        return [self.network, self.student] if self.student else [self.network]

    def prior(self, low: Tensor) -> Tensor | None:
        return text_prior(self.student or self.teacher, low) if self.network.alphabet else None

    def loss_terms(self, batch: PairBatch) -> dict[str, Tensor]:
        deform = self.loss.deformation(batch.low)
        plain = self.network.channels(batch.low)
        low, high = deform(plain), deform(self.network.channels(batch.high))
        prior = self.prior(low)
        made = self.network(low, prior).float()
        terms = {"pixel": self.loss.pixel(made, high)}
        if self.student and prior is not None:
            terms["prior"] = self.loss.prior(prior, self.teacher(high[:, :3]).float().softmax(-1))
        if self.loss.beta:
            terms["consistency"] = self.loss.consistency(made, deform(self.network(plain, prior).float()), high)
        return terms

    def training_step(self, batch: PairBatch, batch_idx: int) -> Tensor:
        terms = self.loss_terms(batch)
        return self.log_losses(len(batch.low), self.loss.total(terms), **terms)

    def validation_step(self, batch: PairBatch, batch_idx: int) -> None:
        made = self.network(self.network.channels(batch.low), self.prior(batch.low))[:, :3].float().clamp(0, 1)
        self.psnr.update(made, batch.high)
        self.ssim.update(made, batch.high)
        self.accuracy.update(best_path(self.teacher(made), self.teacher.alphabet), batch.texts)
        scores = {"val/psnr": self.psnr, "val/ssim": self.ssim, "val/accuracy": self.accuracy}
        self.log_dict(scores, prog_bar=True, batch_size=len(made))
