"""Vertical, overlapping, upside-down, circular and one-character text: `python benchmarks/hard_cases.py FONT_FOLDER`.

It draws 200 clean cases of each kind, with code and fonts that training does not use. A case is right if exactly its
words are read. With TEXTSR_DATA, it also counts the real words of each kind that are read in the scene test sets.
"""

import os
import random
import string
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

import textsr
from textsr.cli.console import print_rows
from textsr.data.records import Instance
from textsr.evaluation.scenes import read_by
from textsr.geometry.outline import from_annotation, heading, measure
from textsr.geometry.polygons import shapes, shared_areas
from textsr.text.alphabet import plain
from textsr.text.language import ENGLISH

CASES, SIZE = 200, 640
WORDS = ENGLISH.read_text().split()[:20000]
DARK, MIDDLE, LIGHT = ("#111", "#1a237e", "#4a1010"), ("#e67e22", "#4a90d9", "#43a047"), ("#fff", "#f5ecd7", "#dfe8f0")


class Canvas:
    """Each drawing method returns the words that it drew."""

    def __init__(self, fonts: list[Path], rng: random.Random) -> None:
        self.fonts, self.rng = fonts, rng
        self.ground, self.ink = rng.sample([rng.choice(DARK), rng.choice(LIGHT)], 2)
        self.image = Image.new("RGB", (SIZE, SIZE), self.ground)
        self.centre = np.array([SIZE / 2 + rng.uniform(-25, 25) for _ in "xy"])

    def word(self, shortest: int, longest: int, capitals: bool = False) -> str:
        word = self.rng.choice([word for word in self.rng.sample(WORDS, 400) if shortest <= len(word) <= longest])
        return word.upper() if capitals else self.rng.choice((str.upper, str.capitalize, str.lower))(word)

    def font(self, least: int, most: int) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.rng.choice(self.fonts), self.rng.randint(least, most))

    def put(self, text: str, font: ImageFont.FreeTypeFont, place: np.ndarray, degrees: float = 0, ink: str = "") -> str:
        mask = Image.new("L", self.image.size)
        ImageDraw.Draw(mask).text(tuple(place), text, 255, font, anchor="mm")
        self.image.paste(ink or self.ink, mask=mask.rotate(degrees, Image.Resampling.BICUBIC, center=tuple(place)))
        return text

    def stacked(self) -> list[str]:
        word, font = self.word(3, 8, capitals=True), self.font(24, 56)
        pitch = font.size * self.rng.uniform(0.85, 1.15)
        for index, letter in enumerate(word):
            self.put(letter, font, self.centre + np.array([0, pitch * (index - len(word) / 2 + 0.5)]))
        return [word]

    def turned_line(self) -> list[str]:
        return [self.put(self.word(3, 10), self.font(24, 64), self.centre, self.rng.choice((90, -90)))]

    def upside_down(self) -> list[str]:
        return [self.put(self.word(3, 10), self.font(24, 64), self.centre, self.rng.uniform(170, 190))]

    def overlap(self) -> list[str]:
        large = self.put(self.word(4, 6, True), self.font(100, 140), self.centre, ink=self.rng.choice(MIDDLE))
        return [large, self.put(self.word(4, 8), self.font(22, 34), self.centre + self.rng.uniform(-15, 15))]

    def past_a_half_circle(self) -> list[str]:
        word, font = self.word(9, 14, capitals=True), self.font(30, 56)
        span, sense = np.radians(self.rng.uniform(185, 270)), self.rng.choice((1, -1))
        advances = np.array([font.getlength(letter) + 0.12 * font.size for letter in word])
        radius = advances.sum() / span
        for letter, angle in zip(word, (advances.cumsum() - advances / 2) / radius - span / 2, strict=True):
            place = self.centre + radius * np.array([np.sin(angle), -sense * np.cos(angle)])
            self.put(letter, font, place, -sense * np.degrees(angle))
        return [word]

    def lone_character(self) -> list[str]:
        """Not I, O, 1 or 0, which nothing tells apart when they stand alone."""
        characters = sorted(set(string.ascii_uppercase + string.digits) - set("IO10"))
        return [self.put(self.rng.choice(characters), self.font(24, 200), self.centre)]


KINDS = ("stacked", "turned_line", "upside_down", "overlap", "past_a_half_circle", "lone_character")


def drawn_cases(kind: str, fonts: list[Path], seed: str = "") -> Iterator[tuple[Image.Image, list[str]]]:
    for number in range(CASES):
        canvas = Canvas(fonts, random.Random(f"{seed}{kind} {number}"))
        yield canvas.image, getattr(canvas, kind)()


def real_kinds(word: Instance, others: list[Instance]) -> Iterator[str]:
    """By geometry alone, which cannot tell stacked letters from a turned line."""
    outline = from_annotation(word.polygon, word.text)
    across, down = heading(outline)
    steps = np.diff(outline[:7] + outline[:6:-1], axis=0)
    turn = np.ptp(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))) * 6 / 5
    own, rest = shapes([word.polygon]), shapes([other.polygon for other in others])
    inside = (shared_areas(own, rest)[0] > 0.5 * shapely.area(own)) & (shapely.area(rest) > 2 * shapely.area(own))
    length, height = measure(outline)
    tests = {
        "vertical": abs(down) > 0.87 and length > height,
        "upside_down": across < -0.5,
        "overlap": inside.any(),
        "past_a_half_circle": turn > np.pi,
        "lone_character": len(word.text) == 1,
    }
    return (kind for kind, holds in tests.items() if holds)


def real_rows(reader: textsr.Reader, sets: list[Path]) -> list[dict]:
    seen, right = Counter(), Counter()
    for _, found, truth in (scene for source in sets for scene in read_by(reader, source)):
        cared = [word for word in truth if word.cared and len(word.polygon) > 3]
        for word in cared:
            same = shapes([other.polygon for other in found if plain(other.text) == plain(word.text)])
            own = shapes([word.polygon])
            shared = shared_areas(own, same)[0]
            for kind in real_kinds(word, cared):
                seen[kind] += 1
                right[kind] += bool((shared > 0.5 * (shapely.area(own) + shapely.area(same) - shared)).any())
    return [{"kind": kind, "real words": seen[kind], "read, %": 100 * right[kind] / seen[kind]} for kind in seen]


if __name__ == "__main__":
    reader, fonts, rows = textsr.Reader(), sorted(Path(sys.argv[1]).glob("*.ttf")), []
    for kind in KINDS:
        images, truths = zip(*drawn_cases(kind, fonts), strict=True)
        read = (sorted(plain(word.text) for word in page.words) for page in reader.iter_read(images))
        right = sum(found == sorted(map(plain, truth)) for found, truth in zip(read, truths, strict=True))
        rows.append({"kind": kind, "drawn cases": CASES, "read, %": 100 * right / CASES})
    print_rows(rows, as_json=False)
    if "TEXTSR_DATA" in os.environ:
        print_rows(real_rows(reader, sorted(Path(os.environ["TEXTSR_DATA"]).glob("scenes/*-test"))), as_json=False)
