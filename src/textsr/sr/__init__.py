"""Restoring a crop at twice the size (TATT): networks, losses and training."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.sr.loss import Loss
    from textsr.sr.module import EnhancerModule
    from textsr.sr.network import Enhancer, FastEnhancer
    from textsr.sr.tatt import Tatt
    from textsr.sr.whole import WholeEnhancer
    from textsr.sr.whole_module import WholeEnhancerModule

__all__ = ["Enhancer", "EnhancerModule", "FastEnhancer", "Loss", "Tatt", "WholeEnhancer", "WholeEnhancerModule"]
__getattr__ = exports(
    __name__,
    {
        "loss": ["Loss"],
        "module": ["EnhancerModule"],
        "network": ["Enhancer", "FastEnhancer"],
        "tatt": ["Tatt"],
        "whole": ["WholeEnhancer"],
        "whole_module": ["WholeEnhancerModule"],
    },
)
