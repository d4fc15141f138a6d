"""`textsr figure`."""

from pathlib import Path
from typing import Annotated

import typer

from textsr.cli import options
from textsr.cli.console import print_rows
from textsr.cli.process import new_reader

app = typer.Typer(help="Draw the figures of Text Perceptron's supplement.", no_args_is_help=True)

Picture = Annotated[Path, typer.Option("--output", "-o", help="A new .png file.", callback=options.new_picture)]
Scenes = Annotated[Path, typer.Argument(help="A labelled folder of photos, or its label file.")]


@app.command()
def regions(
    photos: Annotated[list[Path], typer.Argument(help="Image files.")],
    output: Picture,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    device: options.Device = None,
) -> None:
    """Each photo's regions, above its words and their fiducial points: Figures 1 and 2."""
    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device)
    from textsr.evaluation.figures import regions_figure

    regions_figure(reader, photos).save(output)


@app.command()
def outlines(
    truth: Scenes,
    output: Picture,
    spotter: options.Spotters,
    recognizer: options.PhotoRecognizer = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """The same words as several spotters outline them, such as a two-stage and an end-to-end one: Figure 3."""
    if len(set(spotter)) < 2:
        raise typer.BadParameter("give --spotter for each of two or more spotters")
    readers = {name: new_reader(spotter=name, recognizer=recognizer, device=device) for name in spotter}
    from textsr.evaluation.figures import outlines_figure

    rows, picture = outlines_figure(readers, truth, split)
    print_rows(rows, as_json)
    picture.save(output)


@app.command()
def failures(
    truth: Scenes,
    output: Picture,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Words that were missed, misread or made up, counted and drawn by kind: Figure 4."""
    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device)
    from textsr.evaluation.figures import failures_figure

    rows, picture = failures_figure(reader, truth, split)
    print_rows(rows, as_json)
    picture.save(output)
