"""Nothing in a used folder changes, unless its own run is being resumed."""

import os
from pathlib import Path

from textsr.errors import InputError

CHECKPOINT = "last.ckpt"
_TRACES = CHECKPOINT, "spotter.json", "recognizer.json", "enhancer.json"


def is_used(folder: Path) -> bool:
    return any((folder / name).exists() for name in _TRACES)


def check_free(folder: Path, resumed: str | os.PathLike[str] | None) -> None:
    if is_used(folder) and not (resumed and Path(resumed).resolve().is_relative_to(folder.resolve())):
        if (folder / CHECKPOINT).exists():
            raise InputError(f"{folder} holds a run already: resume its {CHECKPOINT}, or choose a new folder")
        raise InputError(f"{folder} holds weights already: choose a new folder")
