"""What preferring English gains and costs: `python benchmarks/spelling.py FONT_FOLDER`.

It draws words, words with one wrong, missing or extra letter, pairs of words run together, numbers and random codes.
Each is read with and without English.
"""

import random
import string
import sys
from pathlib import Path

from PIL import Image, ImageOps

import textsr
from textsr.cli.console import print_rows
from textsr.data.synthetic.fonts import Fonts
from textsr.text.language import ENGLISH

CASES, HEIGHTS = 1000, (32, 9)
LISTED = ENGLISH.read_text().split()
WORDS, KNOWN = [word for word in LISTED[:10000] if len(word) > 3], set(LISTED)
rng, fonts = random.Random(1), Fonts([Path(sys.argv[1])])


def word() -> str:
    return rng.choice((str.upper, str.capitalize, str.lower))(rng.choice(WORDS))


def misspelling() -> str:
    while True:
        text = word()
        place, letter = rng.randrange(1, len(text)), rng.choice(string.ascii_lowercase)
        added, lost = rng.choice(((1, 1), (1, 0), (0, 1)))
        text = text[:place] + (letter.upper() if text.isupper() else letter) * added + text[place + lost :]
        if text.lower() not in KNOWN:
            return text


def compound() -> str:
    return word() + rng.choice(WORDS)


def number() -> str:
    return str(round(rng.randint(100, 99999), -rng.randint(0, 2)))[: rng.randint(3, 5)]


def code() -> str:
    return "".join(rng.choices(string.ascii_uppercase + string.digits, k=rng.randint(3, 7)))


def drawn(text: str, height: int) -> Image.Image:
    image = ImageOps.invert(ImageOps.expand(fonts.pick(rng, text).set_line(text), 6)).convert("RGB")
    return image.resize((max(image.width * height // image.height, 1), height), Image.Resampling.LANCZOS)


def share_right(read: list[str], texts: list[str]) -> float:
    """In any case, but spaces count."""
    return 100 * sum(found.lower() == text.lower() for found, text in zip(read, texts, strict=True)) / len(texts)


readers, rows = {"with English": textsr.Reader(), "without": textsr.Reader(language="none")}, []
for kind in (word, misspelling, compound, number, code):
    for height in HEIGHTS:
        texts = [kind() for _ in range(CASES)]
        crops = [drawn(text, height) for text in texts]
        read = {name: [reading.text for reading in reader.recognize(crops)] for name, reader in readers.items()}
        rows.append({"kind": kind.__name__, "pixels": height} | {k: share_right(v, texts) for k, v in read.items()})
print_rows(rows, as_json=False)
