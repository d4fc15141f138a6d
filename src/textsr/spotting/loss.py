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
    wanted = _merge_ends(F.one_hot(truth, len(maps.REGIONS)).permute(0, 3, 1, 2))
    both, either = ((x * weights[:, None]).sum((0, 2, 3)) for x in (predicted * wanted, predicted**2 + wanted))
    return cross_entropy + (1 - (2 * both + 1) / (either + 1)).sum()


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
