"""Commands that take images."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import textsr
from textsr.cli import options
from textsr.cli.batch import Batch, as_png, save_new
from textsr.cli.console import printable
from textsr.cli.process import new_reader
from textsr.errors import InputError

if TYPE_CHECKING:
    from textsr.results import Page

app = typer.Typer()


@app.command()
def read(
    paths: options.Paths,
    as_json: options.Json = False,
    hocr: Annotated[bool, typer.Option("--hocr", help="Print one hOCR document.")] = False,
    draw: Annotated[Path | None, typer.Option(help="A folder for pictures with outlines and text.")] = None,
    icdar: Annotated[Path | None, typer.Option(help="A folder for ICDAR result files.")] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="Leave out less sure words.")
    ] = textsr.MIN_CONFIDENCE,
    lexicon: options.LexiconFile = None,
    pattern: options.Pattern = None,
    language: options.Language = None,
    region: Annotated[str | None, typer.Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Read only this part.")] = None,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    device: options.Device = None,
) -> None:
    """Print the text in photos, scans and PDFs."""
    if as_json and hocr:
        raise typer.BadParameter("choose one of --json and --hocr")
    try:
        box = None if region is None else [float(edge) for edge in region.split(",")]
    except ValueError as error:
        raise typer.BadParameter("--region takes four numbers with commas between, such as 0,0,640,200") from error
    from textsr.output.hocr import hocr_document

    batch, reader = Batch(paths), new_reader(spotter=spotter, recognizer=recognizer, device=device, language=language)

    def pages() -> Iterator["Page"]:
        for page in reader.iter_read(
            batch.files(),
            min_confidence=min_confidence,
            lexicon=lexicon,
            pattern=pattern,
            region=box,
            on_error=batch.fail,
        ):
            file, tag = Path(page.source or ""), f"-page{page.number}" * (page.number > 1)
            if draw:
                batch.save(as_png(page.draw()), file, draw, tag)
            if icdar:
                _write_icdar(page, icdar / f"res_{file.stem}{tag}.txt", batch)
            yield page

    if hocr:
        for piece in hocr_document(page.to_dict() for page in pages()):
            sys.stdout.buffer.write(piece.encode())
    else:
        for page in pages():
            print(json.dumps(page.to_dict()) + "\n" if as_json else _as_text(page, batch.single), end="", flush=True)
    batch.finish()


def _as_text(page: "Page", single: bool) -> str:
    title = f"{page.source}, page {page.number}" if page.number > 1 else None if single else page.source
    lines = [f"==> {title} <=="] if title else []
    return "".join(f"{printable(line)}\n" for line in (*lines, *(line.text for line in page.lines)))


def _write_icdar(page: "Page", path: Path, batch: Batch) -> None:
    from textsr.output.icdar import icdar_results

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(icdar_results(page.to_dict()))
    except FileExistsError:
        batch.fail(InputError(f"{page.source}: {path} exists already, and was left as it is"))


@app.command()
def recognize(
    paths: options.Paths,
    as_json: options.Json = False,
    lexicon: options.LexiconFile = None,
    pattern: options.Pattern = None,
    language: options.Language = None,
    recognizer: options.CropRecognizer = "fast",
    device: options.Device = None,
) -> None:
    """Print the text of cut-out words or lines."""
    batch, reader = Batch(paths), new_reader(recognizer=recognizer, device=device, language=language)
    from textsr.geometry.crops import load_crop

    readings = batch.through(partial(reader.iter_recognize, lexicon=lexicon, pattern=pattern), load_crop)
    for file, (text, confidence) in readings:
        line = printable(text) if batch.single else f"{printable(file)}\t{printable(text)}"
        described = {"image": str(file), "text": text, "confidence": round(confidence, 4)}
        print(json.dumps(described) if as_json else line, flush=True)
    batch.finish()


@app.command()
def enhance(
    paths: options.Paths, output: options.Output, enhancer: options.Enhancer = "fast", device: options.Device = None
) -> None:
    """Write cut-out words or lines at twice the size."""
    batch, reader = Batch(paths), new_reader(enhancer=enhancer, device=device)
    from textsr.geometry.crops import load_crop

    for file, image in batch.through(reader.iter_enhance, load_crop):
        print(batch.save(as_png(image), file, output), flush=True)
    batch.finish()


@app.command()
def restore(
    paths: options.Paths,
    output: options.Output,
    spotter: options.Spotter = "fast",
    enhancer: options.Enhancer = "fast",
    device: options.Device = None,
) -> None:
    """Write whole photos at twice the size, with each word enhanced in place."""
    batch, reader = Batch(paths), new_reader(spotter=spotter, enhancer=enhancer, device=device)
    from textsr.io.images import load_image

    for file, image in batch.through(reader.iter_restore, load_image):
        print(batch.save(as_png(image), file, output), flush=True)
    batch.finish()


@app.command()
def inspect(
    paths: options.Paths, output: options.Output, spotter: options.Spotter = "fast", device: options.Device = None
) -> None:
    """Write pictures of what the spotter sees: its regions and fiducial points."""
    from textsr.inference.inspection import spotter_view
    from textsr.io.images import load_image

    batch, reader = Batch(paths), new_reader(spotter=spotter, device=device)
    for file, view in batch.through(partial(map, partial(spotter_view, reader.models.spotter())), load_image):
        print(batch.save(as_png(view), file, output), flush=True)
    batch.finish()


@app.command()
def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")] = Path("demo"),
) -> None:
    """Draw a sign with curved, turned and blurred words, and a receipt; then find, flatten, read and enhance them."""
    from textsr.demo import beside_receipt, demo_photo, demo_receipt, show_steps

    photo, receipt, reader = demo_photo(), demo_receipt(), new_reader()
    page, slip = reader.read([photo, receipt])
    for word in page.words:
        print(f"{word.confidence:.2f}  {word.text}")
    print(f"\n{slip.text}\n")
    steps = beside_receipt(show_steps(reader, page), slip)
    pictures = {"sign": photo, "receipt": receipt, "sign-steps": steps, "sign-restored": reader.restore(photo)}
    for name, image in pictures.items():
        print(save_new(as_png(image), output, name))
