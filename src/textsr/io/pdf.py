"""A PDF's pages as pictures, and the text that they hold already. This needs the `pdf` extra."""

import ctypes
import math
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from itertools import groupby
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from PIL import Image, ImageChops

from textsr.io.pixels import Leaf, OwnWord, check_size

_USUAL_DPI, _LEAST_SIDE, _MOST_PIXELS = 200, 1000, 50_000_000
_FAINTEST_INK = 24
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PDFIUM = threading.RLock()
"""PDFium may not be called from two threads at once, even for different files."""


class _Letter(NamedTuple):
    text: str
    corners: np.ndarray
    font: int
    visible: bool


@contextmanager
def open_pdf(file: BinaryIO) -> Iterator[Any]:
    """The document, or None if PDFium is missing or sees no PDF in the file."""
    document = None
    if find_spec("pypdfium2"):
        import pypdfium2 as pdfium

        try:
            with _PDFIUM:
                document = pdfium.PdfDocument(file)
                document.init_forms()  # or filled-in fields stay blank
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise ValueError("the PDF needs a password; save a copy without one") from error
    try:
        yield document
    finally:
        if document is not None:
            with _PDFIUM:
                document.close()


def render_page(document: Any, index: int, dpi: float | None) -> Leaf:
    """By default a poster gets fewer dots per inch, and a page no larger than a stamp gets more."""
    with _PDFIUM, closing(document[index]) as page:
        width, height = page.get_size()
        if not width * height:
            raise ValueError("the page has no area to show")
        usual = min(max(_USUAL_DPI / 72, _LEAST_SIDE / max(width, height)), (_MOST_PIXELS / (width * height)) ** 0.5)
        scale = dpi / 72 if dpi else usual
        check_size(math.ceil(width * scale), math.ceil(height * scale))
        image = _picture(page, scale)
        to_page = _to_page(page, image.size)
        return Leaf(image, to_page, _own_words(page, image, scale, np.linalg.inv(np.vstack([to_page, (0, 0, 1)]))[:2]))


def _picture(page: Any, scale: float) -> Image.Image:
    with closing(page.render(scale)) as bitmap:
        return bitmap.to_pil().convert("RGB")


def _to_page(page: Any, size: tuple[int, int]) -> np.ndarray:
    """The (2, 3) affine map from pixels to the page's own space, through its crop box and rotation."""
    from pypdfium2 import PdfPosConv

    place = PdfPosConv(page, (0, 0, *size, 0)).to_page
    origin, right, down = np.array([place(0, 0), place(size[0], 0), place(0, size[1])])
    return np.column_stack([(right - origin) / size[0], (down - origin) / size[1], origin])


def _own_words(page: Any, image: Image.Image, scale: float, to_pixels: np.ndarray) -> tuple[OwnWord, ...]:
    """Text is visible where the page looks different without it: not if it is blacked out, covered or white."""
    from pypdfium2 import raw

    with closing(page.get_textpage()) as text:
        if not text.count_chars():
            return ()
        hidden = {_address(item.raw) for item in _text_objects(page) if _is_hidden(item.raw)}
        for item in _text_objects(page):
            raw.FPDFTextObj_SetTextRenderMode(item, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        ink = np.asarray(ImageChops.difference(image, _picture(page, scale)).convert("L")) > _FAINTEST_INK
        letters = [_letter(text, index, to_pixels, ink, hidden) for index in range(text.count_chars())]
    words: list[OwnWord] = []
    for visible, run in groupby(letters, lambda letter: letter and letter.visible):
        words += [] if visible is None else map(_word, _unbroken(list(filter(None, run))))
    return tuple(words)


def _text_objects(page: Any) -> Iterator[Any]:
    from pypdfium2 import raw

    return page.get_objects([raw.FPDF_PAGEOBJ_TEXT])


def _is_hidden(item: Any) -> bool:
    from pypdfium2 import raw

    return raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def _letter(text: Any, index: int, to_pixels: np.ndarray, ink: np.ndarray, hidden: set[int]) -> _Letter | None:
    """None for a space."""
    from pypdfium2 import raw

    code, item = raw.FPDFText_GetUnicode(text, index), raw.FPDFText_GetTextObject(text, index)
    character = "-" if raw.FPDFText_IsHyphen(text, index) == 1 else chr(code if code < 0x110000 else 0)
    if character.isspace() or not item:
        return None
    left, bottom, right, top = text.get_charbox(index)
    tight = np.array([(left, top, 1), (right, bottom, 1)]) @ to_pixels.T
    (x, y), (far_x, far_y) = np.floor(tight.min(0)).clip(0).astype(int), np.ceil(tight.max(0)).clip(0).astype(int)
    visible = _address(item) not in hidden and bool(ink[y:far_y, x:far_x].any())

    matrix, origin_x, origin_y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetCharOrigin(text, index, origin_x, origin_y)
    origin, size = np.array([origin_x.value, origin_y.value]), raw.FPDFText_GetFontSize(text, index)
    way = np.array([matrix.a, matrix.b]) / (math.hypot(matrix.a, matrix.b) or 1) * (-1 if size < 0 else 1)
    up, ends = size * np.array([matrix.c, matrix.d]), [(x, y) for x in (left, right) for y in (bottom, top)]
    end = origin + way * max((ends - origin) @ way)
    corners = np.array([origin + 0.8 * up, end + 0.8 * up, end - 0.2 * up, origin - 0.2 * up])
    font = _address(raw.FPDFTextObj_GetFont(item))
    return _Letter(character, corners @ to_pixels[:, :2].T + to_pixels[:, 2], font, visible)


def _unbroken(letters: list[_Letter]) -> Iterator[list[_Letter]]:
    """PDFium puts no space after a line's last hyphen."""
    start = 0
    for index in range(1, len(letters)):
        before, corner = letters[index - 1].corners, letters[index].corners[3]
        if min(np.hypot(*(before[2:] - corner).T)) > np.hypot(*(before[0] - before[3])):
            yield letters[start:index]
            start = index
    yield letters[start:]


def _word(letters: list[_Letter]) -> OwnWord:
    text = "".join(letter.text for letter in letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    corners = np.vstack([letters[0].corners[0], *letters[-1].corners[1:3], letters[0].corners[3]])
    return OwnWord(unicodedata.normalize("NFC", text.translate(_LIGATURES)), corners, *letters[0][2:])
