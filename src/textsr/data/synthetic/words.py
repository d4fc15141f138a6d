"""Made-up crops for a recognizer: words on signs, lines of print, plates, displays and other scripts."""

import random
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from textsr.data.synthetic.displays import display
from textsr.data.synthetic.fonts import EM, Fonts
from textsr.data.synthetic.plates import plate
from textsr.data.synthetic.printing import Printer, Sign
from textsr.data.synthetic.strings import Strings
from textsr.text.alphabet import Omission, spell

_KINDS = {"sign": 40, "print": 38, "plate": 17, "display": 4, "rule": 1}


class Sample(NamedTuple):
    image: Image.Image
    """Grey ink for a typeset word that is still to be painted; RGB for any other."""
    text: str
    omitted: tuple[Omission, ...] = ()
    printed: bool = False
    """Print has marks so small that much blur would leave its label unfounded."""

    @property
    def typeset(self) -> bool:
        return self.image.mode == "L"


class WordWriter:
    def __init__(self, strings: Strings, fonts: Fonts, rng: random.Random) -> None:
        self.strings, self.fonts, self.rng = strings, fonts, rng

    def any(self) -> Sample:
        """Of any kind that the alphabet can spell."""
        kind = self.rng.choices(list(_KINDS), list(_KINDS.values()))[0]
        with suppress(OSError):  # a few fonts' hinting fails at some small size
            sample = getattr(self, kind)()
            if spell(sample.text, self.strings.alphabet) is not None:
                return sample
        return self.sign()

    def sign(self) -> Sample:
        rng = self.rng
        count = rng.choices((1, 2, 3, 4), (93, 4, 2, 1))[0]
        face, [words] = self.strings.in_a_face(self.fonts, rng, [self.strings.line(rng, count)])
        text, label = " ".join(words), self.strings.label(words)
        if 2 < len(text) < 10 and text.isalnum() and rng.random() < (0.07 if text.isupper() else 0.01):
            return Sample(face.set_stacked(text, rng.randint(3, EM // 3)), label)
        if text.isalnum() and rng.random() < 0.08:
            return Sample(face.set_jumbled(text, rng), label)
        tracking = rng.choices((0, rng.uniform(-4, 2), EM * rng.random() ** 2), (62, 22, 16 * (len(words) == 1)))[0]
        return Sample(face.set_line(text, tracking), label)

    def print(self) -> Sample:
        rng = self.rng
        line = self.strings.printed_line(rng, rng.choices((1, 2, 3, 4, 6), (38, 30, 19, 10, 3))[0])
        face, [words] = self.strings.in_a_face(self.fonts, rng, [line], printed=True)
        printer = Printer(face, rng)
        sign = printer.set([words])
        if rng.random() < 0.5:  # the edges of the lines above and below
            pitch, other = round(printer.pitch * len(sign.ink) / (3 * printer.em)), sign.ink[:, ::-1]
            sign.ink[pitch:] |= other[:-pitch]
            sign.ink[:-pitch] |= other[pitch:]
        crop = self._cut(sign, 0.3, rng.choice((0.4, 1.2)))
        squeeze = rng.choice((1, 1, rng.uniform(0.7, 1.25)))
        crop = cv2.resize(crop, None, fx=squeeze, fy=1, interpolation=cv2.INTER_AREA)
        return Sample(self._on_paper(crop), self.strings.label(words), printed=True)

    def plate(self) -> Sample:
        sign = plate(self.fonts, self.rng)
        crop = self._cut(sign, *self.rng.choice(((0.3, 0.4), (0.6, 1.2), (0.8, 1.5))), lopsided=0.12)
        return Sample(Image.fromarray(crop), " ".join(word.text for word in sign.words))

    def display(self) -> Sample:
        sign = display(self.rng)
        crop = self._cut(sign, 0.3, 0.6, lopsided=0.06)
        glow = cv2.GaussianBlur(crop, (0, 0), self.rng.uniform(0.5, 4))
        crop = cv2.addWeighted(crop, 1, glow, self.rng.random(), 0)
        return Sample(self._on_paper(crop, light_chance=0.45), sign.words[0].text, printed=True)

    def rule(self) -> Sample:
        """A row of dashes or dots, or a bar code, which say nothing."""
        rng = self.rng
        if rng.random() < 0.3:
            bars = np.array([[rng.choice((0, 255)) for _ in range(rng.randint(20, 90))]], np.uint8)
            return Sample(self._on_paper(bars.repeat(32, 0).repeat(2, 1)), "", printed=True)
        marks = rng.choice("--..==__") * rng.randint(6, 20)
        sign = Printer(self.fonts.pick(rng, marks), rng).set([[marks]])
        return Sample(self._on_paper(self._cut(sign, 0.3, 0.3)), "", printed=True)

    def _cut(self, sign: Sign, above: float, beside: float, lopsided: float = 0.02) -> np.ndarray:
        """Round its words, with margins of up to so many text heights, and corners that stray by `lopsided` heights."""
        rng, points = self.rng, np.concatenate([word.polygon for word in sign.words])
        (left, top), (right, bottom) = points.min(0), points.max(0)
        height = bottom - top
        left, right = left - height * rng.uniform(0.1, beside), right + height * rng.uniform(0.1, beside)
        top, bottom = top - height * rng.uniform(0.05, above), bottom + height * rng.uniform(0.05, above)
        size = round(right - left), round(bottom - top)
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * np.array(size, np.float32)
        corners = square + (left, top) + [[rng.gauss(0, lopsided * height) for _ in "xy"] for _ in square]
        matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), square)
        return cv2.warpPerspective(sign.ink, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def _on_paper(self, ink: np.ndarray, light_chance: float = 0.0) -> Image.Image:
        rng = self.rng
        light, dark = rng.choice((255, rng.uniform(150, 255))), rng.choice((0, rng.uniform(0, 100)))
        shades = (dark / 2, light) if rng.random() < light_chance else (light, dark)
        spread = rng.choice((0, 8, 30))
        ground, paint = (tuple(int(np.clip(rng.gauss(shade, spread), 0, 255)) for _ in "rgb") for shade in shades)
        image = Image.new("RGB", ink.shape[::-1], ground)
        image.paste(paint, mask=Image.fromarray(ink).point(_weighted(1.8 ** rng.uniform(-1, 1))))
        return image


def _weighted(gamma: float) -> list[int]:
    """A table that makes strokes lighter or heavier, as toner and thresholds do."""
    return (255 * np.linspace(0, 1, 256) ** gamma).round().astype(int).tolist()
