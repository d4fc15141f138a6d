"""The thin-plate spline that flattens an outline into a rectangle. Differentiable in the image and the outline."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import torch
from kornia.geometry.transform import get_tps_transform, warp_points_tps
from torch import Tensor
from torch.nn import functional as F

from textsr.layers import double

WORD_ASPECT = 6.0
"""Of the rectangle on which the spline is fitted. On the papers' square, the two sides are so far apart that the rows
between them cut across a bend, which shears a curved word's letters and loses its first and last."""
_LATTICE = 33, 145
"""The spline is solved at these rows and columns and interpolated between them, so one basis serves every crop size.
On an arc of 300 degrees the error is about a thousandth of the text's height."""


def pixel_centres(count: int, device: torch.device | None = None, dtype: torch.dtype | None = None) -> Tensor:
    """The centres of `count` pixels that span -1 to 1."""
    return (2 * torch.arange(count, device=device, dtype=dtype) + 1) / count - 1


@lru_cache
def _basis(points: int, aspect: float, device: torch.device, dtype: torch.dtype) -> Tensor:
    """(points, lattice nodes): how much each outline point weighs at each node of the rectangle.

    The rectangle's control points are fixed, so the spline is linear in the outline. Fitting it once to one-hot
    outlines, in double precision, leaves only matrix products for each word.
    """
    with torch.inference_mode(False):  # a cached tensor may later take part in training
        shape = torch.tensor([1, 1 / aspect], dtype=torch.float64)
        fixed = (shape * rectangle_points(points // 2)).expand(points // 2, -1, -1)
        one_hot = torch.eye(points, dtype=torch.float64).view(points, -1, 2).transpose(0, 1)  # two to a fit: x and y
        rows, columns = (torch.linspace(-1, 1, count, dtype=torch.float64) for count in _LATTICE)
        nodes = (shape * torch.cartesian_prod(rows, columns).flip(1)).expand(points // 2, -1, -1)
        weights = warp_points_tps(nodes, fixed, *get_tps_transform(fixed, one_hot))
        return weights.transpose(1, 2).reshape(points, -1).to(device, dtype)


def rectangle_points(side_points: int) -> Tensor:
    """The outline of the square from -1 to 1."""
    along, across = torch.linspace(-1, 1, side_points), torch.ones(side_points)
    return torch.stack([torch.cat([along, along.flip(0)]), torch.cat([-across, across])], 1)


@lru_cache(maxsize=64)
def _between_nodes(nodes: int, pixels: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """(pixels, nodes) weights that interpolate linearly along one axis."""
    with torch.inference_mode(False):
        places = (pixel_centres(pixels, device, dtype)[:, None] + 1) * (nodes - 1) / 2
        return (1 - (places - torch.arange(nodes, device=device)).abs_()).clamp_(min=0)


def sampling_grid(outlines: Tensor, height: int, width: int, aspect: float = WORD_ASPECT) -> Tensor:
    """(..., points, 2) outlines -> (..., height, width, 2): where each output pixel lies, in the outlines' units."""
    with torch.autocast(outlines.device.type, enabled=False):  # half precision would cost whole pixels
        kind = outlines.device, outlines.dtype
        lattice = (outlines.mT @ _basis(outlines.shape[-2], aspect, *kind)).unflatten(-1, _LATTICE)
        down, across = (_between_nodes(*counts, *kind) for counts in zip(_LATTICE, (height, width), strict=True))
        return (down @ (lattice @ across.T)).movedim(-3, -1)


def widen(outlines: Tensor, margin: float) -> Tensor:
    """Move every edge of (..., points, 2) outlines outwards by `margin` text heights."""
    top, bottom = outlines.chunk(2, -2)
    bottom = bottom.flip(-2)
    up = top - bottom
    heading = F.normalize(torch.gradient(top + bottom, dim=-2)[0], dim=-1)
    from_middle = torch.linspace(-1, 1, top.shape[-2], device=top.device, dtype=top.dtype)[:, None]
    slide = heading * from_middle * up.norm(dim=-1, keepdim=True).mean(-2, keepdim=True)
    return torch.cat([top + margin * (slide + up), (bottom + margin * (slide - up)).flip(-2)], -2)


def flatten(image: Tensor, outlines: Tensor, sizes: Sequence[tuple[int, int]]) -> list[Tensor]:
    """Cut (words, points, 2) outlines out of a (channels, height, width) image, in one sampling call.

    Each crop is (channels, *size) for its (height, width) in `sizes`. Text larger than its crop is sampled densely and
    averaged, so it does not alias. Beyond the image, its edge is repeated.
    """
    if not len(outlines):
        return []
    top, bottom = outlines.detach().chunk(2, 1)
    text_heights = (top - bottom.flip(1)).norm(dim=2).mean(1).clamp(max=max(image.shape)).tolist()
    densities = [max(round(tall / height), 1) for tall, (height, _) in zip(text_heights, sizes, strict=True)]
    normalised = outlines * 2 / outlines.new_tensor([image.shape[2], image.shape[1]]) - 1
    grids = [
        sampling_grid(outline, density * height, density * width)
        for outline, (height, width), density in zip(normalised, sizes, densities, strict=True)
    ]
    places = torch.cat([grid.reshape(-1, 2) for grid in grids])[None, None]
    samples = F.grid_sample(image[None], places, "bicubic", "border", align_corners=False)[0, :, 0]
    pieces = samples.split([grid.shape[0] * grid.shape[1] for grid in grids], 1)
    return [
        F.avg_pool2d(piece.unflatten(1, grid.shape[:2]), density)
        for piece, grid, density in zip(pieces, grids, densities, strict=True)
    ]


def unflatten(crop: Tensor, outline: Tensor, size: Sequence[int]) -> Tensor:
    """Lay a (channels, height, width) crop back along its outline, in a zero image of (height, width) `size`.

    A spline has no closed-form inverse, so each sample is spread over the pixels that `flatten` would read it from.
    """
    dense = double(crop[None])[0]  # no gaps on the outside of a bend
    values = torch.cat([dense, torch.ones_like(dense[:1])]).flatten(1)
    height, width = size
    x, y = (sampling_grid(outline, *dense.shape[1:]).reshape(-1, 2) - 0.5).unbind(1)
    sums = crop.new_zeros(len(values), height * width)
    for column, row in product((x.floor(), x.floor() + 1), (y.floor(), y.floor() + 1)):
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        weight = (1 - (x - column).abs()) * (1 - (y - row).abs()) * inside
        sums.index_add_(1, (row.long() * width + column.long()) * inside, values * weight)
    return (sums[:-1] / sums[-1].clamp(min=1e-3)).view(-1, height, width)
