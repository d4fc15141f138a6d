"""Formats with one label file for each image, and how such files are paired with their images."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any
from xml.etree import ElementTree

from textsr.data.formats.coordinates import read_coordinates
from textsr.data.formats.parsing import LabelFile, box_corners, clean, parse_each, points, read_json, read_text
from textsr.data.formats.totaltext import read_matlab, read_printed
from textsr.data.records import Instance
from textsr.errors import InputError

_SUFFIXES = (".xml", ".json", ".txt", ".mat")
"""Where an image has several label files, the first kind is taken: CTW1500's .txt has no text, and its .xml does."""


def image_key(name: str) -> str:
    """What an image's name shares with that of its truth, results and lexicon."""
    return re.sub(r"^(poly_gt_|gt_|res_|voc_)?0*(?=.)", "", PurePath(name).stem)


def label_files(source: Path) -> dict[str, LabelFile]:
    """The label files of a folder or a zip archive, by image key."""
    if not source.is_dir() and not zipfile.is_zipfile(source):
        raise InputError(f"{source}: no such folder or zip archive")
    files = list(_walk(source if source.is_dir() else zipfile.Path(source)))
    found: dict[str, LabelFile] = {}
    for suffix in _SUFFIXES:
        for file in (file for file in files if file.suffix.lower() == suffix):
            other = found.setdefault(image_key(file.name), file)
            if other is not file and other.suffix.lower() == suffix:
                raise InputError(f"{other} and {file} both label the same image name; give their folders one by one")
    return found


def read_instances(file: LabelFile) -> list[Instance]:
    match file.suffix.lower():
        case ".xml":
            return _read_ctw_xml(file)
        case ".json":
            return _read_labelme(file)
        case ".mat":
            return read_matlab(file)
    return read_printed(file) if read_text(file).lstrip().startswith("x:") else read_coordinates(file)


def _walk(folder: LabelFile) -> Iterator[LabelFile]:
    entries: list[LabelFile] = list(folder.iterdir())
    for entry in sorted(entries, key=str):
        if not entry.name.lower().startswith((".", "__macosx", "readme", "license")):
            yield from _walk(entry) if entry.is_dir() else [entry]


def _read_ctw_xml(file: LabelFile) -> list[Instance]:
    def parse(box: ElementTree.Element) -> Instance:
        return Instance(points(box.findtext("segs", "").split(",")), clean(box.findtext("label", "")))

    try:
        boxes = ElementTree.fromstring(read_text(file)).iter("box")
    except ElementTree.ParseError as error:
        raise InputError(f"{file}: {error}") from error
    return parse_each(file, enumerate(boxes, 1), parse, "box")


def _read_labelme(file: LabelFile) -> list[Instance]:
    def parse(shape: dict[str, Any]) -> Instance:
        kind = shape.get("shape_type") or "polygon"
        if kind not in ("polygon", "rectangle", "oriented_rectangle"):
            raise ValueError(f"a word must be a polygon or a rectangle, not a {kind}")
        corners = box_corners if len(shape["points"]) == 2 else points
        return Instance(corners(shape["points"]), clean(shape["label"]))

    content = read_json(file)
    if not isinstance(content, dict) or not isinstance(content.get("shapes"), list):
        raise InputError(f"{file}: not a LabelMe file, which has a list of `shapes`")
    return parse_each(file, enumerate(content["shapes"], 1), parse, "shape")
