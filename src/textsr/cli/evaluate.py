"""`textsr evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from textsr.cli import options
from textsr.cli.console import print_rows
from textsr.cli.process import new_reader
from textsr.lazy import lasting_imports

app = typer.Typer(help="Score models, or another tool's results, on labelled data.", no_args_is_help=True)

Sets = Annotated[list[Path], typer.Argument(help="Labelled folders, label files or LMDB databases.")]
Picture = Annotated[Path | None, typer.Option(help="Draw it too, in this new .png file.", callback=options.new_picture)]
JudgeName = Annotated[str, typer.Option(help="Who reads the images: ppocr (the `peer` extra), or any recognizer.")]


@app.command()
def words(
    sets: Sets,
    recognizer: options.CropRecognizer = "fast",
    lexicon: options.LexiconFile = None,
    language: options.Language = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """A recognizer's accuracy on cut-out words."""
    from textsr.evaluation.words import evaluate_words

    reader = new_reader(recognizer=recognizer, device=device, language=language)
    print_rows(evaluate_words(reader, sets, split, lexicon), as_json)


@app.command()
def scenes(
    truth: Annotated[Path, typer.Argument(help="A labelled folder or label file; with --results, also a zip.")],
    results: Annotated[Path | None, typer.Option(help="Score this folder or zip of result files instead.")] = None,
    yx: Annotated[bool, typer.Option("--yx", help="The results' points are y,x, as for Total-Text's scorer.")] = False,
    lexicon: Annotated[Path | None, typer.Option(help="A word list, or a folder or zip of one for each image.")] = None,
    iou: Annotated[float, typer.Option(min=0, max=1, help="The overlap that a match must exceed.")] = 0.5,
    turn: Annotated[float, typer.Option(help="Turn each photo anticlockwise by this many degrees first.")] = 0,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Detection and end-to-end scores on photos, under each protocol."""
    if results and (turn or split != "all"):
        raise typer.BadParameter("--turn and --split do not apply to --results")
    from textsr.evaluation.scenes import detector_alone, read_by, result_files, score_scenes

    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device)
    found = result_files(results, truth, yx) if results else read_by(reader, truth, split, turn)
    rows = score_scenes(found, iou, lexicon)
    print_rows(rows if results else [*rows, detector_alone(reader, truth, split, turn, iou)], as_json)


@app.command()
def detection(
    truth: Annotated[Path, typer.Argument(help="A labelled folder of photos, or its label file.")],
    spotter: options.Spotters = ["fast"],  # noqa: B006 (typer copies it)
    need_ends: Annotated[bool, typer.Option("--need-ends", help="Drop regions that lack a head or a tail.")] = False,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Spotters alone, in one look at each photo, with frames a second: Table 1 of Text Perceptron's supplement."""
    spotters = {name: new_reader(spotter=name, device=device).models.spotter() for name in spotter}
    from textsr.evaluation.detection import evaluate_detection

    rows = [{"spotter": name} | evaluate_detection(own, truth, split, need_ends) for name, own in spotters.items()]
    print_rows(rows, as_json)


@app.command()
def pages(
    sets: Sets,
    turned: Annotated[bool, typer.Option("--turned", help="Read every second page, on its side or its head.")] = False,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    language: options.Language = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """F of the amounts and of the words on receipts and forms, wherever they stand."""
    from textsr.evaluation.pages import evaluate_pages

    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device, language=language)
    print_rows(evaluate_pages(reader, sets, split, turned), as_json)


@app.command()
def plates(
    sets: Sets,
    photos: Annotated[bool, typer.Option("--photos", help="The sets hold whole photos, not crops.")] = False,
    pattern: options.Pattern = None,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """The share of number plates read right, with no regard to spaces or dashes, or to O and 0."""
    from textsr.evaluation.pages import evaluate_plates

    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device)
    print_rows([evaluate_plates(reader, source, photos, pattern, split) for source in sets], as_json)


@app.command()
def clips(
    folder: Annotated[Path, typer.Argument(help="Videos, and an expected.json that lists each one's words.")],
    frames: Annotated[bool, typer.Option("--frames", help="Also score the middle frame, and a vote of all.")] = False,
    spotter: options.Spotter = "fast",
    recognizer: options.PhotoRecognizer = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Recall and F of the words of videos, each said once."""
    from textsr.evaluation.clips import FrameReader, evaluate_clips

    reader = new_reader(spotter=spotter, recognizer=recognizer, device=device)
    by_frames: dict[str, FrameReader] = {"textsr": lambda images: [page.text for page in reader.read(images)]}
    print_rows(evaluate_clips(reader, folder, by_frames if frames else {}), as_json)


@app.command()
def pairs(
    sets: Sets,
    enhancer: options.Enhancer = "fast",
    judge: JudgeName = "fast",
    deform: Annotated[Literal["none", "rotated", "curved"], typer.Option(help="Bend both halves first.")] = "none",
    sheet: Picture = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """An enhancer on TextZoom-like pairs, beside bicubic and the sharp target."""
    from textsr.evaluation.enhancers import evaluate_pairs
    from textsr.evaluation.judges import load_judge
    from textsr.output.sheets import Sheet

    reader, examples = new_reader(enhancer=enhancer, device=device), Sheet()
    print_rows(evaluate_pairs(reader, load_judge(judge), sets, split, deform, sheet=examples), as_json)
    if sheet:
        examples.draw().save(sheet)


@app.command()
def degraded(
    sets: Sets,
    preset: Annotated[Literal["supplement", "code"], typer.Option(help="As printed, or as coded.")] = "supplement",
    enhancer: options.Enhancers = ["fast"],  # noqa: B006 (typer copies it)
    judge: JudgeName = "fast",
    sheet: Picture = None,
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Enhancers on small words under TATT's blur, noise and contrast. The sheet is Figure 1 of its supplement."""
    from textsr.evaluation.degraded import evaluate_degraded
    from textsr.evaluation.judges import load_judge

    readers = {name if len(enhancer) > 1 else "enhanced": new_reader(enhancer=name, device=device) for name in enhancer}
    rows, picture = evaluate_degraded(readers, load_judge(judge), sets, preset, split)
    print_rows(rows, as_json)
    if sheet:
        picture.save(sheet)


@app.command()
def harm(
    sets: Sets,
    enhancer: options.Enhancer = "fast",
    judge: JudgeName = "fast",
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """How many ordinary words an enhancer breaks or mends for the judge."""
    from textsr.evaluation.enhancers import evaluate_harm
    from textsr.evaluation.judges import load_judge

    print_rows(evaluate_harm(new_reader(enhancer=enhancer, device=device), load_judge(judge), sets, split), as_json)


@app.command()
def restoration(
    sets: Sets,
    spoiled: Annotated[
        Path | None, typer.Option(help="Half-size copies of the photos. By default they are made.")
    ] = None,
    enhancer: options.Enhancer = "fast",
    judge: JudgeName = "fast",
    split: options.SplitName = "all",
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """What `restore` gains over bicubic in the words of spoiled photos."""
    from textsr.evaluation.judges import load_judge
    from textsr.evaluation.restoration import evaluate_restoration

    reader = new_reader(enhancer=enhancer, device=device)
    print_rows(evaluate_restoration(reader, load_judge(judge), sets, spoiled, split), as_json)


@app.command()
def sweep(
    folder: Annotated[Path, typer.Argument(help="The folder of one or more `textsr train -m` sweeps.")],
    sets: Sets,
    judge: JudgeName = "fast",
    panels: Annotated[bool, typer.Option("--panels", help="A table for beta and one for alpha, over seeds.")] = False,
    plot: Picture = None,
    split: options.SplitName = "all",
    as_json: options.Json = False,
) -> None:
    """Every job of an alpha and beta sweep on TextZoom-like pairs: Table 1 of TATT's supplement."""
    with lasting_imports():
        from textsr.evaluation.judges import load_judge
        from textsr.evaluation.sweep import evaluate_sweep, in_panels, plot_sweep

    rows = evaluate_sweep(folder, load_judge(judge), sets, split)
    for index, table in enumerate(in_panels(rows) if panels else [rows]):
        print(end="\n" if index and not as_json else "")
        print_rows(table, as_json)
    if plot:
        plot_sweep(rows, plot)
