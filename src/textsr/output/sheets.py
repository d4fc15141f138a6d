"""Sheets of captioned examples."""

from collections.abc import Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

from PIL import Image, ImageDraw

from textsr.output.drawing import label_font

_CAPTION, _GAP = 14, 6
_PAPER = "#e8e8e8"
"""Not white, or a bleached crop would vanish."""
_INKS = {None: "black", True: "#007a33", False: "#c8102e"}


class Sheet:
    """Groups of (image, caption), set side by side and wrapped like text. Those past `limit` are dropped."""

    def __init__(
        self, groups: Sequence[Sequence[tuple[Image.Image, str]]] = (), width: int = 1280, limit: int = 60
    ) -> None:
        self.width, self.limit = width, limit
        self._groups = list(groups[:limit])

    def add(self, group: Sequence[tuple[Image.Image, str]]) -> None:
        if len(self._groups) < self.limit:
            self._groups.append(group)

    def draw(self) -> Image.Image:
        places, x, y, bottom = [], 0, 0, 1
        for group in self._groups:
            if x and x + sum(image.width for image, _ in group) > self.width:
                x, y = 0, bottom
            for image, caption in group:
                places.append((x, y, image, caption))
                x, bottom = x + image.width + 1, max(bottom, y + image.height + _CAPTION + _GAP)
            x += _GAP
        sheet = Image.new("RGB", (max([1, *(x + image.width for x, _, image, _ in places)]), bottom), "white")
        draw = ImageDraw.Draw(sheet)
        font = label_font(_CAPTION - 3)
        for x, y, image, caption in places:
            sheet.paste(image, (x, y))
            draw.text((x, y + image.height + 1), caption, "black", font)
        return sheet


class Cell(NamedTuple):
    image: Image.Image
    caption: str = ""
    right: bool | None = None
    """Makes the caption green or red."""


def draw_grid(rows: Sequence[tuple[str, Sequence[Cell]]]) -> Image.Image:
    """Named rows of cells, in columns. A caption is cut at its cell's edge."""
    font, names, cells = label_font(_CAPTION - 1), [name for name, _ in rows], [own for _, own in rows]
    widths = [max(cell.image.width for cell in column if cell) + _GAP for column in zip_longest(*cells)]
    heights = [max([_CAPTION, *(c.image.height + bool(c.caption) * _CAPTION for c in own)]) + _GAP for own in cells]
    lefts = list(accumulate(widths, initial=round(max(map(font.getlength, names))) + 2 * _GAP))
    tops = list(accumulate(heights, initial=_GAP))
    sheet = Image.new("RGB", (lefts[-1], tops[-1]), _PAPER)
    for name, own, top, height in zip(names, cells, tops, heights, strict=False):
        middle = own[0].image.height if own else _CAPTION
        ImageDraw.Draw(sheet).text((_GAP, top + middle // 2), name, "black", font, anchor="lm")
        for (image, caption, right), left in zip(own, lefts, strict=False):
            tile = Image.new("RGB", (image.width, height), _PAPER)
            tile.paste(image)
            ImageDraw.Draw(tile).text((0, image.height), caption, _INKS[right], font)
            sheet.paste(tile, (left, top))
    return sheet
