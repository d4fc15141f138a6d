"""Text files with one word on each line, as numbers and then text: ICDAR 2013 and 2015, CTW1500, and result files."""

import re

from textsr.data.formats.parsing import LabelFile, box_corners, clean, numbered_lines, parse_each, points, unquoted
from textsr.data.records import Instance

_NUMBER = r"\s*[-+]?\d+(?:\.\d*)?\s*"
_BOX = re.compile(r'(-?\d+)[ ,]+(-?\d+)[ ,]+(-?\d+)[ ,]+(-?\d+)(?:[ ,]+(".*"))?')
_CTW_TEXT_MARK = ",####"
_CTW_FIELDS = 32


def read_coordinates(file: LabelFile) -> list[Instance]:
    """A text may itself be numbers and commas, so the whole file decides where texts start.

    ICDAR's `gt_` files, and `res_` files that look like theirs, have four corners. In any other file with texts, each
    line has as many points as still leave it one.
    """
    lines = numbered_lines(file)
    shapes = [(_leading_numbers(line), line.count(",") + 1) for _, line in lines]
    has_text = any(numbers < fields or fields % 2 for numbers, fields in shapes)
    like_icdar = has_text and all(numbers < 10 or numbers == fields <= 11 for numbers, fields in shapes)
    four_corners = file.name.startswith("gt_") or (file.name.startswith("res_") and like_icdar)

    def parse(line: str) -> Instance:
        fields, numbers = line.split(","), _leading_numbers(line)
        if box := _BOX.fullmatch(line):
            return Instance(box_corners(box.groups()[:4]), unquoted(box[5] or ""))
        if numbers == 28 and _CTW_TEXT_MARK in line:
            return Instance(points(fields[:28]), clean(line.split(_CTW_TEXT_MARK, 1)[1]))
        if numbers == len(fields) == _CTW_FIELDS and not has_text and _is_box_and_offsets(fields):
            return Instance(points(fields[4:]) + points(fields[:2]), "")
        if four_corners and numbers >= 12:
            raise ValueError("ICDAR's gt_ files have four corners; name files of longer polygons poly_gt_")
        count = 8 if four_corners else min(numbers, len(fields) - has_text) // 2 * 2
        if not 6 <= count <= numbers:
            raise ValueError(f"expected {max(count, 6)} coordinates separated by commas, found {numbers}")
        return Instance(points(fields[:count]), unquoted(",".join(fields[count:])))

    return parse_each(file, lines, parse)


def _leading_numbers(line: str) -> int:
    fields = line.split(",")
    return next((index for index, field in enumerate(fields) if not re.fullmatch(_NUMBER, field)), len(fields))


def _is_box_and_offsets(fields: list[str]) -> bool:
    """CTW1500's first release, as against a polygon of 16 points: the offsets span the box."""
    box, offsets = points(fields[:4]), points(fields[4:])
    return bool(abs(offsets.min(0)).max() <= 5 and abs(offsets.max(0) - (box[1] - box[0])).max() <= 5)
