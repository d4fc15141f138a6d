"""Cutting boxes of lines and phrases into words, by a recognizer's alignment, so that they can teach the spotter."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from textsr.data.records import DONT_CARE, Instance, SceneRecord
from textsr.errors import InputError
from textsr.geometry.crops import MARGIN
from textsr.geometry.outline import from_annotation, measure, section
from textsr.inference.detection import Region
from textsr.inference.engines import NetworkEngine, View, pixels_of
from textsr.recognition.alignment import align
from textsr.recognition.network import Recognizer
from textsr.runtime.batching import by_width
from textsr.text.alphabet import merging, spell, without

_BARE = without("case", "spaces", "accents")
_SPACE = 0.3
"""The chance above which a space is put into a label that records none."""
_PAD = 0.1
"""Text heights left between a word's ink and its end."""


def cut_into_words(page: SceneRecord, recognizer: Recognizer) -> list[Instance]:
    """A page's words. A box that cannot be aligned becomes one to ignore."""
    outlined, words = [], []
    for box in page.instances:
        try:
            outline = from_annotation(box.polygon, box.text)
        except InputError:
            continue
        if box.cared and box.text.strip() and spell(_BARE(box.text), recognizer.alphabet):
            outlined.append(Instance(outline, box.text))
        else:
            words.append(Instance(box.polygon, DONT_CARE))
    photo, engine = page.open(), NetworkEngine(recognizer)
    views = [View(photo, Region(box.polygon, 1.0)) for box in outlined]
    rows = by_width(views, View.width, engine.device, engine.probabilities)
    for box, view, row in zip(outlined, views, rows, strict=True):
        words += _words(
            box, pixels_of([view], torch.device("cpu"))[0], row, recognizer.alphabet, "spaces" in page.omitted
        )
    return words


def _words(box: Instance, crop: Tensor, probabilities: np.ndarray, alphabet: str, unspaced: bool) -> Iterator[Instance]:
    text = "".join(box.text.split())
    classes = [alphabet.index(character) + 1 for character in spell(_BARE(text), alphabet) or ""]
    if (steps := align(probabilities @ merging(alphabet, _BARE), classes)) is None:
        yield Instance(box.polygon, DONT_CARE)
        return
    cuts = np.cumsum([len(word) for word in box.text.split()])[:-1].tolist()
    if unspaced:
        spaces = probabilities[:, alphabet.index(" ") + 1]
        cuts = [
            index
            for index, (before, after) in enumerate(pairwise(steps), 1)
            if spaces[before : after + 1].max() > _SPACE and not _inside_a_number(text, index)
        ]
    length, height = measure(box.polygon)
    margin, ink = MARGIN * height / length, _ink(crop)
    columns = ((steps + 0.5) * len(ink) / len(probabilities)).astype(int)
    gaps = [_widest_gap(ink, columns[cut - 1], columns[cut]) for cut in cuts]
    edges = np.interp(np.ravel(gaps), (0, len(ink)), (-margin, 1 + margin)).reshape(-1, 2)
    edges += np.minimum(_PAD * height / length, np.diff(edges) / 4) * (1, -1)
    spans = np.concatenate([[0], edges.ravel(), [1]]).clip(0, 1).reshape(-1, 2)
    for (start, stop), span in zip(pairwise([0, *cuts, len(text)]), spans, strict=True):
        yield Instance(section(box.polygon, *span), text[start:stop])


def _inside_a_number(text: str, cut: int) -> bool:
    return any(text[mark] in ".," and text[mark - 1 : mark + 2 : 2].isdigit() for mark in (cut - 1, cut))


def _ink(crop: Tensor) -> np.ndarray:
    """Whether each column has part of a letter in it."""
    grey = crop.mean(0).numpy()[len(crop[0]) // 5 : -len(crop[0]) // 6]
    contrast = np.abs(grey - np.median(grey)).max(0)
    return contrast > 0.45 * np.quantile(contrast, 0.9)


def _widest_gap(ink: np.ndarray, start: int, stop: int) -> tuple[float, float]:
    """The longest run of clear columns between two; or their middle, if there is none."""
    runs = np.flatnonzero(np.diff(ink[start:stop], prepend=True, append=True)).reshape(-1, 2) + start
    return tuple(runs[np.diff(runs).argmax()]) if len(runs) else ((start + stop) / 2,) * 2
