"""The forms in which `textsr read` prints pages and the words of videos."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from textsr.cli.console import printable, shown
from textsr.output.spreadsheet import csv_lines

if TYPE_CHECKING:
    from textsr.results import Page, Track

Found: TypeAlias = "Page | tuple[str, Track]"
"""A page, or a video's path and one of its words."""

_COLUMNS = "file", "page", "block", "line", "start", "end", "text", "confidence", "left", "top", "right", "bottom"


def as_text(found: Found, single: bool) -> str:
    if isinstance(found, tuple):
        video, track = found
        return f"{shown(video)}\t" * (not single) + f"{track.start:.2f}\t{track.end:.2f}\t{printable(track.text)}\n"
    title = f"{found.source}, page {found.number}" if found.number > 1 else None if single else found.source
    return f"==> {shown(title)} <==\n" * bool(title) + "".join(f"{printable(line.text)}\n" for line in found.lines)


def as_object(found: Found) -> str:
    return json.dumps({"video": found[0]} | found[1].to_dict() if isinstance(found, tuple) else found.to_dict()) + "\n"


def as_table(everything: Iterable[Found]) -> Iterator[str]:
    """CSV with a row for each word."""
    yield csv_lines([_COLUMNS])
    for found in everything:
        if isinstance(found, tuple):
            rows = [found[1].to_dict() | {"file": shown(found[0]), "box": found[1].box}]
        else:
            place = {"file": shown(found.source), "page": found.number}
            described = zip(found.to_dict()["words"], found.words, strict=True)
            rows = [row | place | {"box": word.box} for row, word in described]
        cells = (row | {"text": printable(row["text"])} for row in rows)
        yield csv_lines([*map(row.get, _COLUMNS[:-4]), *row["box"]] for row in cells)
