"""Time textsr beside the peer (RapidOCR with PP-OCRv6 small), alternating, on 2 threads. Needs TEXTSR_DATA.

A ratio above 1 means that textsr is faster, or takes less memory.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from rapidocr import RapidOCR

import textsr
from textsr.cli.console import print_rows
from textsr.io.files import image_files
from textsr.io.images import load_image
from textsr.text.language import ENGLISH
from textsr.text.lexicon import Lexicon

PEER = {"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 2}
THREADS, ROUNDS = 2, 5
DATA = Path(os.environ["TEXTSR_DATA"])
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": str(THREADS), "ORT_DISABLE_TELEMETRY": "1"}
TEXTSR = sys.executable, "-m", "textsr"
PEER_PROGRAM = """
import sys
from rapidocr import RapidOCR
engine = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 2})
for path in sys.argv[2:]:
    print(engine(path, use_det=sys.argv[1] == "read", use_cls=sys.argv[1] == "read").txts, flush=True)
"""
RAY_PROGRAM = """
import sys, tempfile, pathlib, ray, ray_parquet
ray.init("local", num_cpus=3, include_dashboard=False, object_store_memory=100 * 2**20, _node_ip_address="127.0.0.1")
with tempfile.TemporaryDirectory() as out:
    ray_parquet.to_parquet(pathlib.Path(sys.argv[1]), pathlib.Path(out, "pages"), 2)
"""
AMOUNT = r"\d+\.\d\d"


def sample(pattern: str, count: int) -> list[Path]:
    return random.Random(0).sample(
        [file for folder in sorted(DATA.glob(pattern)) for file in image_files(folder)], count
    )


def dense_page(path: Path, rows: int = 50) -> Path:
    """Rows of ten words. Fifty are an A4 scan at 150 dots per inch."""
    words = random.Random(0).sample(ENGLISH.read_text().split()[:4000], 10 * rows)
    page = Image.new("L", (1240, 104 + 33 * rows), 255)
    for row in range(rows):
        line = " ".join(words[10 * row : 10 * row + 10])
        ImageDraw.Draw(page).text((60, 60 + 33 * row), line, 0, ImageFont.load_default(22))
    page.save(path)
    return path


def resized(photo: Path, size: tuple[int, int], path: Path) -> Path:
    load_image(photo).resize(size, Image.Resampling.BICUBIC).save(path, quality=90)
    return path


def seconds(run: Callable[[Sequence], object], items: Sequence) -> float:
    time.sleep(0.2)  # the other engine's threads spin for a moment after their work
    start = time.perf_counter()
    run(items)
    return time.perf_counter() - start


def compare(case: str, ours: Callable, peer: Callable, items: Sequence) -> dict:
    """Items per second. Many items are dealt over the rounds, so none is met twice; a single one is repeated."""
    rounds = [items[start::ROUNDS] for start in range(ROUNDS)] if len(items) > 1 else [items] * ROUNDS
    ours(items[:1]), peer(items[:1])
    times = [(seconds(ours, some), seconds(peer, some)) for some in rounds]
    our_rate, peer_rate = (sum(map(len, rounds)) / sum(column) for column in zip(*times, strict=True))
    return {"case": case, "unit": "per second", "textsr": our_rate, "peer": peer_rate} | ratios(times)


def ratios(rounds: Sequence[Sequence[float]]) -> dict:
    each = [peers / own for own, peers in rounds]
    return {"ratio": statistics.median(each), "range": f"{min(each):.1f} to {max(each):.1f}"}


def spans(names: Iterable[str], rounds: Sequence[Sequence[float]]) -> dict:
    """The median and range of each named figure over the rounds."""
    return {
        name: f"{statistics.median(own):.2f} ({min(own):.2f} to {max(own):.2f})"
        for name, own in zip(names, zip(*rounds, strict=True), strict=True)
    }


def run_process(command: list) -> tuple[float, float]:
    """Seconds, and peak megabytes. A small parent measures, since a child's peak starts from its parent's size."""
    parent = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    parent += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", parent, *command], env=ENVIRONMENT)
    return time.perf_counter() - start, int(peak) / 1024


def commands(verb: str, files: list[Path], *options: object) -> tuple[list, list]:
    peers_job = "read" if verb in ("read", "restore") else "recognize"
    return [*TEXTSR, verb, *files, *options], [sys.executable, "-c", PEER_PROGRAM, peers_job, *files]


def summary(case: str, unit: str, rounds: Sequence[Sequence[float]]) -> dict:
    """Of our cost and the peer's in each round."""
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    return {"case": case, "unit": unit, "textsr": ours, "peer": peer} | ratios(rounds)


