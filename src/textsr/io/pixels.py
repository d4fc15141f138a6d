"""Arrays, tensors and images of every depth and mode, as 8-bit RGB. Whatever does not fit raises ValueError."""

import struct
import warnings
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
import torch
from PIL import ExifTags, Image, ImageChops, ImageFilter

MAX_PIXELS = 170_000_000
"""Above a 150-megapixel camera, and below the size at which Pillow refuses to open a file."""
_LONGEST_SIDE = 500_000
_CHANNEL_COUNTS = (1, 3, 4)
_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0
_BACKDROPS, _AMPLE_CONTRAST = (255, 0, 128), 90
_TURNS = dict(zip(range(2, 9), map(Image.Transpose, (0, 3, 1, 5, 4, 6, 2)), strict=True))
"""By EXIF orientation."""
DAMAGE = OSError, SyntaxError, EOFError, TypeError, LookupError, ArithmeticError, RuntimeError, struct.error
"""What decoders raise."""


class OwnWord(NamedTuple):
    """A word that a PDF holds as text."""

    text: str
    corners: np.ndarray
    """(4, 2) pixels, clockwise from where reading starts."""
    font: int
    visible: bool


class Leaf(NamedTuple):
    """One page, as its file gives it."""

    image: Image.Image
    to_page: np.ndarray | None = None
    """In a PDF, the (2, 3) affine map from pixels to the page's own space."""
    words: tuple[OwnWord, ...] = ()


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > _LONGEST_SIDE:
        raise ValueError(f"{width}x{height} is over the pixel limit of {MAX_PIXELS:,}, or {_LONGEST_SIDE:,} a side")
    if not width * height:
        raise ValueError("the image is empty")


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
        if not np.isfinite(array.max()) or array.min() < -0.25:  # resampling overshoots a little; normalising, far more
            raise ValueError("pixel values must be finite and not negative; undo any mean and variance normalisation")
        array = _to_bytes(array)
    return Image.fromarray(array)


def upright_rgb(image: Image.Image, upright: bool = True) -> Image.Image:
    """A decoded copy, which outlives the file and which the caller's later changes do not reach."""
    shown = as_shown(image, upright)
    dpi, shown = shown.info.get("dpi"), to_rgb(shown)
    shown.info = {"dpi": dpi} if dpi else {}
    return shown


def as_shown(image: Image.Image, upright: bool = True) -> Image.Image:
    """The same in mode L, LA, RGB or RGBA, with its colour profile."""
    check_size(*image.size)
    image.load()
    turn, profile = None, image.info.get("icc_profile")
    with suppress(ValueError, *DAMAGE), warnings.catch_warnings(action="ignore"):  # viewers ignore a damaged EXIF
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1)) if upright else None
    shown = _in_bytes(image)
    shown = shown.transpose(turn) if turn is not None else shown.copy() if shown is image else shown
    dpi = tuple(map(float, image.info.get("dpi", ())))[:: -1 if shown.size != image.size else 1]
    shown.info = {"dpi": dpi} if len(dpi) == 2 and all(10 < value < 10_000 for value in dpi) else {}
    shown.info |= {"icc_profile": profile} if profile else {}
    return shown


def to_rgb(shown: Image.Image) -> Image.Image:
    """An `as_shown` image itself, if it is RGB already."""
    return (
        _on_backdrop(shown.convert("RGBA"))
        if "A" in shown.mode
        else shown
        if shown.mode == "RGB"
        else shown.convert("RGB")
    )


def _in_bytes(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image), posinf=0, neginf=0)
        inverted = getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == _WHITE_IS_ZERO  # Pillow heeds it only to 8 bits
        image = Image.fromarray(~_to_bytes(values) if inverted else _to_bytes(values))
    mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + "A" * image.has_transparency_data
    if image.mode == mode and "A" not in mode and np.max(image.getextrema()) == 1:  # a mask
        image = image.point(lambda value: 255 * value)
    return image if image.mode == mode else image.convert(mode)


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


def _to_bytes(array: np.ndarray) -> np.ndarray:
    """No file says which value is white: floats go to 1, 4 or 255, and sensors fill 10 to 16 bits.

    So it is the top of the least such range that holds the picture, with no say for a few stray pixels.
    """
    values = array.astype(np.float32)
    low, high = np.quantile(values.ravel()[:: 1 + values.size // 1_000_000], (0.001, 0.999)).tolist()
    low, high = (low, high) if high - low > 0.1 * abs(high) else (values.min(), values.max())  # a few words on a blank
    black = low if low < -0.25 * abs(high) else 0
    span = high - black
    white = next((top for least, top in ((0.02, 1), (16, 255)) if least < span <= 1.25 * top), span or 1)
    if array.dtype.kind in "ui" and span > 255:
        white = 2 ** int(span).bit_length() - 1
    return ((values - black) * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8)


def _on_backdrop(image: Image.Image) -> Image.Image:
    """On white, black or grey: whichever leaves the most of the artwork's edges visible, for lettering is all edge."""
    alpha = image.getchannel("A")
    edges = ImageChops.subtract(alpha, alpha.filter(ImageFilter.BoxBlur(1))).point(lambda step: 255 * (step > 8))
    contrasts = np.abs(np.arange(256) - np.array(_BACKDROPS)[:, None]).clip(max=_AMPLE_CONTRAST)
    shade = _BACKDROPS[(contrasts @ image.convert("L").histogram(edges)).argmax()]
    backdrop = Image.new("RGB", image.size, 3 * (shade,))
    backdrop.paste(image, mask=alpha)
    return backdrop


def doubled(image: Image.Image) -> Image.Image:
    """The bicubic double, which every enhancement is added to and measured against."""
    return image.resize((2 * image.width, 2 * image.height), Image.Resampling.BICUBIC)


def padded(pixels: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """With so many more (rows, columns), which repeat the last."""
    rows, columns = spare.tolist()
    return cv2.copyMakeBorder(pixels, 0, rows, 0, columns, cv2.BORDER_REPLICATE)
