"""The degradations of TATT's supplement, with its values as defaults.

Each is a differentiable module on (batch, channels, height, width) images in [0, 1]. They chain in `nn.Sequential` and
in kornia's `ImageSequential`.
"""

import torch
from kornia.enhance import adjust_brightness, adjust_contrast
from kornia.filters import GaussianBlur2d
from torch import Tensor, nn

from textsr.errors import InputError


class Blur(GaussianBlur2d):
    """A Gaussian blur, with reflected borders.

    Args:
        size: The kernel's side in pixels; an odd number.
        sigma: Its spread in pixels.
    """

    def __init__(self, size: int = 5, sigma: float = 1.0) -> None:
        if size < 1 or size % 2 == 0 or not sigma > 0:
            raise InputError(f"a blur needs an odd size and a positive sigma, not {size} and {sigma}")
        super().__init__(size, (float(sigma), float(sigma)))


class Contrast(nn.Module):
    """`gain` x image + `offset`. With the supplement's values, everything above 0.29 turns white.

    Args:
        gain: A number, or a (batch, 1, 1, 1) tensor with one for each image.
        offset: On the images' scale of 0 to 1.
        clip: Hold the result to [0, 1]. No gradient passes where that acts.
    """

    def __init__(self, gain: float | Tensor = 1.9, offset: float = 0.44, clip: bool = True) -> None:
        super().__init__()
        self.gain, self.offset, self.clip = gain if isinstance(gain, Tensor) else float(gain), float(offset), clip

    def forward(self, images: Tensor) -> Tensor:
        return adjust_brightness(adjust_contrast(images, self.gain, clip_output=False), self.offset, self.clip)


class Noise(nn.Module):
    """Gaussian noise from torch's generator, drawn afresh for every pixel and channel.

    Args:
        sigma: Its spread on a scale of 0 to 255: a number, or a (batch, 1, 1, 1) tensor with one for each image.
        clip: Hold the result to [0, 1]. No gradient passes where that acts.
    """

    def __init__(self, sigma: float | Tensor = 50.0, clip: bool = True) -> None:
        super().__init__()
        self.sigma, self.clip = sigma, clip

    def forward(self, images: Tensor) -> Tensor:
        noisy = images + self.sigma / 255 * torch.randn_like(images)
        return noisy.clamp(0, 1) if self.clip else noisy


PRESETS: dict[str, dict[str, nn.Module]] = {
    "supplement": {"contrast": Contrast(), "blur": Blur(), "noise": Noise()},
    # As in the authors' code, where 50 is the variance. Their noise wraps round at 0 and 255; this is clipped.
    "code": {
        "contrast": nn.Sequential(Contrast(0.843, 40 / 255), Contrast(1.893, -113.4 / 255)),
        "blur": Blur(),
        "noise": Noise(50**0.5),
    },
}
