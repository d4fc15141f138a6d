"""Spotters alone, as in Table 1 of Text Perceptron's supplement."""

import time
from pathlib import Path

from textsr.data.folders import Split, read_scenes, read_split
from textsr.data.records import Instance
from textsr.evaluation.tables import Row, percent
from textsr.inference.inspection import one_look
from textsr.metrics.spotting import DetectionScore
from textsr.spotting.network import Spotter


def evaluate_detection(spotter: Spotter, source: Path, split: Split = "all", need_ends: bool = False) -> Row:
    """Precision, recall, F and frames a second, from one look at each photo in turn.

    The time runs from a decoded photo to its outlines. A first look, in which kernels are chosen, is not timed.
    """
    records, metric, seconds = read_split(read_scenes, [source], split), DetectionScore(), 0.0
    for record in records[:1]:
        one_look(spotter, record.open())
    for record in records:
        photo = record.open()
        start = time.perf_counter()
        outlines = one_look(spotter, photo, need_ends).outlines
        seconds += time.perf_counter() - start
        metric.update([Instance(outline, "") for outline in outlines], record.instances)
    scores = metric.compute()
    row = {name: percent(scores[name]) for name in ("precision", "recall", "f")}
    return {"photos": len(records), **row, "fps": len(records) / seconds if records else 0.0}
