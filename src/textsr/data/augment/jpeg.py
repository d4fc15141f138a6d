"""JPEG's losses, for a batch on any device. kornia's codec rounds softly, and a network can undo that."""

import io
from collections.abc import Sequence
from functools import cache

import torch
from kornia.color import rgb_to_ycbcr, ycbcr_to_rgb
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from textsr.layers import resample

_BLOCK = 8


def compress(images: Tensor, quality: Tensor, shift: Sequence[int] = (0, 0)) -> Tensor:
    """The images as libjpeg gives them back, at each one's `quality` and with colour at half the resolution.

    The blocks start `shift` pixels above and to the left, as they do in a crop.
    """
    (height, width), (top, left) = images.shape[2:], shift
    padding = left, -(left + width) % (2 * _BLOCK), top, -(top + height) % (2 * _BLOCK)
    light, colour = (rgb_to_ycbcr(F.pad(images, padding, "replicate")) * 255 - 128).split((1, 2), 1)
    cosines, tables = _constants(images.device)
    scale = torch.where(quality < 50, 50 / quality, 2 - quality / 50).view(-1, 1, 1, 1, 1)

    def rounded(planes: Tensor, table: Tensor) -> Tensor:
        blocks = planes.unflatten(3, (-1, _BLOCK)).unflatten(2, (-1, _BLOCK)).transpose(3, 4).flatten(4)
        steps = (table * scale + 0.5).floor().clamp(1, 255)
        blocks = ((blocks @ cosines.T / steps).round() * steps @ cosines).unflatten(4, (_BLOCK, _BLOCK))
        return blocks.transpose(3, 4).reshape(planes.shape)

    colour = resample(rounded(F.avg_pool2d(colour, 2), tables[1]), light.shape[2:], "bilinear")
    planes = (torch.cat([rounded(light, tables[0]), colour], 1) + 128) / 255
    return ycbcr_to_rgb(planes[..., top : top + height, left : left + width])


@cache
def _constants(device: torch.device) -> tuple[Tensor, Tensor]:
    """The cosine transform of a flattened block, and the standard's tables, which are those of quality 50."""
    order = torch.arange(_BLOCK)
    cosines = F.normalize(torch.cos(torch.pi * order[:, None] * (order + 0.5) / _BLOCK))
    Image.new("RGB", (1, 1)).save(file := io.BytesIO(), "JPEG", quality=50)
    tables = list(Image.open(file).quantization.values())  # type: ignore[attr-defined]
    return torch.kron(cosines, cosines).to(device), torch.tensor(tables, device=device)
