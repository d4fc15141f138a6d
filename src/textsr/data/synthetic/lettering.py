"""Capitals and digits as they are pressed into number plates: squarish, of one width, in a stroke of even thickness.

Few free fonts look like this. In some countries' lettering 1 is the same bar as I, and 0 the same ring as O.
"""

import random

import numpy as np
import shapely
from PIL import Image, ImageDraw

_RING = "40 80* 88* 08* 00* 40"
_SHAPES = {
    "A": "08 40 88,26 66|08 30 50 88,16 76",
    "B": "04 74* 70* 00 04,04 08 88* 84* 04",
    "C": "82 80* 00* 08* 88* 86|80 00* 08* 88",
    "D": "04 00 80* 88* 08 04",
    "E": "80 00 08 88,04 64",
    "F": "80 00 08,04 64",
    "G": "82 80* 00* 08* 88* 84 54|70 00* 08* 88 84 54|82 80* 00* 08* 88* 85 55",
    "H": "00 08,80 88,04 84",
    "I": "40 48|40 48|10 70,40 48,18 78",
    "J": "80 88* 08* 06|20 80 88* 08* 06|70 78* 08",
    "K": "00 08,80 05,34 88|00 08,80 24 88,04 24",
    "L": "00 08 88",
    "M": "08 00 45 80 88|08 00 43 80 88|08 00 46 80 88",
    "N": "08 00 88 80|08 00,02 86,80 88",
    "O": _RING,
    "P": "08 00 80* 85* 05|08 00 80* 84* 04",
    "Q": f"{_RING},56 88|{_RING},45 78|{_RING},46 48",
    "R": "08 00 80* 84* 04,44 88",
    "S": "82 80* 00* 04* 84* 88* 08* 06|81 80* 00* 03* 85* 88* 08* 07",
    "T": "00 80,40 48",
    "U": "00 08* 88* 80",
    "V": "00 48 80",
    "W": "00 28 42 68 80|00 08 44 88 80|00 18 43 78 80",
    "X": "00 88,80 08",
    "Y": "00 44 80,44 48|00 45 80,45 48",
    "Z": "00 80 08 88",
    "0": f"{_RING}|{_RING}|83 88* 08* 00* 60",
    "1": "40 48|22 50 58|12 40 48,18 78",
    "2": "02 00* 80* 83* 08 88|02 00* 80* 84* 05* 08 88",
    "3": "02 00* 80* 84* 34,34 84* 88* 08* 06|00 80 33 83* 88* 08* 07",
    "4": "68 60 06 86|40 06 86,64 68",
    "5": "80 00 03 83* 88* 08* 07|70 10 04 23* 83* 88* 08",
    "6": "60 04* 08* 88* 83* 23|82 80* 00* 08* 88* 84* 04|60 00* 08* 88* 83* 03",
    "7": "00 80 28|02 00 80 38",
    "8": "44 04* 00* 80* 84* 44,44 04* 08* 88* 84* 44",
    "9": "28 84* 80* 00* 05* 65|06 08* 88* 80* 00* 04* 84|28 88* 80* 00* 05* 85",
}
"""Forms are parted by |, and strokes by commas. A point is x and y, from 0 to 8; a star rounds its corner."""
_HEIGHT = 96
_BEND = np.linspace(0, 1, 7)[:, None]


class Lettering:
    """One random style."""

    def __init__(self, rng: random.Random) -> None:
        self.forms = {character: rng.choice(forms.split("|")) for character, forms in _SHAPES.items()}
        self.width, self.stroke = round(_HEIGHT * rng.uniform(0.52, 0.7)), _HEIGHT * rng.uniform(0.1, 0.19)
        self.radius, self.spaces_evenly = self.width * rng.uniform(0.15, 0.5), rng.random() < 0.5

    def ink(self, character: str) -> Image.Image:
        """White on black, and blank for anything but a capital or a digit."""
        image = Image.new("L", (self.width, _HEIGHT))
        for stroke in filter(None, self.forms.get(character, "").split(",")):
            line = shapely.LineString(self._path(stroke.split()))
            shape = line.buffer(self.stroke / 2, cap_style="square", join_style="mitre", mitre_limit=1.5)
            layer = Image.new("L", image.size)
            for ring, shade in ((shape.exterior, 255), *((hole, 0) for hole in shape.interiors)):
                ImageDraw.Draw(layer).polygon(list(ring.coords), shade)
            image.paste(255, mask=layer)
        return image if self.spaces_evenly else image.crop(image.getbbox())

    def _path(self, marks: list[str]) -> np.ndarray:
        span = np.array([self.width, _HEIGHT]) - self.stroke
        points = np.array([(int(mark[0]), int(mark[1])) for mark in marks]) / 8 * span + self.stroke / 2
        path = []
        for index, (mark, point) in enumerate(zip(marks, points, strict=True)):
            if not mark.endswith("*"):
                path.append(point[None])
                continue
            arms = points[[index - 1, index + 1]] - point
            before, after = arms * np.minimum(self.radius / np.hypot(*arms.T), 0.5)[:, None]
            path.append(point + (1 - _BEND) ** 2 * before + _BEND**2 * after)
        return np.concatenate(path)
