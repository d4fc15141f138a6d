"""Formats with one file that lists many images: word lists, PaddleOCR, MMOCR and LMDB."""

import json
import re
from pathlib import Path
from typing import Any

from textsr.data.formats.parsing import clean, existing, numbered_lines, parse_each, points, read_json, unquoted
from textsr.data.records import DONT_CARE, Instance, SceneRecord, WordRecord
from textsr.data.stored import Entry
from textsr.errors import InputError
from textsr.io.files import SUFFIXES

_ENDING = "|".join(map(re.escape, sorted(SUFFIXES)))
_WORD_LINE = re.compile(
    rf'(?P<quote>"?)(?P<file>[^\t]+?(?:{_ENDING}))(?P=quote)(?P<gap> *[\t,;]| +|$)(?P<text>.*)', re.I
)
_ONE_QUOTED_FIELD = re.compile(r'"(?:[^"\\]|\\.?|"")*"')


def read_word_list(file: Path, images: Path) -> list[WordRecord]:
    """An image under `images`, then a tab, comma, semicolon or space, then its text. A header row is passed over.

    After a tab, quotes belong to the text, unless a spreadsheet evidently added them.
    """

    def parse(line: str) -> WordRecord:
        match = _WORD_LINE.fullmatch(line)
        if not (match and match["text"]) and _names_an_image_last(line, images):
            raise ValueError("the text comes before the file name; swap the columns")
        if not match:
            raise ValueError("expected an image's file name and then its text")
        separator = match["gap"].strip(" ")
        text = match["text"].strip().rstrip(separator)  # spreadsheets leave empty columns
        if separator and separator in text and not _ONE_QUOTED_FIELD.fullmatch(text):
            raise ValueError("expected two columns, the file name and the text; quote a text that holds the separator")
        quoted = separator in (",", ";") or match["quote"] or '""' in text
        return WordRecord(_image(images, match["file"]), unquoted(text) if quoted else clean(text))

    lines = numbered_lines(file)
    has_header = len(lines) > 1 and re.match(r'"?(file|image|path|name)[^.]*$', lines[0][1], re.I)
    return parse_each(file, lines[1:] if has_header else lines, parse)


def _names_an_image_last(line: str, images: Path) -> bool:
    *before, last = re.split(r"[\t,; ]", line)
    return bool(before) and not _found(images, line) and _found(images, last.strip('"')) is not None


def read_paddle(file: Path) -> list[SceneRecord]:
    """An image, a tab, and a JSON list of `points` and `transcription`."""

    def instance(box: dict[str, Any]) -> Instance:
        text = clean(box["transcription"])
        return Instance(points(box["points"]), DONT_CARE if box.get("difficult") or text == "*" else text)

    def parse(line: str) -> SceneRecord:
        name, tab, boxes = line.partition("\t")
        if not tab:
            raise ValueError("expected an image's file name, a tab and a JSON list")
        return SceneRecord(_image(file.parent, name), list(map(instance, json.loads(boxes))))

    return parse_each(file, numbered_lines(file), parse)


def read_mmocr_scenes(file: Path) -> list[SceneRecord]:
    def parse(entry: dict[str, Any]) -> SceneRecord:
        instances = [
            Instance(points(word["polygon"]), DONT_CARE if word.get("ignore") else clean(word.get("text", "")))
            for word in entry["instances"]
        ]
        return SceneRecord(_image(file.parent, entry["img_path"]), instances, upright=False)

    return parse_each(file, enumerate(_mmocr_entries(file), 1), parse, "image")


def read_mmocr_words(file: Path) -> list[WordRecord]:
    def parse(entry: dict[str, Any]) -> WordRecord:
        return WordRecord(_image(file.parent, entry["img_path"]), clean(entry["instances"][0]["text"]))

    return parse_each(file, enumerate(_mmocr_entries(file), 1), parse, "image")


def read_database(database: Path) -> list[tuple[str, str]]:
    """Each sample's number, as it is written in an LMDB's keys, and its text."""

    def parse(number: int) -> tuple[str, str]:
        return f"{number:09}", clean(Entry(database, f"label-{number:09}").read().decode())

    numbers = range(1, int(Entry(database, "num-samples").read()) + 1)
    return parse_each(database, enumerate(numbers, 1), parse, "sample")


def _mmocr_entries(file: Path) -> list[dict[str, Any]]:
    content = read_json(file)
    if not isinstance(content, dict) or not isinstance(content.get("data_list"), list):
        raise InputError(f"{file}: not an MMOCR file, which has a `data_list`")
    return content["data_list"]


def _image(folder: Path, name: str) -> Path:
    return _found(folder, name) or existing(folder / name.strip().replace("\\", "/"))


def _found(folder: Path, name: str) -> Path | None:
    """Names start at the listing's folder; PPOCRLabel's start one above, and MMOCR's may start in `imgs`."""
    name = name.strip().replace("\\", "/")
    places = (root / name for root in (folder, folder / "images", folder / "imgs", folder.absolute().parent))
    return next((place for place in places if place.is_file()), None)
