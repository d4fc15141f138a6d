"""Finding image files, and writing new files. This module is quick to import."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from secrets import token_hex

from textsr.errors import InputError

SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jif", ".jfif", ".mpo", ".png", ".apng", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".avif", ".avifs", ".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx", ".ppm", ".pgm", ".pbm", ".pnm", ".pfm"),
    *(".heic", ".heics", ".heif", ".heifs", ".hif", ".pdf"),
}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv", ".asf"),
    *(".flv", ".ogv", ".mxf", ".dv", ".h264", ".264", ".hevc", ".h265", ".mjpeg", ".ivf", ".y4m"),
}


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def _refuse(error: InputError) -> None:
    raise error


def walk(
    folder: Path, on_error: Callable[[InputError], None] = _refuse, left_out: Iterable[Path] = ()
) -> Iterator[Path]:
    """The files in a folder and its subfolders, but no hidden ones. A folder that links lead to is searched once."""
    seen = {path.resolve() for path in (folder, *left_out)}

    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        for name in sorted(folders, key=lambda name: os.path.islink(Path(parent, name))):  # noqa: PTH114 (never raises)
            if name.startswith(".") or (real := Path(parent, name).resolve()) in seen:
                folders.remove(name)
            else:
                seen.add(real)
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def image_files(folder: Path) -> list[Path]:
    """The images in a folder and its subfolders, by name."""
    if not (files := sorted(path for path in walk(folder) if path.suffix.lower() in SUFFIXES)):
        raise InputError(f"{folder}: has no image files")
    return files


def write_new(path: Path, content: bytes) -> None:
    """The file appears whole or not at all. Raises FileExistsError, and never overwrites."""
    partial = path.with_name(f".{token_hex(8)}.partial")
    try:
        partial.write_bytes(content)
        try:
            path.hardlink_to(partial)
        except OSError:
            if os.path.lexists(path):
                raise
            partial.rename(path)  # a memory card or a network share has no hard links
    finally:
        partial.unlink(missing_ok=True)


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a user's list that are not blank. There must be one."""
    try:
        lines = [line for line in map(str.strip, Path(path).read_text(encoding="utf-8-sig").splitlines()) if line]
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read as UTF-8 text ({error})") from error
    if not lines:
        raise InputError(f"{path}: has no words")
    return lines
