"""How the time of `read` grows with a photo's pixels, and with its words, on 2 threads. Needs TEXTSR_DATA."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from speed import ROUNDS, THREADS, dense_page, resized, sample, seconds

import textsr
from textsr.cli.console import print_rows
from textsr.io.images import load_image


def timed(reader: textsr.Reader, case: str, file: Path) -> dict:
    page = reader.read(file)
    megapixels, taken = page.size[0] * page.size[1] / 1e6, min(seconds(reader.read, [file]) for _ in range(ROUNDS))
    return {"case": case, "megapixels": megapixels, "words": len(page.words), "seconds": taken}


def main(scratch: Path) -> None:
    torch.set_num_threads(THREADS)
    reader, photo, rows = textsr.Reader(device="cpu"), sample("scenes/*-test", 2)[1], []
    for width in (1500, 3000, 6000, 12000):
        rows.append(timed(reader, "one photo, enlarged", resized(photo, (width, width * 2 // 3), scratch / "a.jpg")))
    page = np.asarray(load_image(dense_page(scratch / "page.png")))
    for count in (1, 2, 3):
        Image.fromarray(np.tile(page, (count, count, 1))).save(scratch / "pages.png")
        rows.append(timed(reader, "a dense page, repeated", scratch / "pages.png"))
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
