"""Labelled folders of words, pairs and scenes, and the validation split made from each."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from textsr.errors import InputError

DONT_CARE = "###"
Split = Literal["train", "validation", "all"]
Record = TypeVar("Record")


@dataclass(frozen=True, slots=True)
class WordRecord:
    image: Path
    text: str


@dataclass(frozen=True, slots=True)
class PairRecord:
    low: Path
    high: Path
    text: str


@dataclass(frozen=True, slots=True)
class Instance:
    """One annotated word of a scene."""

    polygon: np.ndarray
    text: str

    @property
    def cared(self) -> bool:
        return self.text != DONT_CARE


@dataclass(frozen=True, slots=True)
class SceneRecord:
    image: Path
    instances: list[Instance]


def read_words(folder: Path, split: Split = "all") -> list[WordRecord]:
    """`labels.tsv` has a file, a tab and its text on each line."""
    return _read(folder / "labels.tsv", split, lambda file, text: WordRecord(_existing(folder / file), text))


def read_pairs(folder: Path, split: Split = "all") -> list[PairRecord]:
    """As `read_words`, with each file in both `lr/` and `hr/`."""

    def record(file: str, text: str) -> PairRecord:
        return PairRecord(_existing(folder / "lr" / file), _existing(folder / "hr" / file), text)

    return _read(folder / "labels.tsv", split, record)


def read_scenes(folder: Path, split: Split = "all") -> list[SceneRecord]:
    """`labels.txt` is PaddleOCR's: a file, a tab, and a JSON list of `points` and `transcription`."""

    def record(file: str, boxes: str) -> SceneRecord:
        instances = [
            Instance(np.array(box["points"], np.float32).reshape(-1, 2), box["transcription"].strip())
            for box in json.loads(boxes)
        ]
        return SceneRecord(_existing(folder / file), instances)

    return _read(folder / "labels.txt", split, record)


def read_all(read: Callable[[Path, Split], list[Record]], folders: Sequence[Path], split: Split) -> list[Record]:
    return [record for folder in folders for record in read(folder, split)]


def _existing(image: Path) -> Path:
    if not image.is_file():
        raise ValueError(f"there is no image {image}")
    return image


def _read(labels: Path, split: Split, parse: Callable[[str, str], Record]) -> list[Record]:
    try:
        lines = labels.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"{labels}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{labels}: not UTF-8 text") from error
    records = []
    for number, line in _part([(number, line) for number, line in enumerate(lines, 1) if line.strip()], split):
        file, tab, rest = line.partition("\t")
        try:
            if not tab:
                raise ValueError("expected a file name, a tab and its label")
            records.append(parse(file.strip(), rest.strip()))
        except KeyError as error:
            raise InputError(f"{labels}, line {number}: a word has no {error}") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{labels}, line {number}: {error}") from error
    return records


def _part(items: list[Record], split: Split) -> list[Record]:
    """The last 6% are validation data."""
    cut = len(items) * 94 // 100
    return {"train": items[:cut], "validation": items[cut:], "all": items}[split]
