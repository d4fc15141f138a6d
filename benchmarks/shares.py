"""Each stage's share of the time, in %, by cProfile on one thread. Needs TEXTSR_DATA."""

import cProfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from speed import resized, sample

import textsr
from textsr.cli.console import print_rows
from textsr.geometry.crops import cut_outs
from textsr.recognition.decoding import Decoder
from textsr.recognition.network import FastRecognizer
from textsr.spotting.network import FastSpotter
from textsr.spotting.shape_transform import decode

STAGES = {
    "spotter": FastSpotter.forward,
    "recognizer": FastRecognizer.forward,
    "outlines": decode,
    "cutting crops": cut_outs,
    "decoding text": Decoder.words,
}


def shares(case: str, job: Callable, files: Sequence[Path]) -> dict:
    job(files[:1])
    (profile := cProfile.Profile()).runcall(job, files)
    seconds = {entry.code: entry.totaltime for entry in profile.getstats()}
    own = {name: 100 * seconds.get(stage.__code__, 0) / max(seconds.values()) for name, stage in STAGES.items()}
    return {"case": case} | {
        name: round(share) for name, share in (own | {"the rest": 100 - sum(own.values())}).items()
    }


def main(scratch: Path) -> None:
    torch.set_num_threads(1)
    reader, photos = textsr.Reader(device="cpu"), sample("scenes/*-test", 30)
    cases = {
        "30 photos": (reader.read, photos),
        "the same with `int8=False`": (textsr.Reader(device="cpu", int8=False).read, photos),
        "9 pages": (reader.read, sample("pages/[sfw]*-test", 9)),
        "24 megapixels": (reader.read, [resized(photos[1], (6000, 4000), scratch / "large.jpg")]),
        "400 crops": (reader.recognize, sample("words/*-test", 400)),
    }
    print_rows([shares(case, *job) for case, job in cases.items()], as_json=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
