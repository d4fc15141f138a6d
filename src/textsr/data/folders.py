"""Labelled folders of words, pairs and scenes, and the validation split made from each."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from textsr.data.stored import Entry, StoredImage, is_database
from textsr.errors import InputError
from textsr.files import image_files

DONT_CARE = "###"
Split = Literal["train", "validation", "all"]
Record = TypeVar("Record")


@dataclass(frozen=True, slots=True)
class WordRecord:
    image: StoredImage
    text: str


@dataclass(frozen=True, slots=True)
class PairRecord:
    low: StoredImage
    high: StoredImage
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
    """`labels.tsv` has a file, a tab and its text on each line. Also an LMDB database, or images without labels."""
    if is_database(folder):
        return [WordRecord(Entry(folder, f"image-{key}"), text) for key, text in _entries(folder, split)]
    if folder.is_dir() and not (folder / "labels.tsv").exists():
        return [WordRecord(image, "") for image in _part(image_files(folder), split)]
    return _read(folder / "labels.tsv", split, lambda file, text: WordRecord(_existing(folder / file), text))


def read_pairs(folder: Path, split: Split = "all") -> list[PairRecord]:
    """As `read_words`, with each file in both `lr/` and `hr/`; or one of TextZoom's databases."""
    if is_database(folder):
        return [
            PairRecord(Entry(folder, f"image_lr-{key}"), Entry(folder, f"image_hr-{key}"), text)
            for key, text in _entries(folder, split)
        ]
    if (folder / "lr").is_dir() and not (folder / "labels.tsv").exists():
        lows = _part(image_files(folder / "lr"), split)
        return [PairRecord(low, _existing(folder / "hr" / low.relative_to(folder / "lr")), "") for low in lows]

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


def _entries(database: Path, split: Split) -> list[tuple[str, str]]:
    """Each sample's number, as it is written in keys, and its text."""
    numbers = _part(list(range(1, int(Entry(database, "num-samples").read()) + 1)), split)
    return [(f"{number:09}", Entry(database, f"label-{number:09}").read().decode()) for number in numbers]


def _existing(image: Path) -> Path:
    if not image.is_file():
        raise InputError(f"there is no image {image}")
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
