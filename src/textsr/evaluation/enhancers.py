"""Scoring an enhancer: against sharp targets, and by what a judge reads. It only ever sees the small crop."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from textsr.data.augment.camera import axes, warp
from textsr.data.folders import Split, read_labelled_words, read_pairs, read_split
from textsr.data.pairs import HEIGHT, WIDTH, load_pairs
from textsr.data.stored import open_image
from textsr.errors import InputError
from textsr.evaluation.judges import Judge
from textsr.evaluation.tables import Row, percent, with_weighted_means
from textsr.io.pixels import doubled, to_image, to_tensor
from textsr.metrics.images import PSNR, SSIM, TextZoomPSNR, TextZoomSSIM
from textsr.metrics.words import accuracy
from textsr.output.sheets import Sheet
from textsr.reader import Reader
from textsr.runtime.sequences import chunks
from textsr.text.alphabet import plain

BATCH = 50
"""TextZoom's pooled PSNR depends on it. This is the size in TATT's test script."""


def _bent(images: Tensor, slope: float, bow: float) -> Tensor:
    """Tilt or arch the text, alternately up and down, and shrink it to stay in the frame."""
    x, y = axes(images)
    sense = 1 - 2 * (torch.arange(len(images)) % 2).view(-1, 1, 1, 1)
    y = y * (1 + (slope + bow) / 2) - sense * (slope * x + bow * (2 * x**2 - 1))
    lean = sense * (slope + 4 * bow * x) * (HEIGHT / WIDTH) ** 2
    return warp(images, x + lean * y, y, mode="bicubic").clamp(0, 1)


DEFORMATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "none": lambda images: images,
    "rotated": lambda images: _bent(images, slope=0.7, bow=0),  # 10 degrees
    "curved": lambda images: _bent(images, slope=0, bow=0.5),
}


def evaluate_pairs(
    reader: Reader,
    judge: Judge,
    sources: Sequence[Path],
    split: Split = "all",
    deformation: str = "none",
    baselines: bool = True,
    sheet: Sheet | None = None,
) -> list[Row]:
    """For each set, a row for the enhancer and, with `baselines`, for bicubic and the sharp target.

    `broken` and `mended` are the shares of words that the judge reads in the one of bicubic and this row's images only.
    """
    if deformation not in DEFORMATIONS:
        raise InputError(f"there is no deformation {deformation!r}; choose from {', '.join(DEFORMATIONS)}")
    rows = []
    for source in sources:
        records = read_split(read_pairs, [source], split)
        texts: dict[str, list[str]] = defaultdict(list)
        metrics: dict[str, dict] = defaultdict(
            lambda: {"psnr": PSNR(), "ssim": SSIM(), "textzoom_psnr": TextZoomPSNR(), "textzoom_ssim": TextZoomSSIM()}
        )
        for some in chunks(records, BATCH):
            low, high = ([to_image(crop) for crop in DEFORMATIONS[deformation](half)] for half in load_pairs(some)[:2])
            made = {"enhanced": reader.enhance(low)}
            made = {"bicubic": list(map(doubled, low)), **made, "target": high} if baselines else made
            targets = _batch(high)
            for name, images in made.items():
                texts[name] += judge(images)
                if name != "target":
                    pixels = _batch(images)
                    for metric in metrics[name].values():
                        metric.update(pixels, targets)
            if sheet:
                sheet.add([(images[-1], texts[name][-1]) for name, images in made.items()])
        truths = [record.text for record in records]
        for name in texts:
            row = {"set": str(source), "samples": len(records), "images": name}
            row |= _legibility(texts[name], texts.get("bicubic"), truths) if any(truths) else {}
            rows.append(row | {key: float(metric.compute()) for key, metric in metrics.get(name, {}).items()})
    return with_weighted_means(rows, by="images")


def evaluate_harm(reader: Reader, judge: Judge, sources: Sequence[Path], split: Split = "all") -> list[Row]:
    """What the judge reads in words of any size, as they are and enhanced."""
    rows = []
    for source in sources:
        records, before, after = read_labelled_words([source], split), [], []
        for some in chunks(records, BATCH):
            crops = [open_image(record.image) for record in some]
            before += judge(crops)
            after += judge(reader.enhance(crops))
        truths = [record.text for record in records]
        row = {"set": str(source), "samples": len(records), "original": percent(accuracy(before, truths))}
        rows.append(row | _legibility(after, before, truths))
    return with_weighted_means(rows)


def _batch(images: Sequence[Image.Image]) -> Tensor:
    return torch.stack([to_tensor(image) for image in images]) / 255


def _legibility(texts: list[str], before: list[str] | None, truths: list[str]) -> Row:
    row = {"accuracy": percent(accuracy(texts, truths))}
    if before:
        right = [(plain(a) == plain(t), plain(b) == plain(t)) for a, b, t in zip(before, texts, truths, strict=True)]
        row["broken"], row["mended"] = (
            percent(right.count(case) / len(right)) for case in ((True, False), (False, True))
        )
    return row
