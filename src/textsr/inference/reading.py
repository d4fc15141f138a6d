"""Reading crops, whichever way up they are."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.errors import InputError
from textsr.geometry.crops import CROP_HEIGHT, reading_width, resized
from textsr.io.pixels import to_image
from textsr.recognition.decoding import Piece, decode, decode_english, decode_words
from textsr.recognition.network import Recognizer
from textsr.results import Reading
from textsr.runtime.batching import by_width, device_of, stacked
from textsr.text.alphabet import plain

EngineCallable = Callable[[list[Image.Image]], Iterable[tuple[str, float]]]
WidthOf = Callable[[Image.Image], int]
Decoded = TypeVar("Decoded")
Decoder = Callable[[np.ndarray, str], Decoded]

UNSURE = 0.3
"""Below this confidence, a word is also read the other way up."""
_TURN_MARGIN = 0.25
_TALL = 1.5


class CropReader(Protocol):
    def flattened(self, crops: Sequence[Tensor]) -> list[Reading]:
        """Read (3, 32, width) crops in [0, 1]."""

    def images(self, images: Sequence[Image.Image]) -> list[Reading]:
        """Read cut-out words or lines of any size."""


class NetworkReader:
    def __init__(self, network: Recognizer, prefer_english: bool) -> None:
        self.network, self.prefer_english, self.device = network, prefer_english, device_of(network)
        self._decode: Decoder[Reading] = decode_english if prefer_english else decode

    def flattened(self, crops: Sequence[Tensor]) -> list[Reading]:
        return self._decoded(crops, self._decode)

    def word_by_word(self, lines: Sequence[Tensor]) -> list[list[Piece]]:
        return self._decoded(lines, partial(decode_words, prefer_english=self.prefer_english))

    def _decoded(self, crops: Sequence[Tensor], decoder: Decoder[Decoded]) -> list[Decoded]:
        return by_width(crops, lambda crop: crop.shape[2], self.device, lambda batch: self._read(batch, decoder))

    def _read(self, crops: Iterable[Tensor], decoder: Decoder[Decoded]) -> list[Decoded]:
        probabilities = self.network(stacked(crops, self.device)).softmax(-1).numpy(force=True)
        return [decoder(row, self.network.alphabet) for row in probabilities]

    def images(self, images: Sequence[Image.Image], width_of: WidthOf = reading_width) -> list[Reading]:
        readings = self._upright(images, width_of)
        retries = [
            (index, images[index].transpose(turn))
            for index, reading in enumerate(readings)
            for turn in _turns_to_try(images[index], reading)
        ]
        for (index, _), other in zip(retries, self._upright([image for _, image in retries], width_of), strict=True):
            if outreads(other, readings[index]):
                readings[index] = other
        return readings

    def _upright(self, images: Sequence[Image.Image], width_of: WidthOf) -> list[Reading]:
        def read(batch: list[Image.Image]) -> list[Reading]:
            return self._read((resized(image, width_of(image), CROP_HEIGHT) / 255 for image in batch), self._decode)

        return by_width(images, width_of, self.device, read)


class EngineReader:
    """Another OCR engine, as a callable."""

    def __init__(self, engine: EngineCallable) -> None:
        self.engine = engine

    def flattened(self, crops: Sequence[Tensor]) -> list[Reading]:
        return self.images([to_image(crop) for crop in crops])

    def images(self, images: Sequence[Image.Image]) -> list[Reading]:
        readings = [Reading(str(text), float(sure)) for text, sure in self.engine(list(images))] if images else []
        if len(readings) != len(images):
            raise InputError(f"the recognizer gave {len(readings)} readings for {len(images)} crops")
        return readings


def outreads(turned: Reading, original: Reading) -> bool:
    """Whether a word reads clearly better turned. One or two characters, such as 6 and 9, read well both ways."""
    short_and_legible = len(plain(turned.text)) < 3 and len(plain(original.text)) > 0
    return turned.confidence > original.confidence + _TURN_MARGIN * (2 if short_and_legible else 1)


def turn_crop(crop: Tensor) -> Tensor:
    return torch.flip(crop, (1, 2))


def _turns_to_try(image: Image.Image, reading: Reading) -> list[Image.Transpose]:
    if image.height > _TALL * image.width and reading.confidence < 0.9:
        return [Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_270]
    return [Image.Transpose.ROTATE_180] if reading.confidence < UNSURE else []
