"""How the seconds grow with a photo's pixels, and with its words, on 2 threads. Needs TEXTSR_DATA."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from speed import AMOUNT, ROUNDS, THREADS, dense_page, resized, sample, seconds, spans

import textsr
from textsr.cli.console import print_rows
from textsr.io.images import load_image
from textsr.output.pdf import SearchablePdf
from textsr.text.language import ENGLISH
from textsr.text.lexicon import Lexicon

LEXICON = Lexicon(ENGLISH.read_text().split()[:100_000])


def timed(reader: textsr.Reader, case: str, file: Path) -> dict:
    page = reader.read(file)
    jobs = {
        "read": reader.read,
        "pattern": partial(reader.read, pattern=AMOUNT),
        "lexicon": partial(reader.read, lexicon=LEXICON),
        "pdf": lambda files: SearchablePdf().add(reader.read(files[0])),
        "restore": reader.restore,
    }
    size = {"case": case, "megapixels": page.size[0] * page.size[1] / 1e6, "words": len(page.words)}
    rounds = [[seconds(job, [file]) for job in jobs.values()] for _ in range(ROUNDS)]
    return size | spans(jobs, rounds)


def main(scratch: Path) -> None:
    torch.set_num_threads(THREADS)
    reader, photo, rows = textsr.Reader(device="cpu"), sample("scenes/*-test", 2)[1], []
    for width in (1900, 6000):
        rows.append(timed(reader, "one photo, enlarged", resized(photo, (width, width * 2 // 3), scratch / "a.jpg")))
    page = np.asarray(load_image(dense_page(scratch / "page.png", rows=15)))
    for down, across in ((1, 1), (5, 2)):
        Image.fromarray(np.tile(page, (down, across, 1))).save(scratch / "pages.png")
        rows.append(timed(reader, "dense print, repeated", scratch / "pages.png"))
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
