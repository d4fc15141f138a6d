"""The `paper` enhancer: TATT (Ma, Liang and Zhang, 2022), or without its prior TSRN (Wang et al., 2020)."""

import torch
from kornia.color import rgb_to_grayscale
from torch import Tensor, nn
from torch.nn import functional as F

from textsr.geometry.spline import rectangle_points, sampling_grid
from textsr.sr.interpreter import WIDTH, Interpreter
from textsr.sr.network import Enhancer
from textsr.text.alphabet import LOWER_CASE


class Rectifier(nn.Module):
    """Learns a spline warp that absorbs the misalignment of real pairs."""

    def __init__(self, side_points: int = 10) -> None:
        super().__init__()
        widths = (4, 32, 64, 128, 256, 256, 256)
        pools = (*[nn.MaxPool2d(2)] * 4, nn.MaxPool2d((1, 2)), nn.Identity())
        self.features = nn.Sequential()
        for inputs, outputs, pool in zip(widths, widths[1:], pools, strict=False):
            conv = nn.Conv2d(inputs, outputs, 3, padding=1)
            nn.init.kaiming_normal_(conv.weight, mode="fan_out")
            self.features.extend([conv, nn.BatchNorm2d(outputs), nn.ReLU(), pool])
        summary = nn.Linear(512, 512)
        nn.init.normal_(summary.weight, std=0.001)
        self.features.extend([nn.Flatten(), summary, nn.BatchNorm1d(512), nn.ReLU()])
        self.head = nn.Linear(512, 4 * side_points)
        with torch.no_grad():  # the warp starts as the identity
            self.head.weight.zero_()
            self.head.bias.copy_((rectangle_points(side_points).flatten() + 1) / 2)

    def forward(self, crops: Tensor) -> Tensor:
        points = self.head(0.1 * self.features(crops)).float().unflatten(1, (-1, 2)) * 2 - 1
        grid = sampling_grid(points, crops.shape[2], crops.shape[3], aspect=1)
        return F.grid_sample(crops, grid, padding_mode="border", align_corners=False)


class RowScan(nn.Module):
    """A 1x1 convolution, then a BiGRU along every row."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.mix = nn.Linear(inputs, WIDTH)
        self.gru = nn.GRU(WIDTH, WIDTH // 2, bidirectional=True)

    def forward(self, x: Tensor) -> Tensor:
        steps = self.mix(x.permute(3, 0, 2, 1).contiguous())
        return self.gru(steps.flatten(1, 2))[0].view(steps.shape).permute(1, 3, 2, 0)


class RecurrentBlock(nn.Module):
    def __init__(self, guided: bool) -> None:
        super().__init__()
        self.convs = nn.Sequential(*_conv_norm(), nn.Mish(), *_conv_norm())
        self.columns = RowScan(2 * WIDTH if guided else WIDTH)
        self.rows = RowScan(WIDTH)

    def forward(self, x: Tensor, text_map: Tensor | None) -> Tensor:
        features = self.convs(x) if text_map is None else torch.cat([self.convs(x), text_map], 1)
        return self.rows(x + self.columns(features.transpose(2, 3)).transpose(2, 3))


class Tatt(Enhancer):
    """Trains on 16x64 crops, and infers at any width."""

    def __init__(self, alphabet: str | None = LOWER_CASE) -> None:
        super().__init__(alphabet)
        self.rectifier = Rectifier()
        self.stem = nn.Sequential(nn.Conv2d(4, WIDTH, 9, padding=4), nn.PReLU())
        self.interpreter = None if alphabet is None else Interpreter(len(alphabet) + 1)
        self.blocks = nn.ModuleList(RecurrentBlock(guided=alphabet is not None) for _ in range(5))
        self.tail = nn.Sequential(*_conv_norm())
        self.upsample = nn.Sequential(nn.Conv2d(WIDTH, 4 * WIDTH, 3, padding=1), nn.PixelShuffle(2), nn.Mish())
        self.head = nn.Conv2d(WIDTH, 4, 9, padding=4)

    def channels(self, images: Tensor) -> Tensor:
        """RGB, and a mask of the pixels no brighter than the crop's mean."""
        luma = (rgb_to_grayscale(images) * 255).round()
        return torch.cat([images, (luma <= luma.mean((2, 3), keepdim=True)).to(images.dtype)], 1)

    def forward(self, crops: Tensor, prior: Tensor | None) -> Tensor:
        x = features = self.stem(self.rectifier(crops) if self.training else crops)
        text_map = self.interpreter(features, prior) if self.interpreter else None
        for block in self.blocks:
            x = block(x, text_map)
        widen, shuffle, activation = self.upsample
        return shuffle(_before_shuffle(self.head, activation(widen(self.tail(x) + features)))).tanh()


def _before_shuffle(conv: nn.Conv2d, x: Tensor) -> Tensor:
    """What a 9x9 convolution gives after a pixel shuffle, unshuffled. Sixteen outputs take no longer than four."""
    assert conv.bias is not None
    phases = [F.pad(conv.weight, (across, 1 - across, down, 1 - down)) for down in (0, 1) for across in (0, 1)]
    weight = F.pixel_unshuffle(torch.stack(phases, 1).flatten(0, 1), 2)
    return F.conv2d(x, weight, conv.bias.repeat_interleave(4), padding=2)


def _conv_norm() -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(WIDTH, WIDTH, 3, padding=1), nn.BatchNorm2d(WIDTH)
