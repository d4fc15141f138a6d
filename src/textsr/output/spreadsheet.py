"""CSV in which nothing that was read can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[$£€]?[.,]?\d[\d.,]*%?")


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """A text that a spreadsheet would evaluate gets an apostrophe in front. A signed number stays as it is."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().replace("\r\n", "\n")


def _cell(value: object) -> object:
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
