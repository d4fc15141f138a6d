"""Image input: every accepted source becomes upright 8-bit RGB, as a viewer shows it."""

import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import torch
from PIL import Image

from textsr.errors import InputError
from textsr.io.documents import Pages, file_pages, image_pages, is_pdf
from textsr.io.pixels import DAMAGE, MAX_PIXELS, Leaf, OwnWord, as_shown, from_array, upright_rgb

ImageSource = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray | torch.Tensor
PageChoice = str | int | Iterable[int]
Loaded = TypeVar("Loaded")

_KEPT_FILE_BYTES = 100_000_000


@dataclass(frozen=True, eq=False)
class Photo:
    """An image that results refer back to. A file stays compressed, so that many results take little memory."""

    source: str | None
    number: int
    size: tuple[int, int]
    content: bytes | Image.Image = field(repr=False)
    dpi: tuple[float, float] | None = None
    pdf: Path | bytes | None = field(default=None, repr=False)
    """The PDF that this is a page of. The last two are as in `Leaf`."""
    to_page: np.ndarray | None = field(default=None, repr=False)
    words: tuple[OwnWord, ...] = field(default=(), repr=False)

    def image(self) -> Image.Image:
        return _decode_again(self.content) if isinstance(self.content, bytes) else self.content


def is_single(images: object) -> bool:
    """Whether this is one image. An array with four axes is a batch."""
    if isinstance(images, np.ndarray | torch.Tensor):
        return images.ndim != 4
    return isinstance(images, str | bytes | Image.Image) or hasattr(images, "read") or not isinstance(images, Iterable)


def label(source: ImageSource) -> str:
    """How messages name a source."""
    return _name(source) or f"<{type(source).__name__}>"


def page_ranges(choice: PageChoice) -> Sequence[range]:
    """From numbers, or a text such as "1,3-7,10-". Pages count from 1."""
    ranges = []
    for part in choice if isinstance(choice, Iterable) and not isinstance(choice, str) else str(choice).split(","):
        match = re.fullmatch(r"(\d{1,9})(-(\d{0,9}))?", str(part).replace(" ", ""))
        first, last = (int(match[1]), int(match[3] or 10**9) if match[2] else int(match[1])) if match else (0, 0)
        if not 0 < first <= last:
            raise InputError(f"pages count from 1, as in 1,3-7,10-; not {choice!r}")
        ranges.append(range(first, last + 1))
    return ranges


def load_image(source: ImageSource, upright: bool = True) -> Image.Image:
    """One RGB image. A file of several pages is refused, so that none is lost unnoticed."""
    with named_errors(label(source)), _opened(_content(source)) as pages:
        _check_one(pages)
        return upright_rgb(pages[0]().image, upright)


def load_photos(
    source: ImageSource, chosen: Sequence[range] | None = None, dpi: float | None = None, only_one: bool = False
) -> Iterator[tuple[Photo, Image.Image] | InputError]:
    """Each chosen page in turn. A page or a file that cannot be opened gives its error in its place."""

    def photo(leaf: Leaf, number: int, content: Any, count: int) -> tuple[Photo, Image.Image]:
        image = upright_rgb(leaf.image)
        return _photo(_name(source), number, content, leaf._replace(image=image), count), image

    return _each_page(source, photo, chosen, dpi, only_one)


def load_originals(source: ImageSource, only_one: bool = False) -> Iterator[Image.Image | InputError]:
    """As `load_photos`, but each page keeps its greyness, transparency and profile."""
    return _each_page(source, lambda leaf, *_: as_shown(leaf.image), None, None, only_one)


def _each_page(
    source: ImageSource,
    load: Callable[[Leaf, int, Any, int], Loaded],
    chosen: Sequence[range] | None,
    dpi: float | None,
    only_one: bool,
) -> Iterator[Loaded | InputError]:
    try:
        with named_errors(label(source)), _opened(content := _content(source), dpi) as pages:
            numbers = _numbers(pages, chosen)
            if only_one:
                _check_one(numbers)
            for number in numbers:
                try:
                    with named_errors(label(source) + f", page {number}" * (len(pages) > 1 or is_pdf(pages))):
                        loaded = load(pages[number - 1](), number, content, len(pages))
                except InputError as error:
                    yield error
                else:
                    yield loaded
    except InputError as error:
        yield error


def page_numbers(source: ImageSource, chosen: Sequence[range] | None = None) -> list[int]:
    with named_errors(label(source)), _opened(_content(source)) as pages:
        return _numbers(pages, chosen)


def _numbers(pages: Pages, chosen: Sequence[range] | None) -> list[int]:
    numbers = [n for n in range(1, len(pages) + 1) if chosen is None or any(n in some for some in chosen)]
    if not numbers:
        raise ValueError(f"has {len(pages)} page{'s' * (len(pages) != 1)}, and none of those asked for")
    return numbers


def _check_one(pages: Sequence[object]) -> None:
    if len(pages) > 1:
        raise ValueError(
            f"has {len(pages)} pages; the commands and Reader's iter_read, iter_restore and iter_enhance take them all"
        )


def _name(source: ImageSource) -> str | None:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if isinstance(name, str | os.PathLike) else None


def _content(source: ImageSource) -> Any:
    """A file object's bytes, from where it stands. Any other source stays as it is."""
    if isinstance(source, io.TextIOBase):
        raise ValueError("the file is open as text; open it with 'rb'")
    return source.read() if hasattr(source, "read") and not isinstance(source, os.PathLike) else source


def _photo(name: str | None, number: int, content: Any, leaf: Leaf, count: int) -> Photo:
    whole_file = count == 1 and leaf.to_page is None
    file = Path(content) if isinstance(content, str | os.PathLike) else content if isinstance(content, bytes) else None
    kept = file if whole_file and isinstance(file, bytes) else leaf.image
    if whole_file and isinstance(file, Path) and file.stat().st_size < _KEPT_FILE_BYTES:
        kept = file.read_bytes()
    pdf = None if leaf.to_page is None else file.absolute() if isinstance(file, Path) else file
    return Photo(name, number, leaf.image.size, kept, leaf.image.info.get("dpi"), pdf, leaf.to_page, leaf.words)


_decode_again = lru_cache(maxsize=1)(load_image)


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise InputError(f"{name}: over the pixel limit of {MAX_PIXELS:,}") from error
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"the image is truncated or damaged ({error})"
        raise InputError(f"{name}: {cause}") from error


@contextmanager
def _opened(source: Any, dpi: float | None = None) -> Iterator[Pages]:
    if isinstance(source, Image.Image):
        yield image_pages(source)
    elif isinstance(source, np.ndarray | torch.Tensor):
        yield [lambda: Leaf(from_array(source))]
    elif isinstance(source, str | os.PathLike | bytes):
        file = io.BytesIO(source) if isinstance(source, bytes) else open_regular(source)
        with file, file_pages(file, dpi) as pages:
            yield pages
    else:
        raise ValueError("expected a path, bytes, a binary file, a PIL image, an array or a tensor")


def open_regular(path: str | os.PathLike[str]) -> BinaryIO:
    """Opening a named pipe could wait for ever."""
    if not stat.S_ISREG(mode := os.stat(path).st_mode):  # noqa: PTH116 (Path("") is the working directory)
        raise ValueError("is a folder" if stat.S_ISDIR(mode) else "is not a regular file; send a stream to `-`")
    return Path(path).open("rb")
