"""Labelled samples for trying fine-tuning: `python examples/make_samples.py meters|accents FOLDER`.

It writes FOLDER/train and FOLDER/unseen. The unseen samples have other backgrounds, slants, stroke widths and fonts.
"""

import random
import sys
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

COUNT = 200
SEGMENTS = dict(
    zip(
        "0123456789",
        ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"],
        strict=True,
    )
)
ENDS = {"a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2)}
ENDS |= {"e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1)}
STYLES = {
    "train": {
        "grounds": ("#9fae8f", "#151515", "#c9c9c0", "#203a70"),
        "slants": (0.0, 0.1),
        "strokes": (4, 6),
        "fonts": ("DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSans-Bold.ttf"),
    },
    "unseen": {
        "grounds": ("#d9a441", "#30100c", "#8fc3c9", "#1d3324"),
        "slants": (0.05, 0.17),
        "strokes": (3, 5, 7),
        "fonts": ("STIXGeneral.ttf", "DejaVuSansMono.ttf", "STIXGeneralBol.ttf"),
    },
}


def meter(rng: random.Random, style: dict) -> tuple[Image.Image, str]:
    """Seven-segment digits, whose unlit segments show faintly."""
    text, stroke = "".join(rng.choices("0123456789", k=rng.randint(3, 6))), rng.choice(style["strokes"])
    ink = Image.new("L", (38 * len(text) + 24, 68))
    draw, unlit = ImageDraw.Draw(ink), rng.randint(20, 70)
    for place, digit in enumerate(text):
        for segment, ends in ENDS.items():
            start, end = np.reshape(ends, (2, 2)) * (24, 26) + (18 + 38 * place, 8)
            gap = (end - start) * 0.16
            draw.line([*(start + gap), *(end - gap)], 255 if segment in SEGMENTS[digit] else unlit, stroke)
    return ink, text


def accented(rng: random.Random, style: dict) -> tuple[Image.Image, str]:
    syllables = (rng.choice("bcdfglmnprstvñç") + rng.choice("aeiouaeiouéèàüö") for _ in range(rng.randint(2, 4)))
    text = rng.choice((str, str.capitalize))("".join(syllables))
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", rng.choice(style["fonts"])), 48)
    left, top, right, bottom = font.getbbox(text)
    ink = Image.new("L", (int(right - left) + 20, int(bottom - top) + 10))
    ImageDraw.Draw(ink).text((10 - left, 5 - top), text, 255, font)
    return ink, text


def photograph(ink: Image.Image, rng: random.Random, style: dict) -> Image.Image:
    slant = rng.choice(style["slants"])
    ink = ink.transform(
        ink.size, Image.Transform.AFFINE, (1, slant, -slant * ink.height / 2, 0, 1, 0), Image.Resampling.BICUBIC
    )
    image = Image.new("RGB", ink.size, rng.choice(style["grounds"]))
    image.paste("#101010" if np.mean(image) > 110 else rng.choice(("#ff6040", "#70ff90", "#f0f0f0")), mask=ink)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.4))), float)
    pixels += np.random.default_rng(rng.getrandbits(32)).normal(0, 5, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write(kind: str, root: Path) -> None:
    for name, style in STYLES.items():
        rng, lines = random.Random(name), []
        (root / name).mkdir(parents=True)
        for number in range(COUNT):
            ink, text = {"meters": meter, "accents": accented}[kind](rng, style)
            photograph(ink, rng, style).save(root / name / f"{number}.png")
            lines.append(f"{number}.png\t{text}\n")
        (root / name / "labels.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
