"""Commands that take images, beside `read`."""

import json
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
    from textsr.geometry.crops import load_crop

    readings = batch.through(partial(reader.iter_recognize, lexicon=lexicon, pattern=pattern), load_crop)
    for file, (text, confidence) in readings:
        line = printable(text) if batch.single else f"{shown(file)}\t{printable(text)}"
        described = {"image": str(file), "text": text, "confidence": round(confidence, 4)}
        print(json.dumps(described) if as_json else line, flush=True)
    batch.finish()


@app.command()
def enhance(
    paths: options.Paths,
    output: options.Output,
    skip_existing: options.SkipExisting = False,
    enhancer: options.Enhancer = "fast",
    device: options.Device = None,
) -> None:
    """Write cut-out words or lines at twice the size."""
    batch, reader = Batch(paths, [output], skip_existing), new_reader(enhancer=enhancer, device=device)
    from textsr.geometry.crops import load_crop

    for file, image in batch.through(reader.iter_enhance, load_crop, output):
        print(batch.save(as_png(image), file, output), flush=True)
    batch.finish()


@app.command()
def restore(
    paths: options.Paths,
    output: options.Output,
    skip_existing: options.SkipExisting = False,
    spotter: options.Spotter = "fast",
    enhancer: options.Enhancer = "fast",
    device: options.Device = None,
) -> None:
    """Write whole photos at twice the size, with each word enhanced in place."""
    batch, reader = Batch(paths, [output], skip_existing), new_reader(spotter=spotter, enhancer=enhancer, device=device)
    from textsr.io.images import load_image

    for file, image in batch.through(reader.iter_restore, load_image, output):
        print(batch.save(as_png(image), file, output), flush=True)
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
    views = partial(map, partial(spotter_view, reader.models.spotter()))
    for file, view in batch.through(views, load_image, output):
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
