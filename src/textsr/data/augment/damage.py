"""What happens to a photo on its way to a user: defocus, shake, resampling, noise and compression, mixed at random."""

import torch
from kornia.filters import filter2d
from torch import Tensor
from torch.nn import functional as F

from textsr.data.augment.camera import lens_kernels, noisy, shrink, to_8_bits
from textsr.data.augment.jpeg import compress
from textsr.data.augment.random import Dice
from textsr.layers import resample

_REACH = 10
_UNHARMED = 0.15


def damage(sharp: Tensor, radius: Tensor, stretch: Tensor | float, size: tuple[int, int]) -> Tensor:
    """Sharp images at a smaller `size`, blurred by about `radius` of their own pixels. Some are only shrunk."""
    dice, clean = Dice(sharp), shrink(sharp, size).clamp(0, 1)
    blurred = filter2d(sharp.contiguous(), lens_kernels(radius, stretch, _REACH), border_type="replicate")
    small = torch.lerp(shrink(blurred, size), resample(blurred, size, "bilinear"), dice.flag(0.25))
    smaller = [max(round(side * float(torch.empty(()).uniform_(0.55, 0.95))), 4) for side in size]
    small = torch.lerp(small, resample(shrink(small, smaller), size, "bicubic"), dice.flag(0.1))
    halos = dice.between(-1.2, 0) * dice.flag(0.1)
    small = torch.lerp(small, F.avg_pool2d(small, 3, 1, 1, count_include_pad=False), halos)
    small = to_8_bits(noisy(small, dice.between() ** 2.5 * 0.05))
    top, left = (torch.randint(16, (2,)) * torch.randint(2, ())).tolist()
    small = torch.lerp(small, compress(small, dice.between(25, 96), (top, left)), dice.flag(0.7))
    return to_8_bits(torch.lerp(small, clean, dice.flag(_UNHARMED)))
