"""Recognizers that judge an enhancer's output. A gain counts only if it is read by one that the enhancer never met."""

from collections.abc import Callable, Sequence

from PIL import Image

from textsr.reader import Reader

Judge = Callable[[Sequence[Image.Image]], list[str]]


def load_judge(name: str) -> Judge:
    """`ppocr`, or any stored recognizer."""
    reader = Reader(recognizer=name)
    return lambda crops: [reading.text for reading in reader.recognize(list(crops))]
