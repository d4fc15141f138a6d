"""From outlines to words: flatten, read, and settle which way up each one is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.crops import CROP_HEIGHT, MARGIN, crop_width, surroundings
from textsr.geometry.outline import heading, measure, section, turn_over
from textsr.geometry.spline import flatten, widen
from textsr.inference.detection import Detection
from textsr.inference.reading import UNSURE, CropReader, outreads, turn_crop
from textsr.results import Reading
from textsr.text.alphabet import plain

_LEGIBLE_HEIGHT = 28
_LONG_WORD = 8
_SURELY_TEXT = 0.92
"""A fainter region that cannot be read is blur or clutter far more often than an upside-down word."""


@dataclass(eq=False)
class Candidate:
    outline: np.ndarray
    score: float
    crop: Tensor
    reading: Reading = Reading("", 0.0)  # noqa: RUF009 (immutable)
    turned_reading: Reading | None = None

    def chance_of_text(self) -> float:
        """Clutter reads as a letter or two far more often than as a long word, so a short one needs a surer region."""
        return self.score ** max(_LONG_WORD / max(len(plain(self.reading.text)), 1), 1)

    def turn(self) -> None:
        assert self.turned_reading is not None
        self.outline, self.crop = turn_over(self.outline), turn_crop(self.crop)
        self.reading, self.turned_reading = self.turned_reading, self.reading


def flatten_outlines(photo: Image.Image, outlines: Sequence[np.ndarray]) -> list[Tensor]:
    """Crops at the reading size. Each is cut from its own surroundings, since a whole photo is slow to make floats."""
    if not outlines:
        return []
    wide = widen(torch.from_numpy(np.stack(outlines)), MARGIN)
    sizes = [(CROP_HEIGHT, crop_width(length / max(height, 1))) for length, height in map(measure, wide.numpy())]
    return [
        flatten(*surroundings(photo, outline[None]), [size])[0].clamp_(0, 1)
        for outline, size in zip(wide, sizes, strict=True)
    ]


def flatten_words(photo: Image.Image, detections: Sequence[Detection], as_read: bool = False) -> list[Candidate]:
    """`as_read` keeps a spotter's own readings."""
    crops = flatten_outlines(photo, [found.outline for found in detections])
    return [
        Candidate(found.outline, float(found.score), crop, *((as_read and found.readings) or ()))
        for found, crop in zip(detections, crops, strict=True)
    ]


def read_as_outlined(reader: CropReader, words: Sequence[Candidate]) -> None:
    for word, reading in zip(words, reader.flattened([word.crop for word in words]), strict=True):
        word.reading = reading


def read_words(reader: CropReader, photos: Sequence[list[Candidate]]) -> None:
    """Fill in the readings of several photos' words, which share batches, and turn those that were upside down."""
    read_as_outlined(reader, [word for photo in photos for word in photo if word.turned_reading is None])

    # The spotter's head and tail are weak evidence, so the recognizer decides wherever it is unsure.
    doubted = [word for photo in photos for word in _doubted(photo)]
    _read_turned(reader, doubted + [word for photo in photos for word in _against_the_flow(photo)])
    for word in doubted:
        if word.turned_reading and outreads(word.turned_reading, word.reading):
            word.turn()

    # A word that reads well both ways, such as 6 or NO, follows its photo's other words.
    contrary = [word for photo in photos for word in _against_the_flow(photo)]
    _read_turned(reader, contrary)
    for word in contrary:
        if word.turned_reading and not outreads(word.reading, word.turned_reading):
            word.turn()


def split_at_spaces(word: Candidate) -> list[Candidate]:
    """Where the spotter ran words together, cut the outline at the emptiest place near each space that was read."""
    texts = word.reading.text.split()
    if len(texts) < 2:
        return [word]
    edges = np.abs(np.gradient(word.crop.numpy(), axis=(1, 2))).sum((0, 1, 2))
    busyness = np.convolve(edges / (edges.mean() + 1e-6), np.ones(5) / 5, "same")
    places, characters = np.linspace(0, 1, len(busyness)), len(" ".join(texts))
    spaces = (np.cumsum([len(text) + 1 for text in texts[:-1]]) - 0.5) / characters
    cuts = [0.0]
    for space in spaces:
        nearest = places[(busyness + 0.3 * (characters * (places - space)) ** 2).argmin()]
        cuts.append(max(nearest, cuts[-1] + 0.1 / characters))
    return [
        Candidate(section(word.outline, start, stop), word.score, word.crop, Reading(text, word.reading.confidence))
        for text, start, stop in zip(texts, cuts, [*cuts[1:], 1.0], strict=True)
    ]


def _read_turned(reader: CropReader, words: Sequence[Candidate]) -> None:
    words = [word for word in dict.fromkeys(words) if word.turned_reading is None]
    for word, reading in zip(words, reader.flattened([turn_crop(word.crop) for word in words]), strict=True):
        word.turned_reading = reading


def _doubted(words: Sequence[Candidate]) -> list[Candidate]:
    """Unread words. Among words that read well as spotted, a small unread one is far likelier blurred than turned."""
    settled = sum(word.reading.confidence > 0.8 and len(word.reading.text) > 2 for word in words) > len(words) / 4
    unread = [word for word in words if word.reading.confidence < UNSURE and word.score > _SURELY_TEXT]
    return [
        word for word in unread if not settled or measure(word.outline)[1] > _LEGIBLE_HEIGHT or not word.reading.text
    ]


def _against_the_flow(words: Sequence[Candidate]) -> list[Candidate]:
    """Words that run against the sure, long ones or, if there are none, from right to left."""
    flow = np.array([1.0, 0.0])
    for word in words:
        flow += heading(word.outline) * word.reading.confidence**2 * max(len(plain(word.reading.text)) - 2, 0)
    return [word for word in words if heading(word.outline) @ flow < -0.5 * np.hypot(*flow)]
