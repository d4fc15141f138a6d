"""Whether a word that was read is right, and how well confidences tell."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import shapely

from textsr.data.records import Instance
from textsr.geometry.polygons import shapes, shared_areas
from textsr.text.alphabet import bare, gist

Boxes = Literal["words", "lines", "unspaced"]
"""What a set's boxes hold. Sets of unspaced phrases also leave much text without a box."""

_BINS = 5


def verdicts(found: Sequence[Instance], truth: Sequence[Instance], boxes: Boxes = "words") -> list[bool | None]:
    """For each word found, whether it is right; None where the labels do not say."""
    if not found or not truth:
        return [False] * len(found)
    ours, theirs = shapes([word.polygon for word in found]), shapes([box.polygon for box in truth])
    shared, own = shared_areas(ours, theirs), shapely.area(ours)[:, None] + 1e-6
    inside, overlap = shared / own, shared / (own + shapely.area(theirs) - shared)
    results: list[bool | None] = []
    for word, shares, overlaps in zip(found, inside, overlap, strict=True):
        near = [box for box, share in zip(truth, shares, strict=True) if share > 0.3]
        if boxes == "words":
            right = any(_same(word.text, box.text) for box, iou in zip(truth, overlaps, strict=True) if iou > 0.4)
        else:
            right = any(_among(word.text, box.text, boxes == "unspaced") for box in near if box.cared)
        unknown = any(not box.cared for box in near) or (boxes == "unspaced" and not near)
        results.append(True if right else None if unknown else False)
    return results


def _same(text: str, label: str) -> bool:
    return gist(text) == gist(label) and bool(gist(text) or text in label)


def _among(text: str, label: str, unspaced: bool) -> bool:
    """Labellers of lines are careless with the spaces round punctuation, so any mark may end a word."""
    if not bare(text):
        return text in label
    marks = r"\W*".join(map(re.escape, gist(text)))
    edge = r"(?<!\d[.,])", r"(?![.,]\d)"
    whole = f"{edge[0]}{marks}{edge[1]}" if unspaced else rf"{edge[0]}(?<![^\W_]){marks}(?![^\W_]){edge[1]}"
    found = re.search(whole, label, re.I)
    return found is not None and gist(found[0]) == gist(text)


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> list[tuple[float, float, int]]:
    """For each of five even bins of confidence that has words: their mean confidence, accuracy and count."""
    sure, hits = np.array(confidences), np.array(right)
    bins = np.minimum(sure * _BINS, _BINS - 1).astype(int)
    return [(sure[bins == n].mean(), hits[bins == n].mean(), int((bins == n).sum())) for n in np.unique(bins)]


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy."""
    return sum(abs(sure - hits) * count for sure, hits, count in reliability(confidences, right)) / len(right)
