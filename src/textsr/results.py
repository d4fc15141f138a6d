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

Box = tuple[int, int, int, int]


class Reading(NamedTuple):
    """The text of one crop. It is empty, with confidence 0, where there is none."""

    text: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    confidence: float
    """From 0 to 1: the chance that the word's letters and digits are right, and a number's sign and points."""
    polygon: np.ndarray = field(repr=False)
    """(14, 2) pixels (x, y), clockwise from where reading starts."""
    photo: Photo = field(repr=False)

    @property
    def box(self) -> Box:
        """The upright (left, top, right, bottom) round it."""
        return _box(self.polygon)

    @cached_property
    def crop(self) -> Image.Image:
        """The word flattened, at the photo's own resolution."""
        return to_image(cut_out(self.photo.image(), self.polygon, MARGIN))

    def to_dict(self) -> dict[str, Any]:
        return _described(self)


@dataclass(frozen=True, eq=False)
class Line:
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def box(self) -> Box:
        """The upright (left, top, right, bottom) round it."""
        return _box(np.concatenate([word.polygon for word in self.words]))


@dataclass(frozen=True, eq=False)
class Block:
    """A paragraph, or rows of a table."""

    lines: list[Line]

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def box(self) -> Box:
        """The upright (left, top, right, bottom) round it."""
        return _box(np.concatenate([word.polygon for word in self.words]))


@dataclass(frozen=True, eq=False)
class Page:
    """The words of one image, in reading order."""

    blocks: list[Block]
    angle: float
    """Degrees by which the text is turned anticlockwise, above -180 and up to 180."""
    photo: Photo = field(repr=False)

    @property
    def lines(self) -> list[Line]:
        return [line for block in self.blocks for line in block.lines]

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
        """Plain JSON types. Each word names its line and its block, from 0."""
        lines = [(number, line) for number, block in enumerate(self.blocks) for line in block.lines]
        words = [
            word.to_dict() | {"line": number, "block": block}
            for number, (block, line) in enumerate(lines)
            for word in line.words
        ]
        return {"image": self.source, "page": self.number, "size": list(self.size), "angle": self.angle, "words": words}

    def to_hocr(self) -> str:
        """An hOCR document of this page."""
        return "".join(hocr_document([self.to_dict()]))


@dataclass(frozen=True, eq=False)
class Track:
    """One word of a video, said once however long it is in view."""

    text: str
    confidence: float
    start: float
    end: float
    """The first and last frames that show it: in seconds or, for bare frames, by their numbers from 0."""
    time: float
    """Of the frame in which it was seen best."""
    polygon: np.ndarray = field(repr=False)
    """As a word's, in that frame."""
    crop: Image.Image = field(repr=False)
    """Its views, fused, flattened and enhanced."""

    @property
    def box(self) -> Box:
        """The upright (left, top, right, bottom) round it."""
        return _box(self.polygon)

    def to_dict(self) -> dict[str, Any]:
        times = {name: round(getattr(self, name), 3) for name in ("start", "end", "time")}
        return _described(self) | times


def _described(word: Word | Track) -> dict[str, Any]:
    polygon = word.polygon.astype(float).round(1).tolist()
    return {"text": word.text, "confidence": round(word.confidence, 4), "polygon": polygon}


def _box(points: np.ndarray) -> Box:
    (left, top), (right, bottom) = (
        np.floor(points.min(0)).astype(int).tolist(),
        np.ceil(points.max(0)).astype(int).tolist(),
    )
    return left, top, right, bottom
