"""What a run leaves in its folder."""

import time
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer

from textsr.optim.module import NetworkModule
from textsr.weights.store import store

CHECKPOINT = "last.ckpt"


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

    def state_dict(self) -> dict[str, Any]:
        return {"minutes": self._minutes}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._minutes = state_dict["minutes"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, NetworkModule)
        self._earlier_runs = [network.history for network in pl_module.trained_networks()]
        self._last_save = time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any) -> None:
        if trainer.strategy.broadcast(time.monotonic() - self._last_save > 60 * self.every_minutes):
            self._save(trainer, pl_module)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._save(trainer, pl_module)

    def _save(self, trainer: Trainer, module: LightningModule) -> None:
        assert isinstance(module, NetworkModule)
        self._minutes += (time.monotonic() - self._last_save) / 60
        self._last_save = time.monotonic()
        folder = Path(trainer.default_root_dir)
        partial = folder / f"{CHECKPOINT}.partial"
        trainer.save_checkpoint(partial, weights_only=False)
        if trainer.is_global_zero:
            partial.replace(folder / CHECKPOINT)
            for network, earlier in zip(module.trained_networks(), self._earlier_runs, strict=True):
                network.history = [*earlier, self._record(trainer, module)]
                store(network, folder)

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
