"""Running a command over many files: a bad one is reported, the rest are done, and the exit status says so."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from textsr.cli.console import printable, report, with_progress
from textsr.errors import InputError
from textsr.io.files import image_files

if TYPE_CHECKING:
    from PIL import Image

Loaded = TypeVar("Loaded")
Result = TypeVar("Result")


class Batch:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._failed = False
        self.names: dict[Path, Path] = {}
        """Each file's place under the folder that was given, which its output keeps."""
        for path in paths:
            try:
                files = image_files(path) if path.is_dir() else [path]
            except InputError as error:
                self.fail(error)
            else:
                self.names |= {file: file.relative_to(path) if path.is_dir() else Path(path.name) for file in files}
        self.single = len(paths) == 1 and not paths[0].is_dir()

    def fail(self, error: InputError) -> None:
        self._failed = True
        report(error)

    def files(self) -> Iterator[Path]:
        return with_progress(list(self.names))

    def through(
        self, process: Callable[[Iterator[Loaded]], Iterable[Result]], load: Callable[[Path], Loaded]
    ) -> Iterator[tuple[Path, Result]]:
        """Each file that loads, with its result from a lazy process that keeps their order."""
        waiting: deque[Path] = deque()

        def loaded() -> Iterator[Loaded]:
            for file in self.files():
                try:
                    image = load(file)
                except InputError as error:
                    self.fail(error)
                else:
                    waiting.append(file)
                    yield image

        return ((waiting.popleft(), result) for result in process(loaded()))

    def save(self, png: bytes, file: Path, folder: Path, tag: str = "") -> str:
        name = self.names[file]
        return save_new(png, folder / name.parent, name.stem + tag)

    def finish(self) -> None:
        raise typer.Exit(int(self._failed))


def as_png(image: "Image.Image") -> bytes:
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=1)
    return content.getvalue()


def save_new(png: bytes, folder: Path, stem: str) -> str:
    """Write a PNG, numbered if its name is taken. Returns the path, ready to be printed."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = folder / f"{stem}{f'-{number}' * (number > 1)}.png"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    try:
        path.write_bytes(png)
    except BaseException:  # Ctrl-C too: leave no half-written file
        path.unlink(missing_ok=True)
        raise
    return printable(path)
