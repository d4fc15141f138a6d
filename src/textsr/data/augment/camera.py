"""What a camera does to a batch of crops: defocus, shake, lost resolution, noise, compression and colour casts."""

from collections.abc import Sequence

import torch
from kornia.color import rgb_to_grayscale
from kornia.filters import filter2d
from torch import Tensor
from torch.nn import functional as F

from textsr.data.augment.jpeg import compress
from textsr.data.augment.random import Dice, sometimes
from textsr.geometry.spline import pixel_centres
from textsr.layers import double, resample

_REACH_ACROSS, _REACH_DOWN = 12, 6


def axes(images: Tensor) -> tuple[Tensor, Tensor]:
    """Pixel centres from -1 to 1, across and down, shaped to broadcast over the images."""
    down, across = (pixel_centres(count, images.device) for count in images.shape[2:])
    return across.view(1, 1, 1, -1), down.view(1, 1, -1, 1)


def warp(images: Tensor, x: Tensor, y: Tensor, padding: str = "border", mode: str = "bilinear") -> Tensor:
    """Sample the images at (batch, 1, height, width) places that run from -1 to 1."""
    return F.grid_sample(images, torch.stack(torch.broadcast_tensors(x, y), -1)[:, 0], mode, padding, False)


def lens_kernels(radius: Tensor, stretch: Tensor | float, reach_down: int = _REACH_DOWN) -> Tensor:
    """Point spreads of about `radius` pixels, `stretch` times as wide: spots, discs, rings, double images and streaks.

    Real defocus is not Gaussian. It doubles thin strokes, and a model that has not seen this takes them for letters.
    """
    dice = Dice(radius)
    x, y = (torch.arange(-reach, reach + 1, device=radius.device) for reach in (_REACH_ACROSS, reach_down))
    wide = stretch * dice.between(0.75, 1.35)
    x, y, angle = x.view(1, 1, 1, -1) / wide, y.view(1, 1, -1, 1) * wide.clamp(1, 1.3), dice.around(torch.pi)
    narrow = torch.lerp(dice.between(0.7, 1), dice.between(0.1, 0.5), dice.flag(0.15))
    along = (x * angle.cos() + y * angle.sin()) / (radius + 0.3)
    across = (y * angle.cos() - x * angle.sin()) / (radius * narrow + 0.3)
    squared = along**2 + across**2
    disc = torch.sigmoid((1 - squared.sqrt()) * dice.between(5, 14))
    ring = torch.lerp(torch.ones_like(disc), squared, dice.between() * dice.flag(0.5))
    lobes = 1 + dice.between() * dice.flag(0.4) * (along**2 - across**2) / (squared + 0.05)
    kernels = torch.lerp(disc * ring * lobes, torch.exp(-1.8 * squared), dice.flag(0.35)) + 1e-12
    return (kernels / kernels.sum((2, 3), keepdim=True))[:, 0]


def defocus(images: Tensor, radius: Tensor, stretch: Tensor | float) -> Tensor:
    return filter2d(images.contiguous(), lens_kernels(radius, stretch), border_type="replicate")


def stretch_of(texts: list[str], images: Tensor) -> Tensor:
    """How much wider than life each word is in its crop. Blur, which is round in life, is stretched as much."""
    lengths = torch.tensor([len(text) or 6 for text in texts]).to(images.device, non_blocking=True).view(-1, 1, 1, 1)
    return (images.shape[3] / images.shape[2] / (0.55 * lengths + 0.3)).clamp(0.5, 2.5)


