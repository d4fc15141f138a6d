"""What reading returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from textsr.geometry.crops import MARGIN, cut_out
from textsr.io.images import Photo
from textsr.io.pixels import to_image
from textsr.output.drawing import draw_words
from textsr.output.hocr import hocr_document


class Reading(NamedTuple):
    """The text of one crop. It is empty, with confidence 0, where there is none."""

    text: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    confidence: float
    """From 0 to 1: about the chance that the word's letters and digits are right."""
    polygon: np.ndarray = field(repr=False)
    """(14, 2) pixels (x, y), clockwise from where reading starts."""
    photo: Photo = field(repr=False)

    @cached_property
    def crop(self) -> Image.Image:
        """The word flattened, at the photo's own resolution."""
        return to_image(cut_out(self.photo.image(), self.polygon, MARGIN))

    def to_dict(self) -> dict[str, Any]:
        polygon = self.polygon.astype(float).round(1).tolist()
        return {"text": self.text, "confidence": round(self.confidence, 4), "polygon": polygon}


@dataclass(frozen=True, eq=False)
class Line:
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True, eq=False)
class Page:
    """The words of one image, in reading order."""

    lines: list[Line]
    photo: Photo = field(repr=False)

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) as a viewer shows the image."""
        return self.photo.size

    @property
    def source(self) -> str | None:
        """The path, if the image came from a file."""
        return self.photo.source

    @property
    def number(self) -> int:
        """Which page of its file this is, from 1."""
        return self.photo.number

    def draw(self) -> Image.Image:
        """The image with each word's outline and text."""
        return draw_words(self.photo.image(), [(word.polygon, word.text) for word in self.words])

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON types. Each word names its line, from 0."""
        words = [word.to_dict() | {"line": index} for index, line in enumerate(self.lines) for word in line.words]
        return {"image": self.source, "page": self.number, "size": list(self.size), "words": words}

    def to_hocr(self) -> str:
        """An hOCR document of this page."""
        return "".join(hocr_document([self.to_dict()]))
