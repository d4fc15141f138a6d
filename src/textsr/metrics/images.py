"""Image scores for (batch, channels, height, width) values in [0, 1]. States are sums, so ranks merge exactly."""

import torch
from torch import Tensor
from torchmetrics import Metric

from textsr.errors import InputError
from textsr.metrics.similarity import SSIM_C1, SSIM_C2, TSSIM_C1, TSSIM_C2, WINDOW, structural_similarity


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


def _decibels(squared_error: Tensor) -> Tensor:
    return -10 * squared_error.clamp(min=1e-10).log10()  # a perfect image scores 100, not infinity


class PSNR(_MeanScore):
    """The mean over images of each one's peak signal-to-noise ratio."""

    def scores(self, *images: Tensor) -> Tensor:
        made, target = images
        return _decibels((made - target).square().mean((1, 2, 3)))


class TextZoomPSNR(_MeanScore):
    """As published for TextZoom: the error of each `update` is pooled, and batches weigh the same. Lower than PSNR."""

    def scores(self, *images: Tensor) -> Tensor:
        made, target = images
        return _decibels((made - target).square().mean())


class SSIM(_MeanScore):
    """As Wang et al. define it: only windows that lie wholly inside the image count."""

    def scores(self, *images: Tensor) -> Tensor:
        rim = WINDOW // 2
        if min(images[0].shape[2:]) < WINDOW:
            raise InputError(f"SSIM needs images of {WINDOW}x{WINDOW} or more, not {tuple(images[0].shape[2:])}")
        return structural_similarity(images, SSIM_C1, SSIM_C2)[..., rim:-rim, rim:-rim].mean((1, 2, 3))


class TextZoomSSIM(_MeanScore):
    """As published for TextZoom: zero-padded borders count, and batches weigh the same. Higher than SSIM."""

    def scores(self, *images: Tensor) -> Tensor:
        return structural_similarity(images, SSIM_C1, SSIM_C2).mean()


class TSSIM(_MeanScore):
    """The mean over image triples of TATT's triplex similarity. `update` takes three batches."""

    images = 3

    def __init__(self, c1: float = TSSIM_C1, c2: float = TSSIM_C2) -> None:
        super().__init__()
        self.c1, self.c2 = c1, c2

    def scores(self, *images: Tensor) -> Tensor:
        return structural_similarity(images, self.c1, self.c2).mean((1, 2, 3))
