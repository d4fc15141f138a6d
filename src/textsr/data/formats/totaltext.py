"""Total-Text: printed Python arrays, or MATLAB cells."""

import ast
import io
import re

import numpy as np

from textsr.data.formats.parsing import LabelFile, clean, numbered_lines, parse_each, points
from textsr.data.records import DONT_CARE, Instance
from textsr.errors import InputError

_RECORD = re.compile(
    r"x:\s*\[\[(?P<x>.*?)\]\],\s*y:\s*\[\[(?P<y>.*?)\]\],\s*ornt:\s*\[(?P<orientation>.*?)\],"
    r"\s*transcriptions:\s*\[(?P<text>.*)\]"
)


def read_printed(file: LabelFile) -> list[Instance]:
    records: list[tuple[int, str]] = []
    for number, line in numbered_lines(file):
        if records and not line.startswith("x:"):  # long records wrap
            number, start = records.pop()
            line = f"{start} {line}"
        records.append((number, line))

    def parse(record: str) -> Instance:
        if not (match := _RECORD.fullmatch(record)):
            raise ValueError("expected x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]")
        return _instance(match["x"].split(), match["y"].split(), _string(match["text"]), _string(match["orientation"]))

    return parse_each(file, records, parse)


def read_matlab(file: LabelFile) -> list[Instance]:
    from scipy.io import loadmat  # slow to import, and only this format needs it
    from scipy.io.matlab import MatReadError

    try:
        variables = loadmat(io.BytesIO(file.read_bytes()))
        if "accuInf" in variables:  # results, as the MATLAB scorer takes them
            return [Instance(points(row[0]), "") for row in variables["accuInf"] if row.size]
        rows = variables["polygt" if "polygt" in variables else "gt"]
    except (MatReadError, OSError, ValueError, KeyError, IndexError) as error:
        raise InputError(f"{file}: not a MATLAB file with Total-Text's `polygt` ({error})") from error

    def parse(row: np.ndarray) -> Instance:
        return _instance(row[1].ravel(), row[3].ravel(), *("".join(cell.ravel()) for cell in row[4:6]))

    return parse_each(file, enumerate(rows, 1), parse, "row")


def _string(literal: str) -> str:
    if not literal.strip():
        return ""
    if not re.fullmatch(r"""\s*u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*""", literal):
        raise ValueError(f"expected one quoted string, found {literal}")
    return ast.literal_eval(literal.strip())


def _instance(x: list[str] | np.ndarray, y: list[str] | np.ndarray, text: str, orientation: str) -> Instance:
    if len(x) != len(y):
        raise ValueError(f"{len(x)} values of x but {len(y)} of y")
    ignored = "#" in (text, orientation) or not text
    return Instance(points(list(zip(x, y, strict=True))), DONT_CARE if ignored else clean(text))
