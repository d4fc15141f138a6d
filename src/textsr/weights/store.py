"""The weight format: `<role>.safetensors` in half precision, described by `<role>.json`.

Loading builds a network by its name in `textsr.architectures`. It never
unpickles, and never imports by a name found in a file.
"""

import json
import math
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from textsr.architectures import build, describe, identify
from textsr.errors import InputError
from textsr.layers import Network, Role
from textsr.text.language import CODES

FORMAT_VERSION = 1
ModelSource = str | os.PathLike[str]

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
        network = build(role, description)
        tensors = load_file(path.with_suffix(".safetensors"))
        ranges = [key for key in tensors if key.startswith(_RANGE)]
        network.ranges = {key.removeprefix(_RANGE): tensors.pop(key) for key in ranges}
        _check_sound(tensors | network.ranges)
        network.load_state_dict(tensors)
        network.origin, network.abilities = os.fspath(source), _checked(network.abilities)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{path}: cannot load this {role}: {error}") from error
    return network


def store(network: Network, folder: str | os.PathLike[str]) -> None:
    """Write the network's two files. Each replaces its predecessor in one step, so a kill leaves a whole one."""
    role, folder = identify(network)[0], Path(folder)
    state = network.state_dict() | {_RANGE + name: ends for name, ends in network.ranges.items()}
    tensors = {key: _compact(value).cpu().contiguous() for key, value in state.items()}
    description = {"format_version": FORMAT_VERSION} | describe(network)
    folder.mkdir(parents=True, exist_ok=True)
    _replace(folder / f"{role}.safetensors", save(tensors))
    _replace(folder / f"{role}.json", (json.dumps(description, indent=2) + "\n").encode())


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
