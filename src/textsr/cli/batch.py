"""Running a command over many files: a bad one is reported, the rest are done, and the exit status says so."""

import io
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import typer

from textsr.cli.console import printable, report, shown, with_progress
from textsr.errors import InputError
from textsr.io.files import SUFFIXES, is_video, walk, write_new
from textsr.runtime.sequences import Counted

if TYPE_CHECKING:
    from PIL import Image

Result = TypeVar("Result")

STANDARD_INPUT = "-"
_MARK, _MARK_WITHIN = b"textsr", 400
"""A PNG that the command wrote says so within so many bytes of its start, and a PDF of its end."""


class Done(NamedTuple, Generic[Result]):
    file: str
    ending: str
    """Of the name of this page's output."""
    page: "Image.Image"
    result: Result


class Batch:
    """The files that a command was given. An output's name depends on these alone, so a second run finds it again."""

    def __init__(
        self,
        paths: Sequence[str],
        outputs: Sequence[Path | None] = (),
        skip_existing: bool = False,
        video: bool = False,
    ) -> None:
        """With `video`, a folder that has no images gives its videos."""
        self._failed, self.skip_existing, self._video = False, skip_existing, video
        self._outputs = {folder.resolve() for folder in outputs if folder}
        self.single = len(paths) == 1 and not os.path.isdir(paths[0])  # noqa: PTH112 (Path("") is a folder)
        places: dict[str, Path] = {}
        for path in paths:
            if not path:
                self.fail(InputError("an argument is empty, and names no file"))
            elif path != STANDARD_INPUT and os.path.isdir(path):  # noqa: PTH112
                places |= {str(file): file.relative_to(path) for file in self._search(Path(path))}
            else:
                places[path] = Path("stdin" if path == STANDARD_INPUT else Path(path).name or "file")
        self._inputs, taken = {os.path.realpath(file) for file in places}, set[str]()
        self.stems: dict[str, Path] = {}
        """Each file's place under the folder that was given, less its suffix; numbered if another has the same."""
        for file, place in places.items():
            stems = (place.parent / _numbered(place.stem, number) for number in count(1))
            self.stems[file] = next(stem for stem in stems if str(stem).casefold() not in taken)
            taken.add(str(self.stems[file]).casefold())
        self._namesakes = Counter(stem.name.casefold() for stem in self.stems.values())
        self._planned = taken

    def _search(self, folder: Path) -> list[Path]:
        found = sorted(walk(folder, self.fail, self._outputs))
        files = [file for file in found if file.suffix.lower() in SUFFIXES]
        files = files or [file for file in found if self._video and is_video(file)]
        if others := len(found) - len(files):
            print(f"note: {printable(folder)}: {others} passed over, not named as images", file=sys.stderr)
        if folder.resolve() in self._outputs:
            files = [file for file in files if not _is_ours(file)]
        if not files:
            self.fail(InputError(f"{folder}: has no image files"))
        return files

    def fail(self, error: InputError) -> None:
        self._failed = True
        report(error)

    def files(self, outputs: Callable[[str], Iterable[Path]], chosen: Iterable[str] | None = None) -> Iterable[Any]:
        """The `chosen` paths or all, and standard input; with `skip_existing`, less those that have `outputs`."""

        def is_done(file: str) -> bool:
            with suppress(InputError):
                return {path.exists() for path in outputs(file)} == {True}
            return False

        files = [file for file in chosen or self.stems if not (self.skip_existing and is_done(file))]
        return Counted((_source(file) for file in with_progress(files)), len(files))

    def through(
        self,
        process: Callable[[Iterable["Image.Image"]], Iterable[Result]],
        checked: Callable[["Image.Image", Any], "Image.Image"] = lambda page, _: page,
        output: Path | None = None,
        ending: str = ".png",
    ) -> Iterator[Done[Result]]:
        """Each page that loads, with its result from a lazy process that keeps their order.

        Without an `output`, whose names tell pages apart, a file of several is refused.
        """
        from textsr.io.images import load_originals, page_numbers

        def outputs(file: str) -> list[Path]:
            numbers = [1] if file == STANDARD_INPUT or not output else page_numbers(file)
            return [self.output(file, output, page_tag(number) + ending) for number in numbers if output]

        def loaded() -> Iterator["Image.Image"]:
            for source in self.files(outputs):
                for number, page in enumerate(load_originals(source, only_one=not output), 1):
                    try:
                        if isinstance(page, InputError):
                            raise page
                        waiting.append(
                            (getattr(source, "name", source), page_tag(number) + ending, checked(page, source))
                        )
                    except InputError as error:
                        self.fail(error)
                    else:
                        yield page

        waiting: deque[tuple[str, str, Image.Image]] = deque()
        return (Done(*waiting.popleft(), result) for result in process(Counted(loaded(), len(self.stems))))

    def output(self, file: str, folder: Path, ending: str) -> Path:
        """Where a file's result belongs. That is never an input's own place."""
        return next(path for path in self._places(file, folder, ending) if os.path.realpath(path) not in self._inputs)

    def _places(self, file: str, folder: Path, ending: str) -> Iterator[Path]:
        yield folder / f"{self.stems[file]}{ending}"
        stems = (_numbered(str(self.stems[file]), number) for number in count(2))
        yield from (folder / f"{stem}{ending}" for stem in stems if stem.casefold() not in self._planned)

    def icdar_output(self, file: str, folder: Path, ending: str) -> Path:
        """The competitions take one flat folder, so only namesakes keep their subfolders."""
        stem = self.stems[file]
        return folder / (stem.parent if self._namesakes[stem.name.casefold()] > 1 else "") / f"res_{stem.name}{ending}"

    def save(self, content: bytes, file: str, folder: Path, ending: str = ".png") -> str:
        """Under a numbered name if its own is taken; with `skip_existing`, not at all. Returns the path, to print."""
        if self.skip_existing and (path := self.output(file, folder, ending)).exists():
            return shown(path)
        return _save_first_free(content, self._places(file, folder, ending))

    def finish(self) -> None:
        raise typer.Exit(int(self._failed))


def page_tag(number: int) -> str:
    return f"-page{number}" * (number > 1)


def as_png(image: "Image.Image") -> bytes:
    from PIL.PngImagePlugin import PngInfo

    content, notes = io.BytesIO(), PngInfo()
    notes.add_text("Software", _MARK)
    image.save(content, "PNG", compress_level=1, pnginfo=notes, dpi=image.info.get("dpi"))
    return content.getvalue()


def save_new(png: bytes, folder: Path, stem: str) -> str:
    """Write a PNG, numbered if its name is taken. Returns the path, to print."""
    return _save_first_free(png, (folder / f"{_numbered(stem, number)}.png" for number in count(1)))


def _save_first_free(content: bytes, places: Iterator[Path]) -> str:
    while True:
        path = next(place for place in places if not os.path.lexists(place))
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):  # another job was quicker
            write_new(path, content)
            return shown(path)


def _numbered(stem: str, number: int) -> str:
    return f"{stem}-{number}" if number > 1 else stem


def _source(file: str) -> Any:
    if file != STANDARD_INPUT:
        return file
    stream = io.BytesIO(sys.stdin.buffer.read())
    stream.name = file
    return stream


def _is_ours(file: Path) -> bool:
    with suppress(OSError):
        if file.suffix in (".png", ".pdf") and file.is_file():
            with file.open("rb") as content:
                content.seek(max(file.stat().st_size - _MARK_WITHIN, 0) if file.suffix == ".pdf" else 0)
                return _MARK in content.read(_MARK_WITHIN)
    return False
