"""Printing. Results go to standard output; progress and errors to standard error."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")


def printable(text: object) -> str:
    """File names and labels cannot send control codes to the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))


def shown(path: object) -> str:
    """A path, exact for a program that reads it and `printable` for a terminal."""
    return printable(path) if sys.stdout.isatty() else str(path)


def report(error: Exception) -> None:
    print(f"error: {printable(error)}", file=sys.stderr)


def with_progress(items: Sequence[Item]) -> Iterator[Item]:
    """A bar, where there is a terminal to show it and enough work to need one."""
    if len(items) < 2 or not sys.stderr.isatty():
        yield from items
        return
    with _bar() as progress:
        yield from progress.track(items, description="")


@contextmanager
def progress_within(path: str) -> Iterator[BinaryIO]:
    """The file, open, with a bar for how much of it has been read."""
    from textsr.io.images import named_errors, open_regular

    with named_errors(path):
        file = open_regular(path)
    with file:
        if not sys.stderr.isatty():
            yield file
            return
        with _bar() as progress:
            yield progress.wrap_file(file, Path(path).stat().st_size, description="")


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    # Results that go to a file or a pipe must not be drawn with the bar.
    return Progress(console=Console(stderr=True, soft_wrap=True), transient=True, redirect_stdout=sys.stdout.isatty())


def print_rows(rows: Sequence[dict[str, Any]], as_json: bool) -> None:
    """A Markdown table, or one JSON object on each line."""
    if as_json:
        print("\n".join(map(json.dumps, rows)))
        return
    columns = list(dict.fromkeys(key for row in rows for key in row))
    table = [columns, *([_cell(key, row.get(key, "")) for key in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in (table[0], ["-" * width for width in widths], *table[1:]):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)), "|")


def _cell(key: str, value: object) -> str:
    if isinstance(value, float) and key not in ("alpha", "beta"):
        return f"{value:.4f}" if "ssim" in key else f"{value:.2f}"
    return printable(value)
