"""From a photo's words to its `Page`."""

from dataclasses import replace

import numpy as np

from textsr.geometry.layout import arrange
from textsr.geometry.outline import box_round
from textsr.inference.candidates import Candidate
from textsr.inference.engines import Engine
from textsr.inference.matching import matches
from textsr.inference.read import Upright
from textsr.io.images import Photo
from textsr.recognition.decoding import Constraint
from textsr.results import Block, Line, Page, Word


def make_page(photo: Photo, read: Upright, engine: Engine, constraint: Constraint | None, least: float) -> Page:
    """The words with a confidence of at least `least`, in reading order and in the photo's own pixels."""
    agreed = engine.decoder.in_agreement([word.piece for word in read.words])
    words = [replace(word, piece=piece) for word, piece in zip(read.words, agreed, strict=True)]
    blocks, way = _arranged(wanted(_with_initials(words), engine, constraint, least))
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
    return [[[words[index] for index in line] for line in block] for block in layout.blocks], layout.way


def _with_initials(words: list[Candidate]) -> list[Candidate]:
    """A dropped capital hangs from the top of its line, beside the next ones. It is part of the word after it."""
    if len(words) < 4:
        return words
    boxes = np.array([(*word.outline.min(0), *word.outline.max(0)) for word in words])
    heights, middles, kept = boxes[:, 3] - boxes[:, 1], boxes[:, 1::2].mean(1), dict(enumerate(words))
    for index, initial in enumerate(words):
        if len(initial.piece.text) > 1 or not initial.piece.text.isalpha():
            continue
        left, top, right, bottom = boxes[index]
        beside = (np.abs(boxes[:, 0] - right) < 1.5 * heights) & (1.6 * heights < bottom - top)
        rows = np.flatnonzero(beside & (top < middles) & (middles < bottom))
        if len(rows) < 2 or np.ptp(middles[rows]) < 0.7 * heights[rows].min():
            continue
        rest = words[follower := int(rows[(boxes[rows, 0] / 4 + middles[rows]).argmin()])]
        if rest.piece.text[0].islower() and {index, follower} <= kept.keys():
            whole = rest.piece._replace(text=initial.piece.text.upper() + rest.piece.text, steps=None)
            outline = box_round(np.array([(left, boxes[follower, 1]), boxes[follower, 2:]]), len(rest.outline) // 2)
            kept[follower] = replace(rest, piece=whole, outline=outline)
            del kept[index]
    return list(kept.values())
