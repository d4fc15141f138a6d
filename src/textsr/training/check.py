"""A look at an experiment's data before any training."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from jsonargparse import ArgumentError, ArgumentParser
from omegaconf import OmegaConf
from PIL import Image

from textsr.data.streams import StreamedData
from textsr.errors import InputError, unwrapped
from textsr.output.sheets import Sheet
from textsr.training.config import compose_job

_BATCHES_DRAWN = 3


def experiment_data(overrides: Sequence[str]) -> StreamedData:
    parser = ArgumentParser(exit_on_error=False)
    parser.add_subclass_arguments(StreamedData, "data")
    settings = {"data": OmegaConf.to_container(compose_job(overrides, Path()).data)}
    try:
        with unwrapped():
            return parser.instantiate(parser.parse_object(settings)).data
    except ArgumentError as error:
        raise InputError(str(error)) from error


def check_data(overrides: Sequence[str]) -> tuple[dict[str, object], Image.Image]:
    """Counts and faults, and a sheet of augmented samples. Bad records and missing images raise, by file and line."""
    data = experiment_data(overrides)
    findings = data.findings() | {"unreadable images": data.unreadable_images()}
    torch.manual_seed(0)
    sheet, batches = Sheet(), data.training_batches(random.Random(0))
    for _ in range(_BATCHES_DRAWN):
        for group in data.on_after_batch_transfer(next(batches), 0).pictures()[: sheet.limit // _BATCHES_DRAWN]:
            sheet.add(group)
    return findings, sheet.draw()
