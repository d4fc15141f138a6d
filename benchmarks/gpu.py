"""Inference rates on a CUDA GPU: the networks alone, and `Reader`. Needs TEXTSR_DATA."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import torch

import textsr
from textsr.cli.console import print_rows
from textsr.io.files import image_files
from textsr.io.images import load_image

DATA = Path(os.environ["TEXTSR_DATA"])


def rate(run: Callable[[], object], items: int, repeats: int = 1) -> float:
    run()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    torch.cuda.synchronize()
    return items * repeats / (time.perf_counter() - start)


def network_rate(network: torch.nn.Module, shape: tuple[int, ...], half: bool) -> float:
    batch = torch.rand(shape, device="cuda").contiguous(memory_format=torch.channels_last)
    with torch.inference_mode(), torch.autocast("cuda", torch.bfloat16, enabled=half):
        return rate(lambda: network(batch), len(batch), repeats=10)


reader = textsr.Reader(device="cuda")
networks = {
    "recognizer, 128x32 crops": (reader.models.crop_engine().network, (512, 3, 32, 128)),
    "spotter, 1280x736 photos": (reader.models.spotter(), (8, 3, 736, 1280)),
}
rates = {
    f"{name}, {'bfloat16' if half else 'float32'}": network_rate(*networks[name], half)
    for name in networks
    for half in (False, True)
}
words, small = (
    [*map(load_image, image_files(DATA / name)[:1000])] for name in ("words/ic15-train", "pairs/textzoom-train/lr")
)
photos = image_files(DATA / "scenes/totaltext-train")[:40]
rates["`recognize`"] = rate(lambda: reader.recognize(words), len(words))
rates["`enhance`"] = rate(lambda: reader.enhance(small), len(small))
rates["`read`"] = rate(lambda: reader.read(photos), len(photos))
print(torch.cuda.get_device_name())
print_rows([{"case": case, "per second": value} for case, value in rates.items()], as_json=False)
