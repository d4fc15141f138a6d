"""Outlines and text drawn over a photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from textsr.geometry.outline import measure

_OUTLINE, _START = (0, 230, 118), (255, 64, 64)


def label_font(size: int, name: str = "DejaVuSans") -> ImageFont.FreeTypeFont:
    """One of matplotlib's, since Pillow's own has no accents and no mark for what is unreadable."""
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), f"fonts/ttf/{name}.ttf"), size)


def draw_words(photo: Image.Image, words: Sequence[tuple[np.ndarray, str]]) -> Image.Image:
    """A copy of the photo with each (outline, text). A red dot marks where reading starts."""
    picture = photo.copy()
    draw = ImageDraw.Draw(picture, "RGBA")
    stroke = max(round(max(photo.size) / 600), 1)
    for outline, _ in words:
        draw.line([*outline.ravel().tolist(), *outline[0].tolist()], _OUTLINE, stroke, joint="curve")
        draw.circle(outline[0].tolist(), 1.5 * stroke, _START)
    for outline, text in (word for word in words if word[1]):
        font = label_font(int(np.clip(0.6 * measure(outline)[1], 10, max(max(photo.size) / 45, 14))))
        x, y = outline[0].tolist()
        left, top, right, _ = draw.textbbox((x, y - stroke), text, font, anchor="ld")
        place = x - max(right - photo.width, 0) - min(left, 0), y - stroke - min(top, 0)
        draw.rectangle(draw.textbbox(place, text, font, anchor="ld"), (0, 0, 0, 190))
        draw.text(place, text, "white", font, anchor="ld")
    return picture
