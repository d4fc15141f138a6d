"""Turning a batch of plain ink into pictures of signs, on the device that trains."""

import torch
from kornia.geometry.transform import resize
from torch import Tensor
from torch.nn import functional as F

from textsr.data.camera import axes, warp
from textsr.data.chance import Dice


def paint_words(ink: Tensor, aspects: Tensor, textures: Tensor) -> Tensor:
    """Sharp crops of the size of `textures`, which are patches of photos.

    Args:
        ink: (batch, 1, height, width) in [0, 1], each word stretched to fill its image.
        aspects: (batch,), each word's true length over its height.
        textures: (batch, 3, height, width) in [0, 1].
    """
    aspects = aspects.view(-1, 1, 1, 1)
    x, y = _layout(ink, aspects)
    face, trim = _letters(ink, x, y, aspects)
    face = face + _neighbours(ink, x, y, aspects)
    face, trim = (resize(mask.clamp(0, 1), (textures.shape[2], textures.shape[3]), "area") for mask in (face, trim))
    return _weather(_colour(face, trim, textures))


def _layout(ink: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor]:
    """Where each pixel of the crop lies on the flat word, which spans -1 to 1 both ways."""
    dice, (u, v) = Dice(ink), axes(ink)

    def margin() -> Tensor:
        return dice.between(-0.05, 0.4) + dice.between(0, 0.8) * dice.flag(0.2)

    most_slope = (0.5 * aspects).clamp(max=1.4)
    slope = dice.around(0.15) + dice.around(1, chance=0.2) * most_slope
    bow = dice.around(1, chance=0.12) * most_slope
    left, right = (side * (1 + (margin() + slope.abs() / aspects.clamp(min=1)) / aspects) for side in (-1, 1))
    x = torch.lerp(left, right, (u + dice.around(0.22, chance=0.3) * (1 - u**2) + 1) / 2)
    reach = 1 + (slope.abs() + bow.abs()) * dice.between(0.75, 1)
    y = torch.lerp(-reach - margin(), reach + margin(), (v + 1) / 2) - slope * x - bow * (2 * x**2 - 1)
    # Letters stand square to the baseline, or lean as in italics and perspective.
    lean = ((slope * dice.between(0, 1.2) + 4 * bow * x) / aspects).clamp(-1.2, 1.2) + dice.around(0.35, chance=0.3)
    wobble = dice.clouds(2, 4, 12) * dice.between(0, 0.07) * dice.flag(0.25)
    x = x + (y * lean + wobble[:, :1]) / aspects
    return x, y * (1 + u * dice.around(0.3, chance=0.25)) + wobble[:, 1:]


def _letters(ink: Tensor, x: Tensor, y: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor]:
    """Masks of the letters' faces, plain, bold or hollow, and of their trim: an edge or a shadow."""
    dice = Dice(ink)
    plain = warp(ink, x, y, "zeros")
    bold = F.max_pool2d(plain.contiguous(memory_format=torch.channels_last), 3, 1, 1)
    shadow = warp(ink, x + dice.around(0.2) / aspects, y + dice.around(0.2), "zeros")
    face = torch.lerp(plain, bold, dice.flag(0.15))
    trim = torch.maximum(F.avg_pool2d(bold, 3, 1, 1) * 2 * dice.flag(0.13), shadow * dice.flag(0.13))
    hollow = dice.flag(0.03)
    wear = (dice.clouds(1, 16, ink.shape[3] // 4) * dice.between(0, 0.5) * dice.flag(0.2)).clamp(0, 0.9)
    return torch.lerp(face, bold - plain, hollow) * (1 - wear), trim * (1 - hollow)


def _neighbours(ink: Tensor, x: Tensor, y: Tensor, aspects: Tensor) -> Tensor:
    """Edges of the lines above and below and of the next word, and an underline."""
    dice, other = Dice(ink), ink.flip(3).roll(1, 0)
    pitch, gap = dice.between(2.25, 2.9), 2 + dice.between(0.4, 1) / aspects
    lines = warp(other, x + dice.around(0.6), y - y.sign() * pitch, "zeros") * dice.flag(0.3)
    words = warp(other, x - x.sign() * gap, y, "zeros") * dice.flag(0.2)
    return lines + words + ((y - dice.between(1.1, 1.4)).abs() < 0.06) * dice.flag(0.04)


def _tinted(brightness: Tensor) -> Tensor:
    dice = Dice(brightness)
    tint = dice.between(-0.6, 0.6, channels=3) * dice.between() ** 2
    return (brightness + tint - tint.mean(1, keepdim=True)).clamp(0, 1)


def _colour(face: Tensor, trim: Tensor, textures: Tensor) -> Tensor:
    dice = Dice(face)
    contrast = dice.between(0.12, 1)
    dark, light_letters = dice.between() * (1 - contrast), dice.flag(0.45)
    grain = textures - textures.mean((2, 3), keepdim=True)
    ground = _tinted(dark + contrast * (1 - light_letters)) + grain * contrast * dice.between(0, 1.3) * dice.flag(0.5)
    pattern = grain.roll(1, 0) * dice.between() * dice.flag(0.2) + dice.clouds(3, 2, 6) * 0.25 * dice.flag(0.15)
    paint = _tinted(dark + contrast * light_letters) + contrast * pattern
    return torch.lerp(torch.lerp(ground, _tinted(dice.between()), trim), paint, face)


def _weather(crops: Tensor) -> Tensor:
    """Uneven light, and now and then a wire or a pole across the word."""
    dice, (u, v) = Dice(crops), axes(crops)
    crops = crops * (1 + dice.clouds(1, 2, 4) * dice.between(0, 0.2) * dice.flag(0.6))
    wire = ((u - dice.around(1) + v * dice.around(1) ** 3).abs() < dice.between(0.005, 0.035)) * dice.flag(0.05)
    return torch.lerp(crops, _tinted(dice.between()), wire).clamp(0, 1)
