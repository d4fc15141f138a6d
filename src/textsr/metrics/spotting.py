"""Scores for words found in scenes. `update` takes one image's found and true words; counts add up over images."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import shapely
import torch
from torch import Tensor
from torchmetrics import Metric

from textsr.data.records import DONT_CARE, Instance
from textsr.geometry.polygons import shapes, shared_areas
from textsr.text.alphabet import plain

TextRule = Literal["plain", "end-to-end", "word-spotting"]
_SPECIAL = "!?.:,*\"()·[]/'"
_WORD_LETTERS = ((0x41, 0x5A), (0x61, 0x7A), (0x2D, 0x2D), (0xC0, 0x1BF), (0x1C4, 0x27F), (0x386, 0x3FF))


def word_shapes(words: Sequence[Instance]) -> np.ndarray:
    return shapes([word.polygon for word in words])


def without_ignored(found: Sequence[Instance], truth: Sequence[Instance], share: float = 0.5) -> list[Instance]:
    """The found words that do not lie more than `share` inside any one don't-care region."""
    own = word_shapes(found)
    covered = shared_areas(own, word_shapes([word for word in truth if not word.cared])).max(1, initial=0)
    return [word for word, hidden in zip(found, covered > share * shapely.area(own), strict=True) if not hidden]


def matches(found: Sequence[Instance], truth: Sequence[Instance], iou: float = 0.5) -> dict[int, int]:
    """By the index of a true word, that of the first free detection whose IoU with it is above `iou`."""
    found_shapes, true_shapes = word_shapes(found), word_shapes(truth)
    shared = shared_areas(true_shapes, found_shapes)
    fits = shared > iou * (shapely.area(true_shapes)[:, None] + shapely.area(found_shapes) - shared)
    matched = {}
    for index, candidates in enumerate(fits):
        if candidates.any():
            matched[index] = int(candidates.argmax())
            fits[:, matched[index]] = False
    return matched


class FScore(Metric):
    """Recall, precision and F from credits summed over the data set."""

    higher_is_better = True
    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("counts", torch.zeros(4), dist_reduce_fx="sum")

    def credit(self, recall: float, cared: int, precision: float, kept: int) -> None:
        self.counts += self.counts.new_tensor([recall, cared, precision, kept])

    def compute(self) -> dict[str, Tensor]:
        recall, precision = self.counts[::2] / self.counts[1::2].clamp(min=1)
        f = 2 * recall * precision / (recall + precision).clamp(min=1e-12)
        return {"recall": recall, "precision": precision, "f": f}


class DetectionScore(FScore):
    """ICDAR 2015's protocol: each true word, in order, takes the first free detection with IoU above `iou`.

    As in Text Perceptron's own scorer, `iou` is also the share of a detection that a don't-care region may cover.
    """

    def __init__(self, iou: float = 0.5) -> None:
        super().__init__()
        self.iou = iou

    def is_right(self, found: str, truth: str) -> bool:
        return True

    def update(self, found: Sequence[Instance], truth: Sequence[Instance]) -> None:
        kept, cared = without_ignored(found, truth, self.iou), [word for word in truth if word.cared]
        matched = matches(kept, cared, self.iou).items()
        right = sum(self.is_right(kept[match].text, cared[word].text) for word, match in matched)
        self.credit(right, len(cared), right, len(kept))


class EndToEndScore(DetectionScore):
    """Outlines are matched first; a match then counts only if its text is right by `rule`.

    - `plain`: equal in lower case, letters and digits only.
    - `end-to-end`: ICDAR's. Case is ignored, and the truth may lose one punctuation mark at each end.
    - `word-spotting`: ICDAR's. Only dictionary-like words of three letters or more are cared for.
    """

    def __init__(self, rule: TextRule = "plain", iou: float = 0.5) -> None:
        super().__init__(iou)
        self.rule = rule

    def is_right(self, found: str, truth: str) -> bool:
        if self.rule == "plain":
            return plain(found) == plain(truth)
        starts = {0, int(truth[:1] in _SPECIAL)}
        stops = {len(truth), len(truth) - (truth[-1:] in _SPECIAL)}
        return found.upper() in {truth[start:stop].upper() for start in starts for stop in stops}

    def update(self, found: Sequence[Instance], truth: Sequence[Instance]) -> None:
        if self.rule == "word-spotting":
            truth = [Instance(word.polygon, _dictionary_form(word.text)) for word in truth]
        super().update(found, truth)


def _dictionary_form(text: str) -> str:
    text = text[:-2] if text.endswith(("'s", "'S")) else text
    text = text.strip("-").translate({ord(mark): " " for mark in _SPECIAL}).strip()
    letters = all(any(a <= ord(c) <= b for a, b in _WORD_LETTERS) and ord(c) not in (0xD7, 0xF7) for c in text)
    return text if letters and len(text) >= 3 else DONT_CARE


class WordRecall(FScore):
    """The true words that appear anywhere in the output. Ignoring position is fair to engines that find lines."""

    def update(self, found: Sequence[Instance], truth: Sequence[Instance]) -> None:
        said = Counter(plain(part) for word in found for part in word.text.split())
        wanted = Counter(plain(word.text) for word in truth if word.cared)
        right = (said & wanted).total()
        self.credit(right, wanted.total(), right, said.total())
