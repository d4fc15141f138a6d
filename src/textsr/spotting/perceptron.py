"""The `paper` spotter: Text Perceptron (Qiao et al., 2020), which finds and reads words on one feature map."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from textsr.errors import InputError
from textsr.geometry.outline import SIDE_POINTS
from textsr.geometry.spline import flatten
from textsr.layers import ConvNorm
from textsr.spotting import maps
from textsr.spotting.attention import FEATURE_SIZE, AttentionReader
from textsr.spotting.labels import Targets
from textsr.spotting.loss import paper_region_loss
from textsr.spotting.network import Attempt, Spotter, standardised
from textsr.text.alphabet import PRINTABLE

_WIDTH = 256
_PLANES = 4, 4, 4, 4
"""Centre, head, tail and band logits; offsets from the head's cells, from the tail's, and to the sides."""


def backbone_of(name: str, pretrained: bool = False) -> nn.Module:
    """A timm network that gives its features from stride 4 on."""
    try:
        import timm
    except (ImportError, RuntimeError) as error:  # the second if torchvision was built for another torch
        raise InputError(f"the `paper` spotter needs timm, with torch and torchvision that match: {error}") from error
    if not timm.is_model(name):  # timm would take other names for addresses to download from
        raise InputError(f"timm has no backbone {name!r}")
    strides = timm.create_model(name, features_only=True).feature_info.reduction()
    levels = [index for index, stride in enumerate(strides) if stride >= maps.STRIDE]
    if maps.STRIDE not in strides:
        raise InputError(f"the backbone {name!r} has no features at stride {maps.STRIDE}")
    return timm.create_model(name, pretrained, features_only=True, out_indices=levels)


def _conv(kernel: int | tuple[int, int]) -> nn.Module:
    return nn.Sequential(nn.Conv2d(_WIDTH, _WIDTH, kernel, padding="same"), nn.ReLU())


class Perceptron(Spotter):
    """A timm backbone and a feature pyramid, shared by the detection head and an attention reader.

    Args:
        backbone: A timm model's name.
        side_points: Fiducial points along each long side of a word.
        alphabet: What its reader can spell.
    """

    reader: AttentionReader

    def __init__(self, backbone: str = "resnet50", side_points: int = SIDE_POINTS, alphabet: str = PRINTABLE) -> None:
        if side_points < 2:
            raise InputError(f"side_points must be at least 2, not {side_points}")
        super().__init__(backbone=backbone, side_points=side_points, alphabet=alphabet)
        self.side_points = side_points
        self.backbone = backbone_of(backbone)
        channels = self.backbone.feature_info.channels()  # type: ignore[union-attr, operator]
        self.lateral = nn.ModuleList(nn.Conv2d(count, _WIDTH, 1) for count in channels)
        self.smooth = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1)
        self.square, self.wide, self.both = _conv(3), _conv((1, 7)), _conv((1, 7))
        self.merge = nn.Sequential(_conv(3), _conv(3))
        self.head = nn.Conv2d(_WIDTH, sum(_PLANES), 1)
        self.to_reader = ConvNorm(_WIDTH, _WIDTH)
        self.reader = AttentionReader(_WIDTH, alphabet)

    def _planes(self, photos: Tensor) -> list[Tensor]:
        """The head's four groups of planes, and the features to read from."""
        levels = [lateral(x) for lateral, x in zip(self.lateral, self.backbone(standardised(photos)), strict=True)]
        x = levels.pop()
        for finer in reversed(levels):
            x = finer + F.interpolate(x, finer.shape[2:])
        shared = self.smooth(x)
        square = self.square(shared)
        planes = self.head(self.merge(square + self.wide(shared) + self.both(square)))
        return [*planes.float().split(_PLANES, 1), self.to_reader(shared)]

    def forward(self, photos: Tensor) -> tuple[Tensor, ...]:
        regions, head, tail, sides, features = self._planes(photos)
        # The four regions overlap, and each covers those before it. That makes five classes that add up to 1.
        uncovered = F.pad(F.logsigmoid(-regions).flip(1).cumsum(1).flip(1), (0, 0, 0, 0, 0, 1))
        logits = uncovered + F.pad(F.logsigmoid(regions), (0, 0, 0, 0, 1, 0))
        in_tail = logits[:, maps.TAIL] > logits[:, maps.HEAD]
        return logits, torch.cat([tail.where(in_tail[:, None], head), sides], 1), features

    def attempt(self, photos: Tensor, targets: Targets) -> Attempt:
        regions, head, tail, sides, features = self._planes(photos)
        offsets = torch.cat([tail.where((targets.regions == maps.TAIL)[:, None], head), sides], 1)
        return Attempt(paper_region_loss(regions, targets), offsets, features)

    def cut(self, source: Tensor, outlines: Tensor) -> list[Tensor]:
        return flatten(source.float(), outlines / maps.STRIDE, [FEATURE_SIZE] * len(outlines))
