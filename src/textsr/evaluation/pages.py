"""Scoring everyday text: the amounts and words of receipts and forms, and number plates."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import shapely

from textsr.data.folders import Split, read_labelled_words, read_scenes, read_split
from textsr.data.records import SceneRecord
from textsr.data.stored import open_image
from textsr.evaluation.tables import Row, percent
from textsr.geometry.polygons import shapes
from textsr.reader import Reader
from textsr.runtime.sequences import Counted

_AMOUNT = re.compile(r"(?<![\d.,])\d[\d,]*[.,]\d\d(?![.,]?\d)")
_TOKENS: dict[str, Callable[[str], list[str]]] = {
    "amounts": _AMOUNT.findall,
    "words": str.split,
    "words_in_any_case": lambda text: text.upper().split(),
}


def f_score(said: Sequence[list[str]], wanted: Sequence[list[str]]) -> float:
    """Of each page's tokens, wherever they stand."""
    hits = sum((Counter(found) & Counter(due)).total() for found, due in zip(said, wanted, strict=True))
    return 2 * hits / max(sum(map(len, [*said, *wanted])), 1)


def evaluate_pages(reader: Reader, sources: Sequence[Path], split: Split = "all", turned: bool = False) -> list[Row]:
    """F, with punctuation counting. If `turned`, every second page is read, at 90, 180 and 270 degrees in turn."""
    rows = []
    for source in sources:
        records = read_split(read_scenes, [source], split)[:: 1 + turned]
        photos = (record.open().rotate(turned * 90 * (1 + n % 3), expand=True) for n, record in enumerate(records))
        said = [page.text for page in reader.iter_read(Counted(photos, len(records)))]
        wanted = ["\n".join(box.text for box in record.instances if box.cared) for record in records]
        scores = {name: f_score([*map(cut, said)], [*map(cut, wanted)]) for name, cut in _TOKENS.items()}
        rows.append({"set": str(source), "samples": len(records)} | {name: percent(f) for name, f in scores.items()})
    return rows


def _plate(text: str) -> str:
    """Labels of plates have no spaces or dashes, and do not tell O from 0."""
    return re.sub("[^0-9a-z]", "", text.lower()).replace("o", "0")


def evaluate_plates(reader: Reader, source: Path, in_photos: bool, pattern: str | None, split: Split = "all") -> Row:
    """In a photo, a plate is right if the words centred in its outline hold its number."""
    if in_photos:
        scenes = read_split(read_scenes, [source], split)
        pages, right = reader.iter_read(Counted(map(SceneRecord.open, scenes), len(scenes)), pattern=pattern), []
        for scene, page in zip(scenes, pages, strict=True):
            for plate in (instance for instance in scene.instances if instance.cared):
                [outline] = shapes([plate.polygon])
                inside = (word.text for word in page.words if shapely.contains_xy(outline, *word.polygon.mean(0)))
                right.append(_plate(plate.text) in _plate("".join(inside)))
    else:
        crops = read_labelled_words([source], split)
        readings = reader.iter_recognize((open_image(crop.image) for crop in crops), pattern=pattern)
        right = [_plate(reading.text) == _plate(crop.text) for reading, crop in zip(readings, crops, strict=True)]
    return {"set": str(source), "samples": len(right), "accuracy": percent(sum(right) / max(len(right), 1))}
