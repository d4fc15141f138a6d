"""Speeds that have no peer: training, the command's help, and TATT's stored positions. Needs TEXTSR_DATA."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from omegaconf import OmegaConf
from pytorch_lightning import Callback

from textsr.cli.console import print_rows
from textsr.sr.tatt import Tatt
from textsr.training import lightning
from textsr.training.config import compose_job

STEPS, WARM_UP = 16, 4
rows = []


class Stopwatch(Callback):
    """The wait is all the time between steps: loading, and painting and degrading on the device."""

    def on_train_start(self, *_: object) -> None:
        self.starts, self.ends = [], []

    def on_train_batch_start(self, *_: object) -> None:
        self.starts.append(time.perf_counter())

    def on_train_batch_end(self, trainer: object, module: object, *_: object) -> None:
        self.ends.append((time.perf_counter(), module.samples_seen))

    def on_train_end(self, *_: object) -> None:
        ends = self.ends[WARM_UP:]
        seconds, samples = (last - first for first, last in zip(ends[0], ends[-1], strict=True))
        waited = sum(self.starts[WARM_UP + 1 :]) - sum(end for end, _ in ends[:-1])
        rows[-1] |= {"samples/s": samples / seconds, "between steps, %": 100 * waited / seconds}


def tatt_rate(batch: int, stored_positions: bool) -> float:
    network, crops, prior = Tatt().eval(), torch.rand(batch, 4, 16, 64), torch.rand(batch, 26, 37)
    times = []
    for _ in range(7):
        start = time.perf_counter()
        with torch.inference_mode():
            if not stored_positions:  # a plain port scans a copy of the table for each crop of the batch
                positions = network.interpreter.positions
                positions.gru(positions.table[:, None].expand(-1, batch, -1))
            network(crops, prior)
        times.append(time.perf_counter() - start)
    return batch / sorted(times)[3]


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
    rates = [(batch, tatt_rate(batch, True), tatt_rate(batch, False)) for batch in (1, 16)]
    print_rows([{"TATT batch": n, "crops/s": a, "plain port": b, "ratio": a / b} for n, a, b in rates], as_json=False)
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "textsr", "--help"], stdout=subprocess.DEVNULL, check=True)
    print(f"textsr --help: {time.perf_counter() - start:.2f} s")
