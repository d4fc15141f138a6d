"""Scoring `restore` on the words of spoiled photos, against the bicubic double."""

import io
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageFilter

from textsr.data.folders import Split, read_scenes, read_split
from textsr.data.records import SceneRecord
from textsr.errors import InputError
from textsr.evaluation.judges import Judge
from textsr.evaluation.tables import Row, percent
from textsr.io.images import load_image
from textsr.io.pixels import doubled
from textsr.reader import Reader, rectify
from textsr.text.alphabet import plain

_BANDS = {"under 16": (0, 16), "16 to 32": (16, 32), "over 32": (32, np.inf), "all": (0, np.inf)}
_LEAST_AREA = 100


def spoil(photo: Image.Image, rng: random.Random) -> Image.Image:
    """Blurred, halved, noised and compressed, by Pillow: training damages its pictures with other code."""
    even = photo.crop((0, 0, photo.width // 2 * 2, photo.height // 2 * 2))
    small = even.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 2.0))).reduce(2)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(0, 4), (small.height, small.width, 3))
    grainy = Image.fromarray((np.asarray(small) + noise).round().clip(0, 255).astype(np.uint8))
    grainy.save(file := io.BytesIO(), "JPEG", quality=rng.randint(35, 90))
    return load_image(file.getvalue())


def versions(
    reader: Reader, records: Sequence[SceneRecord], spoiled: Path | None
) -> Iterator[tuple[list[Image.Image], str]]:
    """Each word flattened from the sharp photo, the bicubic double and the restored photo, and its text."""
    for record in records:
        photo = record.open()
        if spoiled is None:
            small = spoil(photo, random.Random(record.image.name))
        elif (file := next(spoiled.glob(f"{record.image.stem}.*"), None)) is None:
            raise InputError(f"{spoiled}: has no spoiled copy of {record.image.name}")
        else:
            small = load_image(file)
        made = reader.restore(small)
        pictures = photo.crop((0, 0, *made.size)), doubled(small), made
        for word in record.instances:
            if word.cared and len(word.polygon) > 3 and shapely.Polygon(word.polygon).area > _LEAST_AREA:
                yield [rectify(picture, word.polygon) for picture in pictures], word.text


def evaluate_restoration(
    reader: Reader, judge: Judge, sources: Sequence[Path], spoiled: Path | None = None, split: Split = "all"
) -> list[Row]:
    """By the words' height in the spoiled photo: decibels gained, what the judge reads, and words mended and broken."""
    words = list(versions(reader, read_split(read_scenes, sources, split), spoiled))
    if not words:
        raise InputError("these photos have no labelled word to score")
    crops, truths = zip(*words, strict=True)
    sharp, before, after = (
        np.equal([*map(plain, judge(version))], [*map(plain, truths)]) for version in zip(*crops, strict=True)
    )
    gains = np.array([10 * np.log10(_error(plain, true) / _error(made, true)) for true, plain, made in crops])
    heights = np.array([true.height / 2 for true, _, _ in crops])
    shares = {
        "bicubic": before,
        "restored": after,
        "sharp": sharp,
        "mended": after & ~before,
        "broken": before & ~after,
    }
    bands = {name: (heights >= low) & (heights < high) for name, (low, high) in _BANDS.items()}
    return [
        {"pixels": name, "words": int(band.sum()), "dB gained": round(float(gains[band].mean()), 2)}
        | {key: percent(values[band].mean()) for key, values in shares.items()}
        for name, band in bands.items()
        if band.any()
    ]


def _error(made: Image.Image, true: Image.Image) -> float:
    return max(float(np.mean((np.asarray(made) / 255 - np.asarray(true) / 255) ** 2)), 1e-6)
