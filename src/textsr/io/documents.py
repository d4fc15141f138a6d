"""The size limit, and the formats that need an extra package: PDF and HEIC."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import BinaryIO

from PIL import Image

MAX_PIXELS = 170_000_000
"""Above a 150-megapixel camera, and below the size at which Pillow refuses to open a file."""

_PDF_DOTS_PER_INCH = 200
_PDF_MOST_PIXELS = 50_000_000
_PDFIUM = threading.RLock()
"""PDFium may not be called from two threads at once, even for different files."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width}x{height} is over the pixel limit of {MAX_PIXELS:,}")
    if not width * height:
        raise ValueError("the image is empty")


def is_pdf(start: bytes) -> bool:
    return start.startswith(b"%PDF-")


def is_heif(start: bytes) -> bool:
    return start[4:12] in (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1")


def enable_heif() -> str:
    """Teach Pillow the format, and return its name there."""
    _extra("pillow_heif", "heic").register_heif_opener()
    return "HEIF"


@contextmanager
def pdf_pages(file: BinaryIO) -> Iterator[tuple[int, Callable[[int], Image.Image]]]:
    """The number of pages, and a function that renders one. Poster-sized pages get fewer dots per inch."""
    pdfium = _extra("pypdfium2", "pdf")
    with _PDFIUM:
        document = pdfium.PdfDocument(file)
        document.init_forms()  # or filled-in fields stay blank
        count = len(document)

    def render(index: int) -> Image.Image:
        with _PDFIUM:
            page = document[index]
            width, height = page.get_size()
            bitmap = page.render(min(_PDF_DOTS_PER_INCH / 72, (_PDF_MOST_PIXELS / (width * height)) ** 0.5))
            image = bitmap.to_pil().convert("RGB")
            bitmap.close()
            page.close()
            return image

    try:
        yield count, render
    finally:
        with _PDFIUM:
            document.close()


def _extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.replace("_", "-")
        raise ValueError(f"{extra.upper()} files need the `{extra}` extra: pip install {package}") from error
