"""What a run leaves in its folder."""

import os
import time
from collections import deque
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.loggers import WandbLogger
from torch import Tensor

from textsr.base_module import NetworkModule
from textsr.errors import InputError
from textsr.layers import Network
from textsr.runtime.int8 import measure_ranges
from textsr.weights.store import store

CHECKPOINT = "last.ckpt"
_BATCHES_MEASURED, _SAMPLES_MEASURED = 16, 16


class SaveRun(Callback):
    """Keeps the run's folder current: weights that `Reader` loads, and a checkpoint to resume from.

    The latest weights are kept, not the best: the learning rate ends at zero, and no score picks anything.

    Args:
        experiment: The name that the weights' training record gives this run.
        every_minutes: Time between saves. The run also saves when it ends.
    """

    def __init__(self, experiment: str, every_minutes: float = 3.0) -> None:
        self.experiment, self.every_minutes = experiment, every_minutes
        self._minutes = 0.0
        self._last_save = time.monotonic()
        self._earlier_runs: list[list[dict[str, Any]]] = []
        self._recent: deque[Tensor] = deque(maxlen=_BATCHES_MEASURED)

    def state_dict(self) -> dict[str, Any]:
        return {"minutes": self._minutes, "earlier_runs": self._earlier_runs}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._minutes, self._earlier_runs = state_dict["minutes"], state_dict["earlier_runs"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, NetworkModule)
        own = Path(trainer.default_root_dir, CHECKPOINT)
        if own.exists() and not (trainer.ckpt_path and own.samefile(trainer.ckpt_path)):
            raise InputError(
                f"{own.parent} holds a run already: resume it with --ckpt_path {own}, "
                "or choose a new --trainer.default_root_dir"
            )
        self._earlier_runs = self._earlier_runs or [network.history for network in pl_module.trained_networks()]
        self._last_save = time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, _: Any, batch: Any, *__: Any) -> None:
        self._recent.append(batch[0][:_SAMPLES_MEASURED].clone())
        if trainer.strategy.broadcast(time.monotonic() - self._last_save > 60 * self.every_minutes):
            self._save(trainer, pl_module, finished=False)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._save(trainer, pl_module, finished=True)

    def _save(self, trainer: Trainer, module: LightningModule, finished: bool) -> None:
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
            for network, earlier in zip(module.trained_networks(), self._earlier_runs, strict=True):
                network.history = [*earlier, self._record(trainer, module) | {"finished": finished}]
                store(self._with_ranges(network, finished and type(network) is type(module.network)), folder)

    def _with_ranges(self, network: Network, measure: bool) -> Network:
        """A copy to store. One that started with ranges for 8 bits ends with them, widened to what it met lately."""
        copy = deepcopy(network)
        copy.ranges = {}
        if measure and network.ranges and self._recent:
            copy.ranges = measure_ranges(copy, ((inputs,) for inputs in self._recent), covering=network.ranges)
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
