"""Image input: every accepted source becomes upright 8-bit RGB, as a viewer shows it."""

import io
import os
import struct
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps, UnidentifiedImageError

from textsr.errors import InputError
from textsr.io.documents import MAX_PIXELS, check_size, enable_heif, is_heif, is_pdf, pdf_pages
from textsr.io.pixels import from_array, to_rgb

ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | torch.Tensor

# Pillow knows more formats, but some hand the file to another program (EPS runs Ghostscript).
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "JPEG2000", "PPM")
_KEPT_FILE_BYTES = 100_000_000


@dataclass(frozen=True, eq=False)
class Photo:
    """An image that results refer back to. A file stays compressed, so that many results take little memory."""

    source: str | None
    number: int
    size: tuple[int, int]
    content: bytes | Image.Image = field(repr=False)

    def image(self) -> Image.Image:
        return _decode_again(self.content) if isinstance(self.content, bytes) else self.content


def is_single(images: object) -> bool:
    """Whether this is one image. An array with four axes is a batch."""
    if isinstance(images, np.ndarray | torch.Tensor):
        return images.ndim != 4
    return isinstance(images, str | bytes | Image.Image) or not isinstance(images, Iterable)


def label(source: ImageSource) -> str:
    """How messages name a source."""
    return _path(source) or f"<{type(source).__name__}>"


def load_image(source: ImageSource, upright: bool = True) -> Image.Image:
    """One RGB image. A file of several pages is refused, so that none is lost unnoticed."""
    with _named_errors(source), _opened(source) as (count, page):
        if count > 1:
            raise ValueError(f"has {count} pages; Reader.iter_read and `textsr read` read them all")
        return _as_shown(page(0), upright)


def load_photo(source: ImageSource) -> tuple[Photo, Image.Image]:
    """As `load_image`, with the record that results keep."""
    image = load_image(source)
    return _photo(source, image, 1, whole_file=True), image


def load_photos(source: ImageSource) -> Iterator[tuple[Photo, Image.Image]]:
    """Each page of a TIFF or PDF in turn, or the one image of any other source."""
    with _named_errors(source), _opened(source) as (count, page):
        for index in range(count):
            image = _as_shown(page(index))
            yield _photo(source, image, index + 1, whole_file=count == 1), image


def _path(source: ImageSource) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


def _photo(source: ImageSource, image: Image.Image, number: int, whole_file: bool) -> Photo:
    content = source if whole_file and isinstance(source, bytes) else image
    if whole_file and (path := _path(source)) and Path(path).stat().st_size < _KEPT_FILE_BYTES:
        content = Path(path).read_bytes()
    return Photo(_path(source), number, image.size, content)


_decode_again = lru_cache(maxsize=1)(load_image)


@contextmanager
def _named_errors(source: ImageSource) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise InputError(f"{label(source)}: not an image in a supported format, or its header is damaged") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{label(source)}: over the pixel limit of {MAX_PIXELS:,}") from error
    except ValueError as error:
        raise InputError(f"{label(source)}: {error}") from error
    except (OSError, SyntaxError, EOFError, TypeError, RuntimeError, struct.error) as error:  # what decoders raise
        cause = getattr(error, "strerror", None) or f"the image is truncated or damaged ({error})"
        raise InputError(f"{label(source)}: {cause}") from error


@contextmanager
def _opened(source: ImageSource) -> Iterator[tuple[int, Callable[[int], Image.Image]]]:
    """The number of pages, and a function that opens one."""
    if isinstance(source, Image.Image):
        yield 1, lambda _: source
    elif isinstance(source, np.ndarray | torch.Tensor):
        yield 1, lambda _: from_array(source)
    elif isinstance(source, str | os.PathLike | bytes):
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            if not (start := file.read(16)):
                raise ValueError("the file is empty")
            file.seek(0)
            if is_pdf(start):
                with pdf_pages(file) as pages:
                    yield pages
                return
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = Image.open(file, formats=[enable_heif()] if is_heif(start) else _FORMATS)

            def page(index: int) -> Image.Image:
                if index:
                    image.seek(index)
                return image

            # Further frames of a GIF or a phone's JPEG are animation, previews or depth maps, not pages.
            with closing(image):
                yield getattr(image, "n_frames", 1) if image.format == "TIFF" else 1, page
    else:
        raise ValueError("expected a path, bytes, a PIL image, an array or a tensor")


def _as_shown(image: Image.Image, upright: bool = True) -> Image.Image:
    """A decoded copy, which outlives the file and which the caller's later changes do not reach."""
    check_size(image.width, image.height)
    return to_rgb(ImageOps.exif_transpose(image) if upright else image.copy())
