"""Speeds that have no peer: training, the command's help, and TATT's stored positions. Needs TEXTSR_DATA."""

import subprocess
import sys
import tempfile
import time
from functools import wraps
from pathlib import Path
from statistics import median
from timeit import timeit

import torch
from omegaconf import OmegaConf
from pytorch_lightning import Callback, Trainer

from textsr.cli.console import print_rows
from textsr.runtime.batching import prepare, stacked
from textsr.sr.tatt import Tatt
from textsr.training import lightning
from textsr.training.config import compose_job

STEPS, WARM_UP = 24, 6
rows = []


class Stopwatch(Callback):
    """Splits the time between steps into augmentation, on the training device, and waiting for the loader."""

    def on_train_start(self, trainer: Trainer, _: object) -> None:
        self.starts, self.ends, self.augmenting = [], [], []
        augment = trainer.datamodule.on_after_batch_transfer

        @wraps(augment)
        def timed(*arguments: object) -> object:
            start, batch = time.perf_counter(), augment(*arguments)
            self.augmenting.append(time.perf_counter() - start)
            return batch

        trainer.datamodule.on_after_batch_transfer = timed

    def on_train_batch_start(self, *_: object) -> None:
        self.starts.append(time.perf_counter())

    def on_train_batch_end(self, trainer: object, module: object, *_: object) -> None:
        self.ends.append((time.perf_counter(), module.samples_seen))

    def on_train_end(self, *_: object) -> None:
        ends = self.ends[WARM_UP:]
        seconds, samples = (last - first for first, last in zip(ends[0], ends[-1], strict=True))
        between = 100 * (sum(self.starts[WARM_UP + 1 :]) - sum(end for end, _ in ends[:-1])) / seconds
        augmenting = 100 * sum(self.augmenting[WARM_UP + 1 :]) / seconds
        rows[-1] |= {"samples/s": samples / seconds, "waiting, %": between - augmenting, "augmenting, %": augmenting}


@torch.inference_mode()
def tatt_rates(batch: int) -> list[float]:
    """Crops a second: as `Reader` runs the network, and in a plain port that scans the positions for each crop."""
    plain, crops, prior = Tatt().eval(), torch.rand(batch, 4, 16, 64), torch.rand(batch, 26, 37)
    ours, positions = prepare(Tatt(), crops.device, use_int8=True), plain.interpreter.positions
    channels_last = stacked(crops, crops.device)

    def plain_port() -> None:
        positions.gru(positions.table[:, None].expand(-1, batch, -1))
        plain(crops, prior)

    times = [[timeit(run, number=1) for run in (lambda: ours(channels_last, prior), plain_port)] for _ in range(15)]
    return [batch / median(column) for column in zip(*times, strict=True)]


if __name__ == "__main__":
    torch.set_num_threads(2)
    settings = f"steps={STEPS}", "trainer.callbacks=[{class_path:__main__.Stopwatch}]", "+trainer.limit_val_batches=0"
    for experiment in ("spotter", "recognizer", "enhancer"):
        rows.append({"experiment": experiment})
        with tempfile.TemporaryDirectory() as folder:
            job = compose_job(
                [f"experiment={experiment}", *settings, "trainer.enable_progress_bar=false"], Path(folder)
            )
            OmegaConf.save(job, Path(folder, "job.yaml"))
            lightning.main(["fit", "--config", f"{folder}/job.yaml"])
    print_rows(rows, as_json=False)
    rates = [(batch, *tatt_rates(batch)) for batch in (1, 16)]
    print_rows([{"TATT batch": n, "crops/s": a, "plain port": b, "ratio": a / b} for n, a, b in rates], as_json=False)
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "textsr", "--help"], stdout=subprocess.DEVNULL, check=True)
    print(f"textsr --help: {time.perf_counter() - start:.2f} s")
