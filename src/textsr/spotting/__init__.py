"""Finding words as outlines (Text Perceptron): network, labels, decoding and training."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.spotting.module import SpotterModule
    from textsr.spotting.network import FastSpotter, Spotter
    from textsr.spotting.perceptron import Perceptron
    from textsr.spotting.shape_transform import decode

__all__ = ["FastSpotter", "Perceptron", "Spotter", "SpotterModule", "decode"]
__getattr__ = exports(
    __name__,
    {
        "module": ["SpotterModule"],
        "network": ["FastSpotter", "Spotter"],
        "perceptron": ["Perceptron"],
        "shape_transform": ["decode"],
    },
)
