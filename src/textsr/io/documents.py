"""The pages of a file, from whichever library can open it."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from textsr.io.pdf import open_pdf, render_page
from textsr.io.pixels import DAMAGE, Leaf, as_shown, check_size

Pages = list[Callable[[], Leaf]]
"""Each opens one page, and may fail alone."""

# Pillow knows more formats, but some hand the file to another program (EPS runs Ghostscript).
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "JPEG2000", "PPM")
_EXTRAS = {"pypdfium2": "PDF files need the `pdf` extra", "pillow_heif": "HEIC photos need the `heic` extra"}
_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101
_MOST_PAGES = 100_000


@contextmanager
def file_pages(file: BinaryIO, dpi: float | None = None) -> Iterator[Pages]:
    if not file.read(1):
        raise ValueError("the file is empty")
    if image := _by_pillow(file):
        with closing(image):
            yield image_pages(image)
    elif find_spec("pillow_heif") and (pages := _heif_pages(file)):
        yield pages
    else:
        with open_pdf(file) as document:
            if document is None:
                lacking = "".join(f"; {need}" for module, need in _EXTRAS.items() if not find_spec(module))
                raise ValueError(f"not an image in a supported format, or its header is damaged{lacking}")
            yield [partial(render_page, document, index, dpi) for index in range(len(document))]


def image_pages(image: Image.Image) -> Pages:
    """Further frames of a GIF or a phone's JPEG are animation, previews or depth maps, not pages."""
    if image.format not in ("TIFF", "HEIF") or not getattr(image, "is_animated", False) or image.tell():
        return [lambda: Leaf(image)]  # a caller who has turned to a page means that page

    def page(frame: int) -> Leaf:
        if frame == count:
            raise ValueError("the file is truncated, and any further pages are lost")
        with _turned_to(image, frame):
            return Leaf(as_shown(image))

    with _turned_to(image, 0):
        if (count := getattr(image, "n_frames", 1)) > _MOST_PAGES:
            raise ValueError(f"is over the limit of {_MOST_PAGES:,} pages")
    frames = list(range(count))
    if not isinstance(image, TiffImageFile):
        return [partial(page, frame) for frame in frames]
    for frame in range(count):
        with suppress(ValueError, *DAMAGE), _turned_to(image, frame):  # opening such a page will say what is wrong
            if frame == count - 1 and image.tag_v2.next != 0:
                frames.append(count)
            if image.tag_v2.get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
                frames.remove(frame)
    return [partial(page, frame) for frame in frames or [0]]


@contextmanager
def _turned_to(image: Image.Image, frame: int) -> Iterator[None]:
    """The image may be the caller's, and is turned back."""
    with warnings.catch_warnings(action="ignore"):
        try:
            image.seek(frame)
            yield
        finally:
            image.seek(0)


def is_pdf(pages: Pages) -> bool:
    return isinstance(pages[0], partial) and pages[0].func is render_page


def _by_pillow(file: BinaryIO) -> Image.Image | None:
    with suppress(UnidentifiedImageError), warnings.catch_warnings(action="ignore"):
        return Image.open(file, formats=_FORMATS)
    return None


def _heif_pages(file: BinaryIO) -> Pages:
    """Registering the format with Pillow would change the caller's program too."""
    from pillow_heif import HeifFile, HeifImage

    def page(picture: HeifImage) -> Leaf:
        check_size(*picture.size)
        return Leaf(picture.to_pillow())

    with suppress(ValueError, SyntaxError, EOFError, RuntimeError):
        file.seek(0)
        if b"ftyp" in file.read(8):  # as every HEIF starts; the library would take any file into memory first
            return [partial(page, picture) for picture in HeifFile(file)]
    return []
