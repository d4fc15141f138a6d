"""What every enhancer is, and the `fast` one."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional as F

from textsr.layers import ConvNorm, Mixer, Network, Residual, brightness_and_contrast, double
from textsr.text.alphabet import PRINTABLE


class Views(NamedTuple):
    """A batch of flattened words, of any size in their pictures, at the sizes that an enhancer knows."""

    low: Tensor
    """16 pixels high."""
    plain: Tensor
    """32 high, from the picture's bicubic double."""
    restored: Tensor
    """32 high, from the enhancer's `picture`."""


class Enhancer(Network):
    """(batch, channels, 16, width) crops and a text prior -> the same channels at twice the size, not clamped.

    The prior is (batch, steps, classes): a recognizer's probabilities over `alphabet` for the crop's bicubic double.
    An enhancer whose `alphabet` is None takes no prior.
    """

    role = "enhancer"

    restores_pictures = False
    """Whether its `picture` is more than bicubic."""

    def __init__(self, alphabet: str | None) -> None:
        super().__init__(alphabet=alphabet)
        self.alphabet = alphabet

    def channels(self, images: Tensor) -> Tensor:
        """RGB images as this network takes and gives them. RGB always comes first."""
        return images

    def picture(self, images: Tensor) -> Tensor:
        """RGB images of any size at twice that size, before their words are redrawn."""
        return double(images, halos=False)

    def detail(self, views: Views, prior: Tensor | None) -> Tensor:
        """What to add to `views.restored`.

        A word taller than 16 pixels may hold the inferred detail already, and gets only the share that it lacks.
        """
        blurred = double(views.low, halos=False)
        inferred, held = self(self.channels(views.low), prior)[:, :3] - blurred, views.restored - blurred
        overlap, whole = ((inferred * other).sum((1, 2, 3), keepdim=True) for other in (held, inferred))
        return inferred * (1 - 1.5 * overlap / whole.clamp(min=1e-8)).clamp(0, 1)


class FastEnhancer(Enhancer):
    """A small U-net that corrects the bicubic double. Its coarsest cells attend to the text prior, as in TATT."""

    def __init__(self, alphabet: str | None = PRINTABLE) -> None:
        super().__init__(alphabet)
        self.fine = nn.Sequential(ConvNorm(3, 32, 5), Residual(32))
        self.middle = nn.Sequential(ConvNorm(32, 64, stride=2), Residual(64))
        self.coarse = ConvNorm(64, 96, stride=(2, 1))
        if alphabet is not None:
            self.text = nn.Sequential(
                nn.Conv1d(len(alphabet) + 1, 96, 3, padding=1), nn.GELU(), nn.Conv1d(96, 96, 3, padding=1)
            )
        self.interpret = Mixer(96, heads=3, expansion=2)
        self.to_middle = nn.Sequential(Residual(96), ConvNorm(96, 64, 1), nn.Upsample(scale_factor=(2, 1)))
        self.to_fine = nn.Sequential(Residual(64), nn.Conv2d(64, 4 * 32, 1), nn.PixelShuffle(2))
        self.refine = Residual(32)
        self.head = nn.Conv2d(32, 4 * 3, 3, padding=1, bias=False)
        nn.init.zeros_(self.head.weight)  # training starts from bicubic

    def forward(self, crops: Tensor, prior: Tensor | None) -> Tensor:
        mean, spread = brightness_and_contrast(crops)
        fine = self.fine((crops - mean) / spread)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        if prior is None:
            coarse = self.interpret(coarse)
        else:
            text = self.text(F.interpolate(prior.transpose(1, 2), coarse.shape[3], mode="linear"))
            text = F.layer_norm(text.transpose(1, 2), (text.shape[1],))
            coarse = self.interpret(coarse + text.transpose(1, 2)[:, :, None], text)
        features = self.refine(fine + self.to_fine(middle + self.to_middle(coarse)))
        return double(crops) + F.pixel_shuffle(self.head(features), 2) * spread
