"""What a run leaves in its folder."""

import json
import math
import os
import signal
import threading
import time
from collections import deque
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import WandbLogger
from torch import Tensor

from textsr.architectures import describe
from textsr.base_module import NetworkModule
from textsr.errors import InputError
from textsr.layers import Network
from textsr.runtime.int8 import measure_ranges
from textsr.training.folders import CHECKPOINT, check_free
from textsr.weights.store import store

_BATCHES_MEASURED, _SAMPLES_MEASURED = 16, 16


class SaveRun(Callback):
    """Keeps the run's folder current: weights that `Reader` loads, and a checkpoint to resume from.

    The latest weights are kept: the learning rate ends at zero. Those of the best validation go into `best/` too.
    Ctrl-C or SIGTERM saves, and then stops the run.

    Args:
        experiment: The name that the weights' training record gives this run.
        every_minutes: Time between saves. The run also saves when it ends.
    """

    def __init__(self, experiment: str = "own", every_minutes: float = 3.0) -> None:
        self.experiment, self.every_minutes = experiment, every_minutes
        self._minutes = 0.0
        self._best, self._stop, self._is_due, self._is_stopped = -math.inf, 0, False, False
        self._handlers: dict[signal.Signals, Any] = {}
        self._last_save = time.monotonic()
        self._earlier_runs: list[list[dict[str, Any]]] = []
        self._recent: deque[Tensor] = deque(maxlen=_BATCHES_MEASURED)

    def state_dict(self) -> dict[str, Any]:
        return {"minutes": self._minutes, "earlier_runs": self._earlier_runs, "best": self._best}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._minutes, self._earlier_runs = state_dict["minutes"], state_dict["earlier_runs"]
        self._best = state_dict.get("best", -math.inf)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, NetworkModule)
        check_free(Path(trainer.default_root_dir), trainer.ckpt_path)
        histories = [describe(network)["training"] for network in pl_module.trained_networks()]  # or it fails now
        if threading.current_thread() is threading.main_thread():
            self._handlers = {stop: signal.signal(stop, self._note) for stop in (signal.SIGINT, signal.SIGTERM)}
        self._earlier_runs = self._earlier_runs or histories
        self._last_save = time.monotonic()

    def _note(self, stop: int, _: Any) -> None:
        self._stop = stop

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, _: Any, batch: Any, *__: Any) -> None:
        self._recent.append(batch[0][:_SAMPLES_MEASURED].clone())
        if time.monotonic() - self._last_save > 60 * self.every_minutes:
            self._is_due = True
        if trainer.world_size > 1:  # every rank must come to the same barrier
            wishes = torch.tensor([self._is_due, self._stop], device=pl_module.device)
            self._is_due, self._stop = pl_module.all_gather(wishes).amax(0).tolist()  # type: ignore[union-attr]
        if self._is_due or self._stop:
            self._save(trainer, pl_module, finished=False)
        if self._stop:
            raise SystemExit(128 + self._stop)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, NetworkModule)
        if not self._earlier_runs or trainer.sanity_checking or not trainer.is_global_zero:
            return
        scores, folder = pl_module.latest_scores, Path(trainer.default_root_dir)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "scores.json").write_text(json.dumps(scores), encoding="utf-8")
        if (score := next(iter(scores.values()), -math.inf)) > self._best:
            self._best = score
            self._store(trainer, pl_module, folder / "best", finished=False, measure=True)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._save(trainer, pl_module, finished=True)
        self._give_back_signals()

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, _: BaseException) -> None:
        if self._stop and not self._is_stopped and trainer.world_size == 1:  # the signal has ended the loader first
            self._save(trainer, pl_module, finished=False)
        self._give_back_signals()

    def _give_back_signals(self) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())

    def _save(self, trainer: Trainer, module: LightningModule, finished: bool) -> None:
        self._is_due, self._is_stopped = False, bool(self._stop)
        assert isinstance(module, NetworkModule)
        if not all(parameter.isfinite().all() for parameter in module.parameters()):
            raise InputError("training diverged, and nothing more was saved; try a lower `lr`")
        self._minutes += (time.monotonic() - self._last_save) / 60
        self._last_save = time.monotonic()
        folder = Path(trainer.default_root_dir)
        partial = folder / f"{CHECKPOINT}.partial"
        trainer.save_checkpoint(partial, weights_only=False)
        if trainer.is_global_zero:
            partial.replace(folder / CHECKPOINT)
            self._store(trainer, module, folder, finished, measure=finished or self._is_stopped)

    def _store(self, trainer: Trainer, module: NetworkModule, folder: Path, finished: bool, measure: bool) -> None:
        for network, earlier in zip(module.trained_networks(), self._earlier_runs, strict=True):
            network.history = [*earlier, self._record(trainer, module) | {"finished": finished}]
            store(self._with_ranges(network, measure and type(network) is type(module.network)), folder)

    def _with_ranges(self, network: Network, measure: bool) -> Network:
        """A copy to store. One that started with ranges for 8 bits ends with them, widened to what it met lately."""
        copy = deepcopy(network)
        copy.ranges = {}
        if measure and network.ranges and self._recent:
            copy.ranges = measure_ranges(copy, self._recent, covering=network.ranges)
        return copy

    def _record(self, trainer: Trainer, module: NetworkModule) -> dict[str, Any]:
        on_gpu = module.device.type == "cuda"
        device = torch.cuda.get_device_name() if on_gpu else f"{module.device.type}, {torch.get_num_threads()} threads"
        return {
            "experiment": self.experiment,
            "steps": trainer.global_step,
            "samples": module.samples_seen,
            "minutes": round(self._minutes, 1),
            "hardware": f"{trainer.world_size} x {device}",
        }


class SamplePictures(Callback):
    """Draws the model's answers to the first batch of each validation, into `samples/` and for wandb."""

    def on_validation_batch_start(
        self, trainer: Trainer, pl_module: LightningModule, batch: Any, batch_idx: int, dataloader_idx: int = 0
    ) -> None:
        assert isinstance(pl_module, NetworkModule)
        if batch_idx == 0 and trainer.is_global_zero and trainer.state.fn == "fit":
            path = Path(trainer.default_root_dir, "samples", f"step-{trainer.global_step:07}.png")
            path.parent.mkdir(parents=True, exist_ok=True)
            pl_module.picture(batch).save(path)
            if isinstance(trainer.logger, WandbLogger):
                trainer.logger.log_image("samples", [os.fspath(path)])
