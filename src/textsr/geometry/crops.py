"""The size at which a word is read."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.outline import measure
from textsr.geometry.spline import flatten, widen
from textsr.images import to_tensor

CROP_HEIGHT = 32
WIDTH_STEP = 16
"""Widths are multiples of this, so that crops share batches without padding."""


def crop_width(aspect: float) -> int:
    """The width for text `aspect` times as long as it is high. Short words are stretched, and none is squeezed."""
    width = max(CROP_HEIGHT * aspect, 40 + 24 * aspect)
    return WIDTH_STEP * round(width / WIDTH_STEP)


def resized(image: Image.Image, width: int, height: int) -> Tensor:
    """(3, height, width) bytes."""
    return to_tensor(image.resize((width, height), Image.Resampling.BICUBIC))


def cut_out(image: Image.Image, outline: np.ndarray, margin: float = 0.0) -> Tensor:
    """One outline, flattened at the image's own resolution, as (3, height, width) in [0, 1]."""
    wide = widen(torch.from_numpy(outline), margin)
    length, height = (max(round(extent), 1) for extent in measure(wide.numpy()))
    # Only the word's surroundings become floats. The spline bulges a little between points, hence the slack.
    slack = 2 + (height + length / 6) / 2
    corner = (wide.amin(0) - slack).floor().clamp(torch.zeros(2), torch.tensor(image.size) - 1)
    far_corner = (wide.amax(0) + slack).ceil().clamp(corner + 1, torch.tensor(image.size))
    patch = to_tensor(image.crop((*corner.tolist(), *far_corner.tolist()))) / 255
    return flatten(patch, (wide - corner)[None], [(height, length)])[0].clamp(0, 1)
