"""The `textsr` command: arguments and printing only. Commands import torch when they run, so `--help` is quick."""

import io
import sys

import typer

from textsr.cli import evaluate, figures, models, photos, read
from textsr.cli.console import report
from textsr.errors import InputError

app = typer.Typer(
    help="Find, flatten, read and restore hard text in photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(read.app)
app.add_typer(photos.app)
app.add_typer(models.app)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(figures.app, name="figure")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would redirect in a code page that lacks most letters
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app()
    except (InputError, OSError) as error:
        report(error)
        sys.exit(1)
