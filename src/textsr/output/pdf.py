"""Searchable PDFs: the pages as they were, with invisible text in place. This needs the `pdf` extra."""

import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from textsr.errors import InputError
from textsr.geometry.layout import frame_along
from textsr.geometry.outline import heading, measure_all, signed_area
from textsr.geometry.polygons import overlaps, shapes
from textsr.output.pdf_font import ADVANCE, DESCENT, BlankFont

if TYPE_CHECKING:
    from textsr.results import Page, Word

_USUAL_DPI, _LONGEST_SIDE = 200, 14_400
"""For an image that does not say; and in points, the most that viewers show."""
_CROOKED = 0.35
"""Text heights by which the words of a straight line may stray."""


def searchable_pdf(pages: "Page | Iterable[Page]") -> bytes:
    """One PDF for the pages that were read from one PDF, which keeps all that it had, or from any images."""
    document = SearchablePdf()
    for page in pages if isinstance(pages, Iterable) else [pages]:
        document.add(page)
    return document.finish()


class SearchablePdf:
    """It takes pages one at a time, so that their pictures need not stay in memory."""

    def __init__(self) -> None:
        try:
            import pikepdf
        except ImportError as error:
            raise InputError("writing a PDF needs the `pdf` extra: pip install pikepdf") from error
        self._pikepdf = pikepdf
        self._document: Any = None

    def add(self, page: "Page") -> None:
        self._source, original = page.source or "<bytes>", page.photo.pdf
        with self._named_errors():
            if self._document is None:
                file = io.BytesIO(original) if isinstance(original, bytes) else original
                self._document = self._pikepdf.open(file) if file else self._pikepdf.new()
                self._original, self._font = original, BlankFont(self._document)
            if original != self._original:
                raise InputError(f"{self._source}: a PDF's pages cannot be mixed with another file's")
            if (to_page := page.photo.to_page) is None:
                sheet, to_page = _add_picture(self._document, page)
            else:
                sheet = self._document.pages[page.number - 1]
            if placed := b"".join(_text(page, to_page, self._font)):
                name = bytes(sheet.add_resource(self._font.dictionary, self._pikepdf.Name.Font, self._font.name))
                # In front of the page's own commands, it cannot inherit a state that they leave open.
                sheet.contents_add(b"q BT 3 Tr %b 1 Tf\n%bET Q\n" % (name, placed), prepend=True)

    def finish(self) -> bytes:
        if self._document is None:
            raise InputError("there are no pages to write")
        with self._named_errors(), self._document as document:
            self._font.finish()
            document.trailer.Writer = "textsr"
            mode = self._pikepdf.ObjectStreamMode.disable  # the trailer stays readable, at the end of the file
            document.save(content := io.BytesIO(), object_stream_mode=mode, encryption=document.is_encrypted)
        return content.getvalue()

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except (self._pikepdf.PdfError, self._pikepdf.PasswordError, IndexError) as error:
            raise InputError(f"{self._source}: the PDF is too damaged to add text to ({error})") from error


def _add_picture(document: Any, page: "Page") -> tuple[Any, np.ndarray]:
    """A new page, and the map from pixels to it. The picture is stored afresh, so a camera's tags stay behind."""
    from pikepdf import Name

    image = page.photo.image()
    steps = 72 / np.array(page.photo.dpi or 2 * (_USUAL_DPI,))
    steps *= np.clip(1, 3 / min(steps * image.size), _LONGEST_SIDE / max(steps * image.size))
    width, height = (steps * image.size).tolist()
    image = grey if (grey := image.convert("L")).convert("RGB").tobytes() == image.tobytes() else image
    content, kind = _compressed(image)
    picture = document.make_stream(
        content,
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=image.width,
        Height=image.height,
        BitsPerComponent=8,
        ColorSpace=Name.DeviceGray if image.mode == "L" else Name.DeviceRGB,
        Filter=Name(kind),
    )
    sheet = document.add_blank_page(page_size=(width, height))
    name = bytes(sheet.add_resource(picture, Name.XObject, Name.Picture))
    sheet.contents_add(b"q %f 0 0 %f 0 0 cm %b Do Q\n" % (width, height, name))
    return sheet, np.array([(steps[0], 0, 0), (0, -steps[1], height)])


def _compressed(image: Image.Image) -> tuple[bytes, str]:
    """Without loss, unless that takes twice the room of a fine JPEG, as a photo does."""
    exact, lossy = zlib.compress(image.tobytes(), 3), io.BytesIO()
    if max(image.size) < 65_500:
        image.save(lossy, "JPEG", quality=93, subsampling=0)
    return (lossy.getvalue(), "/DCTDecode") if 0 < 2 * lossy.tell() < len(exact) else (exact, "/FlateDecode")


def _text(page: "Page", to_page: np.ndarray, font: BlankFont) -> Iterator[bytes]:
    """A word is one straight run even if it is curved, or no search would find it."""
    held = _held(page)
    for line in page.lines:
        for words in _straight_runs([word for word in line.words if word not in held]):
            outlines = np.array([word.polygon for word in words])
            frame, height = _frame(outlines, page.angle), float(np.median(measure_all(outlines)[1]))
            frame[:, 1] *= np.sign(signed_area(outlines[0])) or 1
            baseline = (outlines @ frame[:, 1]).mean() + (0.5 - DESCENT) * height
            for word, along in zip(words, outlines @ frame[:, 0], strict=True):
                size = max(np.ptp(along), 1) / (ADVANCE * len(word.text)), -max(height, 1)
                in_photo = frame @ np.column_stack([np.diag(size), (along.min(), baseline)])
                place = to_page @ np.vstack([in_photo, (0, 0, 1)])
                yield b"%f %f %f %f %f %f Tm " % tuple(place.T.ravel()) + font.encode(word.text + " ") + b" Tj\n"


def _held(page: "Page") -> set["Word"]:
    """The words that the PDF has already: in an earlier hidden layer, or as visible text that is not garbled."""
    words, own = page.words, page.photo.words
    ours = shapes([word.polygon for word in words])
    pairs = list(zip(*overlaps(ours, shapes([word.corners for word in own])), strict=True))
    same = (
        shared > 0.3 * ours[index].area
        and (not own[other].visible or SequenceMatcher(None, words[index].text, own[other].text).ratio() > 0.5)
        for index, other, shared in pairs
    )
    return {words[index] for index, *_ in compress(pairs, same)}


def _straight_runs(words: list["Word"]) -> list[Sequence["Word"]]:
    """Readers keep a line together only if its words share a baseline."""
    if not words:
        return []
    outlines = np.array([word.polygon for word in words])
    levels = outlines.mean(1) @ _frame(outlines)[:, 1]
    return [words] if np.ptp(levels) < 2 * _CROOKED * measure_all(outlines)[1].min() else [[word] for word in words]


def _frame(outlines: np.ndarray, page_angle: float | None = None) -> np.ndarray:
    """Along these words, or along the page's text if that is within their wobble."""
    half = outlines.shape[1] // 2
    way = (outlines[-1, half - 1] + outlines[-1, half] - outlines[0, 0] - outlines[0, -1]) / 2
    if page_angle is not None:
        usual = frame_along(np.cos(np.radians(page_angle)), -np.sin(np.radians(page_angle)))
        if way @ usual[:, 0] > 0 and abs(way @ usual[:, 1]) < _CROOKED * measure_all(outlines)[1].min():
            return usual
    return frame_along(*(way if way.any() else heading(outlines[0])))