def noisy(images: Tensor, level: Tensor) -> Tensor:
    """With fine or blotchy noise of about this deviation."""
    dice = Dice(images)
    fine = torch.randn_like(images[:, :1]) + torch.randn_like(images) * dice.between()
    noise = torch.lerp(fine, dice.clouds(3, images.shape[2] // 2, images.shape[3] // 2), dice.flag(0.4))
    return (images + noise * level).clamp(0, 1)


def to_8_bits(images: Tensor) -> Tensor:
    return (images.clamp(0, 1) * 255).round() / 255


def sensor(images: Tensor, strength: float = 1.0) -> Tensor:
    """Noise, JPEG for some, and rounding to 8 bits."""
    level = strength * Dice(images).between() ** 3 * (0.3 * images.std((1, 2, 3), keepdim=True) + 0.01)
    return to_8_bits(sometimes(_compress, 0.25 * strength**0.5, noisy(images, level)))


def _compress(images: Tensor) -> Tensor:
    return compress(images, Dice(images).between(30, 95), torch.randint(16, (2,)).tolist())


def shrink(images: Tensor, size: Sequence[int] = ()) -> Tensor:
    """By default to half the size."""
    return resample(images, size or [side // 2 for side in images.shape[2:]], "bicubic", antialias=True)


def photograph_small(images: Tensor, radius: Tensor, stretch: Tensor | float = 1.0, noise: float = 0.6) -> Tensor:
    """The same crops from afar: out of focus, at half the size, and noisy."""
    return sensor(shrink(defocus(images, radius, stretch)), noise)


def develop_badly(images: Tensor) -> Tensor:
    """For some: too much light or too little, and the halos of a camera's sharpening."""

    def sharpen(chosen: Tensor) -> Tensor:
        return torch.lerp(chosen, F.avg_pool2d(chosen, 5, 1, 2, count_include_pad=False), Dice(chosen).between(-2, 0))

    dice = Dice(images)
    gain = 1 + dice.between(0, 0.8) * dice.flag(0.08) - dice.between(0.4, 0.85) * dice.flag(0.1)
    return (sometimes(sharpen, 0.15, images) * gain).clamp_(0, 1)


def degrade(images: Tensor, worst_radius: Tensor, stretch: Tensor) -> Tensor:
    """Crops of the same size, from untouched to barely legible."""

    def from_afar(chosen: Tensor, radius: Tensor, stretch: Tensor) -> Tensor:
        return double(photograph_small(chosen, radius, stretch))

    def tiny(chosen: Tensor) -> Tensor:
        rows = int(torch.randint(9, 15, ()))
        size = rows, rows * chosen.shape[3] // chosen.shape[2]
        small = resample(chosen, size, "bilinear", antialias=True)
        return resample(small + torch.randn_like(small) * Dice(small).between(0, 0.012), chosen.shape[2:], "bicubic")

    images = sometimes(from_afar, 0.36, images, worst_radius * Dice(images).between() ** 1.3, stretch)
    images = sometimes(tiny, 0.08, images.clamp(0, 1))
    return sometimes(sensor, 0.6, develop_badly(images))


def recolour(images: Tensor) -> Tensor:
    """Random hue, saturation, gamma, polarity and haze."""
    dice = Dice(images)
    primaries = torch.eye(3, device=images.device).expand(len(images), 3, 3)[..., None]  # mixing them spares passes
    primaries = torch.lerp(primaries, primaries.flip(1), dice.flag(0.25))
    primaries = torch.lerp(primaries, primaries.roll(1, 1), dice.flag(0.2))
    primaries = torch.lerp(primaries, rgb_to_grayscale(primaries), dice.between() * dice.flag(0.3))
    images = (primaries[..., 0] @ images.flatten(2)).view(images.shape).clamp_(1e-3, 1).pow_(dice.around(0.5).exp())
    black = dice.flag(0.2)
    grey, haze = dice.between(), dice.between(0, 0.6) * dice.flag(0.3)
    return images.mul_((1 - 2 * black) * (1 - haze)).add_(torch.lerp(black, grey, haze))


def jostle(images: Tensor, strength: Tensor | float = 1.0) -> Tensor:
    """Frame photographed words a little differently: shifted, tilted, slanted, bowed and unevenly spaced."""
    dice, (u, v) = Dice(images), axes(images)
    per_height = images.shape[2] / images.shape[3]
    wobble = dice.clouds(2, 3, 8) * dice.between(0, 0.04)
    x = u + dice.around(0.1) * (1 - u**2)
    x = x + per_height * (u * dice.between(-0.08, 0.25) + dice.around(0.08) + v * dice.around(0.25) + wobble[:, :1])
    y = v * dice.between(0.88, 1.2) + dice.around(0.08) + wobble[:, 1:]
    y = y + u * dice.around(0.65) ** 3 + (u**2 - 0.5) * dice.around(0.65) ** 3
    return warp(images, u + (x - u) * strength, v + (y - v) * strength, mode="bicubic").clamp(0, 1)
