"""Arrays, tensors and images of every depth and mode, as 8-bit RGB. Whatever does not fit raises ValueError."""

import numpy as np
import torch
from PIL import Image, ImageStat

_CHANNEL_COUNTS = (1, 3, 4)


def to_tensor(image: Image.Image) -> torch.Tensor:
    """An RGB image as (3, height, width) bytes."""
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def to_image(pixels: torch.Tensor) -> Image.Image:
    """(3, height, width) floats in [0, 1] as an RGB image."""
    return Image.fromarray((pixels.clamp(0, 1) * 255).round().byte().permute(1, 2, 0).cpu().numpy())


def from_array(source: np.ndarray | torch.Tensor) -> Image.Image:
    if isinstance(source, torch.Tensor):
        source = (source.float() if source.is_floating_point() else source).numpy(force=True)
    array = _channels_last(source)
    if array.dtype.kind not in "buif":
        raise ValueError(f"pixels must be numbers, not {array.dtype}")
    if array.dtype != np.uint8:
        top = array.max()
        if not np.isfinite(top) or array.min() < -0.25:  # resampling overshoots a little; normalising, far more
            raise ValueError("pixel values must be finite and not negative; undo any mean and variance normalisation")
        array = _to_bytes(array, 1 if top < 2 else max(top, 255))
    return Image.fromarray(array)


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Cameras and scanners fill 10, 12 or 14 of the 16 bits, and the file does not say which.
        values = np.nan_to_num(np.asarray(image))
        top = float(values.max())
        image = Image.fromarray(_to_bytes(values, 1 if top < 2 else 2 ** max(int(top).bit_length(), 8) - 1))
    if image.has_transparency_data:
        image = _on_backdrop(image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _channels_last(array: np.ndarray) -> np.ndarray:
    if array.size and array.ndim == 2:
        return array
    if array.size and array.ndim == 3:
        first, last = (array.shape[axis] in _CHANNEL_COUNTS for axis in (0, 2))
        if first and last:
            raise ValueError(f"shape {array.shape} could have its channels first or last; pass a PIL image")
        if first or last:
            array = np.moveaxis(array, 0, 2) if first else array
            return array[..., 0] if array.shape[2] == 1 else array
    raise ValueError(f"shape {array.shape} is not one image of 1, 3 or 4 channels; pass several as a list")


def _to_bytes(array: np.ndarray, white: float) -> np.ndarray:
    return (array.astype(np.float32) * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8)


def _on_backdrop(image: Image.Image) -> Image.Image:
    """Dark artwork goes on white and light artwork on black, so that lettering stays visible."""
    alpha = image.getchannel("A")
    statistics = ImageStat.Stat(image.convert("L"), alpha)
    light = statistics.count[0] and statistics.mean[0] > 160
    backdrop = Image.new("RGB", image.size, "black" if light else "white")
    backdrop.paste(image, mask=alpha)
    return backdrop


def doubled(image: Image.Image) -> Image.Image:
    """The bicubic double, which every enhancement is added to and measured against."""
    return image.resize((2 * image.width, 2 * image.height), Image.Resampling.BICUBIC)
