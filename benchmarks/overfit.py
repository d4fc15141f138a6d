"""The `paper` spotter learns four real photos by heart, end to end, and `Reader` reads them back.

`python benchmarks/overfit.py FOLDER` stores it in that folder. Needs TEXTSR_DATA and the `paper` extra.
"""

import os
import sys
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from pytorch_lightning import Trainer, seed_everything

import textsr
from textsr.base_module import Optimisation
from textsr.cli.console import print_rows
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.folders import read_scenes
from textsr.data.records import Instance
from textsr.evaluation.scenes import score_scenes
from textsr.geometry.outline import from_annotation, measure
from textsr.inference.detection import first_zoom, zoomed
from textsr.spotting.module import SpotterModule
from textsr.weights.start import paper_spotter
from textsr.weights.store import store

PHOTOS, STEPS, SIZE, LEAST_HEIGHT = 4, 200, (176, 128), 12


def small_photos() -> Iterator[tuple[Image.Image, list[Instance]]]:
    """Total-Text's photos of three words or more, which are all wholly in view and still legible at SIZE."""
    for record in read_scenes(Path(os.environ["TEXTSR_DATA"], "scenes/totaltext-train")):
        if len(record.instances) >= 3 and all(word.cared and len(word.polygon) > 3 for word in record.instances):
            photo = record.open()
            scale = np.divide(SIZE, photo.size, dtype=np.float32)
            words = [Instance(from_annotation(w.polygon, w.text) * scale, w.text) for w in record.instances]
            points = np.concatenate([word.polygon for word in words]) / SIZE
            if min(measure(word.polygon)[1] for word in words) >= LEAST_HEIGHT and 0 < points.min() < points.max() < 1:
                yield photo.resize(SIZE), words


def as_seen(scenes: list[tuple[Image.Image, list[Instance]]]) -> SceneBatch:
    """At the zoom of `Reader`'s first look."""
    views, labels = [], []
    for photo, words in scenes:
        view, zoom = zoomed(np.asarray(photo), first_zoom(photo))
        views.append(view)
        labels.append(SceneLabels([Instance(word.polygon * np.float32(zoom), word.text) for word in words], []))
    return SceneBatch(torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2) / 255, labels)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    seed_everything(0)
    scenes = list(islice(small_photos(), PHOTOS))
    optimisation = Optimisation(lr=4e-3, warmup_steps=10, decay_share=0.5)
    module = SpotterModule(paper_spotter(), optimisation, reading_weight=1.0, words_read=16)
    trainer = Trainer(
        devices=1,
        max_steps=STEPS,
        precision="bf16-mixed",
        gradient_clip_val=2,
        logger=False,
        enable_checkpointing=False,
    )
    trainer.fit(module, repeat(as_seen(scenes)))
    print({name: round(float(value), 3) for name, value in trainer.logged_metrics.items()})
    store(module.network, folder)
    pages = textsr.Reader(spotter=folder).read([photo for photo, _ in scenes])
    results = [
        ("", [Instance(w.polygon, w.text) for w in page.words], truth)
        for page, (_, truth) in zip(pages, scenes, strict=True)
    ]
    for _, found, truth in results:
        print([word.text for word in truth], "read as", [word.text for word in found])
    print_rows(score_scenes(results), as_json=False)
