"""Data sets on disk: which format a folder holds, and the validation split made from it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from textsr.data.formats import listings
from textsr.data.formats.parsing import existing
from textsr.data.formats.per_image import image_key, label_files, read_instances
from textsr.data.records import PairRecord, SceneRecord, WordRecord
from textsr.data.stored import Entry, is_database
from textsr.errors import InputError
from textsr.io.files import image_files

Split = Literal["train", "validation", "all"]
Paths = Sequence[str | Path]
Record = TypeVar("Record")

_WORD_LISTINGS = ("labels.tsv", "labels.csv", "labels.txt", "gt.txt", "rec_gt*.txt", "textrecog_*.json")
_SCENE_LISTINGS = ("labels.txt", "Label.txt", "textdet_*.json", "textspotting_*.json")


def as_paths(given: Paths | Path) -> list[Path]:
    """One alone is a list of one."""
    return [Path(given)] if isinstance(given, str | Path) else list(map(Path, given))


def read_words(source: Path) -> list[WordRecord]:
    """A word list or MMOCR file, a folder with one, an LMDB database, or a folder of images without labels."""
    if is_database(source):
        return [WordRecord(Entry(source, f"image-{key}"), text) for key, text in listings.read_database(source)]
    if not (listing := find_listing(source, _WORD_LISTINGS)):
        return [WordRecord(image, "") for image in image_files(source)]
    if listing.suffix == ".json":
        return listings.read_mmocr_words(listing)
    return listings.read_word_list(listing, listing.parent)


def read_pairs(source: Path) -> list[PairRecord]:
    """One of TextZoom's databases, or a folder with the same file names in `lr/` and `hr/` and perhaps a word list."""
    if is_database(source):
        return [
            PairRecord(Entry(source, f"image_lr-{key}"), Entry(source, f"image_hr-{key}"), text)
            for key, text in listings.read_database(source)
        ]
    lows, listing = source / "lr", find_listing(source, _WORD_LISTINGS)
    if not lows.is_dir():
        raise InputError(f"{source}: neither an LMDB database nor a folder with lr/ and hr/")
    words = listings.read_word_list(listing, lows) if listing else read_words(lows)
    names = [Path(str(word.image)).relative_to(lows) for word in words]
    return [PairRecord(w.image, existing(source / "hr" / name), w.text) for w, name in zip(words, names, strict=True)]


def read_scenes(source: Path) -> list[SceneRecord]:
    """A PaddleOCR or MMOCR file, a folder with one, or a folder of images and one label file for each."""
    if listing := scene_listing(source):
        return listings.read_mmocr_scenes(listing) if listing.suffix == ".json" else listings.read_paddle(listing)
    images = defaultdict(list)
    for image in image_files(source):
        images[image_key(image.name)].append(image)
    records = []
    for key, file in label_files(source).items():
        if len(images[key]) != 1:
            raise InputError(f"{file}: needs one image of the same name in {source}, and has {len(images[key])}")
        records.append(SceneRecord(images[key][0], read_instances(file), upright=file.suffix == ".json"))
    return records


def scene_listing(source: Path) -> Path | None:
    return None if source.suffix == ".zip" else find_listing(source, _SCENE_LISTINGS)


def find_listing(source: Path, patterns: Sequence[str]) -> Path | None:
    if source.is_file():
        return source
    if not source.is_dir():
        raise InputError(f"{source}: no such file or folder")
    found = sorted({file for pattern in patterns for file in source.glob(pattern)})
    if len(found) > 1:
        raise InputError(f"{source}: has several label files ({', '.join(file.name for file in found)}); name one")
    return found[0] if found else None


def read_splits(read: Callable[[Path], list[Record]], sources: Paths) -> tuple[list[Record], list[Record]]:
    """Training and validation samples. The last 6% of each source's are the second."""
    training, validation = [], []
    for source in as_paths(sources):
        if not (records := read(source)):
            raise InputError(f"{source}: has no labelled samples")
        cut = max(len(records) * 94 // 100, 1)
        training += records[:cut]
        validation += records[cut:]
    return training, validation


def read_split(read: Callable[[Path], list[Record]], sources: Paths, split: Split) -> list[Record]:
    chosen = []
    for training, validation in (read_splits(read, [source]) for source in as_paths(sources)):
        chosen += {"train": training, "validation": validation, "all": training + validation}[split]
    return chosen


def read_labelled(source: Path) -> list[WordRecord]:
    """Words that must have texts, as for training or scoring a recognizer."""
    if not is_database(source) and not find_listing(source, _WORD_LISTINGS):
        raise InputError(f"{source}: has no label file; add a labels.tsv with a file name, a tab and its text a line")
    if (words := read_words(source)) and not any(word.text for word in words):
        raise InputError(f"{source}: its labels have no texts; give a file name, a tab and its text a line")
    return words


def read_labelled_words(sources: Paths, split: Split) -> list[WordRecord]:
    return read_split(read_labelled, sources, split)
