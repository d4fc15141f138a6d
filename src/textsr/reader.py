"""The public pipeline: `Reader` and `rectify`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast, overload

import numpy as np
import torch
from numpy.typing import ArrayLike
from PIL import Image

from textsr import MIN_CONFIDENCE
from textsr.errors import InputError
from textsr.geometry.crops import cut_out, load_crop
from textsr.geometry.layout import reading_order
from textsr.geometry.outline import from_polygon
from textsr.inference.detection import detect
from textsr.inference.lines import read_print
from textsr.inference.mending import mend
from textsr.inference.reading import EngineCallable
from textsr.inference.rereading import read_crops
from textsr.inference.restoration import restore
from textsr.inference.words import Candidate, flatten_words, read_words, split_at_spaces
from textsr.io.images import ImageSource, Photo, is_single, load_image, load_photo, load_photos
from textsr.io.pixels import to_image
from textsr.models import Models
from textsr.results import Line, Page, Reading, Word
from textsr.runtime.batching import PIXELS_AT_ONCE, crop_groups, in_groups, is_small
from textsr.runtime.parallel import side_by_side
from textsr.text.lexicon import Lexicon, LexiconSource
from textsr.weights.store import ModelSource

Result = TypeVar("Result")
Images = ImageSource | Iterable[ImageSource]

_WORDS_AT_ONCE, _PAGES_AT_ONCE = 128, 8


class _Spotted(NamedTuple):
    photo: Photo
    image: Image.Image
    printed: list[Candidate]
    loose: list[Candidate]


class Reader:
    """Finds, reads and restores text. Each model loads on first use, and one reader can serve several threads.

    An image is a path, bytes, a PIL image, an array or a tensor. Every method gives one result for one image and a list
    for several. Bad input raises `InputError`.

    Args:
        spotter: A shipped name, an exported folder or a training run's folder, as are the next two.
        recognizer: Or a callable from a list of PIL images to a list of (text, confidence). By default the shipped
            one, but in photos a `paper` spotter reads with its own head.
        enhancer: Used by `enhance` and `restore` only.
        device: A torch device; by default a CUDA GPU if there is one.
        int8: On an x86 CPU, run the shipped spotter and recognizer in 8-bit integers, which is faster.
    """

    def __init__(
        self,
        spotter: ModelSource = "fast",
        recognizer: ModelSource | EngineCallable | None = None,
        enhancer: ModelSource = "fast",
        device: str | torch.device | None = None,
        int8: bool = True,
    ) -> None:
        self.models = Models(spotter, recognizer, enhancer, device, int8)

    @overload
    def read(  # type: ignore[overload-overlap]
        self, images: ImageSource, *, min_confidence: float = ..., lexicon: LexiconSource | None = ...
    ) -> Page: ...
    @overload
    def read(
        self, images: Iterable[ImageSource], *, min_confidence: float = ..., lexicon: LexiconSource | None = ...
    ) -> list[Page]: ...
    def read(
        self, images: Images, *, min_confidence: float = MIN_CONFIDENCE, lexicon: LexiconSource | None = None
    ) -> Page | list[Page]:
        """The words of a photo, less those below `min_confidence`. With a `lexicon`, each becomes its nearest entry."""
        return _each(images, lambda sources: self._pages(map(load_photo, sources), min_confidence, lexicon))

    def iter_read(
        self,
        images: Images,
        *,
        min_confidence: float = MIN_CONFIDENCE,
        lexicon: LexiconSource | None = None,
        on_error: Callable[[InputError], None] | None = None,
    ) -> Iterator[Page]:
        """As `read`, lazily and in flat memory, with one result for each page of a TIFF or PDF.

        With `on_error`, a bad file is passed to it and the others are still read.
        """

        def photos() -> Iterator[tuple[Photo, Image.Image]]:
            for source in _sources(images):
                try:
                    yield from load_photos(source)
                except InputError as error:
                    if on_error is None:
                        raise
                    on_error(error)

        return self._pages(photos(), min_confidence, lexicon)

    @overload
    def detect(self, images: ImageSource) -> list[np.ndarray]: ...  # type: ignore[overload-overlap]
    @overload
    def detect(self, images: Iterable[ImageSource]) -> list[list[np.ndarray]]: ...
    def detect(self, images: Images) -> Any:
        """The (14, 2) outlines of a photo, in reading order. Unread, an upside-down one may start at its end."""

        def outlines(image: Image.Image) -> list[np.ndarray]:
            found = [word.outline for word in detect(self.models.spotter(), image) if word.sure]
            return [found[index] for line in reading_order(found) for index in line]

        return _each(images, lambda sources: side_by_side(outlines, map(load_image, sources), is_small))

    @overload
    def recognize(  # type: ignore[overload-overlap]
        self, crops: ImageSource, *, lexicon: LexiconSource | None = ...
    ) -> Reading: ...
    @overload
    def recognize(self, crops: Iterable[ImageSource], *, lexicon: LexiconSource | None = ...) -> list[Reading]: ...
    def recognize(self, crops: Images, *, lexicon: LexiconSource | None = None) -> Reading | list[Reading]:
        """The text of a cut-out word or line."""
        correct = _correction(lexicon)

        def readings(sources: Iterable[ImageSource]) -> Iterator[Reading]:
            for group in crop_groups(map(load_crop, sources), lambda crop: crop):
                yield from map(correct, self._read_crops(group))

        return _each(crops, readings)

    @overload
    def enhance(self, crops: ImageSource) -> Image.Image: ...  # type: ignore[overload-overlap]
    @overload
    def enhance(self, crops: Iterable[ImageSource]) -> list[Image.Image]: ...
    def enhance(self, crops: Images) -> Image.Image | list[Image.Image]:
        """A cut-out word or line of any size, at exactly twice that size. The new detail is inferred."""

        def enhanced(sources: Iterable[ImageSource]) -> Iterator[Image.Image]:
            for group in crop_groups(map(load_crop, sources), lambda crop: crop):
                yield from self.models.enhancer().enhance(group)

        return _each(crops, enhanced)

    @overload
    def restore(self, images: ImageSource) -> Image.Image: ...  # type: ignore[overload-overlap]
    @overload
    def restore(self, images: Iterable[ImageSource]) -> list[Image.Image]: ...
    def restore(self, images: Images) -> Image.Image | list[Image.Image]:
        """The whole photo at twice the size: bicubic, with each word enhanced in place."""

        def restored(image: Image.Image) -> Image.Image:
            words = list(chain(*self._spot(image)))
            read_words(self.models.crop_reader(), [words])  # the enhancer needs each word the right way up
            return restore(self.models.enhancer(), image, [word.outline for word in words])

        return _each(images, lambda sources: side_by_side(restored, map(load_image, sources), is_small))

    def _read_crops(self, crops: list[Image.Image]) -> list[Reading]:
        if reader := self.models.shipped_reader():
            return read_crops(reader, self.models.shipped_spotter, crops)
        return self.models.crop_reader().images(crops)

    def _spot(self, image: Image.Image) -> tuple[list[Candidate], list[Candidate]]:
        """The words of printed lines, which are read already, and the others."""
        found, reader = detect(self.models.spotter(), image), self.models.trusted_reader()
        printed, found = read_print(reader, image, found) if reader else ([], found)
        return printed, flatten_words(image, found, self.models.spotter_may_read)

    def _pages(
        self, photos: Iterator[tuple[Photo, Image.Image]], min_confidence: float, lexicon: LexiconSource | None
    ) -> Iterator[Page]:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"min_confidence must be between 0 and 1, not {min_confidence}")
        correct = _correction(lexicon)
        spotted = side_by_side(lambda job: _Spotted(*job, *self._spot(job[1])), photos, lambda job: is_small(job[1]))
        for group in in_groups(spotted, _share_of_a_group, eager=True):
            pages = [_page(photo, words, min_confidence, correct) for photo, words in self._read_together(group)]
            group.clear()  # or its images would be held while the next group's are gathered
            yield from pages

    def _read_together(self, group: list[_Spotted]) -> list[tuple[Photo, list[Candidate]]]:
        read_words(self.models.crop_reader(), [spotted.printed + spotted.loose for spotted in group])
        loose = [spotted.loose for spotted in group]
        if reader := self.models.trusted_reader():
            loose = mend(self.models.spotter(), reader, [(spotted.image, spotted.loose) for spotted in group])
        return [(spotted.photo, spotted.printed + words) for spotted, words in zip(group, loose, strict=True)]


def rectify(image: ImageSource, polygon: ArrayLike) -> Image.Image:
    """Flatten the text inside a polygon of four or more (x, y) points, which go round from where reading starts.

    The result has the image's own resolution.
    """
    photo, outline = load_image(image), from_polygon(polygon)
    size = np.array(photo.size)
    if (outline.max(0) <= 0).any() or (outline.min(0) >= size).any() or (abs(outline - size / 2) > size.sum()).any():
        raise InputError(f"the polygon lies outside the {photo.width}x{photo.height} image")
    return to_image(cut_out(photo, outline))


def _sources(images: Images) -> Iterable[ImageSource]:
    return [cast(ImageSource, images)] if is_single(images) else cast(Iterable[ImageSource], images)


def _each(images: Images, process: Callable[[Iterable[ImageSource]], Iterable[Result]]) -> Result | list[Result]:
    results = list(process(_sources(images)))
    return results[0] if is_single(images) else results


def _correction(lexicon: LexiconSource | None) -> Callable[[Reading], Reading]:
    if lexicon is None:
        return lambda reading: reading
    return (lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)).correct


def _share_of_a_group(spotted: _Spotted) -> float:
    words, pixels = len(spotted.printed) + len(spotted.loose), spotted.image.width * spotted.image.height
    return max(1 / _PAGES_AT_ONCE, words / _WORDS_AT_ONCE, pixels / PIXELS_AT_ONCE)


def _page(
    photo: Photo, candidates: Sequence[Candidate], min_confidence: float, correct: Callable[[Reading], Reading]
) -> Page:
    words = []
    for candidate in chain.from_iterable(map(split_at_spaces, candidates)):
        text, confidence = correct(candidate.reading)
        confidence *= candidate.chance_of_text()
        if text and confidence >= min_confidence:
            words.append(Word(text, confidence, candidate.outline.clip(0, np.array(photo.size, np.float32)), photo))
    lines = reading_order([word.polygon for word in words])
    return Page([Line([words[index] for index in line]) for line in lines], photo)
