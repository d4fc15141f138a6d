"""Seven-segment displays."""

import random

import cv2
import numpy as np

from textsr.data.records import Instance
from textsr.data.synthetic.everyday import fill
from textsr.data.synthetic.printing import Sign
from textsr.geometry.outline import from_box

_FORMS = (
    *("9", "99", "999", "9999", "99999", "999999", "9.9", "99.9", "999.9", "9.99", "99.99", "999.99", "9.999"),
    *("99999.9", "0.99", "09999", "-9.9", "-99", "99:99", "9:99", "19:99", "199", "19.9", "99:99:99"),
)
_ENDS = np.array([(0, 0, 1, 0), (1, 0, 1, 1), (1, 1, 1, 2), (0, 2, 1, 2), (0, 1, 0, 2), (0, 0, 0, 1), (0, 1, 1, 1)])
"""Of segments a to g, in a digit that is 1 wide and 2 high."""
_LIT = dict(zip("012345678-", "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg g".split(), strict=True))  # noqa: SIM905
_HEIGHT, _BORDER = 80, 50


def display(rng: random.Random) -> Sign:
    """A reading in pointed or square segments, perhaps slanted, with the unlit ones showing faintly."""
    text = fill(rng.choice(_FORMS), rng)
    lit = _LIT | {"9": rng.choice(("abcdfg", "abcdfg", "abcfg")), "7": rng.choice(("abc", "abc", "abcf"))}
    width, stroke = _HEIGHT * rng.uniform(0.33, 0.6), rng.uniform(4, 15)
    between, joint, point = stroke * 2 + rng.uniform(0, 16), rng.uniform(-1, 3), rng.choice((1, 1, 0.3)) * stroke / 2
    unlit, x = rng.choice((0, 0, rng.randint(10, 45))), float(_BORDER)
    ink = np.zeros((_HEIGHT + 2 * _BORDER, int(len(text) * (width + between)) + 2 * _BORDER), np.uint8)
    for character in text:
        if character in ".:":
            room = rng.choice((0, stroke)) if character == "." else 2 * stroke
            for level in (1.02,) if character == "." else (0.3, 0.7):
                centre = round(x + (room - between) / 2), round(_BORDER + level * _HEIGHT)
                cv2.circle(ink, centre, round(0.6 * stroke + 0.5), (255,), -1, cv2.LINE_AA)
            x += room
            continue
        for name, ends in zip("abcdefg", _ENDS, strict=True):
            start, end = ends.reshape(2, 2) * (width, _HEIGHT / 2) + (x, _BORDER)
            along = (end - start) / np.hypot(*(end - start))
            start, end, side = start + joint * along, end - joint * along, along[::-1] * stroke / 2
            near, far = start + point * along, end - point * along
            corners = np.array([start, near + side, far + side, end, far - side, near - side]).round().astype(np.int32)
            if shade := 255 if name in lit[character] else unlit:
                cv2.fillConvexPoly(ink, corners, (shade,), cv2.LINE_AA)
        x += width + between
    slant = rng.choice((0, rng.uniform(0.04, 0.2)))
    shear = np.array([[1, -slant, slant * len(ink) / 2], [0, 1, 0]])
    left, reach = _BORDER + width * 0.6 * (text[0] == "1"), stroke / 2 + 3
    box = from_box(
        left - reach - 40 * slant, _BORDER - reach, x - between + reach + 40 * slant, _BORDER + _HEIGHT + reach
    )
    return Sign(cv2.warpAffine(ink, shear, ink.shape[::-1]), [Instance(box, text)])
