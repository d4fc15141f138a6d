"""Plot confidence against accuracy on the validation splits: `python benchmarks/reliability.py PLOT.png`."""

import os
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import textsr
from textsr.data.folders import read_labelled_words, read_scenes, read_split
from textsr.data.records import Instance
from textsr.data.stored import open_image
from textsr.metrics.spotting import EndToEndScore, without_ignored
from textsr.text.alphabet import plain

DATA, BINS = Path(os.environ["TEXTSR_DATA"]), 5
reader = textsr.Reader()


def recognized() -> list[tuple[float, bool]]:
    words = read_labelled_words(sorted(DATA.glob("words/*-train")), "validation")
    readings = reader.recognize([open_image(word.image) for word in words])
    return [(r.confidence, plain(r.text) == plain(w.text)) for r, w in zip(readings, words, strict=True)]


def spotted() -> list[tuple[float, bool]]:
    """A word is right if both its outline and its text are."""
    outcomes = []
    for scene in read_split(read_scenes, sorted(DATA.glob("scenes/*-train")), "validation"):
        for word in reader.read(scene.open(), min_confidence=0).words:
            if found := without_ignored([Instance(word.polygon, word.text)], scene.instances):
                outcomes.append((word.confidence, bool(EndToEndScore()(found, scene.instances)["precision"])))
    return outcomes


figure = Figure(figsize=(4.5, 4.2), layout="constrained")
axis = figure.subplots()
axis.plot([0, 1], [0, 1], ":", color="grey")
for name, outcomes in {"recognize": recognized(), "read": spotted()}.items():
    confidence, right = np.array(outcomes).T
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    counts = np.bincount(bins, minlength=BINS)
    said, seen = (np.bincount(bins, values, BINS) / counts.clip(1) for values in (confidence, right))
    print(f"{name}: {len(right)} words, expected calibration error {np.average(abs(said - seen), weights=counts):.3f}")
    axis.plot(said, seen, "o-", label=name)
axis.set(xlabel="confidence", ylabel="share of words that are right")
axis.legend()
figure.savefig(sys.argv[1], dpi=90)
