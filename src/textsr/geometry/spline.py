"""The thin-plate spline that flattens an outline into a rectangle. Differentiable in the image and the outline."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import torch
from kornia.geometry.transform import get_tps_transform, warp_points_tps
from torch import Tensor
from torch.nn import functional as F


def pixel_centres(count: int, device: torch.device | None = None, dtype: torch.dtype | None = None) -> Tensor:
    """The centres of `count` pixels that span -1 to 1."""
    return (2 * torch.arange(count, device=device, dtype=dtype) + 1) / count - 1


@lru_cache(maxsize=64)
def _basis(points: int, height: int, width: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    """(height * width, points): how much each outline point weighs at each output pixel.

    The rectangle's control points are fixed, so the spline is linear in the outline. Fitting it once to one-hot
    outlines, in double precision, leaves a single matrix product for each word.
    """
    with torch.inference_mode(False):  # a cached tensor may later take part in training
        along = torch.linspace(-1, 1, points // 2, dtype=torch.float64)
        across = torch.ones_like(along)
        fixed = torch.stack([torch.cat([along, along.flip(0)]), torch.cat([-across, across])], 1)
        fixed = fixed.expand(points // 2, -1, -1)
        one_hot = torch.eye(points, dtype=torch.float64).view(points, -1, 2).transpose(0, 1)  # two to a fit: x and y
        rows, columns = (pixel_centres(count, dtype=torch.float64) for count in (height, width))
        pixels = torch.cartesian_prod(rows, columns).flip(1).expand(points // 2, -1, -1)
        weights = warp_points_tps(pixels, fixed, *get_tps_transform(fixed, one_hot))
        return weights.transpose(0, 1).reshape(-1, points).to(device, dtype)


def sampling_grid(outlines: Tensor, height: int, width: int) -> Tensor:
    """(..., points, 2) outlines -> (..., height, width, 2): where each output pixel lies, in the outlines' units."""
    with torch.autocast(outlines.device.type, enabled=False):  # half precision would cost whole pixels
        basis = _basis(outlines.shape[-2], height, width, outlines.device, outlines.dtype)
        return (basis @ outlines).unflatten(-2, (height, width))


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
        _denser(sampling_grid(outline, *size), density)
        for outline, size, density in zip(normalised, sizes, densities, strict=True)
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
    dense = F.interpolate(crop[None], scale_factor=2, mode="bicubic")[0]  # no gaps on the outside of a bend
    values = torch.cat([dense, torch.ones_like(dense[:1])]).flatten(1)
    height, width = size
    x, y = (_denser(sampling_grid(outline, *crop.shape[1:]), 2).reshape(-1, 2) - 0.5).unbind(1)
    sums = crop.new_zeros(len(values), height * width)
    for column, row in product((x.floor(), x.floor() + 1), (y.floor(), y.floor() + 1)):
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        weight = (1 - (x - column).abs()) * (1 - (y - row).abs()) * inside
        sums.index_add_(1, (row.long() * width + column.long()) * inside, values * weight)
    return (sums[:-1] / sums[-1].clamp(min=1e-3)).view(-1, height, width)


def _denser(grid: Tensor, density: int) -> Tensor:
    if density == 1:
        return grid
    return F.interpolate(grid[None].permute(0, 3, 1, 2), scale_factor=density, mode="bilinear")[0].permute(1, 2, 0)
