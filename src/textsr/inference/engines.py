"""What reads crops: a recognizer of ours, a spotter's own head, or another OCR engine."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.errors import InputError
from textsr.geometry.crops import (
    CROP_HEIGHT,
    MARGIN,
    brisk_width,
    crop_width,
    cut_out,
    cut_outs,
    reading_width,
    resized,
)
from textsr.geometry.outline import measure
from textsr.inference.detection import Region
from textsr.io.pixels import to_image
from textsr.recognition.decoding import Decoder, Piece
from textsr.recognition.network import Recognizer
from textsr.recognition.score import Score
from textsr.results import Reading
from textsr.runtime.batching import by_width, device_of, stacked
from textsr.text.language import Language, load_language

EngineCallable = Callable[[list[Image.Image]], Iterable[tuple[str, float]]]
PEER = "ppocr"
_TELEMETRY_OFF = "ORT_DISABLE_TELEMETRY"


class View(NamedTuple):
    """Something to read: a region of a photo, or a whole crop."""

    image: Image.Image
    region: Region | None = None
    brisk: bool = False
    """Narrower than usual, which is quicker, and enough for all but hard words."""

    def width(self) -> int:
        if self.region is None:
            return brisk_width(reading_width(self.image)) if self.brisk else reading_width(self.image)
        length, height = measure(self.region.outline)
        return crop_width((length / max(height, 1) + 2 * MARGIN) / (1 + 2 * MARGIN))

    def gaps(self) -> list[float]:
        """Where one of a line's members ends and the next begins, as shares of the view's width."""
        if self.region is None or len(self.region.members) < 2:
            return []
        length, height = measure(self.region.outline)
        spans, margin = self.region.member_spans(), MARGIN * height / max(length, 1)
        return (((spans[:-1, 1] + spans[1:, 0]) / 2 + margin) / (1 + 2 * margin)).tolist()

    def picture(self) -> Image.Image:
        """At the photo's own resolution."""
        return self.image if self.region is None else to_image(cut_out(self.image, self.region.outline, MARGIN))


def pixels_of(views: Sequence[View], device: torch.device) -> Tensor:
    """Views of one width, as a (views, 3, 32, width) batch in [0, 1]."""
    width, is_whole = views[0].width(), [view.region is None for view in views]
    batch = torch.empty(len(views), 3, CROP_HEIGHT, width, device=device, memory_format=torch.channels_last)
    if whole := [resized(view.image, width, CROP_HEIGHT) for view in compress(views, is_whole)]:
        batch[np.flatnonzero(is_whole)] = stacked(whole, device) / 255
    if places := [(view.image, view.region.outline) for view in views if view.region]:
        batch[np.flatnonzero(np.logical_not(is_whole))] = cut_outs(places, MARGIN, (CROP_HEIGHT, width), device)
    return batch


class Engine:
    """This base takes the readings that a spotter's own head gave its regions."""

    reads_lines = False
    overhang = 0.0
    """Text heights by which a line is prolonged, for an engine that tells where its words lie."""
    score = Score()
    decoder = Decoder("", Language([]))

    def read(self, views: Sequence[View]) -> list[list[Piece]]:
        """The words of each view."""
        own = (view.region.readings if view.region else None for view in views)
        return [_pieces(readings[0]) if readings else [] for readings in own]


class NetworkEngine(Engine):
    overhang = 0.8

    def __init__(self, network: Recognizer, language: Language | None = None) -> None:
        self.network, self.device = network, device_of(network)
        self.reads_lines, self.score = network.abilities.get("lines", False), Score(network.abilities.get("score"))
        self.decoder = Decoder(network.alphabet, language or load_language(network.abilities.get("language", "none")))

    def probabilities(self, views: Sequence[View]) -> np.ndarray:
        """For views of one width."""
        return self.network(pixels_of(views, self.device)).softmax(-1).numpy(force=True)

    def read(self, views: Sequence[View]) -> list[list[Piece]]:
        def words(some: list[View]) -> Iterator[list[Piece]]:
            return map(self.decoder.words, self.probabilities(some), map(View.gaps, some))

        return by_width(views, View.width, self.device, words)


class OtherEngine(Engine):
    """A callable from pictures to (text, confidence). Its text is taken as it is."""

    def __init__(self, engine: EngineCallable, reads_lines: bool = False) -> None:
        self.engine, self.reads_lines = engine, reads_lines

    def read(self, views: Sequence[View]) -> list[list[Piece]]:
        return [_pieces(reading) for reading in self.readings([view.picture() for view in views])]

    def readings(self, crops: list[Image.Image]) -> list[Reading]:
        answers = self.engine(crops) if crops else []
        if not isinstance(answers, Iterable):
            raise InputError(f"the recognizer must give a list of (text, confidence), not {answers!r}")
        if len(readings := list(map(_checked, answers))) != len(crops):
            raise InputError(f"the recognizer gave {len(readings)} readings for {len(crops)} crops")
        return readings


def _checked(answer: Any) -> Reading:
    if not isinstance(answer, tuple | list) or len(answer) != 2 or not isinstance(answer[0], str):
        raise InputError(f'the recognizer must give (text, confidence) for each crop, with "" for none, not {answer!r}')
    text, confidence = answer[0], answer[1].item() if isinstance(answer[1], Tensor) else answer[1]
    if not isinstance(confidence, Real) or not 0 <= float(confidence) <= 1:
        raise InputError(f"the recognizer must give a confidence between 0 and 1, not {confidence!r}")
    return Reading(unicodedata.normalize("NFC", text), float(confidence))


def _pieces(reading: Reading) -> list[Piece]:
    """With no probabilities to go by, characters are taken to be evenly spread."""
    words = reading.text.split()
    ends = np.cumsum([len(word) + 1 for word in words]).tolist()
    return [
        Piece(word, reading.confidence, (end - len(word)) / (ends[-1] + 1), (end - 1) / (ends[-1] + 1))
        for word, end in zip(words, ends, strict=True)
    ]


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """ONNX Runtime reads this switch as it starts. The caller's environment is then as it was."""
    was_unset = _TELEMETRY_OFF not in os.environ
    os.environ.setdefault(_TELEMETRY_OFF, "1")
    try:
        yield
    finally:
        if was_unset:
            del os.environ[_TELEMETRY_OFF]


def peer_engine() -> EngineCallable:
    """The recognizer of RapidOCR, with the PP-OCRv6 small models that its package carries."""
    with _without_telemetry():
        try:
            import onnxruntime  # noqa: F401 (RapidOCR would miss it only later)
            from rapidocr import RapidOCR
        except ImportError as error:
            raise InputError("PP-OCRv6 needs the `peer` extra: pip install rapidocr onnxruntime") from error
        threads = {"EngineConfig.onnxruntime.intra_op_num_threads": torch.get_num_threads()}
        engine = RapidOCR(params={"Global.log_level": "error", **threads})
        engine.recognize_txt([np.zeros((8, 8, 3), np.uint8)])  # the runtime starts with its first session

    def read(crops: list[Image.Image]) -> Iterable[tuple[str, float]]:
        result = engine.recognize_txt([np.ascontiguousarray(np.asarray(crop)[..., ::-1]) for crop in crops])
        return zip(result.txts or (), result.scores, strict=True)

    return read
