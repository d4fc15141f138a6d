"""Scoring words found in scenes, by textsr or by another tool."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from textsr.data.folders import Split, read_scenes, read_split, scene_listing
from textsr.data.formats.parsing import read_text
from textsr.data.formats.per_image import image_key, label_files, read_instances
from textsr.data.records import Instance, SceneRecord
from textsr.errors import InputError
from textsr.evaluation.tables import Row, percent
from textsr.geometry.polygons import covered
from textsr.metrics.deteval import Icdar2013DetEval, TotalTextDetEval
from textsr.metrics.spotting import DetectionScore, EndToEndScore, FScore, WordRecall
from textsr.reader import Reader
from textsr.runtime.sequences import Counted
from textsr.text.lexicon import Lexicon

Scene = tuple[str, list[Instance], list[Instance]]
"""An image's key, the words found in it, and the true ones."""


def protocols(iou: float) -> dict[str, FScore]:
    return {
        "detection": DetectionScore(iou),
        "deteval-icdar2013": Icdar2013DetEval(),
        "deteval-totaltext": TotalTextDetEval(),
        "end-to-end": EndToEndScore("plain", iou),
        "end-to-end-icdar": EndToEndScore("end-to-end", iou),
        "word-spotting": EndToEndScore("word-spotting", iou),
        "words-anywhere": WordRecall(),
    }


def score_scenes(scenes: Iterable[Scene], iou: float = 0.5, lexicon: Path | None = None) -> list[Row]:
    """One row for each protocol. `lexicon` is one file for all images, or a folder or zip of one for each."""
    metrics, corrections = protocols(iou), _Corrections(lexicon)
    for key, found, truth in scenes:
        found = corrections.apply(key, found)
        for metric in metrics.values():
            metric.update(found, truth)
    return [
        {"protocol": name} | {key: percent(value) for key, value in metric.compute().items()}
        for name, metric in metrics.items()
    ]


def read_by(reader: Reader, source: Path, split: Split = "all", degrees: float = 0) -> Iterator[Scene]:
    """What `reader` finds in each photo, with its default settings, after turning it anticlockwise by `degrees`."""
    records = read_split(read_scenes, [source], split)
    truths: list[list[Instance]] = []

    def photos() -> Iterator[Image.Image]:
        for record in records:
            photo, truth = _turned(record, degrees)
            truths.append(truth)
            yield photo

    for record, page in zip(records, reader.iter_read(Counted(photos(), len(records))), strict=True):
        yield image_key(record.image.name), [Instance(word.polygon, word.text) for word in page.words], truths.pop(0)


def detector_alone(reader: Reader, source: Path, split: Split = "all", degrees: float = 0, iou: float = 0.5) -> Row:
    """The `detection` protocol for `detect`. That of `read` counts only the words that the recognizer can read."""
    metric = DetectionScore(iou)
    for photo, truth in (_turned(record, degrees) for record in read_split(read_scenes, [source], split)):
        metric.update([Instance(outline, "") for outline in reader.detect(photo)], truth)
    return {"protocol": "detector-alone"} | {key: percent(value) for key, value in metric.compute().items()}


def result_files(results: Path, source: Path, yx: bool = False) -> list[Scene]:
    """Another tool's result files against the truth, whose images are not needed. A missing file means no words.

    `yx` is for points as Total-Text's Python scorer takes them. No file says so, but the wrong order seldom hits.
    """
    truths: Mapping[str, list[Instance]]
    if scene_listing(source):
        truths = {image_key(record.image.name): record.instances for record in read_scenes(source)}
    else:
        truths = {key: read_instances(file) for key, file in label_files(source).items()}
    files = label_files(results)
    if not files:
        raise InputError(f"{results}: has no result files")
    if unknown := sorted(files.keys() - truths.keys()):
        raise InputError(f"{files[unknown[0]]}: {source} has no such image")
    scenes = [(key, read_instances(files[key]) if key in files else [], truth) for key, truth in truths.items()]
    swapped = [(key, [Instance(w.polygon[:, ::-1], w.text) for w in found], truth) for key, found, truth in scenes]
    scenes, swapped = (swapped, scenes) if yx else (scenes, swapped)
    if _hits(swapped) > 3 * _hits(scenes) + 2:
        advice = "are x,y; leave out --yx" if yx else "are y,x, as Total-Text's scorer takes them; add --yx"
        raise InputError(f"{results}: the points {advice}")
    return scenes


def _hits(scenes: list[Scene]) -> int:
    """How many outlines of the first photos lie mostly on a word."""
    shares = (covered(*([word.polygon for word in side] for side in scene[1:])) for scene in scenes[:50])
    return sum(int((share > 0.6).sum()) for share in shares)


def _turned(record: SceneRecord, degrees: float) -> tuple[Image.Image, list[Instance]]:
    photo = record.open()
    if not degrees:
        return photo, record.instances
    turned = photo.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    rotation = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    before, after = np.array(photo.size) / 2, np.array(turned.size) / 2
    return turned, [Instance((word.polygon - before) @ rotation.T + after, word.text) for word in record.instances]


class _Corrections:
    """Lexicon correction as Text Perceptron's authors do it: short readings and numbers are left alone."""

    def __init__(self, source: Path | None) -> None:
        for_each_image = source and (source.is_dir() or source.suffix == ".zip")
        self.source = source
        self.files = label_files(source) if source and for_each_image else {}
        self.common = Lexicon(source) if source and not for_each_image else None

    def apply(self, key: str, found: list[Instance]) -> list[Instance]:
        if not self.source:
            return found
        if not self.common and key not in self.files:
            raise InputError(f"{self.source}: has no lexicon for the image {key}")
        lexicon = self.common or Lexicon(read_text(self.files[key]).splitlines())
        return [
            word
            if len(word.text) < 3 or any(map(str.isdigit, word.text))
            else Instance(word.polygon, lexicon.nearest(word.text))
            for word in found
        ]
