"""The test-time degradations of TATT's supplement. Each takes and gives (batch, 3, height, width) in [0, 1]."""

from collections.abc import Callable
from functools import partial

import torch
from kornia.enhance import adjust_brightness, adjust_contrast
from kornia.filters import gaussian_blur2d
from torch import Tensor

Degradation = Callable[[Tensor, torch.Generator], Tensor]


def _linear(images: Tensor, gain: float, offset: float) -> Tensor:
    return _to_8_bits(adjust_brightness(adjust_contrast(images, gain, clip_output=False), offset, clip_output=False))


def _to_8_bits(images: Tensor) -> Tensor:
    return (images.clamp(0, 1) * 255).round() / 255


def _blur(images: Tensor, _: torch.Generator) -> Tensor:
    return _to_8_bits(gaussian_blur2d(images, 5, (1.0, 1.0)))


def _noise(images: Tensor, generator: torch.Generator, sigma: float) -> Tensor:
    return _to_8_bits(images + sigma / 255 * torch.randn(images.shape, generator=generator))


PRESETS: dict[str, dict[str, Degradation]] = {
    # As printed. On values from 0 to 1, this contrast turns everything above 0.29 white.
    "supplement": {
        "contrast": lambda images, _: _linear(images, 1.9, 0.44),
        "blur": _blur,
        "noise": partial(_noise, sigma=50),
    },
    # As in the authors' code, where 50 is the variance. Their noise wraps round at 0 and 255; this is clipped.
    "code": {
        "contrast": lambda images, _: _linear(_linear(images, 0.843, 40 / 255), 1.893, -113.4 / 255),
        "blur": _blur,
        "noise": partial(_noise, sigma=50**0.5),
    },
}
