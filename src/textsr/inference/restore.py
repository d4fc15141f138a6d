"""A whole photo at twice the size, with each word's inferred detail laid back along its outline."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.crops import cut_out, surroundings
from textsr.geometry.outline import measure
from textsr.geometry.spline import pixel_centres, unflatten, widen
from textsr.inference.enhance import CropEnhancer
from textsr.io.pixels import doubled, to_image
from textsr.runtime.sequences import chunks

_MARGIN = 0.15
"""Text heights around each word, over which its detail fades out."""
_TALLEST = 160
"""Pixels. Taller words have nothing to gain from a network that sees them 16 high."""
_WORDS_AT_ONCE = 64


def restore(enhancer: CropEnhancer, photo: Image.Image, outlines: Sequence[np.ndarray]) -> Image.Image:
    """Only differences from the bicubic double are added, and they fade to nothing, so there is no seam."""
    restored = doubled(photo)
    outlines = [outline for outline in outlines if measure(outline)[1] <= _TALLEST]
    for some in chunks(outlines, _WORDS_AT_ONCE):
        details = enhancer.details([cut_out(photo, outline, _MARGIN) for outline in some])
        for outline, detail in zip(some, details, strict=True):
            if detail.abs().max() < 0.5 / 255:  # a sharp word
                continue
            wide = 2 * widen(torch.from_numpy(outline), _MARGIN)[None]
            patch, local = surroundings(restored, wide)
            patch += unflatten(detail * _fade(*detail.shape[1:]), local[0], patch.shape[1:])
            left, top = (wide - local)[0, 0].round().int().tolist()
            restored.paste(to_image(patch), (left, top))
    return restored


def _fade(height: int, width: int) -> Tensor:
    """1 over the word, falling to 0 across the margin."""
    margin = height * _MARGIN / (1 + 2 * _MARGIN)
    down, across = (((1 - pixel_centres(count).abs()) * count / 2 / margin).clamp(max=1) for count in (height, width))
    return down[:, None] * across
