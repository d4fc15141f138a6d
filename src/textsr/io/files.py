"""Finding image files. This module is quick to import."""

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
