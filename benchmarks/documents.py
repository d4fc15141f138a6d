"""Words read exactly, with case and punctuation, on drawn pages: `python benchmarks/documents.py FONT_FOLDER`."""

import difflib
import random
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import matplotlib
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

import textsr
from textsr.cli.console import print_rows
from textsr.evaluation.judges import peer_engine

PAGES = 12
LETTER = """Thank you for your letter of 3 June. I am sorry that the parcel (No. 48213) came late, and I have asked a
colleague to look into it. If it is damaged, we will send a new one or refund $1,249.50 by Friday; you need not return
it. Our office on Mill Lane is open from 8:30 to 17:00, and you can also write to help@example.org at any time. Was
anything else missing? We hope to do better next time, as 98% of orders now arrive in two days."""
GOODS = "Coffee", "BREAD", "Olive oil", "MILK 2L", "Green tea", "Eggs x12", "RICE 1kg", "Apples", "Soap", "TAX 8.5%"
MONOSPACED = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf")


def drawn(lines: list[str], font: Path, size: int, rng: random.Random) -> tuple[Image.Image, list[str]]:
    face, pitch = ImageFont.truetype(font, size), size * rng.uniform(1.3, 1.7)
    ink, paper = rng.choice([(0, 255), (0, 255), (40, 235), (225, 30)])
    page = Image.new("L", (int(max(map(face.getlength, lines))) + 60, int(pitch * len(lines)) + 60), paper)
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((30, 30 + row * pitch), line, ink, face)
    return page.convert("RGB"), " ".join(lines).split()


def pages(kind: str, fonts: list[Path], letter: str = LETTER) -> Iterator[tuple[Image.Image, list[str]]]:
    for number in range(PAGES):
        rng = random.Random(f"{kind} {number} {letter}")
        lines = textwrap.wrap(letter, rng.randint(40, 80))
        if kind == "receipt":
            lines = [f"{name:<14}{rng.randint(1, 9)} x {rng.randint(50, 9999) / 100:>6.2f}" for name in GOODS]
        font = MONOSPACED if kind in ("monospaced", "receipt") else rng.choice(fonts)
        yield drawn(lines, font, rng.randint(13, 17) if kind == "screenshot" else rng.randint(18, 32), rng)


def share_right(read: Callable[[Image.Image], str], cases: list[tuple[Image.Image, list[str]]]) -> float:
    """Words that match in order, over the true ones or, if there are more, the ones read."""
    right = total = 0
    for image, truth in cases:
        found = read(image).split()
        right += sum(block.size for block in difflib.SequenceMatcher(None, truth, found, False).get_matching_blocks())
        total += max(len(truth), len(found))
    return 100 * right / total


if __name__ == "__main__":
    reader, engine, rows = textsr.Reader(), peer_engine(torch.get_num_threads()), []
    for kind in ("scan", "screenshot", "monospaced", "receipt"):
        cases = list(pages(kind, sorted(Path(sys.argv[1]).glob("*.ttf"))))
        ours = share_right(lambda image: reader.read(image).text, cases)
        peer = share_right(lambda image: " ".join(engine(np.asarray(image)).txts or ()), cases)
        rows.append({"pages": kind, "words": sum(len(truth) for _, truth in cases), "textsr": ours, "peer": peer})
    print_rows(rows, as_json=False)