def compare_commands(case: str, both: tuple[list, list]) -> list[dict]:
    runs = np.array([[run_process(command) for command in both] for _ in range(ROUNDS)])
    return [summary(case, unit, runs[..., index].tolist()) for index, unit in enumerate(("seconds", "peak MB"))]


def first_result(command: list) -> float:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as run:
        run.stdout.readline()
        waited = time.perf_counter() - start
        run.kill()
    return waited


def on_ray(files: list[Path], scratch: Path) -> tuple[list, list]:
    (scratch / "ray").mkdir()
    for file in files:
        shutil.copy(file, scratch / "ray")
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")  # or Ray asks the clouds' metadata addresses where it runs
    settings = f"HOME={scratch}", "RAY_USAGE_STATS_ENABLED=0", f"PYTHONPATH={Path(__file__).parents[1] / 'examples'}"
    return ["env", *settings, "OMP_NUM_THREADS=1", sys.executable, "-c", RAY_PROGRAM, scratch / "ray"], commands(
        "read", files
    )[1]


def main(scratch: Path) -> None:
    torch.set_num_threads(THREADS)
    reader, engine = textsr.Reader(device="cpu"), RapidOCR(params=PEER)
    photos, word_files = sample("scenes/*-test", 90), sample("words/*-test", 1000)
    receipts, lexicon = sample("pages/[sfw]*-test", 15), Lexicon(ENGLISH.read_text().split()[:100_000])
    small_files = sample("pairs/*-hard/lr", 450)
    words, small = ([load_image(file) for file in files] for files in (word_files, small_files))

    def peer_read(files: Sequence[Path]) -> list:
        return [engine(str(file)) for file in files]

    def peer_recognize(crops: Sequence[Image.Image]) -> list[str]:
        return list(engine.recognize_txt([np.asarray(crop)[..., ::-1].copy() for crop in crops]).txts)

    def read_singly(files: Sequence[Path]) -> list:
        return [reader.read(file) for file in files]

    single_photos = {
        "a 320x240 thumbnail": resized(photos[1], (320, 240), scratch / "thumbnail.jpg"),
        "a page of 500 words": dense_page(scratch / "page.png"),
        "24 megapixels": resized(photos[1], (6000, 4000), scratch / "large.jpg"),
    }
    rows = [
        compare("`read`, a list of 90 photos", reader.read, peer_read, photos),
        compare("the same with `int8=False`", textsr.Reader(device="cpu", int8=False).read, peer_read, photos[:30]),
        compare("`read`, 45 photos one at a time", read_singly, peer_read, photos[:45]),
        *(compare(f"`read`, {name}", reader.read, peer_read, [file]) for name, file in single_photos.items()),
        compare("`read`, 15 receipts and forms", reader.read, peer_read, receipts),
        compare("the same with a pattern", partial(reader.read, pattern=AMOUNT), peer_read, receipts[:5]),
        compare("the same with a lexicon of 100,000", partial(reader.read, lexicon=lexicon), peer_read, receipts[:5]),
        compare("`recognize`, 1,000 crops", reader.recognize, peer_recognize, words),
        compare("`recognize`, one crop", reader.recognize, peer_recognize, words[:1]),
        compare("`enhance` of 450 small crops, against reading them", reader.enhance, peer_recognize, small),
        compare("`restore` of 15 photos, against reading them", reader.restore, peer_read, photos[:15]),
        compare("the same with `whole`", textsr.Reader(enhancer="whole", device="cpu").restore, peer_read, photos[:15]),
    ]
    print_rows(rows, as_json=False)
    (scratch / "lexicon.txt").write_text("\n".join(lexicon.entries))
    few, pages = photos[:20], receipts[:4]
    processes = {
        "`textsr read`, one photo": commands("read", photos[:1]),
        "`textsr read`, 20 photos": commands("read", few),
        "`textsr read --pdf`, 4 receipts and forms": commands("read", pages, "--pdf", scratch / "pdf"),
        "the same with `--pattern`": commands("read", pages, "--pattern", AMOUNT),
        "the same with `--lexicon`": commands("read", pages, "--lexicon", scratch / "lexicon.txt"),
        "`textsr recognize`, 400 crops": commands("recognize", word_files[:400]),
        "`textsr enhance`, 200 small crops": commands("enhance", small_files[:200], "-o", scratch / "enhanced"),
        "`textsr restore`, 8 photos": commands("restore", photos[:8], "-o", scratch / "restored"),
    }
    rows = [row for case, both in processes.items() for row in compare_commands(case, both)]
    waits = [list(map(first_result, commands("read", few))) for _ in range(ROUNDS)]
    rows.append(summary("`textsr read`, first of 20 photos", "seconds", waits))
    rows.append(compare_commands("Ray Data, 20 photos, from its start", on_ray(few, scratch))[0])
    print_rows(rows, as_json=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
