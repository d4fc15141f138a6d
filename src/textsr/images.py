"""Image input: every accepted source becomes upright 8-bit RGB, as a viewer shows it."""

import io
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from textsr.errors import InputError

ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | torch.Tensor

MAX_PIXELS = 170_000_000
"""Above a 150-megapixel camera, and below the size at which Pillow refuses to open a file."""

# Pillow knows more formats, but some hand the file to another program (EPS runs Ghostscript).
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "JPEG2000", "PPM")
_CHANNEL_COUNTS = (1, 3, 4)


def name_of(source: ImageSource) -> str | None:
    """The path of a source that is a file."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def load_image(source: ImageSource) -> Image.Image:
    """One RGB image. A file of several pages is refused, so that none is lost unnoticed."""
    with _opened(source) as image:
        if (count := _page_count(image, source)) > 1:
            raise InputError(f"{_label(source)}: has {count} pages; Reader.iter_read reads them all")
        return _to_rgb(image)


def load_pages(source: ImageSource) -> Iterator[Image.Image]:
    """Each page of a TIFF in turn, or the one image of any other source."""
    with _opened(source) as image:
        for page in range(_page_count(image, source)):
            if page:
                image.seek(page)
            yield _to_rgb(image)


def to_tensor(image: Image.Image) -> torch.Tensor:
    """An RGB image as (3, height, width) bytes."""
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def to_image(pixels: torch.Tensor) -> Image.Image:
    """(3, height, width) floats in [0, 1] as an RGB image."""
    return Image.fromarray((pixels.clamp(0, 1) * 255).round().byte().permute(1, 2, 0).cpu().numpy())


def _label(source: ImageSource) -> str:
    return name_of(source) or f"<{type(source).__name__}>"


def _page_count(image: Image.Image, source: ImageSource) -> int:
    # Further frames of a GIF or a phone's JPEG are animation, previews or depth maps: not pages.
    # A caller who passes an open image has chosen the page already.
    return getattr(image, "n_frames", 1) if image.format == "TIFF" and image is not source else 1


@contextmanager
def _opened(source: ImageSource) -> Iterator[Image.Image]:
    """The source as an undecoded image. Whatever fails while it is open becomes an InputError that names it."""
    try:
        if isinstance(source, Image.Image):
            yield source
        elif isinstance(source, np.ndarray | torch.Tensor):
            yield _from_array(source)
        elif isinstance(source, str | os.PathLike | bytes):
            if not (len(source) if isinstance(source, bytes) else Path(source).stat().st_size):
                raise ValueError("the file is empty")
            with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS) as image:
                yield image
        else:
            raise ValueError("expected a path, bytes, a PIL image, an array or a tensor")
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{_label(source)}: not an image in a supported format ({', '.join(_FORMATS)})") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{_label(source)}: over the pixel limit of {MAX_PIXELS:,}") from error
    except (OSError, SyntaxError, EOFError, TypeError, struct.error) as error:  # what Pillow's decoders raise
        cause = getattr(error, "strerror", None) or f"the image is truncated or damaged ({error})"
        raise InputError(f"{_label(source)}: {cause}") from error
    except ValueError as error:
        raise InputError(f"{_label(source)}: {error}") from error


def _from_array(source: np.ndarray | torch.Tensor) -> Image.Image:
    if isinstance(source, torch.Tensor):
        source = (source.float() if source.is_floating_point() else source).numpy(force=True)
    array = _channels_last(source[0] if source.ndim == 4 and len(source) == 1 else source)
    if array.dtype.kind not in "buif":
        raise ValueError(f"pixels must be numbers, not {array.dtype}")
    if array.dtype != np.uint8:
        top = array.max()
        if not np.isfinite(top) or array.min() < -0.25:  # resampling overshoots a little; normalising, far more
            raise ValueError("pixel values must be finite and not negative; undo any mean and variance normalisation")
        array = _to_bytes(array, 1 if top < 2 else max(top, 255))
    return Image.fromarray(array)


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


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width * image.height:
        raise ValueError("the image is empty")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Cameras and scanners fill 10, 12 or 14 of the 16 bits, and the file does not say which.
        values = np.nan_to_num(np.asarray(image))
        top = float(values.max())
        image = Image.fromarray(_to_bytes(values, 1 if top < 2 else 2 ** max(int(top).bit_length(), 8) - 1))
    if image.has_transparency_data:
        image = _on_backdrop(image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _on_backdrop(image: Image.Image) -> Image.Image:
    """Dark artwork goes on white and light artwork on black, so that lettering stays visible."""
    alpha = image.getchannel("A")
    statistics = ImageStat.Stat(image.convert("L"), alpha)
    light = statistics.count[0] and statistics.mean[0] > 160
    backdrop = Image.new("RGB", image.size, "black" if light else "white")
    backdrop.paste(image, mask=alpha)
    return backdrop
