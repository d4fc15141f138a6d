"""Image scores for (batch, channels, height, width) values in [0, 1]. States are sums, so ranks merge exactly."""

import torch
from torch import Tensor
from torch.nn import functional as F
from torchmetrics import Metric
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure

from textsr.errors import InputError
from textsr.metrics.similarity import TSSIM_C1, TSSIM_C2, WINDOW, structural_similarity

_RIM = WINDOW // 2
_PERFECT = 100.0
"""Decibels for an image without error, whose infinity would swamp a mean."""


class _MeanScore(Metric):
    higher_is_better, images = True, 2
    total: Tensor
    count: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("total", torch.tensor(0.0), dist_reduce_fx="sum")
        self.add_state("count", torch.tensor(0), dist_reduce_fx="sum")

    def scores(self, *images: Tensor) -> Tensor:
        raise NotImplementedError

    def update(self, *images: Tensor) -> None:
        if len(images) != self.images or len({image.shape for image in images}) > 1 or images[0].ndim != 4:
            shapes = ", ".join(str(tuple(image.shape)) for image in images)
            raise InputError(f"{type(self).__name__} takes {self.images} batches of one shape, not {shapes}")
        scores = self.scores(*images)
        self.total += scores.sum()
        self.count += scores.numel()

    def compute(self) -> Tensor:
        return self.total / self.count


def _inner_ssim(made: Tensor, target: Tensor) -> Tensor:
    """The similarity of each window that lies wholly inside the images. torchmetrics would also count reflections."""
    with torch.autocast(made.device.type, enabled=False):  # variances are small differences of large numbers
        _, each = structural_similarity_index_measure(made, target, data_range=1.0, return_full_image=True)
    return each[..., _RIM:-_RIM, _RIM:-_RIM]


class PSNR(_MeanScore):
    """The mean over images of each one's peak signal-to-noise ratio."""

    def scores(self, *images: Tensor) -> Tensor:
        made, target = images
        return peak_signal_noise_ratio(made, target, 1.0, reduction="none", dim=(1, 2, 3)).clamp(max=_PERFECT).view(-1)


class TextZoomPSNR(_MeanScore):
    """As published for TextZoom: the error of each `update` is pooled, and batches weigh the same. Lower than PSNR."""

    def scores(self, *images: Tensor) -> Tensor:
        made, target = images
        return peak_signal_noise_ratio(made, target, 1.0).clamp(max=_PERFECT)


class SSIM(_MeanScore):
    """As Wang et al. define it: only windows that lie wholly inside the image count."""

    def scores(self, *images: Tensor) -> Tensor:
        if min(images[0].shape[2:]) < WINDOW:
            raise InputError(f"SSIM needs images of {WINDOW}x{WINDOW} or more, not {tuple(images[0].shape[2:])}")
        return _inner_ssim(*images).mean((1, 2, 3))


class TextZoomSSIM(_MeanScore):
    """As published for TextZoom: zero-padded borders count, and batches weigh the same. Higher than SSIM."""

    def scores(self, *images: Tensor) -> Tensor:
        return _inner_ssim(*(F.pad(image, (_RIM,) * 4) for image in images)).mean()


class TSSIM(_MeanScore):
    """The mean over image triples of TATT's triplex similarity. `update` takes three batches."""

    images = 3

    def __init__(self, c1: float = TSSIM_C1, c2: float = TSSIM_C2) -> None:
        super().__init__()
        self.c1, self.c2 = c1, c2

    def scores(self, *images: Tensor) -> Tensor:
        return structural_similarity(images, self.c1, self.c2).mean((1, 2, 3))
