"""Structural similarity of two images (SSIM) or three (TSSIM, equations 4 to 7 of TATT's supplement)."""

from collections.abc import Sequence

import torch
from kornia.filters import gaussian_blur2d
from torch import Tensor

TSSIM_C1, TSSIM_C2 = 0.01, 0.03
WINDOW = 11


def structural_similarity(images: Sequence[Tensor], c1: float, c2: float) -> Tensor:
    """The similarity at each pixel of (batch, channels, height, width) images in [0, 1].

    Local moments come from an 11x11 Gaussian of sigma 1.5, with zeros beyond the image. Each image is paired with the
    next, in a ring: two images give SSIM's doubled products, and three give TSSIM's three pairs.
    """

    def local_mean(values: Tensor) -> Tensor:
        return gaussian_blur2d(values.contiguous(), WINDOW, (1.5, 1.5), border_type="constant")

    with torch.autocast(images[0].device.type, enabled=False):  # variances are small differences of large numbers
        stack = torch.stack(list(images))
        means = local_mean(stack.flatten(0, 1)).view(stack.shape)
        mean_squares, mean_products = means.square().sum(0), (means * means.roll(1, 0)).sum(0)
        variances = local_mean(stack.square().sum(0)) - mean_squares
        covariances = local_mean((stack * stack.roll(1, 0)).sum(0)) - mean_products
        return (mean_products + c1) * (covariances + c2) / ((mean_squares + c1) * (variances + c2))
