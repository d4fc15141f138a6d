"""Cut a set's line boxes into words for the spotter: `python scripts/cut_pages.py PAGES FOLDER [--unspaced]`.

FOLDER gets a `labels.txt` that points to the set's own images. `--unspaced` is for labels that record no spaces.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import torch

from textsr.data.folders import read_scenes
from textsr.runtime.batching import prepare
from textsr.training.cutting import cut_into_words
from textsr.weights.store import load

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pages", type=Path)
parser.add_argument("folder", type=Path)
parser.add_argument("--unspaced", action="store_true")
parser.add_argument("--recognizer", default="fast")
arguments = parser.parse_args()
recognizer = prepare(load("recognizer", arguments.recognizer), torch.device("cpu"), use_int8=True)
arguments.folder.mkdir(parents=True, exist_ok=True)
with (arguments.folder / "labels.txt").open("x", encoding="utf-8") as listing:
    for page in read_scenes(arguments.pages):
        words = cut_into_words(replace(page, omitted=("spaces",) * arguments.unspaced), recognizer)
        corners = (word.polygon[[0, 6, 7, 13]] if word.cared else word.polygon for word in words)
        boxes = [
            {"transcription": word.text, "points": points.astype(float).round(1).tolist()}
            for word, points in zip(words, corners, strict=True)
        ]
        print(page.image.resolve(), json.dumps(boxes), sep="\t", file=listing)
