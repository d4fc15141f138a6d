"""Crops of words: cutting them out, and the size at which they are read."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.errors import InputError
from textsr.geometry.outline import measure
from textsr.geometry.spline import flatten, widen
from textsr.io.images import ImageSource, label, load_image
from textsr.io.pixels import to_tensor

CROP_HEIGHT = 32
MARGIN = 0.14
"""Text heights added around a spotted outline before it is read."""
MAX_ASPECT = 1000
"""A line of about 2,000 characters."""


def crop_width(aspect: float) -> int:
    """The width for text `aspect` times as long as it is high. Short words are stretched, and none is squeezed.

    There are few widths, so that even one photo's words share batches without padding.
    """
    for width, longest in ((64, 1.3), (96, 2.9), (128, 4.4)):
        if aspect <= longest:
            return width
    return 64 * max(round(CROP_HEIGHT * aspect / 64 + 0.25), 3)


def brisk_width(width: int) -> int:
    """A word's `crop_width`, less the stretch that only a hard word needs. A line keeps its own."""
    return width * 3 // 4 if width <= 192 else width


def reading_width(crop: Image.Image | Tensor) -> int:
    width, height = crop.size if isinstance(crop, Image.Image) else crop.shape[:0:-1]
    return crop_width(width / height)


def resized(image: Image.Image, width: int, height: int) -> Tensor:
    """(3, height, width) bytes."""
    return to_tensor(image.resize((width, height), Image.Resampling.BICUBIC))


def cut_out(
    image: Image.Image, outline: np.ndarray, margin: float = 0.0, size: tuple[int, int] | None = None
) -> Tensor:
    """One outline, flattened to (3, height, width) in [0, 1]: by default at the image's own resolution."""
    wide = widen(torch.from_numpy(outline), margin)
    length, height = (max(round(extent), 1) for extent in measure(wide.numpy()))
    return flatten(*surroundings(image, wide[None]), [size or (height, length)])[0].clamp_(0, 1)


def surroundings(image: Image.Image, outlines: Tensor) -> tuple[Tensor, Tensor]:
    """The part of an image that (words, points, 2) outlines need, as floats, and the outlines within that part."""
    box = bounds(image, outlines)
    return to_tensor(image.crop(box)).float().div_(255), outlines - torch.tensor(box[:2])


def bounds(image: Image.Image, outlines: Tensor) -> tuple[int, int, int, int]:
    """The box of that part."""
    slack = 3 + (outlines - outlines.roll(1, 1)).norm(dim=2).max() / 2  # the spline bulges between its points
    size = torch.tensor(image.size)
    corner = (outlines.amin((0, 1)) - slack).floor().clamp(torch.zeros(2), size - 1)
    far_corner = (outlines.amax((0, 1)) + slack).ceil().clamp(corner + 1, size)
    (left, top), (right, bottom) = corner.int().tolist(), far_corner.int().tolist()
    return left, top, right, bottom


def load_crop(source: ImageSource) -> Image.Image:
    """A cut-out word or line."""
    return as_crop(load_image(source), source)


def as_crop(image: Image.Image, source: ImageSource) -> Image.Image:
    if max(image.size) > MAX_ASPECT * min(image.size):
        raise InputError(
            f"{label(source)}: {image.width}x{image.height} is over the limit of {MAX_ASPECT}:1 for a line"
        )
    return image
