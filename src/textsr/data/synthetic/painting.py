"""Turning a batch of plain ink into pictures of signs, on the device that trains."""

import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.data.augment.camera import axes, warp
from textsr.data.augment.random import Dice
from textsr.layers import resample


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
    masks = torch.cat([face, trim, *_overlaps(ink, x, y, aspects)], 1).clamp(0, 1)
    return _weather(_colour(resample(masks, textures.shape[2:], "area"), textures))


def _layout(ink: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor]:
    """Where each pixel of the crop lies on the flat word, which spans -1 to 1 both ways."""
    dice, (u, v) = Dice(ink), axes(ink)

    def margin() -> Tensor:
        return dice.between(-0.12, 0.4) + dice.between(0, 0.8) * dice.flag(0.2)

    most_slope = (0.5 * aspects).clamp(max=1.4)
    slope = dice.around(0.15) + dice.around(1, chance=0.22) * most_slope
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
    """Masks of the letters' faces, plain, bold or hollow, and of their trim: an edge, a glow, a shadow or a side."""
    dice = Dice(ink)
    plain = warp(ink, x, y, "zeros")
    bold = _thickened(plain)
    across, down = dice.around(0.22) / aspects, dice.around(0.22)
    near, far = (warp(ink, x + share * across, y + share * down, "zeros") for share in (0.5, 1))
    face = torch.lerp(plain, bold, dice.flag(0.15))
    edge = F.avg_pool2d(torch.lerp(bold, _thickened(bold), dice.flag(0.4)), 3, 1, 1) * 2
    glow = F.avg_pool2d(F.avg_pool2d(bold, 5, 1, 2), 5, 1, 2) * 1.5
    trim = (far + near * dice.flag(0.5)) * dice.flag(0.18) + edge * dice.flag(0.18) + glow * dice.flag(0.07)
    hollow = dice.flag(0.04)
    wear = (dice.clouds(1, 16, ink.shape[3] // 4) * dice.between(0, 0.5) * dice.flag(0.2)).clamp(0, 0.9)
    return torch.lerp(face, bold - plain, hollow) * (1 - wear), trim * (1 - hollow)


def _thickened(mask: Tensor) -> Tensor:
    """The greatest of each 3x3 neighbourhood. On one channel this is quicker than `max_pool2d`."""
    padded = F.pad(mask, (1, 1, 1, 1))
    across = padded[..., :-2].maximum(padded[..., 1:-1]).maximum(padded[..., 2:])
    return across[:, :, :-2].maximum(across[:, :, 1:-1]).maximum(across[:, :, 2:])


def _overlaps(ink: Tensor, x: Tensor, y: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor]:
    """Masks of a far larger word behind this one, and of a far smaller one in front."""
    dice, other, stretch = Dice(ink), ink.roll(2, 0), aspects / aspects.roll(2, 0)
    larger, smaller = dice.between(0.12, 0.4), dice.between(2.6, 6)
    behind = warp(other, x * larger * stretch + dice.around(0.6), y * larger + dice.around(0.5), "zeros")
    before = warp(other, (x + dice.around(0.5)) * smaller * stretch, (y + dice.around(0.6)) * smaller, "zeros")
    return behind * dice.flag(0.05), before * dice.flag(0.03)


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


def _colour(masks: Tensor, textures: Tensor) -> Tensor:
    face, trim, behind, before = masks.split(1, 1)
    dice, (u, v) = Dice(face), axes(face)
    contrast = 0.12 + 0.88 * dice.between() ** 0.8
    dark, light_letters = dice.between() * (1 - contrast), dice.flag(0.45)
    grain = textures - textures.mean((2, 3), keepdim=True)
    ground = _tinted(dark + contrast * (1 - light_letters)) + grain * contrast * dice.between(0, 1.5) * dice.flag(0.55)
    pattern = grain.roll(1, 0) * dice.between(0, 1.3) * dice.flag(0.25) + dice.clouds(3, 2, 6) * 0.25 * dice.flag(0.15)
    pattern = pattern + (v * dice.around(0.4, chance=0.1)) + dice.clouds(3, 1, 8).sign() * 0.2 * dice.flag(0.06)
    paint = _tinted(dark + contrast * light_letters)
    paint = torch.lerp(paint, _tinted(paint.mean(1, keepdim=True)), (u > dice.around(0.7)) * dice.flag(0.06))
    ground = torch.lerp(ground, _tinted(dark + contrast * dice.between(0.25, 0.75)), behind)
    # Carved and raised letters are lit from one side, and may have no paint at all.
    relief = face.roll(1, 2) * dice.around(1) + face.roll(1, 3) * dice.around(1)
    relief = (relief - relief.roll((-2, -2), (2, 3)) + face - face.roll(2, 2)) * contrast * dice.around(0.45)
    raised = dice.flag(0.12)
    cover = face * (1 - raised * dice.between(0, 0.8))
    crops = torch.lerp(torch.lerp(ground, _tinted(dice.between()), trim), paint + contrast * pattern, cover)
    return torch.lerp(crops + raised * relief, _tinted(dice.between()), before)


def _weather(crops: Tensor) -> Tensor:
    """Uneven light, and now and then a wire, a pole or a leaf across the word."""
    dice, (u, v) = Dice(crops), axes(crops)
    crops = crops * (1 + dice.clouds(1, 2, 4) * dice.between(0, 0.2) * dice.flag(0.6))
    wire = ((u - dice.around(1) + v * dice.around(1) ** 3).abs() < dice.between(0.005, 0.035)) * dice.flag(0.05)
    leaf = (((u - dice.around(1)) * crops.shape[3] / crops.shape[2]) ** 2 + (v - dice.around(1)) ** 2) < 0.2
    return torch.lerp(crops, _tinted(dice.between()), torch.maximum(wire, leaf * dice.flag(0.05))).clamp(0, 1)
