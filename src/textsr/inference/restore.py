"""A whole photo at twice the size, with each word's inferred detail laid back along its outline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.crops import CROP_HEIGHT, bounds, crop_width
from textsr.geometry.outline import measure
from textsr.geometry.spline import flatten, pixel_centres, unflatten, widen
from textsr.inference.enhance import Box, Enhancement, add
from textsr.io.pixels import to_tensor
from textsr.layers import resample
from textsr.runtime.sequences import chunks
from textsr.sr.network import Views

_MARGIN = 0.15
"""Text heights around each word, over which its detail fades out."""
_WORDS_AT_ONCE = 64


class _Word(NamedTuple):
    """A word in a copy of its surroundings, which is small however large the word is."""

    views: Views
    outline: Tensor
    size: tuple[int, int]
    box: Box
    """Of those surroundings, in the doubled photo."""


def restore(enhancement: Enhancement, photo: Image.Image, outlines: Sequence[np.ndarray]) -> Image.Image:
    """Only differences are added to the restored picture, and they fade to nothing, so there is no seam."""
    restored = enhancement.picture(photo)
    for some in chunks(outlines, _WORDS_AT_ONCE):
        words = [_cut(photo, restored, widen(torch.from_numpy(outline), _MARGIN)) for outline in some]
        heights = [(1 + 2 * _MARGIN) * measure(outline)[1] for outline in some]
        for word, detail in zip(words, enhancement.details([word.views for word in words], heights), strict=True):
            add(restored, unflatten(detail * _fade(*detail.shape[1:]), word.outline, word.size[::-1]), word.box)
    return restored


def _cut(photo: Image.Image, restored: Image.Image, outline: Tensor) -> _Word:
    (length, height), box = measure(outline.numpy()), bounds(photo, outline.numpy())
    doubled_box, extent = (
        (2 * box[0], 2 * box[1], 2 * box[2], 2 * box[3]),
        torch.tensor(box[2:]) - torch.tensor(box[:2]),
    )
    width, rows = (extent * min(2, CROP_HEIGHT / height)).ceil().int().tolist()
    both = (
        image.resize((width, rows), Image.Resampling.BICUBIC, own)
        for image, own in ((photo, box), (restored, doubled_box))
    )
    local = (outline - torch.tensor(box[:2])) * torch.tensor([width, rows]) / extent
    size = CROP_HEIGHT, crop_width(length / height)
    plain, made = flatten(torch.cat(list(map(to_tensor, both))) / 255, local[None], [size])[0].clamp_(0, 1).chunk(2)
    low = resample(plain[None], (size[0] // 2, size[1] // 2), "bicubic")[0].clamp_(0, 1)
    return _Word(Views(low, plain, made), local, (width, rows), doubled_box)


def _fade(height: int, width: int) -> Tensor:
    """1 over the word, falling to 0 across the margin."""
    margin = height * _MARGIN / (1 + 2 * _MARGIN)
    down, across = (((1 - pixel_centres(count).abs()) * count / 2 / margin).clamp(max=1) for count in (height, width))
    return down[:, None] * across
