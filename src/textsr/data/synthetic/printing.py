"""Lines as printers, screens and forms have them: at their real size, with rules, boxes, leaders and stamps."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from textsr.data.records import Instance
from textsr.data.synthetic.fonts import Face
from textsr.geometry.outline import from_box

_STYLES = {"plain": 62, "underlined": 6, "ruled": 6, "leaders": 7, "spaced": 4, "boxed": 3, "thermal": 8, "dots": 8}
_STYLES |= {"struck": 3}
_RAISED = re.compile(r"(.*\d)(st|nd|rd|th)")


class Sign(NamedTuple):
    """Drawn text, and its words' outlines."""

    ink: np.ndarray
    """Bytes: grey that is white on the strokes or, for a thing with colours of its own, RGB."""
    words: list[Instance]

    def moved(self, matrix: np.ndarray) -> list[Instance]:
        return [Instance(cv2.transform(word.polygon[None], matrix)[0], word.text) for word in self.words]


class Printer:
    """One random style, in which any number of lines can be set."""

    def __init__(self, face: Face, rng: random.Random) -> None:
        self.rng, self.style = rng, rng.choices(list(_STYLES), list(_STYLES.values()))[0]
        sizes = {"dots": (10, 15), "thermal": (15, 28)}.get(self.style, (11, 40))
        self.em = round(sizes[0] * (sizes[1] / sizes[0]) ** rng.random())
        self.font = face.font.font_variant(size=self.em)
        self.space = max(self.font.getlength(" "), self.em / 4.5) * rng.uniform(0.9, 1.25)
        self.tracking = self.em * rng.uniform(0.12, 0.55) * (self.style == "spaced")
        self.cell = self.em * rng.uniform(1, 1.7) * (self.style == "boxed")
        self.pitch = self.em * rng.uniform(1.12, 1.8) + self.cell / 2
        self.leader = rng.choice((".", ".", ".", ". ", "_", "-"))
        self.raises, self.doubles_points = rng.random() < 0.6, self.style == "dots" and rng.random() < 0.5

    def set(self, lines: Sequence[Sequence[str]]) -> Sign:
        """Lines of words, with a margin of two ems at their ends and one above and below."""
        longest = max(sum(self._advance(word) + 12 * self.em for word in line) for line in lines)
        canvas = Image.new("L", (int(longest), int(3 * self.em + (len(lines) - 1) * self.pitch)))
        draw, words = ImageDraw.Draw(canvas), []
        draw.fontmode = "1" if self.style in ("dots", "thermal") else "L"
        for row, line in enumerate(lines):
            words += self._line(draw, line, round(1.8 * self.em + row * self.pitch))
        sign = Sign(np.array(canvas)[:, : int(max(word.polygon[:, 0].max() for word in words)) + 2 * self.em], words)
        return self._by_pins(sign) if draw.fontmode == "1" else self._stamped(sign)

    def _advance(self, word: str) -> float:
        return len(word) * self.cell or self.font.getlength(word) + len(word) * self.tracking

    def _line(self, draw: ImageDraw.ImageDraw, line: Sequence[str], y: int) -> list[Instance]:
        rng, em, x, words = self.rng, self.em, 2.0 * self.em, []
        thickness, under, over = max(em // rng.randint(12, 30), 1), y + em * rng.uniform(0.08, 0.4), y - 1.05 * em
        if self.style == "leaders" and rng.random() < 0.3:
            self._lead(draw, 0, x, y)
        for index, word in enumerate(line):
            words.append(Instance(self._word(draw, word, x, y), word))
            x += self._advance(word)
            gap = self.cell or self.space + 2 * self.tracking + em * rng.uniform(0, 2.5) * (rng.random() < 0.15)
            if self.style == "leaders" and index >= len(line) - 2 and rng.random() < 0.7:
                gap = em * rng.uniform(2.5, 9)
                self._lead(draw, x, x + gap, y)
            elif self.style == "ruled" and rng.random() < 0.6:
                gap += em * rng.uniform(0.5, 2)
                draw.line([(rule := x + gap * rng.uniform(0.25, 0.75), over - em), (rule, under + em)], 255, thickness)
            x += gap
        if self.style in ("underlined", "struck"):
            level = y + (under - y) / 2 if self.style == "underlined" else y - em * rng.uniform(0.22, 0.38)
            ends = (2 * em, words[-1].polygon[:, 0].max()) if rng.random() < 0.6 else (0, x + 2 * em)
            draw.line([(end, level) for end in ends], 255, thickness)
        for level in (under, over) if self.style == "ruled" else ():
            draw.line([(0, level), (x + 2 * em, level)], 255, thickness)
        return words

    def _lead(self, draw: ImageDraw.ImageDraw, start: float, stop: float, y: int) -> None:
        count = int((stop - start) / max(self.font.getlength(self.leader), 1))
        draw.text((start, y), self.leader * count, 255, self.font, anchor="ls")

    def _word(self, draw: ImageDraw.ImageDraw, word: str, x: float, y: int) -> np.ndarray:
        em, right = self.em, x + self._advance(word) - self.tracking
        _, top, _, bottom = self.font.getbbox(word, anchor="ls")
        if self.cell:
            for index, character in enumerate(word):
                left, reach = x + index * self.cell, 0.2 * em + self.cell / 3
                draw.text((left + self.cell / 2, y), character, 255, self.font, anchor="ms")
                draw.rectangle((left, y - 0.35 * em - reach, left + self.cell, y - 0.35 * em + reach), outline=190)
        elif word in ("☐", "☑") and self.rng.random() < 0.6:
            self._option(draw, word == "☑", x, y)
        elif self.tracking:
            for index, character in enumerate(word):
                draw.text((x + self._advance(word[:index]), y), character, 255, self.font, anchor="ls")
        elif self.raises and (parts := _RAISED.fullmatch(word)):
            small, start = self.font.font_variant(size=round(0.65 * em)), x + self.font.getlength(parts[1])
            draw.text((x, y), parts[1], 255, self.font, anchor="ls")
            draw.text((start, y - 0.33 * em), parts[2], 255, small, anchor="ls")
        else:
            draw.text((x, y), word, 255, self.font, anchor="ls")
            for index in (found.start() for found in re.finditer("[.:]", word) if self.doubles_points):
                for across, up in ((1, 0), (0, 1), (1, 1)):
                    place = x + self.font.getlength(word[:index]) + across, y - up
                    draw.text(place, word[index], 255, self.font, anchor="ls")
        spare = max((0.5 * em - right + x) / 2, 0)
        return from_box(x - spare, y + min(top, -0.6 * em) - 0.08 * em, right + spare, y + max(bottom, 0) + 0.08 * em)

    def _option(self, draw: ImageDraw.ImageDraw, is_chosen: bool, x: float, y: int) -> None:
        """A check box or a radio button, which forms draw themselves."""
        rng, side = self.rng, self.em * self.rng.uniform(0.8, 1.1)
        centre, thickness = np.array([x + self._advance("☐") - side / 2, y - 0.35 * self.em]), max(self.em // 14, 1)
        shape = rng.choice((draw.rectangle, draw.ellipse))
        shape([*centre - side / 2, *centre + side / 2], outline=255, width=thickness)
        if is_chosen and shape == draw.ellipse:
            draw.circle(centre.tolist(), side * rng.uniform(0.18, 0.3), 255)
        elif is_chosen:
            mark = rng.choice((((-3, 0), (-1, 3), (3, -3)), ((-3, -3), (3, 3), (0, 0), (3, -3), (-3, 3))))
            draw.line((centre + side * np.array(mark) / 10).ravel().tolist(), 255, thickness + 1)

    def _by_pins(self, sign: Sign) -> Sign:
        """Each pixel becomes a dot of a matrix printer, or a square of a thermal one, with some that did not fire."""
        rng, side = self.rng, 4 if self.style == "dots" else 2
        noise = np.random.default_rng(rng.getrandbits(32))
        ink = sign.ink * (noise.random(sign.ink.shape) > 0.1 * rng.random() ** 3)
        ink = ink * (1 - rng.uniform(0, 0.5) * noise.random(ink.shape[1]) ** 4)
        distance = np.hypot(*np.mgrid[:side, :side] - (side - 1) / 2)
        dot = (rng.uniform(1.6, 2.7) - distance).clip(0, 1)
        words = [Instance(word.polygon * side, word.text) for word in sign.words]
        return Sign(np.kron(ink, dot).astype(np.uint8), words)

    def _stamped(self, sign: Sign) -> Sign:
        rng, (height, width) = self.rng, sign.ink.shape
        if rng.random() > 0.05:
            return sign
        stamp, radius = np.zeros_like(sign.ink), int(self.em * rng.uniform(1.5, 4))
        centre = rng.randrange(width), rng.randrange(height) + rng.randint(-radius, radius) // 2
        for share in (1, rng.uniform(0.7, 1)):
            thickness = max(self.em // rng.randint(6, 16), 1)
            cv2.circle(stamp, centre, int(share * radius), (rng.randint(90, 200),), thickness, cv2.LINE_AA)
        return Sign(np.maximum(sign.ink, stamp), sign.words)
