"""DetEval (Wolf and Jolion, 2006), which gives part credit for split and merged words, in its two common variants."""

from collections.abc import Sequence

import numpy as np
import shapely

from textsr.data.records import Instance
from textsr.geometry.polygons import shared_areas
from textsr.metrics.spotting import FScore, without_ignored, word_shapes

_PENALTY = 0.8


class _Matching:
    """Items not yet matched, and the credit so far. Arrays are (true words, found words)."""

    def __init__(self, shared: np.ndarray, true_areas: np.ndarray, found_areas: np.ndarray) -> None:
        self.of_true = shared / np.maximum(true_areas, 1e-9)[:, None]
        self.of_found = shared / np.maximum(found_areas, 1e-9)
        self.true_free, self.found_free = np.ones(len(true_areas), bool), np.ones(len(found_areas), bool)
        self.recall = self.precision = 0.0

    def match(
        self, true: np.ndarray | np.integer, found: np.ndarray | np.integer, recall: float, precision: float
    ) -> None:
        self.true_free[true] = self.found_free[found] = False
        self.recall, self.precision = self.recall + recall, self.precision + precision

    def touching(self, axis: int) -> np.ndarray:
        return (self.of_true > 0).sum(axis)


class Icdar2013DetEval(FScore):
    """On upright boxes with inclusive coordinates: 80% of the truth and 40% of the detection must be shared."""

    def update(self, found: Sequence[Instance], truth: Sequence[Instance]) -> None:
        true_boxes, found_boxes = _inclusive_boxes(truth), _inclusive_boxes(found)
        true_shapes, found_shapes = shapely.box(*true_boxes.T), shapely.box(*found_boxes.T)
        m = _Matching(shared_areas(true_shapes, found_shapes), shapely.area(true_shapes), shapely.area(found_shapes))
        m.true_free[:] = [word.cared for word in truth]
        m.found_free[:] = ~(m.of_found[~m.true_free] > 0.4).any(0)
        cared, kept = int(m.true_free.sum()), int(m.found_free.sum())
        qualifies = (m.of_true >= 0.8) & (m.of_found >= 0.4)
        m.of_true *= m.true_free[:, None] & m.found_free

        for true, one in np.argwhere(qualifies & (m.of_true > 0)):
            alone = qualifies[true].sum() == qualifies[:, one].sum() == m.touching(1)[true] == m.touching(0)[one] == 1
            if alone and _centred(true_boxes[true], found_boxes[one]):
                m.match(true, one, 1, 1)
        for true in np.flatnonzero(m.true_free & (m.touching(1) > 1)):
            parts = m.found_free & (m.of_found[true] >= 0.4)
            if round(m.of_true[true, parts].sum(), 4) >= 0.8:
                credit = _PENALTY if parts.sum() > 1 else 1
                m.match(true, parts, credit, credit * parts.sum())
        for one in np.flatnonzero(m.found_free & (m.touching(0) > 1)):
            parts = m.true_free & (m.of_true[:, one] >= 0.8)
            if round(m.of_found[parts, one].sum(), 4) >= 0.4:
                m.match(parts, one, parts.sum(), 1)
        self.credit(m.recall, cared, m.precision, kept)


class TotalTextDetEval(FScore):
    """On polygons, with shares rounded to two decimals: 70% of the truth and 60% of the detection."""

    def update(self, found: Sequence[Instance], truth: Sequence[Instance]) -> None:
        true_shapes = word_shapes([word for word in truth if word.cared])
        found_shapes = word_shapes(without_ignored(found, truth))
        m = _Matching(shared_areas(true_shapes, found_shapes), shapely.area(true_shapes), shapely.area(found_shapes))
        m.of_true, m.of_found = m.of_true.round(2), m.of_found.round(2)
        covers, fills = m.of_true > 0.7, m.of_found > 0.6

        for true, one in np.argwhere(covers & fills):
            if covers[true].sum() == fills[true].sum() == covers[:, one].sum() == fills[:, one].sum() == 1:
                m.match(true, one, 1, 1)
        for true in np.flatnonzero(m.true_free & (m.touching(1) > 1)):
            parts = m.found_free & (m.of_found[true] >= 0.6)
            if m.of_true[true, parts].sum() >= 0.7:
                credit = _PENALTY if parts.sum() > 1 else 1
                m.match(true, parts, credit, credit * parts.sum())
        for one in np.flatnonzero(m.found_free & ((m.of_found > 0).sum(0) > 1)):
            parts = m.true_free & (m.of_true[:, one] >= 0.6)
            if m.of_found[parts, one].sum() >= 0.6 and (parts.sum() > 1 or m.of_true[parts, one].sum() >= 0.7):
                credit = _PENALTY if parts.sum() > 1 else 1
                m.match(parts, one, credit * parts.sum(), credit)
        self.credit(m.recall, len(true_shapes), m.precision, len(found_shapes))


def _inclusive_boxes(words: Sequence[Instance]) -> np.ndarray:
    return np.array([[*word.polygon.min(0), *(word.polygon.max(0) + 1)] for word in words], float).reshape(-1, 4)


def _centred(first: np.ndarray, second: np.ndarray) -> bool:
    twice_apart = np.hypot(*(first[:2] + first[2:] - second[:2] - second[2:]))
    return bool(twice_apart < np.hypot(*(first[2:] - first[:2])) + np.hypot(*(second[2:] - second[:2])))
