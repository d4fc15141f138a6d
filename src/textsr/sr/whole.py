"""An enhancer in which one network restores the whole picture at its own size, and another redraws each word."""

from torch import Tensor, nn
from torch.nn import functional as F

from textsr.layers import double
from textsr.sr.network import FastEnhancer
from textsr.text.alphabet import PRINTABLE

STRIDE = 8
"""Of the picture network's coarsest cells. Tiles that start at multiples of it agree where they overlap."""


class _Block(nn.Sequential):
    """With no norm, so that a pixel's result depends on its surroundings alone, and a tile's on no other tile."""

    def __init__(self, width: int) -> None:
        super().__init__(nn.Conv2d(width, width, 3, 1, 1), nn.ReLU(inplace=True), nn.Conv2d(width, width, 3, 1, 1))

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x).add_(x)


class PictureNetwork(nn.Module):
    """A U-net that gives what the bicubic double of an image of any size lacks. It knows no letters."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.Conv2d(3, 32, 6, 2, 2), _Block(32))
        self.middle = nn.Sequential(nn.Conv2d(32, 64, 2, 2), _Block(64))
        self.coarse = nn.Sequential(nn.Conv2d(64, 96, 2, 2), _Block(96), _Block(96), nn.ConvTranspose2d(96, 64, 2, 2))
        self.to_fine = nn.Sequential(_Block(64), nn.ConvTranspose2d(64, 32, 2, 2))
        self.refine = _Block(32)
        self.head = nn.Conv2d(32, 3 * 4 * 4, 3, padding=1, bias=False)
        nn.init.zeros_(self.head.weight)  # training starts from bicubic

    def forward(self, images: Tensor) -> Tensor:
        height, width = images.shape[2:]
        fine = self.fine(F.pad(4 * images - 2, (0, -width % STRIDE, 0, -height % STRIDE), "replicate"))
        middle = self.middle(fine)
        fine = self.refine(self.to_fine(self.coarse(middle).add_(middle)).add_(fine))
        return F.pixel_shuffle(self.head(fine), 4)[..., : 2 * height, : 2 * width] / 8


class WholeEnhancer(FastEnhancer):
    """The `fast` enhancer of words, and a picture network, which trains apart from it."""

    restores_pictures = True

    def __init__(self, alphabet: str | None = PRINTABLE) -> None:
        super().__init__(alphabet)
        self.general = PictureNetwork().requires_grad_(False)

    def picture(self, images: Tensor) -> Tensor:
        return double(images, halos=False).add_(self.general(images))

    def rehearse(self, images: Tensor) -> Tensor:
        """The word network stays in floats: in 8 bits, its output is less legible."""
        return self.general(images)
