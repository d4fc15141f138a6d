"""Commands that make models."""

import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from textsr.cli import options
from textsr.cli.batch import as_png, save_new
from textsr.cli.console import print_rows, shown
from textsr.errors import InputError

app = typer.Typer()
_PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


@app.command(context_settings=_PASS_ON)
def train(context: typer.Context) -> None:
    """Train with Hydra: experiment=NAME [key=value ...]; -m sweeps."""
    _run_module("textsr.training.jobs", context.args)


@app.command(context_settings=_PASS_ON)
def lightning(context: typer.Context) -> None:
    """The LightningCLI: fit, validate, test or predict --config FILE."""
    _run_module("textsr.training", context.args)


def _run_module(name: str, arguments: list[str]) -> None:
    """As `python -m`, which is how Lightning then starts the other ranks."""
    sys.argv[1:] = arguments
    runpy.run_module(name, run_name="__main__", alter_sys=True)


@app.command()
def check(
    overrides: Annotated[list[str], typer.Argument(help="As for `textsr train`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for a sheet of samples.")] = Path(),
) -> None:
    """Check an experiment's data before training, and draw what the model would see."""
    from textsr.training.check import check_data

    findings, samples = check_data(overrides)
    print_rows([{"finding": name, "value": value} for name, value in findings.items()], as_json=False)
    print(save_new(as_png(samples), output, "samples"))


@app.command()
def export(
    output: options.Output,
    onnx: Annotated[bool, typer.Option("--onnx", help="Write ONNX files too.")] = False,
    spotter: options.Spotter = "fast",
    recognizer: options.Recognizer = "fast",
    enhancer: options.Enhancer = "fast",
) -> None:
    """Write the three models to one folder, as safetensors and perhaps ONNX."""
    from textsr.weights.onnx import export_onnx
    from textsr.weights.store import load, store

    _check_empty(output)
    networks = load("spotter", spotter), load("recognizer", recognizer), load("enhancer", enhancer)
    for network in networks:
        store(network, output)
        if onnx:
            export_onnx(network, output / f"{network.role}.onnx", networks[1].settings["alphabet"])
    print("\n".join(shown(path) for path in sorted(output.iterdir())))


@app.command()
def import_crnn(file: Annotated[Path, typer.Argument(help="crnn.pytorch's crnn.pth.")], output: options.Output) -> None:
    """Store the public CRNN weights as a recognizer, for TATT's text prior."""
    from textsr.weights import crnn_import
    from textsr.weights.store import store

    _check_empty(output)
    store(crnn_import.import_crnn(file), output)
    print(shown(output))


def _check_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: is not empty; choose a new folder")
