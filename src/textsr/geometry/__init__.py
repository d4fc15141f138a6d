"""Outlines of words, and the thin-plate spline that flattens them."""

from typing import TYPE_CHECKING

from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.geometry.outline import from_polygon
    from textsr.geometry.spline import flatten, sampling_grid, unflatten

__all__ = ["flatten", "from_polygon", "sampling_grid", "unflatten"]
__getattr__ = exports(__name__, {"outline": ["from_polygon"], "spline": ["flatten", "sampling_grid", "unflatten"]})
