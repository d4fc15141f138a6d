"""Synthetic text for scenes: lines, paragraphs, arcs, stacked letters and lone characters, with their outlines."""

import random
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from textsr.data.records import Instance
from textsr.data.synthetic.fonts import EM, Fonts
from textsr.data.synthetic.printing import Printer, Sign
from textsr.data.synthetic.strings import Strings
from textsr.geometry.outline import from_box

_PAD = 3
"""Pixels between a word's ink and its outline, as annotators leave."""
_NARROWEST = 0.5 * EM
"""A narrower outline, such as that of an I, would have too few cells for a head, a centre and a tail."""


class SignWriter:
    def __init__(self, strings: Strings, fonts: Fonts, rng: random.Random) -> None:
        self.strings, self.fonts, self.rng = strings, fonts, rng

    def paragraph(self, lines: int, words: int) -> Sign:
        counts = [self.rng.randint(max(words - 2, 1), words) for _ in range(lines)]
        if words > 2 and self.rng.random() < 0.6:
            return self._set([self.strings.prose(self.rng, count) for count in counts])
        case = self.rng.choice((str.upper, str.upper, str.lower, str))
        return self._set([[self._cased(case) for _ in range(count)] for count in counts])

    def _cased(self, case: Callable[[str], str]) -> str:
        word = self.strings.word(self.rng)
        return case(word) if word.isascii() else word

    def printed(self) -> tuple[Sign, float]:
        """A few lines of everyday print, and the size of its em."""
        rng, entries = self.rng, self.rng.choice((1, 1, 2, 3, 4))
        lines = [self.strings.printed_line(rng, rng.randint(1, entries)) for _ in range(rng.randint(1, 7))]
        face, lines = self.strings.in_a_face(self.fonts, rng, lines, printed=True)
        printer = Printer(face, rng)
        sign = printer.set(lines)
        return sign, len(sign.ink) / (3 + (len(lines) - 1) * printer.pitch / printer.em)

    def table(self) -> Sign:
        """Columns as on a receipt, where one digit under another is no stacked word."""
        rows = self.rng.randint(3, 10)
        columns = [self.strings.column(self.rng, rows) for _ in range(self.rng.randint(2, 5))]
        return self._set([list(row) for row in zip(*columns, strict=True)], aligned=True)

    def character(self) -> Sign:
        characters = [character for character in self.strings.characters if character.isalnum()]
        character = self.rng.choice(characters or self.strings.characters)
        return self._set([[character.upper() if self.rng.random() < 0.7 else character]])

    def stacked(self) -> Sign:
        face, [[text]] = self.strings.in_a_face(self.fonts, self.rng, [[self._cased(str.upper)[:8]]])
        ink = np.array(face.set_stacked(text, self.rng.randint(3, EM // 3)))
        height, width = ink.shape
        flat = Sign(np.pad(ink, 2 * _PAD), [Instance(from_box(0, 0, width + 2 * _PAD, height + 2 * _PAD) + _PAD, text)])
        quarter_turn = np.array([[0, -1, flat.ink.shape[0]], [1, 0, 0]], np.float32)
        return Sign(np.ascontiguousarray(np.rot90(flat.ink, -1)), flat.moved(quarter_turn))

    def arc(self) -> Sign:
        """A line bent through up to 300 degrees, as an arch or a smile."""
        flat = self.paragraph(1, self.rng.choice((1, 1, 2, 3)))
        height, width = flat.ink.shape
        sense = self.rng.choice((1, 1, -1))
        radius = max(width / self.rng.uniform(0.6, 5.2), 1.1 * EM)

        def bend(points: np.ndarray) -> np.ndarray:
            angle, distance = (points[:, 0] - width / 2) / radius, radius + sense * (height / 2 - points[:, 1])
            return (distance * np.stack([np.sin(angle), -sense * np.cos(angle)])).T

        outlines = [bend(word.polygon) for word in flat.words]
        corner, far_corner = np.concatenate(outlines).min(0) - EM / 2, np.concatenate(outlines).max(0) + EM / 2
        x, y = np.meshgrid(*(np.arange(a, b, dtype=np.float32) + 0.5 for a, b in zip(corner, far_corner, strict=True)))
        source = np.arctan2(x, -sense * y) * radius + width / 2, height / 2 - sense * (np.hypot(x, y) - radius)
        ink = cv2.remap(flat.ink, source[0] - 0.5, source[1] - 0.5, cv2.INTER_LINEAR)
        bent = zip(outlines, flat.words, strict=True)
        return Sign(ink, [Instance((outline - corner).astype(np.float32), word.text) for outline, word in bent])

    def _set(self, lines: list[list[str]], aligned: bool = False) -> Sign:
        rng = self.rng
        face, lines = self.strings.in_a_face(self.fonts, rng, lines)
        font = face.font
        pitch, space = EM * rng.uniform(1.05, 1.7), max(font.getlength(" "), EM / 4) * rng.uniform(0.9, 1.3)

        def advance(words: Sequence[str], chance_of_a_gap: float) -> float:
            return max(map(font.getlength, words)) + space + rng.uniform(0, 4 * EM) * (rng.random() < chance_of_a_gap)

        columns = [advance(column, 0.5) for column in zip(*lines, strict=True)] if aligned else []
        places = []
        for row, line in enumerate(lines):
            x, y = EM / 2 + rng.choice((0, 0, rng.uniform(0, 2 * EM))) * (not aligned), 1.3 * EM + row * pitch
            for index, word in enumerate(line):
                places.append((x, y, word))
                x += columns[index] if aligned else advance([word], 0.07)
        width = max(x + font.getlength(word) for x, _, word in places) + EM / 2
        canvas = Image.new("L", (int(width), int(places[-1][1] + 0.7 * EM)))
        draw, words = ImageDraw.Draw(canvas), []
        for x, y, word in places:
            draw.text((x, y), word, 255, font, anchor="ls")
            left, top, right, bottom = draw.textbbox((x, y), word, font, anchor="ls")
            top, bottom = min(top, y - EM * 0.45) - _PAD, max(bottom, y) + _PAD
            spare = max((_NARROWEST - right + left) / 2, 1)
            words.append(Instance(from_box(left - spare, top, right + spare, bottom), word))
        return Sign(np.array(canvas), words)
