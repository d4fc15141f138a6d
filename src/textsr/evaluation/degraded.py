"""Enhancers on small words under TATT's degradations: the accuracy table, and Figure 1 of its supplement."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch
from PIL import Image

from textsr.data.folders import Split, read_labelled_words
from textsr.data.pairs import HEIGHT, WIDTH
from textsr.data.stored import open_image
from textsr.degradations import PRESETS
from textsr.errors import InputError
from textsr.evaluation.judges import Judge
from textsr.evaluation.tables import Row, percent, with_weighted_means
from textsr.geometry.crops import resized
from textsr.io.pixels import doubled, to_image
from textsr.metrics.words import accuracy
from textsr.output.sheets import Cell, draw_grid
from textsr.reader import Reader
from textsr.text.alphabet import plain

_SMALL_AREA, _SMALLEST_SIDE = 1024, 4
_EXAMPLES = 2


def evaluate_degraded(
    readers: Mapping[str, Reader], judge: Judge, sources: Sequence[Path], preset: str, split: Split = "all"
) -> tuple[list[Row], Image.Image]:
    """A column of accuracies for bicubic and for each reader's enhancer, and a sheet with a row for each.

    Only words of at most 1,024 pixels count, resized to 16x64. The sheet's are evenly spaced in their set, not picked.
    """
    if preset not in PRESETS:
        raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    rows, grid = [], []
    for source in sources:
        if not (small := _small_words(source, split)):
            continue
        images, truths = zip(*small, strict=True)
        shown = sorted({len(small) * (2 * place + 1) // (2 * _EXAMPLES) for place in range(_EXAMPLES)})
        cells: dict[str, dict[int, list[Cell]]] = defaultdict(lambda: defaultdict(list))
        for degradation, crops in _degraded(images, preset):
            made = {"bicubic": list(map(doubled, crops))} | {name: own.enhance(crops) for name, own in readers.items()}
            texts = {name: judge(outputs) for name, outputs in made.items()}
            scores = {name: percent(accuracy(texts[name], truths)) for name in made}
            rows.append({"set": str(source), "samples": len(small), "degradation": degradation} | scores)
            for index in shown:
                blocky = crops[index].resize((WIDTH, HEIGHT), Image.Resampling.NEAREST)
                caption = truths[index] if degradation == "none" else degradation
                cells[source.name][index].append(Cell(blocky, caption))
                for name in made:
                    text = texts[name][index]
                    cells[f"  {name}"][index].append(Cell(made[name][index], text, plain(text) == plain(truths[index])))
        grid += [(name, [cell for index in shown for cell in own[index]]) for name, own in cells.items()]
    if not rows:
        raise InputError(f"no word in these sets has {_SMALL_AREA:,} pixels or fewer")
    return with_weighted_means(rows, by="degradation"), draw_grid(grid)


def _small_words(source: Path, split: Split) -> list[tuple[Image.Image, str]]:
    words = ((open_image(record.image), record.text) for record in read_labelled_words([source], split))
    return [(im, text) for im, text in words if im.width * im.height <= _SMALL_AREA and min(im.size) >= _SMALLEST_SIDE]


def _degraded(images: Sequence[Image.Image], preset: str) -> Iterator[tuple[str, list[Image.Image]]]:
    """Every enhancer and every call get the same noise."""
    lows = torch.stack([resized(image, WIDTH // 2, HEIGHT // 2) for image in images]) / 255
    for name, degrade in {"none": torch.nn.Identity(), **PRESETS[preset]}.items():
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(0)
            crops = [to_image(crop) for crop in degrade(lows)]
        yield name, crops
