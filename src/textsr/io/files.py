"""Finding image files. This module is quick to import."""

import os
from pathlib import Path

from textsr.errors import InputError

SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif", ".jp2"),
    *(".ppm", ".pgm", ".pbm", ".heic", ".heif", ".pdf"),
}


def image_files(folder: Path) -> list[Path]:
    """The images in a folder and its subfolders, by name. Hidden files and folders are passed over."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    if not files:
        raise InputError(f"{folder}: has no image files")
    return files


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a user's list that are not blank. There must be one."""
    try:
        lines = [line for line in map(str.strip, Path(path).read_text(encoding="utf-8-sig").splitlines()) if line]
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read as UTF-8 text ({error})") from error
    if not lines:
        raise InputError(f"{path}: has no words")
    return lines
