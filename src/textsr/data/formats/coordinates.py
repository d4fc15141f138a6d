"""Text files with one word on each line, as numbers and then text: ICDAR 2013 and 2015, CTW1500, and result files."""

import re

from textsr.data.formats.parsing import LabelFile, box_corners, clean, numbered_lines, parse_each, points, unquoted
from textsr.data.records import Instance

_NUMBER = r"\s*[-+]?\d+(?:\.\d*)?\s*"
_BOX = re.compile(r'(-?\d+)[ ,]+(-?\d+)[ ,]+(-?\d+)[ ,]+(-?\d+)(?:[ ,]+(".*"))?')
_CTW_TEXT_MARK = ",####"
_CTW_FIELDS = 32


def read_coordinates(file: LabelFile) -> list[Instance]:
    """A text may itself be numbers and commas, so where it starts is settled for the whole file.

    ICDAR's `gt_` and `res_` files have four corners. In others, a line of nothing but numbers has as many coordinates
    as the file's other lines agree on.
    """
    lines = numbered_lines(file)
    counts = {count - count % 2 for _, line in lines if (count := _leading_numbers(line)) <= line.count(",")}
    has_text = bool(counts) or any(line.count(",") % 2 == 0 for _, line in lines)
    is_icdar = file.name.startswith("gt_") or (file.name.startswith("res_") and counts <= {8})
    usual = 8 if is_icdar else counts.pop() if len(counts) == 1 else None

    def parse(line: str) -> Instance:
        fields, numbers = line.split(","), _leading_numbers(line)
        if box := _BOX.fullmatch(line):
            return Instance(box_corners(box.groups()[:4]), unquoted(box[5] or ""))
        if numbers == 28 and _CTW_TEXT_MARK in line:
            return Instance(points(fields[:28]), clean(line.split(_CTW_TEXT_MARK, 1)[1]))
        if numbers == len(fields) == _CTW_FIELDS and not has_text and _is_box_and_offsets(fields):
            return Instance(points(fields[4:]) + points(fields[:2]), "")
        count = usual if usual and (is_icdar or numbers == len(fields)) else min(numbers, len(fields) - has_text)
        count -= count % 2
        if is_icdar and numbers >= 12 and (has_text or file.name.startswith("gt_")):
            raise ValueError("ICDAR's gt_ and res_ files have four corners; name files of longer polygons poly_gt_")
        count = numbers if is_icdar and numbers >= 12 else count
        if not 6 <= count <= numbers:
            raise ValueError(f"expected {usual or 'at least 6'} coordinates separated by commas, found {numbers}")
        return Instance(points(fields[:count]), unquoted(",".join(fields[count:])))

    return parse_each(file, lines, parse)


def _leading_numbers(line: str) -> int:
    fields = line.split(",")
    return next((index for index, field in enumerate(fields) if not re.fullmatch(_NUMBER, field)), len(fields))


def _is_box_and_offsets(fields: list[str]) -> bool:
    """CTW1500's first release, as against a polygon of 16 points: the offsets span the box."""
    box, offsets = points(fields[:4]), points(fields[4:])
    return bool(abs(offsets.min(0)).max() <= 5 and abs(offsets.max(0) - (box[1] - box[0])).max() <= 5)
