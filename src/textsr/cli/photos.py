"""Commands that take images, beside `read`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from textsr.cli import options
from textsr.cli.batch import Batch, as_png, save_new
from textsr.cli.console import printable, shown
from textsr.cli.process import new_reader

app = typer.Typer()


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
    from textsr.geometry.crops import as_crop

    readings = batch.through(partial(reader.iter_recognize, lexicon=lexicon, pattern=pattern), as_crop)
    for file, _, _, (text, confidence) in readings:
        line = printable(text) if batch.single else f"{shown(file)}\t{printable(text)}"
        described = {"image": str(file), "text": text, "confidence": round(confidence, 4)}
        print(json.dumps(described) if as_json else line, flush=True)
    batch.finish()


@app.command()
def enhance(
    paths: options.Paths,
    output: options.Output,
    compare: options.Compare = False,
    skip_existing: options.SkipExisting = False,
    enhancer: options.Enhancer = "fast",
    device: options.Device = None,
) -> None:
    """Write cut-out words or lines at twice the size."""
    batch, reader = Batch(paths, [output], skip_existing), new_reader(enhancer=enhancer, device=device)
    from textsr.geometry.crops import as_crop

    _write_doubles(batch, reader.iter_enhance, output, compare, checked=as_crop)


@app.command()
def restore(
    paths: options.Paths,
    output: options.Output,
    compare: options.Compare = False,
    skip_existing: options.SkipExisting = False,
    spotter: options.Spotter = "fast",
    enhancer: options.Enhancer = "fast",
    device: options.Device = None,
) -> None:
    """Write whole photos at twice the size, with each word redrawn in place."""
    batch, reader = Batch(paths, [output], skip_existing), new_reader(spotter=spotter, enhancer=enhancer, device=device)
    _write_doubles(batch, reader.iter_restore, output, compare)


def _write_doubles(batch: Batch, process: Callable, output: Path, compare: bool, **check: Callable) -> None:
    from textsr.output.comparison import beside_bicubic

    for file, ending, original, made in batch.through(
        process, output=output, ending="-compare" * compare + ".png", **check
    ):
        print(batch.save(as_png(beside_bicubic(original, made) if compare else made), file, output, ending), flush=True)
    batch.finish()


@app.command()
def inspect(
    paths: options.Paths,
    output: options.Output,
    skip_existing: options.SkipExisting = False,
    spotter: options.Spotter = "fast",
    device: options.Device = None,
) -> None:
    """Write pictures of what the spotter sees: its regions and fiducial points."""
    from textsr.inference.inspection import spotter_view
    from textsr.io.images import load_image

    batch, reader = Batch(paths, [output], skip_existing), new_reader(spotter=spotter, device=device)
    views = partial(map, lambda page: spotter_view(reader.models.spotter(), load_image(page)))
    for file, ending, _, view in batch.through(views, output=output):
        print(batch.save(as_png(view), file, output, ending), flush=True)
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
