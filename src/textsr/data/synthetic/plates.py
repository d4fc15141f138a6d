"""Number plates, with the bands, badges, town names and dealers' frames that are no part of their text."""

import random
import re
from itertools import accumulate

import numpy as np
from PIL import Image, ImageDraw

from textsr.data.records import Instance
from textsr.data.synthetic.everyday import fill
from textsr.data.synthetic.fonts import EM, PLATE_FACES, Fonts
from textsr.data.synthetic.lettering import Lettering
from textsr.data.synthetic.printing import Sign
from textsr.geometry.outline import from_box

_FORMS = (
    *("AA 999AA", "AA-999-AA", "AA99 AAA", "A AA 9999", "AA AA 999", "AAA A 99", "9999 AAA", "AAA 999", "9AA 9999"),
    *("AA 99999", "AAA 99AA", "99-AAA-9", "9-AAA-999", "AAA-9999", "AAA 9999", "AAA 9999", "AAA9A99", "AA 99 AAA"),
    *("9AAA999", "AA 9999 AA", "XXXXXXX", "XXX XXX", "AA-999AA", "A 999 AA", "AAA-9999", "AA 999AA", "AA99 AAA"),
)
_COLOURS = {
    ((240, 240, 236), (15, 15, 15)): 60,
    ((170, 172, 172), (20, 20, 20)): 18,
    ((240, 200, 30), (15, 15, 15)): 10,
    ((235, 235, 235), (150, 20, 25)): 4,
    ((170, 30, 30), (235, 235, 235)): 4,
    ((20, 20, 20), (225, 225, 225)): 4,
}
_BLUE, _AROUND = (15, 55, 160), 40


def plate(fonts: Fonts, rng: random.Random) -> Sign:
    """A plate on a patch of car. Its words are the groups of its number."""
    text = fill(rng.choice(_FORMS), rng)
    face, (ground, paint) = fonts.pick(rng, text, PLATE_FACES), rng.choices(list(_COLOURS), list(_COLOURS.values()))[0]
    headed = rng.random() < 0.3
    above, below = rng.randint(20, 30) if headed else rng.randint(5, 12), rng.randint(5, 12)
    bands = [rng.randint(18, 30) * (rng.random() < chance and not headed) for chance in (0.8, 0.15)]
    pitch, gap, space = EM * rng.uniform(0.48, 0.75), rng.randint(3, 8), rng.randint(10, 32)
    ink_of = Lettering(rng).ink if rng.random() < 0.55 else face.set_line
    letters = _letters(list(map(ink_of, text)), text, pitch, space, rng)
    start = _AROUND + bands[0] + rng.randint(6, 20)
    lefts = list(accumulate((letter.width + gap for letter in letters), initial=start))
    right, top = lefts[-1] + rng.randint(2, 16) + bands[1], _AROUND + above
    bottom = top + EM + below

    image = Image.new("RGB", (right + _AROUND, bottom + _AROUND), _any_colour(rng))
    draw, rim = ImageDraw.Draw(image), rng.randint(1, 7)
    draw.rectangle((_AROUND - rim, _AROUND - rim, right + rim, bottom + rng.choice((rim, 15))), _any_colour(rng, 70))
    draw.rounded_rectangle((_AROUND, _AROUND, right, bottom), 5, ground, paint, rng.randint(0, 2))

    def small_print(words: str, place: tuple[float, float], size: int, colour: tuple[int, int, int] | str) -> None:
        draw.text(place, words, colour, face.font.font_variant(size=size), anchor="mm")

    for left, width in zip((_AROUND, right - bands[1]), bands, strict=True):
        if width:
            draw.rectangle((left, _AROUND, left + width, bottom), _BLUE)
            draw.circle((left + width / 2, top + 10), width / 3.5, outline=(200, 190, 80))
            small_print(fill(rng.choice(("A", "AA")), rng), (left + width / 2, bottom - 15), width * 2 // 3, "white")
    if headed:
        town = fill(rng.choice(("AA - AAAAAAA", "AA-AAA AAAAAA", "AAAAAA")), rng)
        small_print(town, (image.width / 2, _AROUND + above / 2), above * 3 // 5, paint)
    if rng.random() < 0.4:
        small_print(fill("AAAAAA AAAA aaaaa", rng), (image.width / 2, bottom + 8), 11, "white")
    for character, letter, left in zip(text, letters, lefts, strict=False):
        image.paste(paint, (left, top), letter)
        for level in rng.choice(((), (), (0.5,), (0.25, 0.75))) if character == " " else ():
            badge = _any_colour(rng) if len(text) % 2 else paint
            draw.circle((left + space / 2, top + level * EM), space * rng.uniform(0.15, 0.45), badge, "grey")
    words = [
        Instance(from_box(lefts[group.start()] - 2, top - 3, lefts[group.end()] - gap + 2, top + EM + 3), group[0])
        for group in re.finditer(r"\S+", text)
    ]
    return Sign(np.asarray(image), words)


def _letters(inks: list[Image.Image], text: str, pitch: float, space: int, rng: random.Random) -> list[Image.Image]:
    """Plate lettering is of even height and nearly even width, whatever the face."""
    evenness, letters = rng.random(), []
    usual = np.median([ink.width for ink, character in zip(inks, text, strict=True) if character.isalnum()])
    for ink, character in zip(inks, text, strict=True):
        if character.isalnum():
            width = pitch * (ink.width / usual) ** (1 if character in "I1" else evenness)
            letters.append(ink.resize((max(round(width), 4), EM)))
        else:
            letters.append(Image.new("L", (space, EM)))
            letters[-1].paste(255 * (character == "-"), (2, EM // 2 - 3, min(space - 1, 18), EM // 2 + 3))
    return letters


def _any_colour(rng: random.Random, brightest: int = 235) -> tuple[int, int, int]:
    grey, spread = rng.uniform(0, brightest), rng.choice((4, 4, 50))
    red, green, blue = (int(np.clip(rng.gauss(grey, spread), 0, 255)) for _ in range(3))
    return red, green, blue
