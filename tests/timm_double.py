"""A stand-in for timm, which cannot be imported beside the CPU-only build of torch: a tiny four-level backbone."""

from types import SimpleNamespace

from torch import nn

STRIDES, CHANNELS = (2, 4, 8, 16), (4, 6, 8, 10)


class Backbone(nn.Module):
    def __init__(self, levels):
        super().__init__()
        self.levels = levels
        self.convs = nn.ModuleList(nn.Conv2d(a, b, 3, 2, 1) for a, b in zip((3, *CHANNELS), CHANNELS, strict=False))
        self.feature_info = SimpleNamespace(
            reduction=lambda: [STRIDES[level] for level in levels],
            channels=lambda: [CHANNELS[level] for level in levels],
        )

    def forward(self, x):
        features = [x := conv(x) for conv in self.convs]
        return [features[level] for level in self.levels]


def is_model(name):
    return name == "resnet50"


def create_model(name, pretrained=False, features_only=True, out_indices=range(4)):
    return Backbone(out_indices)
