"""The thin-plate spline that flattens an outline into a rectangle. Differentiable in the image and the outline."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import torch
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

    The rectangle's control points are fixed, so the spline is linear in the outline. Fitting it once, in
    double precision, leaves only matrix products for each word.
    """
    with torch.inference_mode(False):  # a cached tensor may later take part in training
        shape = torch.tensor([1, 1 / aspect], dtype=torch.float64)
        fixed = shape * rectangle_points(points // 2)
        rows, columns = (torch.linspace(-1, 1, count, dtype=torch.float64) for count in _LATTICE)
        at_fixed = _terms(fixed, fixed)
        system = torch.cat([at_fixed, F.pad(at_fixed[:, points:].T, (0, 3))])
        at_nodes = _terms(shape * torch.cartesian_prod(rows, columns).flip(1), fixed)
        return (at_nodes @ torch.linalg.inv(system)[:, :points]).T.to(device, dtype).contiguous()


def _terms(places: Tensor, fixed: Tensor) -> Tensor:
    """What a spline sums at each place: its bend from each fixed point, 1, x and y.

    kornia has this fit too, but importing it would add a tenth to the time of reading one file.
    """
    squared = (places[:, None] - fixed).square().sum(2)
    return torch.cat([torch.xlogy(squared, squared), F.pad(places, (1, 0), value=1)], 1)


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
    """Cut (words, points, 2) outlines out of a (channels, height, width) image, or out of a batch with one for each.

    Each crop is (channels, *size) for its (height, width) in `sizes`. Text larger than its crop is sampled densely and
    averaged, so it does not alias. Beyond the image, its edge is repeated.
    """
    top, bottom = outlines.detach().chunk(2, 1)
    text_heights = (top - bottom.flip(1)).norm(dim=2).mean(1).clamp(max=max(image.shape[-2:])).tolist()
    alike = defaultdict(list)
    for index, (tall, (height, width)) in enumerate(zip(text_heights, sizes, strict=True)):
        alike[height, width, max(round(tall / height), 1)].append(index)
    normalised, crops = outlines * 2 / outlines.new_tensor(image.shape[:-3:-1]) - 1, dict[int, Tensor]()
    for (height, width, density), chosen in alike.items():
        grids = sampling_grid(normalised[chosen], density * height, density * width)
        sources = image[None] if image.ndim == 3 else image[chosen] if len(alike) > 1 else image
        places = grids.reshape(len(sources), -1, *grids.shape[2:])  # in one image, the words lie below each other
        samples = F.avg_pool2d(F.grid_sample(sources, places, "bicubic", "border", align_corners=False), density)
        crops.update(zip(chosen, samples.transpose(0, 1).flatten(1, 2).split(height, 1), strict=True))
    return [crops[index] for index in range(len(outlines))]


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
