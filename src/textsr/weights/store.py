"""The weight format: `<role>.safetensors` in half precision, described by `<role>.json`.

Loading builds a network from a fixed table. It never unpickles, and never imports by a name found in a file.
"""

import json
import math
import os
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from textsr.errors import InputError
from textsr.layers import Network
from textsr.recognition.crnn import Crnn
from textsr.recognition.network import FastRecognizer
from textsr.spotting.network import FastSpotter
from textsr.spotting.perceptron import Perceptron
from textsr.sr.network import FastEnhancer
from textsr.sr.tatt import Tatt
from textsr.sr.whole import WholeEnhancer
from textsr.text.language import CODES

FORMAT_VERSION = 1
Role = Literal["spotter", "recognizer", "enhancer"]
ModelSource = str | os.PathLike[str]

ARCHITECTURES: dict[Role, dict[str, type[Network]]] = {
    "spotter": {"fast": FastSpotter, "paper": Perceptron},
    "recognizer": {"fast": FastRecognizer, "paper": Crnn},
    "enhancer": {"fast": FastEnhancer, "whole": WholeEnhancer, "paper": Tatt},
}
_RANGE = "range/"
_ZEROS = 8192
_SHIPPED = Path(__file__).parent


def locate(role: Role, source: ModelSource) -> Path:
    """The description file of a shipped name, or of a folder that a run or `store` wrote."""
    names = sorted(path.parent.name for path in _SHIPPED.glob(f"*/{role}.json"))
    description = (_SHIPPED / source if source in names else Path(source)) / f"{role}.json"
    if not description.is_file():
        raise InputError(f"{source}: neither a shipped {role} ({', '.join(names)}) nor a folder with {role}.json")
    return description.absolute()


def anchored(source: ModelSource, description: Path) -> ModelSource:
    """`source` as another process can find it: a shipped name as it is, and a folder by its whole path."""
    return source if description.parent.parent == _SHIPPED else description.parent


def load(role: Role, source: ModelSource) -> Network:
    """The stored network in single precision, on the CPU, ready to train."""
    path = locate(role, source)
    try:
        description = json.loads(path.read_text(encoding="utf-8"))
        if (version := description["format_version"]) != FORMAT_VERSION:
            raise ValueError(f"format version {version} needs a newer textsr")
        if (name := description["architecture"]) not in ARCHITECTURES[role]:
            raise ValueError(f"unknown architecture {name!r}")
        network = ARCHITECTURES[role][name](**description["settings"])
        tensors = load_file(path.with_suffix(".safetensors"))
        ranges = [key for key in tensors if key.startswith(_RANGE)]
        network.ranges = {key.removeprefix(_RANGE): tensors.pop(key) for key in ranges}
        _check_sound(tensors | network.ranges)
        network.load_state_dict(tensors)
        network.history, network.origin = description["training"], os.fspath(source)
        network.abilities = _checked(description.get("abilities", {}))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{path}: cannot load this {role}: {error}") from error
    return network


def store(network: Network, folder: Path) -> None:
    """Write the network's two files. Each replaces its predecessor in one step, so a kill leaves a whole one."""
    role, name = identify(network)
    state = network.state_dict() | {_RANGE + name: ends for name, ends in network.ranges.items()}
    tensors = {key: _compact(value).cpu().contiguous() for key, value in state.items()}
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": name,
        "settings": network.settings,
        "abilities": network.abilities,
        "training": network.history,
    }
    folder.mkdir(parents=True, exist_ok=True)
    _replace(folder / f"{role}.safetensors", save(tensors))
    _replace(folder / f"{role}.json", (json.dumps(description, indent=2) + "\n").encode())


def identify(network: Network) -> tuple[Role, str]:
    """A network's role and the name of its architecture."""
    for role, architectures in ARCHITECTURES.items():
        for name, architecture in architectures.items():
            if type(network) is architecture:
                return role, name
    raise InputError(f"{type(network).__name__} cannot be stored: add it to textsr.weights.store.ARCHITECTURES")


def _checked(abilities: dict[str, Any]) -> dict[str, Any]:
    """A language is named by its code: a file never makes the reader open another."""
    if (language := dict(abilities).get("language", "none")) not in CODES:
        raise ValueError(f"unknown language {language!r}")
    if not all(math.isfinite(weight) for weight in dict(abilities.get("score", {})).values()):
        raise ValueError("the score's weights must be finite")
    return abilities


def _check_sound(tensors: dict[str, Tensor]) -> None:
    """A stopped download leaves runs of zeros. Only an untrained head has any, and only a variance may be infinite."""
    for name, tensor in tensors.items():
        values = tensor.flatten()
        if not values.float().sum().isfinite() and not (name.endswith("running_var") and values.min() >= 0):
            raise ValueError(f"{name} holds values that are not finite")
        is_kernel = name.endswith("weight") and tensor.ndim > 1 and not name.endswith("head.weight")
        if is_kernel and not all(run.any() for run in values.tensor_split(min(len(values) // _ZEROS + 1, 8))):
            raise ValueError(f"{name} is wholly or partly zeroed; the file is damaged")


def _compact(tensor: Tensor) -> Tensor:
    """Half precision ends at 65,504, which a batch norm's variance can exceed. Such a tensor stays as it is."""
    return half if tensor.is_floating_point() and (half := tensor.half()).isfinite().all() else tensor


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
