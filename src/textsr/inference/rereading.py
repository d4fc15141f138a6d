"""Reading cut-out words briskly, and the hard ones again: wider, or flattened along the spotter's outline."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.crops import CROP_HEIGHT, brisk_width, reading_width, resized
from textsr.geometry.layout import chains
from textsr.geometry.outline import joined, measure
from textsr.inference.detection import glance
from textsr.inference.reading import NetworkReader
from textsr.inference.words import flatten_outlines
from textsr.results import Reading
from textsr.runtime.batching import by_width, device_of
from textsr.spotting.network import Spotter
from textsr.text.alphabet import plain

_DOUBTFUL, _UNREAD = 0.6, 0.3
"""Confidences below which a word is read again, and below which it is worth the spotter's time."""
_LONGEST_BENT = 2.4
"""Width over height. A longer crop leaves its text no room to bend."""
_VIEW, _FITTED = np.array([160, 96]), np.array([120, 60])
_LEAST_SPAN, _LEAST_LETTERS = 0.7, 0.8
"""Of a crop's longer side, and of its first reading. Less is only a part of the text, however well it reads."""


def read_crops(reader: NetworkReader, spotter: Callable[[], Spotter], images: Sequence[Image.Image]) -> list[Reading]:
    """A reading of each, the surer of two if the first is doubtful. The spotter is loaded only if it is needed."""
    readings = reader.images(images, _first_width)
    doubted = {
        index: image
        for index, (image, reading) in enumerate(zip(images, readings, strict=True))
        if reading.confidence < _DOUBTFUL and _first_width(image) < reading_width(image)
    }
    views = {index: resized(image, reading_width(image), CROP_HEIGHT) / 255 for index, image in doubted.items()}
    unread = [(index, image) for index, image in doubted.items() if readings[index].confidence < _UNREAD]
    if bent := [(index, image) for index, image in unread if image.width < _LONGEST_BENT * image.height]:
        network = spotter()
        flat = by_width(bent, lambda _: _VIEW[0], device_of(network), lambda some: _flattened(network, some))
        views |= {index: crop for (index, _), crops in zip(bent, flat, strict=True) for crop in crops}
    for index, reading in zip(views, reader.flattened(list(views.values())), strict=True):
        first = readings[index]
        whole = len(plain(reading.text)) >= _LEAST_LETTERS * len(plain(first.text))
        if whole and reading.confidence > first.confidence:
            readings[index] = reading
    return readings


def _first_width(image: Image.Image) -> int:
    return brisk_width(reading_width(image))


def _flattened(spotter: Spotter, crops: list[tuple[int, Image.Image]]) -> Iterator[list[Tensor]]:
    """For each crop, its text as the spotter outlines it, or nothing."""
    images = [image for _, image in crops]
    zooms = [min(_FITTED / image.size) for image in images]
    views, corners = zip(*map(_view, images, zooms), strict=True)
    for image, zoom, corner, found in zip(images, zooms, corners, glance(spotter, views), strict=True):
        lines = _lines([((outline - corner) / zoom).astype(np.float32) for outline, _ in found])
        whole = [outline for outline in lines if np.ptp(outline, axis=0).max() > _LEAST_SPAN * max(image.size)]
        yield flatten_outlines(image, sorted(whole, key=lambda outline: np.prod(measure(outline)))[-1:])


def _lines(outlines: list[np.ndarray]) -> list[np.ndarray]:
    """One outline for each run of words, or of a word's pieces: a crop is read whole."""
    if len(outlines) < 2:
        return outlines
    return [reduce(joined, (outlines[index] for index in linked)) for linked in chains(np.stack(outlines))]


def _view(image: Image.Image, zoom: float) -> tuple[Tensor, np.ndarray]:
    """The crop in the middle of a view, which its edges fill, and where its corner lies."""
    size = np.maximum(np.multiply(image.size, zoom).round().astype(int), 1)
    (left, top), (right, bottom) = corner, _ = (_VIEW - size) // 2, (_VIEW - size + 1) // 2
    pixels = np.asarray(image.resize(size.tolist(), Image.Resampling.BICUBIC))
    view = cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_REPLICATE)
    return torch.from_numpy(view).permute(2, 0, 1), corner
