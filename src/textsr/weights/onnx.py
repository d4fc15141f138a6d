"""Networks as ONNX files with a free batch and size."""

import logging
import warnings
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim

from textsr.architectures import identify
from textsr.errors import InputError
from textsr.layers import Network, fold_batch_norm
from textsr.sr.prior import narrowed

_INPUTS = {"spotter": ["photos"], "recognizer": ["crops"], "enhancer": ["crops", "prior"]}
_OUTPUTS = {"spotter": ["regions", "offsets"], "recognizer": ["logits"], "enhancer": ["enhanced"]}


class _WithPriorOf(nn.Module):
    """An enhancer that takes the prior of a recognizer with more characters than its own."""

    def __init__(self, enhancer: Network, alphabet: str) -> None:
        super().__init__()
        self.enhancer = enhancer
        self.narrowing = narrowed(torch.eye(len(alphabet) + 1), alphabet, enhancer.settings["alphabet"])

    def forward(self, crops: Tensor, prior: Tensor) -> Tensor:
        return self.enhancer(crops, prior @ self.narrowing)


def export_onnx(network: Network, path: Path, prior_alphabet: str = "") -> None:
    """`prior_alphabet` is that of the recognizer that is exported with an enhancer."""
    exported: nn.Module = network
    role, architecture = identify(network)
    if not find_spec("onnxscript"):
        raise InputError("ONNX export needs the `onnx` extra: pip install onnx onnxscript")
    if architecture != "fast":
        raise InputError(f"only `fast` networks export to ONNX, and this {role} is {architecture!r}")
    free = Dim.DYNAMIC
    inputs: list[tuple[torch.Tensor | None, dict | None]]
    if role == "spotter":
        inputs = [(torch.rand(2, 3, 64, 96), {0: free, 2: free, 3: free})]
    else:
        inputs = [(torch.rand(2, 3, 32 if role == "recognizer" else 16, 96), {0: free, 3: free})]
    if role == "enhancer":
        alphabet = network.settings["alphabet"]
        if alphabet and set(prior_alphabet) >= set(alphabet):
            exported, alphabet = _WithPriorOf(network, prior_alphabet).eval(), prior_alphabet
        inputs.append((torch.rand(2, 48, len(alphabet) + 1), {0: free, 1: free}) if alphabet else (None, None))
    fold_batch_norm(network)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        torch.onnx.export(
            exported,
            tuple(example for example, _ in inputs),
            path,
            input_names=_INPUTS[role],
            output_names=_OUTPUTS[role],
            dynamic_shapes=tuple(axes for _, axes in inputs),
            external_data=False,
            verbose=False,
        )
