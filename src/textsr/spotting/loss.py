"""The spotter's segmentation and regression losses, and the paper's soft schedule for end-to-end training."""

import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.spotting import maps
from textsr.spotting.labels import Targets


def region_loss(logits: Tensor, targets: Targets) -> Tensor:
    """Cross-entropy plus Dice. For Dice both ends are one class, so an unsure direction still marks the end."""
    truth, weights = targets.regions, targets.weights
    text_weight = (weights * (truth != maps.BACKGROUND)).sum().clamp(min=100)
    cross_entropy = (F.cross_entropy(logits, truth, reduction="none") * weights).sum() / text_weight
    predicted = _merge_ends(logits.softmax(1))
    wanted = _merge_ends(one_hot(truth))
    return cross_entropy + _dice(predicted, wanted, weights)


def paper_region_loss(logits: Tensor, targets: Targets) -> Tensor:
    """Dice on four independent planes. Of B background cells beside F of text, 0.4 B + F count, chosen at random."""
    known, background = targets.weights > 0, targets.regions == maps.BACKGROUND
    text, rest = ((known & part).sum((1, 2), keepdim=True) for part in (~background, background))
    kept = known & (~background | (torch.rand_like(targets.weights) * rest < 0.4 * rest + text))
    return _dice(logits.sigmoid(), one_hot(targets.regions)[:, 1:], kept)


def one_hot(regions: Tensor) -> Tensor:
    """(batch, rows, columns) classes as (batch, classes, rows, columns) planes."""
    return (regions[:, None] == torch.arange(len(maps.REGIONS), device=regions.device).view(-1, 1, 1)).float()


def _dice(predicted: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    both, either = ((x * weights[:, None]).sum((0, 2, 3)) for x in (predicted * wanted, predicted**2 + wanted))
    return (1 - (2 * both + 1) / (either + 1)).sum()


def _merge_ends(planes: Tensor) -> Tensor:
    return torch.stack([planes[:, maps.CENTRE], planes[:, maps.HEAD] + planes[:, maps.TAIL], planes[:, maps.BAND]], 1)


def offset_loss(offsets: Tensor, targets: Targets, channels: slice) -> Tensor:
    """Smooth L1 of the error relative to text height, over the cells where these channels are defined."""
    scales = targets.scales[:, channels]
    error = (offsets[:, channels] - targets.offsets[:, channels]) * scales
    losses = F.smooth_l1_loss(error, torch.zeros_like(error), reduction="none", beta=0.05)
    return (losses * scales).sum() / scales.sum().clamp(min=1)


def soft_schedule(progress: float) -> tuple[float, float]:
    """The weights of regression and of recognition, as the points pass from the one to the other.

    The paper's epochs are shares of the run: regression falls to a sixth by 31%, and recognition rises from 6% to 56%.
    """
    return 1 - 5 / 6 * min(progress / 0.31, 1), 0.8 * min(max((progress - 0.06) / 0.5, 0), 1)
