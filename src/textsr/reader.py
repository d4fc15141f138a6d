"""The public pipeline: `Reader` and `rectify`."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import chain
from numbers import Real
from typing import Any, TypedDict, TypeVar, Unpack, cast, overload

import numpy as np
import torch
from numpy.typing import ArrayLike
from PIL import Image

from textsr import MIN_CONFIDENCE
from textsr.errors import InputError
from textsr.geometry.crops import as_crop, cut_out, load_crop
from textsr.geometry.layout import arrange
from textsr.geometry.outline import from_polygon
from textsr.inference.detection import detect
from textsr.inference.engines import EngineCallable
from textsr.inference.own_text import with_own_text
from textsr.inference.pages import make_page
from textsr.inference.read import read_crops, read_photo, read_upright
from textsr.inference.restore import restore
from textsr.inference.video.sightings import Watcher
from textsr.inference.video.tracks import tracks
from textsr.io.images import (
    ImageSource,
    PageChoice,
    Photo,
    is_single,
    load_image,
    load_originals,
    load_photos,
    page_ranges,
)
from textsr.io.likeness import like
from textsr.io.pixels import to_image, to_rgb
from textsr.io.video import VideoSource, frames_of
from textsr.models import Model, Models
from textsr.recognition.decoding import Constraint
from textsr.results import Box, Page, Reading, Track
from textsr.runtime import gpu, memory
from textsr.runtime.batching import crop_groups, is_small
from textsr.runtime.parallel import side_by_side
from textsr.text.lexicon import Lexicon, LexiconSource
from textsr.text.pattern import Pattern

Result = TypeVar("Result")
Images = ImageSource | Iterable[ImageSource]
Opened = tuple[Photo, Image.Image]
PatternSource = str | re.Pattern[str]


class _CropOptions(TypedDict, total=False):
    lexicon: LexiconSource | None
    pattern: PatternSource | None


class _PhotoOptions(_CropOptions, total=False):
    min_confidence: float
    region: Sequence[float] | None
    pages: PageChoice | None
    dpi: float | None


class Reader:
    """Finds, reads and restores text. Each model loads on first use, and one reader can serve several threads.

    An image is a path, bytes, a binary file, a PIL image, an array or a tensor. Every method gives one result for one
    image and a list for several. A reader can be pickled. Bad input raises `InputError`.

    Args:
        spotter: A shipped name, an exported folder, a training run's folder or a network, as are the next two. A
            network is copied as it is now, and runs in floats.
        recognizer: Or "ppocr", or a callable from a list of PIL images to a list of (text, confidence). By default
            the shipped one, but in photos a `paper` spotter reads with its own head.
        enhancer: Used by `enhance` and `restore` only.
        device: A torch device; by default a CUDA GPU if there is one.
        int8: Run the spotter and recognizer in fewer bits, which is faster: 8-bit integers on an x86 CPU, and
            bfloat16 on a GPU that has it.
        language: What settles close calls: a code such as "en", a file of words, or "none". By default the
            recognizer's own.
    """

    def __init__(
        self,
        spotter: Model = "fast",
        recognizer: Model | EngineCallable | None = None,
        enhancer: Model = "fast",
        device: str | torch.device | None = None,
        int8: bool = True,
        language: str | os.PathLike[str] | None = None,
    ) -> None:
        self.models = Models(spotter, recognizer, enhancer, device, int8, language)

    @overload
    def read(self, images: ImageSource, **options: Unpack[_PhotoOptions]) -> Page: ...  # type: ignore[overload-overlap]
    @overload
    def read(self, images: Iterable[ImageSource], **options: Unpack[_PhotoOptions]) -> list[Page]: ...
    def read(
        self,
        images: Images,
        *,
        min_confidence: float = MIN_CONFIDENCE,
        lexicon: LexiconSource | None = None,
        pattern: PatternSource | None = None,
        region: Sequence[float] | None = None,
        pages: PageChoice | None = None,
        dpi: float | None = None,
    ) -> Page | list[Page]:
        """The words of a photo, less those below `min_confidence`.

        With a `lexicon` or a `pattern`, only the entries or the full matches that the photo shows. With a `region` of
        (left, top, right, bottom) pixels, only that part is read. `pages` chooses one page of a PDF, TIFF or HEIC, and
        `dpi` is how finely a PDF is drawn.
        """
        read = self._page_reader(_share(min_confidence), _constraint(lexicon, pattern), _box(region))
        load = _loader(pages, dpi, None, only_one=True)
        return _each(images, lambda sources: read(load(sources)))

    def iter_read(
        self,
        images: Images,
        *,
        min_confidence: float = MIN_CONFIDENCE,
        lexicon: LexiconSource | None = None,
        pattern: PatternSource | None = None,
        region: Sequence[float] | None = None,
        pages: PageChoice | None = None,
        dpi: float | None = None,
        on_error: Callable[[InputError], None] | None = None,
    ) -> Iterator[Page]:
        """As `read`, lazily and in flat memory, with one result for each page, or each of `pages`: "1,3-7,10-".

        With `on_error`, a bad file or page is passed to it and the others are still read.
        """
        read = self._page_reader(_share(min_confidence), _constraint(lexicon, pattern), _box(region))
        return chain.from_iterable(map(read, map(_loader(pages, dpi, on_error), _at_hand(images))))

    def read_video(
        self,
        video: VideoSource,
        *,
        min_confidence: float = MIN_CONFIDENCE,
        lexicon: LexiconSource | None = None,
        pattern: PatternSource | None = None,
        region: Sequence[float] | None = None,
    ) -> Iterator[Track]:
        """The words of a video file, or of any frames such as a burst: each once, soon after it leaves the view.

        The options are those of `read`. A damaged file gives the words up to the damage, and then raises.
        """
        settings = _constraint(lexicon, pattern), _share(min_confidence), _box(region)
        frames, watcher = frames_of(video), Watcher(self.models.spotter(), self.models.photo_engine(), *settings)
        return (
            Track(best.text, float(confidence), start, end, best.time, best.outline, self.enhance(best.crop))
            for best, confidence, start, end in tracks(frames, watcher)
        )

    @overload
    def detect(self, images: ImageSource) -> list[np.ndarray]: ...  # type: ignore[overload-overlap]
    @overload
    def detect(self, images: Iterable[ImageSource]) -> list[list[np.ndarray]]: ...
    def detect(self, images: Images) -> Any:
        """The (14, 2) outlines of a photo, in reading order. Unread, an upside-down one may start at its end."""

        def outlines(image: Image.Image) -> list[np.ndarray]:
            found = [word.outline for word in detect(self.models.spotter(), image) if word.sure]
            return [found[index] for line in chain(*arrange(found).blocks) for index in line]

        return _each(images, lambda sources: side_by_side(outlines, map(load_image, sources), is_small))

    @overload
    def recognize(self, crops: ImageSource, **options: Unpack[_CropOptions]) -> Reading: ...  # type: ignore[overload-overlap]
    @overload
    def recognize(self, crops: Iterable[ImageSource], **options: Unpack[_CropOptions]) -> list[Reading]: ...
    def recognize(
        self, crops: Images, *, lexicon: LexiconSource | None = None, pattern: PatternSource | None = None
    ) -> Reading | list[Reading]:
        """The text of a cut-out word or line: with a `lexicon` or a `pattern`, the likeliest that it allows."""
        return _each(crops, lambda sources: self.iter_recognize(sources, lexicon=lexicon, pattern=pattern))

    def iter_recognize(
        self, crops: Images, *, lexicon: LexiconSource | None = None, pattern: PatternSource | None = None
    ) -> Iterator[Reading]:
        """As `recognize`, lazily and in flat memory."""
        constraint, groups = _constraint(lexicon, pattern), crop_groups(map(load_crop, _sources(crops)))
        readings = (read_crops(group, self.models.spotter, self.models.crop_engine(), constraint) for group in groups)
        return chain.from_iterable(readings)

    @overload
    def enhance(self, crops: ImageSource) -> Image.Image: ...  # type: ignore[overload-overlap]
    @overload
    def enhance(self, crops: Iterable[ImageSource]) -> list[Image.Image]: ...
    def enhance(self, crops: Images) -> Image.Image | list[Image.Image]:
        """A cut-out word or line of any size, at exactly twice that size. The new detail is inferred.

        It keeps the input's greyness, transparency, colour profile and printed size.
        """
        return _each(crops, lambda sources: self._enhanced(_originals(sources, as_crop, only_one=True)))

    def iter_enhance(self, crops: Images) -> Iterator[Image.Image]:
        """As `enhance`, lazily and in flat memory, with one result for each page."""
        return self._enhanced(_originals(_sources(crops), as_crop))

    def _enhanced(self, originals: Iterable[Image.Image]) -> Iterator[Image.Image]:
        for group in crop_groups(originals):
            yield from map(like, group, self.models.enhancer().enhance(list(map(to_rgb, group))))

    @overload
    def restore(self, images: ImageSource) -> Image.Image: ...  # type: ignore[overload-overlap]
    @overload
    def restore(self, images: Iterable[ImageSource]) -> list[Image.Image]: ...
    def restore(self, images: Images) -> Image.Image | list[Image.Image]:
        """The whole photo at twice the size, with each word redrawn in place. It keeps what `enhance` keeps."""
        return _each(images, lambda sources: self._restored(_originals(sources, only_one=True)))

    def iter_restore(self, images: Images) -> Iterator[Image.Image]:
        """As `restore`, lazily and in flat memory, with one result for each page."""
        return chain.from_iterable(self._restored(_originals(some)) for some in _at_hand(images))

    def _restored(self, originals: Iterable[Image.Image]) -> Iterator[Image.Image]:
        def restored(original: Image.Image) -> Image.Image:
            words = read_photo(image := to_rgb(original), self.models.spotter(), self.models.photo_engine())
            return like(original, restore(self.models.enhancer(), image, [word.outline for word in words]))

        return side_by_side(restored, originals, is_small)

    def _page_reader(
        self, least: float, constraint: Constraint | None, box: Box | None
    ) -> Callable[[Iterable[Opened]], Iterator[Page]]:
        def page(job: Opened) -> Page:
            (photo, image), engine = job, self.models.photo_engine()
            read = with_own_text(read_upright(image, self.models.spotter(), engine, box), photo.words, box)
            memory.return_free_memory()
            return make_page(photo, read, engine, constraint, least)

        together = gpu.in_a_team if gpu.is_gpu(self.models.device) else side_by_side
        return lambda photos: together(page, photos, lambda job: is_small(job[1]))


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


def _at_hand(images: Images) -> Iterable[Iterable[ImageSource]]:
    """Groups that may be read side by side. A generator may wait, and must not hold finished results back."""
    sources = _sources(images)
    return [sources] if isinstance(sources, Sized) else ([source] for source in sources)


def _loader(
    pages: PageChoice | None, dpi: float | None, on_error: Callable[[InputError], None] | None, only_one: bool = False
) -> Callable[[Iterable[ImageSource]], Iterator[Opened]]:
    chosen = None if pages is None else page_ranges(pages)
    if dpi is not None and not (isinstance(dpi, Real) and 0 < dpi < math.inf):
        raise InputError(f"dpi must be a positive number, not {dpi!r}")

    def load(sources: Iterable[ImageSource]) -> Iterator[Opened]:
        for opened in chain.from_iterable(load_photos(source, chosen, dpi, only_one) for source in sources):
            if not isinstance(opened, InputError):
                yield opened
            elif on_error is None:
                raise opened
            else:
                on_error(opened)

    return load


def _originals(
    sources: Iterable[ImageSource],
    checked: Callable[[Image.Image, ImageSource], Image.Image] = lambda image, _: image,
    only_one: bool = False,
) -> Iterator[Image.Image]:
    for source in sources:
        for page in load_originals(source, only_one):
            if isinstance(page, InputError):
                raise page
            yield checked(page, source)


def _each(images: Images, process: Callable[[Iterable[ImageSource]], Iterable[Result]]) -> Result | list[Result]:
    results = list(process(_sources(images)))
    return results[0] if is_single(images) else results


def _constraint(lexicon: LexiconSource | None, pattern: PatternSource | None) -> Constraint | None:
    expression = None if pattern is None else Pattern(pattern)
    if lexicon is None:
        return expression
    listed = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
    if expression and not (entries := list(filter(expression.complete, listed.entries))):
        raise InputError(f"no entry of the lexicon matches the pattern {pattern!r}")
    return Lexicon(entries) if expression else listed


def _share(least: float) -> float:
    if not 0 <= least <= 1:
        raise InputError(f"min_confidence must be between 0 and 1, not {least}")
    return least


def _box(region: Sequence[float] | None) -> Box | None:
    if region is None:
        return None
    try:
        left, top, right, bottom = (round(edge) for edge in region)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"a region must be four numbers, (left, top, right, bottom), not {region!r}") from error
    if right <= max(left, 0) or bottom <= max(top, 0):
        raise InputError(f"the region {region!r} is empty: it must be (left, top, right, bottom) in pixels")
    return max(left, 0), max(top, 0), right, bottom
