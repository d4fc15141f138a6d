"""A sheet of captioned examples."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

_CAPTION, _GAP = 14, 6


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
        for x, y, image, caption in places:
            sheet.paste(image, (x, y))
            draw.text((x, y + image.height + 1), caption, "black")
        return sheet
