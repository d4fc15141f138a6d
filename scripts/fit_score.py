"""Fit a recognizer's score, and store it with the recognizer: `python scripts/fit_score.py [RECOGNIZER] [key=value]`.

It reads the validation parts of the sets under TEXTSR_DATA, and made-up scenes for what they lack: other scripts,
displays and plates. `key=value` is as for `textsr train`, such as 'fonts=[FOLDER]'. It prints each kind's calibration
error under five-fold cross-validation, over the words that `read` or `recognize` would give.
"""

import json
import os
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import textsr
from textsr.data.folders import read_labelled_words, read_scenes, read_split
from textsr.data.records import DONT_CARE, Instance
from textsr.data.stored import open_image
from textsr.evaluation.confidence import Boxes, calibration_error, verdicts
from textsr.inference.candidates import Candidate, select
from textsr.inference.detection import detect
from textsr.inference.read import crop_candidates, region_candidates
from textsr.recognition.score import Score, features
from textsr.text.alphabet import bare
from textsr.training.check import experiment_data
from textsr.weights.store import locate

PHOTOS: dict[str, tuple[str, Boxes]] = {
    "scenes/totaltext": ("scenes", "words"),
    "scenes/ic15": ("scenes", "words"),
    "pages/sroie": ("pages", "lines"),
    "pages/funsd": ("pages", "lines"),
    "pages/wildreceipt": ("pages", "unspaced"),
}
CROPS = dict.fromkeys(("ic15", "ic13-borndigital", "iiit5k", "mlt", "markers"), "crops") | {"czechplates": "plates"}
MADE_UP, FOLDS, RIDGE = 160, 5, 1.0


class Example(NamedTuple):
    """One picture."""

    kind: str
    first: list[Candidate]
    proposed: list[list[Candidate]]
    right: list[bool | None]

    @property
    def candidates(self) -> list[Candidate]:
        return [*self.first, *chain(*self.proposed)]


def photos(root: Path, overrides: list[str]) -> Iterator[tuple[str, Image.Image, list[Instance], Boxes]]:
    for name, (kind, boxes) in PHOTOS.items():
        for record in read_split(read_scenes, [root / f"{name}-train"], "validation"):
            yield kind, record.open(), record.instances, boxes
    data = experiment_data(["experiment=spotter_everyday", "scenes=[]", "batch_size=1", *overrides])
    strings = data.synthesis.strings(data.alphabet)
    for [pixels], [labels] in islice(data.training_batches(random.Random("score")), MADE_UP):
        whole = [word.polygon.min() >= 0 and word.polygon.max() <= len(pixels[0]) for word in labels.words]
        texts = (
            strings.label([word.text]) if seen else DONT_CARE for word, seen in zip(labels.words, whole, strict=True)
        )
        truth = [Instance(word.polygon, text) for word, text in zip(labels.words, texts, strict=True)]
        yield "made up", Image.fromarray(pixels.permute(1, 2, 0).numpy()), truth, "words"


def examples(reader: textsr.Reader, root: Path, overrides: list[str]) -> Iterator[Example]:
    spotter, engine = reader.models.spotter, reader.models.crop_engine()
    for kind, photo, truth, boxes in photos(root, overrides):
        first, proposed = region_candidates(photo, detect(spotter(), photo), spotter(), engine)
        found = [Instance(word.outline, word.piece.text) for word in (*first, *chain(*proposed))]
        yield Example(kind, first, proposed, verdicts(found, truth, boxes))
    for name, kind in CROPS.items():
        records = read_labelled_words([root / f"words/{name}-train"], "validation")
        views = crop_candidates([open_image(record.image) for record in records], spotter, engine)
        for record, (first, *proposed) in zip(records, views, strict=True):
            label, right = bare(record.text), []
            for words in (first, *proposed):
                texts = [bare(word.piece.text) for word in words]
                right += ["".join(texts) == label or (len(words) > 1 and text in label) for text in texts]
            yield Example(kind, first, proposed, right)


def fit(some: list[Example]) -> dict[str, float]:
    """Logistic regression, in which a picture of many words counts for fewer than it has."""
    rows = [
        (features(word.piece, word.setting), right, min(30 / len(example.right), 1) ** 0.5)
        for example in some
        for word, right in zip(example.candidates, example.right, strict=True)
        if right is not None
    ]
    x, (y, share) = np.array([list(row[0].values()) for row in rows]), np.array([row[1:] for row in rows], float).T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ weights
        error = -share @ log_expit(np.where(y, odds, -odds)) + RIDGE / 2 * weights @ weights
        return error, share * (expit(odds) - y) @ x + RIDGE * weights

    return dict(zip(rows[0][0], minimize(loss, np.zeros(x.shape[1]), jac=True).x.round(4).tolist(), strict=True))


def given(example: Example, score: Score) -> list[tuple[float, bool]]:
    """The confidence and the verdict of each word that a caller would get."""
    scored = {word: replace(word, confidence=score(word.piece, word.setting)) for word in example.candidates}
    right = dict(zip(scored.values(), example.right, strict=True))
    first, *proposed = ([scored[word] for word in group] for group in (example.first, *example.proposed))
    least = 0 if example.kind in CROPS.values() else textsr.MIN_CONFIDENCE
    words = (word for word in select(first, proposed) if word.confidence >= least and right[word] is not None)
    return [(word.confidence, right[word]) for word in words]


def report(everything: list[Example]) -> None:
    results = defaultdict(list)
    for fold in range(FOLDS):
        score = Score(fit([example for number, example in enumerate(everything) if number % FOLDS != fold]))
        for example in everything[fold::FOLDS]:
            results[example.kind] += given(example, score)
    for kind, words in results.items():
        sure, right = zip(*words, strict=True)
        print(f"{kind}: {len(words)} words, {np.mean(right):.1%} right, error {calibration_error(sure, right):.3f}")


if __name__ == "__main__":
    name = next((argument for argument in sys.argv[1:] if "=" not in argument), "fast")
    settings = [argument for argument in sys.argv[1:] if "=" in argument]
    everything = list(examples(textsr.Reader(recognizer=name), Path(os.environ["TEXTSR_DATA"]), settings))
    report(everything)
    description = json.loads((path := locate("recognizer", name)).read_text(encoding="utf-8"))
    description.setdefault("abilities", {})["score"] = fit(everything)
    path.write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
