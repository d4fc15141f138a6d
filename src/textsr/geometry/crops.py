"""Crops of words: cutting them out, and the size at which they are read."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.errors import InputError
from textsr.geometry.outline import measure
from textsr.geometry.spline import flatten, widen
from textsr.io.images import ImageSource, label, load_image
from textsr.io.pixels import padded, to_tensor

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
    wide = widen(torch.from_numpy(outline), margin).numpy()
    length, height = (max(round(extent), 1) for extent in measure(wide))
    return _flattened([image], wide[None], size or (height, length), None)[0]


def cut_outs(
    places: Sequence[tuple[Image.Image, np.ndarray]], margin: float, size: tuple[int, int], device: torch.device
) -> Tensor:
    """As `cut_out`, for outlines in any images: one batch, sampled on the device."""
    images, outlines = zip(*places, strict=True)
    return _flattened(images, widen(torch.from_numpy(np.stack(outlines)), margin).numpy(), size, device)


def _flattened(
    images: Sequence[Image.Image], outlines: np.ndarray, size: tuple[int, int], device: torch.device | None
) -> Tensor:
    parts, local = [], []
    for image, outline in zip(images, outlines, strict=True):
        box = bounds(image, outline)
        shrink = max(round(measure(outline)[1]) // (2 * size[0]), 1)  # averaging a large word as bytes is far quicker
        parts.append(np.asarray(image.reduce(shrink, box) if shrink > 1 else image.crop(box)))
        local.append((outline - box[:2]) / shrink)
    largest = np.max([part.shape[:2] for part in parts], 0)
    pixels = torch.from_numpy(np.stack([padded(part, largest - part.shape[:2]) for part in parts]))
    sources = pixels.to(device).permute(0, 3, 1, 2).float().div_(255)
    crops = flatten(sources, torch.from_numpy(np.stack(local)).to(sources), [size] * len(parts))
    return torch.stack(crops).clamp_(0, 1).contiguous(memory_format=torch.channels_last)


def bounds(image: Image.Image, outline: np.ndarray) -> tuple[int, int, int, int]:
    """The part of an image that flattening an outline needs."""
    turns = np.diff(outline.reshape(2, -1, 2), 2, axis=1)
    slack = 3 + measure(outline)[1] / 8 + np.abs(turns).max(initial=0)  # the spline bulges between its points
    corner = np.floor(outline.min(0) - slack).clip(0, np.subtract(image.size, 1))
    far_corner = np.ceil(outline.max(0) + slack).clip(corner + 1, image.size)
    (left, top), (right, bottom) = corner.astype(int).tolist(), far_corner.astype(int).tolist()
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
