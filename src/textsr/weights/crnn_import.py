"""The public CRNN weights of meijieru/crnn.pytorch, which TATT starts from."""

import pickle
from pathlib import Path

import torch

from textsr.errors import InputError
from textsr.recognition.crnn import Crnn

_RENAMED = {
    "rnn.0.rnn.": "first.",
    "rnn.0.embedding.": "between.",
    "rnn.1.rnn.": "second.",
    "rnn.1.embedding.": "head.",
}


def import_crnn(path: Path) -> Crnn:
    """Only tensors are read from the file: no code in it can run."""
    network, state = Crnn(), {}
    try:
        for key, tensor in torch.load(path, map_location="cpu", weights_only=True).items():
            name = key.removeprefix("module.")
            for theirs, ours in _RENAMED.items():
                name = name.replace(theirs, ours)
            state[name] = tensor
        network.load_state_dict(state)
    except (OSError, RuntimeError, EOFError, KeyError, AttributeError, pickle.UnpicklingError) as error:
        raise InputError(f"{path}: cannot be read as a crnn.pytorch state dict ({error})") from error
    network.history = [{"imported": path.name}]
    return network
