"""From a photo's words to its `Page`."""

from dataclasses import replace

import numpy as np

from textsr.geometry.layout import arrange
from textsr.geometry.outline import box_round, measure
from textsr.inference.candidates import Candidate
from textsr.inference.engines import Engine
from textsr.inference.matching import matches
from textsr.inference.read import Upright
from textsr.io.images import Photo
from textsr.recognition.decoding import Constraint
from textsr.results import Block, Line, Page, Word


def make_page(photo: Photo, read: Upright, engine: Engine, constraint: Constraint | None, least: float) -> Page:
    """The words with a confidence of at least `least`, in reading order and in the photo's own pixels."""
    blocks, way = _arranged(wanted(read.words, engine, constraint, least))
    linear, shift = read.to_photo[:, :2], read.to_photo[:, 2]

    def placed(word: Candidate) -> Word:
        polygon = (word.outline @ linear.T + shift).clip(0, photo.size).astype(np.float32)
        return Word(word.piece.text, float(word.confidence), polygon, photo)

    x, y = linear @ way
    angle = 180 - (180 - round(float(np.degrees(np.arctan2(-y, x))), 1)) % 360
    return Page([Block([Line(list(map(placed, line))) for line in block]) for block in blocks], round(angle, 1), photo)


def wanted(words: list[Candidate], engine: Engine, constraint: Constraint | None, least: float) -> list[Candidate]:
    """The words, or the constraint's matches among them, that have a confidence of at least `least`."""
    if constraint is None:
        return [word for word in words if word.confidence >= least]
    in_order = [word for block in _arranged(words)[0] for line in block for word in line]
    return matches(in_order, engine, constraint, least)


def _arranged(words: list[Candidate]) -> tuple[list[list[list[Candidate]]], np.ndarray]:
    layout = arrange([word.outline for word in words], [any(map(str.isalpha, word.piece.text)) for word in words])
    return [[_with_initial([words[index] for index in line]) for line in block] for block in layout.blocks], layout.way


def _with_initial(line: list[Candidate]) -> list[Candidate]:
    """A dropped capital, which hangs from the top of its line, is part of the word that follows it."""
    if len(line) < 3 or len(line[0].piece.text) > 1 or not line[0].piece.text.isupper():
        return line
    initial, rest, half = *line[:2], len(line[0].outline) // 2
    height, corner = measure(rest.outline)[1], rest.outline[0]
    drop = np.hypot(*(initial.outline[half] - rest.outline[-1]))
    if drop < 0.6 * height or np.hypot(*(initial.outline[half - 1] - corner)) > height:
        return line
    if measure(initial.outline)[1] < 1.6 * height or not rest.piece.text[0].islower():
        return line
    points = np.concatenate([initial.outline, rest.outline])
    whole = rest.piece._replace(text=initial.piece.text + rest.piece.text)
    box, confidence = box_round(points, half), min(initial.confidence, rest.confidence)
    return [replace(rest, piece=whole, outline=box, confidence=confidence), *line[2:]]
