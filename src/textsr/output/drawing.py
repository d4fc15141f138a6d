"""Outlines and text drawn over a photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from textsr.geometry.outline import measure

_OUTLINE, _START, _POINT, _TRUTH = (0, 230, 118), (255, 64, 64), (255, 214, 0), (41, 121, 255)
_CLOSE_UP = 240, 150


def label_font(size: int, name: str = "DejaVuSans") -> ImageFont.FreeTypeFont:
    """One of matplotlib's, since Pillow's own has no accents and no mark for what is unreadable."""
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), f"fonts/ttf/{name}.ttf"), size)


def draw_words(photo: Image.Image, words: Sequence[tuple[np.ndarray, str]], points: bool = False) -> Image.Image:
    """A copy of the photo with each (outline, text). A red dot marks where reading starts, and `points` the rest."""
    picture = photo.copy()
    draw = ImageDraw.Draw(picture, "RGBA")
    stroke = max(round(max(photo.size) / 600), 1)
    for outline, _ in words:
        _trace(draw, outline, _OUTLINE, stroke)
        for point in outline[1:].tolist() if points else ():
            draw.circle(point, 1.5 * stroke, _POINT)
        draw.circle(outline[0].tolist(), (2.5 if points else 1.5) * stroke, _START)
    for outline, text in (word for word in words if word[1]):
        font = label_font(int(np.clip(0.6 * measure(outline)[1], 10, max(max(photo.size) / 45, 14))))
        x, y = outline[0].tolist()
        left, top, right, _ = draw.textbbox((x, y - stroke), text, font, anchor="ld")
        place = x - max(right - photo.width, 0) - min(left, 0), y - stroke - min(top, 0)
        draw.rectangle(draw.textbbox(place, text, font, anchor="ld"), (0, 0, 0, 190))
        draw.text(place, text, "white", font, anchor="ld")
    return picture


def close_up(photo: Image.Image, truth: np.ndarray | None, found: np.ndarray | None) -> Image.Image:
    """A word's place, with its true polygon in blue and the points that were found. Any truth sets the frame."""
    subject = found if truth is None else truth
    assert subject is not None
    scale = float(np.min(_CLOSE_UP / (1.4 * np.ptp(subject, axis=0) + 8)))
    corner = (subject.min(0) + subject.max(0)) / 2 - np.divide(_CLOSE_UP, 2 * scale)
    box = [*corner.tolist(), *(corner + np.divide(_CLOSE_UP, scale)).tolist()]
    fine = 3 * _CLOSE_UP[0], 3 * _CLOSE_UP[1]  # `transform` does not smooth what it shrinks
    picture = photo.transform(fine, Image.Transform.EXTENT, box, Image.Resampling.BICUBIC).reduce(3)
    if truth is not None:
        _trace(ImageDraw.Draw(picture), (truth - corner) * scale, _TRUTH, 2)
    return draw_words(picture, [] if found is None else [((found - corner) * scale, "")], points=True)


def _trace(draw: ImageDraw.ImageDraw, polygon: np.ndarray, colour: tuple[int, int, int], stroke: int) -> None:
    draw.line([*polygon.ravel().tolist(), *polygon[0].tolist()], colour, stroke, joint="curve")
