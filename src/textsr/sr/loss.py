"""TATT's loss, for every enhancer: pixel + alpha x text prior + beta x structure consistency."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.data.augment.camera import axes, warp
from textsr.data.augment.random import Dice
from textsr.layers import brightness_and_contrast
from textsr.metrics.similarity import TSSIM_C1, TSSIM_C2, structural_similarity
from textsr.recognition.network import Recognizer


@dataclass(frozen=True)
class Loss:
    """The terms of the loss, and their weights.

    Args:
        alpha: Weight of the student's distance from the teacher. It acts only where there is a student.
        beta: Weight of structure consistency, which costs a second pass through the enhancer.
        degrees: Training pairs are turned by up to this angle, and sheared.
        relative: Measure pixel error against each crop's contrast, so that faint text counts as much as bold.
        edges: Weight, within the pixel term, of the error's differences between neighbouring pixels. They stress the
            small features, such as the gap in an i, that tell letters apart.
        reading: Weight of the frozen recognizer's CTC loss on the output. It needs labels.
        strokes: Weight of the distance between output and target in the frozen recognizer's convolutions. They answer
            to the parts of letters, and unlike its reading cannot mend a wrong one from its context.
        c1: TSSIM's constant for luminance.
        c2: TSSIM's constant for contrast and structure.
    """

    alpha: float = 1.0
    beta: float = 0.1
    degrees: float = 5.0
    relative: bool = False
    edges: float = 0.0
    c1: float = TSSIM_C1
    c2: float = TSSIM_C2
    reading: float = 0.0
    strokes: float = 0.0

    def total(self, terms: dict[str, Tensor]) -> Tensor:
        weights = {"pixel": 1, "prior": self.alpha, "consistency": self.beta}
        weights |= {"reading": self.reading, "strokes": self.strokes}
        return torch.stack([weights[name] * term for name, term in terms.items()]).sum()

    def pixel(self, made: Tensor, target: Tensor) -> Tensor:
        scale = brightness_and_contrast(target)[1] + 0.05 if self.relative else 1
        error = (made - target) / scale
        return error.square().mean() + self.edges * sum(error.diff(dim=axis).square().mean() for axis in (2, 3))

    def stroke_distance(self, recognizer: Recognizer, made: Tensor, target: Tensor) -> Tensor:
        """Both are shifted alike, so that no pattern tied to the recognizer's strides can stand in for a stroke."""
        left, top = (int(torch.randint(count, ())) for count in (4, 2))
        shifted = (F.pad(x, (left, 3 - left, top, 1 - top), "replicate")[..., 1:, 3:] for x in (made, target))
        levels = zip(*map(recognizer.strokes, shifted), strict=True)
        errors = [F.mse_loss(ours.float(), true.float()) / true.float().square().mean() for ours, true in levels]
        return torch.stack(errors).sum()

    def prior(self, student: Tensor, teacher: Tensor) -> Tensor:
        """L1 plus KL divergence of (batch, steps, classes) probabilities, each a mean over all entries."""
        divergence = teacher * ((teacher + 1e-20).log() - (student + 1e-20).log())
        return (student - teacher).abs().mean() + divergence.mean()

    def consistency(self, deformed_first: Tensor, deformed_last: Tensor, target: Tensor) -> Tensor:
        """Enhancing then deforming, deforming then enhancing, and the deformed target should all agree."""
        return 1 - structural_similarity((deformed_first, deformed_last, target), self.c1, self.c2).mean()

    def deformation(self, like: Tensor) -> Callable[[Tensor], Tensor]:
        """A random turn and shear for each image of a batch, which applies alike at any resolution."""
        if not self.degrees:
            return lambda images: images
        dice = Dice(like)
        angle, ratio = torch.deg2rad(dice.around(self.degrees)), dice.between(0.05, 0.45)

        def deform(images: Tensor) -> Tensor:
            x, y = axes(images)
            cos, sin = angle.cos(), angle.sin()
            return warp(images, x * cos + ratio * y * sin, y * cos - x / ratio * sin, "zeros")

        return deform
