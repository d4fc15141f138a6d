"""Restoring a crop at twice the size (TATT): networks, losses and training."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.sr.loss import Loss
    from textsr.sr.module import EnhancerModule
    from textsr.sr.network import Enhancer, FastEnhancer
    from textsr.sr.picture_module import PictureModule
    from textsr.sr.tatt import Tatt
    from textsr.sr.whole import WholeEnhancer

__all__ = ["Enhancer", "EnhancerModule", "FastEnhancer", "Loss", "PictureModule", "Tatt", "WholeEnhancer"]
__getattr__ = exports(
    __name__,
    {
        "loss": ["Loss"],
        "module": ["EnhancerModule"],
        "network": ["Enhancer", "FastEnhancer"],
        "tatt": ["Tatt"],
        "whole": ["WholeEnhancer"],
        "picture_module": ["PictureModule"],
    },
)
