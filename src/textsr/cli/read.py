"""`textsr read`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import textsr
from textsr.cli import options
from textsr.cli.batch import STANDARD_INPUT, Batch, as_png, page_tag
from textsr.cli.console import progress_within
from textsr.cli.printing import Found, as_object, as_table, as_text
from textsr.cli.process import new_reader
from textsr.errors import InputError
from textsr.io.files import is_video, write_new

if TYPE_CHECKING:
    from textsr.results import Page

app = typer.Typer()


@app.command()
def read(
    paths: options.Paths,
    as_json: options.Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print a table with a row for each word.")] = False,
    hocr: Annotated[bool, Option("--hocr", help="Print one hOCR document.")] = False,
    pdf: Annotated[Path | None, Option(help="A folder for searchable PDFs.")] = None,
    draw: Annotated[Path | None, Option(help="A folder for pictures with outlines and text.")] = None,
    icdar: Annotated[Path | None, Option(help="A folder for ICDAR result files.")] = None,
    skip_existing: options.SkipExisting = False,
    pages: Annotated[str | None, Option(help="Only these pages of each file, as in 1,3-7,10-.")] = None,
    dpi: Annotated[float | None, Option(help="Dots per inch at which a PDF is read; usually 200.")] = None,
    min_confidence: Annotated[float, Option(min=0, max=1, help="Leave out less sure words.")] = textsr.MIN_CONFIDENCE,
    lexicon: options.LexiconFile = None,
    pattern: options.Pattern = None,
    language: options.Language = None,
    region: Annotated[str | None, Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Read only this part.")] = None,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    device: options.Device = None,
) -> None:
    """Print the text in photos, scans, PDFs and videos."""
    if as_json + as_csv + hocr > 1:
        raise typer.BadParameter("choose one of --json, --csv and --hocr")
    if skip_existing and not (pdf or draw or icdar):
        raise typer.BadParameter("--skip-existing needs --pdf, --draw or --icdar")
    try:
        box = None if region is None else [float(edge) for edge in region.split(",")]
    except ValueError as error:
        raise typer.BadParameter("--region takes four numbers with commas between, such as 0,0,640,200") from error
    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device, language=language)
    from textsr.output.hocr import hocr_document

    batch = Batch(paths, (pdf, draw, icdar), skip_existing, video=True)
    files = _Files(batch, pdf, draw, icdar, pages)
    settings: dict[str, Any] = {"min_confidence": min_confidence, "lexicon": lexicon, "pattern": pattern, "region": box}

    def results() -> Iterator[Found]:
        for are_videos, some in groupby(batch.stems, is_video):
            if not are_videos:
                sources = batch.files(files.outputs, some)
                yield from files.written(
                    reader.iter_read(sources, pages=pages, dpi=dpi, on_error=batch.fail, **settings)
                )
                continue
            for video in some:
                try:
                    if hocr or pdf or draw or icdar:
                        raise InputError(f"{video}: a video gives plain text, --json or --csv only")
                    with progress_within(video) as file:
                        yield from ((video, track) for track in reader.read_video(file, **settings))
                except InputError as error:
                    batch.fail(error)

    if hocr:
        pieces = hocr_document(page.to_dict() for page in results() if not isinstance(page, tuple))
    elif as_csv:
        pieces = as_table(results())
    else:
        pieces = (as_object(found) if as_json else as_text(found, batch.single) for found in results())
    for piece in pieces:
        sys.stdout.write(piece)
        sys.stdout.flush()
    batch.finish()


@dataclass
class _Files:
    """What `read` writes beside what it prints."""

    batch: Batch
    pdf: Path | None
    draw: Path | None
    icdar: Path | None
    pages: str | None

    def outputs(self, file: str) -> Iterator[Path]:
        from textsr.io.images import page_numbers, page_ranges

        if self.pdf:
            yield self.batch.output(file, self.pdf, ".pdf")
        if self.draw or self.icdar:
            numbers = [1] if file == STANDARD_INPUT else page_numbers(file, page_ranges(self.pages or "1-"))
            for tag in map(page_tag, numbers):
                yield from [self.batch.output(file, self.draw, f"{tag}.png")] if self.draw else []
                yield from [self.batch.icdar_output(file, self.icdar, f"{tag}.txt")] if self.icdar else []

    def written(self, pages: Iterable["Page"]) -> Iterator["Page"]:
        """Each page, once its own files are written. A PDF is written after its last page."""
        from textsr.output.pdf import SearchablePdf

        for file, own in groupby(pages, lambda page: page.source or ""):
            document = SearchablePdf() if self.pdf else None
            for page in own:
                self._write_page(page, file)
                try:
                    if document:
                        document.add(page)
                except InputError as error:
                    document = None
                    self.batch.fail(error)
                yield page
            if document and self.pdf:
                try:
                    self.batch.save(document.finish(), file, self.pdf, ".pdf")
                except InputError as error:
                    self.batch.fail(error)

    def _write_page(self, page: "Page", file: str) -> None:
        from textsr.output.icdar import icdar_results

        if self.draw:
            self.batch.save(as_png(page.draw()), file, self.draw, f"{page_tag(page.number)}.png")
        if self.icdar:
            path = self.batch.icdar_output(file, self.icdar, f"{page_tag(page.number)}.txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                return write_new(path, icdar_results(page.to_dict()).encode())
            if not self.batch.skip_existing:
                self.batch.fail(InputError(f"{file}: {path} exists already, and was left as it is"))
        return None
