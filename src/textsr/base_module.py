"""The base of every LightningModule: one network, one optimiser, and a schedule that ends when the run does."""

import os
import time
from dataclasses import dataclass
from typing import Any, Literal, Self

import torch
from PIL import Image
from pytorch_lightning import LightningModule
from pytorch_lightning.callbacks import Timer
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel
from torchmetrics import Metric

from textsr.checkpoints import as_plain, rebuilt
from textsr.errors import InputError
from textsr.layers import Network, fold_batch_norm
from textsr.muon import Muon


@dataclass(frozen=True)
class Optimisation:
    """The learning rate rises, holds, then falls linearly to zero. It is never rescaled by the number of devices.

    Args:
        method: Muon with AdamW, or Adam as TATT's authors set it.
        lr: The highest learning rate.
        weight_decay: Muon's, for hidden matrices and kernels.
        warmup_steps: Length of the rise.
        decay_share: The last part of the run, by steps or time, over which the rate falls; 0 for none.
        frozen: Parts of the network, by name, whose parameters do not train. Freezing the first ones saves time.
    """

    method: Literal["muon", "adam"] = "muon"
    lr: float = 1e-3
    weight_decay: float = 0.05
    warmup_steps: int = 50
    decay_share: float = 0.7
    frozen: tuple[str, ...] = ()

    def rate(self, step: int, progress: float) -> float:
        rise, fall = (step + 1) / max(self.warmup_steps, 1), (1 - progress) / max(self.decay_share, 1e-9)
        return self.lr * max(min(rise, 1, fall), 0)


USUAL = Optimisation()


class NetworkModule(LightningModule):
    """Trains `network`."""

    def __init__(self, network: Network, optimisation: Optimisation = USUAL) -> None:
        super().__init__()
        self.network = network
        self.optimisation = optimisation
        self.arguments: dict[str, Any] = {"network": network, "optimisation": optimisation}
        """The constructor's, for `load_from_checkpoint`. A subclass adds its own."""
        self.samples_seen, self.progress = 0, 0.0
        self.latest_scores: dict[str, float] = {}
        """Of the last validation or test. The first is the one that ranks runs."""
        self._own_optimiser: torch.optim.Optimizer | None = None
        self._frozen: list[Network] = []
        for name in optimisation.frozen:
            try:
                network.get_submodule(name).requires_grad_(False)
            except AttributeError as error:
                raise InputError(f"cannot freeze {name!r}: {error}") from error

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: str | os.PathLike[str],
        map_location: Any = None,
        strict: bool | None = None,
        **arguments: Any,
    ) -> Self:
        """The module of a run's `last.ckpt`, or of any Trainer's checkpoint. `arguments` replace the stored ones.

        Only tensors and plain data are read.
        """
        arguments.pop("weights_only", None)
        stored = torch.load(checkpoint_path, "cpu", weights_only=True, mmap=True)
        arguments = rebuilt(cls, stored.get("arguments", as_plain({})), arguments)
        return super().load_from_checkpoint(
            os.fspath(checkpoint_path), map_location, strict=strict, weights_only=True, **arguments
        )

    def keep_frozen(self, network: Network) -> None:
        """From now on this network only infers, though gradients still pass through it."""
        fold_batch_norm(network.requires_grad_(False))
        self._frozen.append(network)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for network in self._frozen:
            network.eval()
        return self

    def setup(self, stage: str) -> None:
        self.to(memory_format=torch.channels_last)

    def trained_networks(self) -> list[Network]:
        """What a run stores."""
        return [self.network]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        trained = [(name, parameter) for name, parameter in self.named_parameters() if parameter.requires_grad]
        if self.optimisation.method == "adam":
            optimiser: torch.optim.Optimizer = torch.optim.Adam(trained, self.optimisation.lr, betas=(0.5, 0.999))
        else:
            dtype = torch.bfloat16 if self.trainer.precision == "bf16-mixed" else torch.float32
            optimiser = Muon(trained, self.optimisation.lr, self.optimisation.weight_decay, dtype)
        self._own_optimiser = optimiser
        return optimiser

    def _measure_progress(self) -> float:
        """How much of the run is done, by `max_steps`, `max_epochs` or `max_time`, whichever is nearer."""
        steps = self.trainer.estimated_stepping_batches
        shares = [self.global_step / steps if steps > 0 else 0.0]
        for timer in self.trainer.callbacks:  # type: ignore[attr-defined]
            if isinstance(timer, Timer) and (left := timer.time_remaining()) is not None:
                # Every rank takes the first one's clock: with different rates their weights would drift apart.
                shares.append(self.trainer.strategy.broadcast(timer.time_elapsed() / (timer.time_elapsed() + left)))
        return max(shares)

    def on_train_start(self) -> None:
        self._started = time.monotonic(), self.samples_seen

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        self.progress = self._measure_progress()
        optimiser = self.trainer.optimizers[0]
        if optimiser is self._own_optimiser and not self.trainer.lr_scheduler_configs:  # or the rate is the user's
            for group in optimiser.param_groups:
                group["lr"] = self.optimisation.rate(self.global_step, self.progress)
            if self.optimisation.method == "muon":  # a checkpoint would otherwise bring back its own value
                optimiser.param_groups[0]["weight_decay"] = self.optimisation.weight_decay
        self.log("lr", self._figure(optimiser.param_groups[0]["lr"]), batch_size=1)

    def on_validation_start(self) -> None:
        """DDP would share the buffers in the first forward pass, which a rank without a sample never makes."""
        if isinstance(wrapper := self.trainer.strategy.model, DistributedDataParallel):
            for buffer in self.buffers():
                torch.distributed.broadcast(buffer, 0)
            wrapper.require_forward_param_sync = False

    def _figure(self, value: float) -> Tensor:
        """Given a plain number, Lightning would wait for the GPU while it copies it there."""
        return torch.full((), value, dtype=torch.float32, device=self.device)

    def log_losses(self, samples: int, loss: Tensor, **terms: Tensor) -> Tensor:
        """Record a training step of `samples` on each device, and return its loss."""
        self.samples_seen += samples * self.trainer.world_size
        since, seen_then = self._started
        speed = (self.samples_seen - seen_then) / (time.monotonic() - since)
        self.log_dict({"train/loss": loss, "samples/s": self._figure(speed)}, prog_bar=True, batch_size=samples)
        self.log_dict({f"train/{name}": term for name, term in terms.items()}, batch_size=samples)
        self.log("train/samples", self._figure(self.samples_seen), batch_size=samples)
        return loss

    def score(self, batch: Any) -> None:
        """Update the metrics with a validation or test batch."""
        raise NotImplementedError

    def scores(self) -> dict[str, Tensor]:
        raise NotImplementedError

    def picture(self, batch: Any) -> Image.Image:
        """The network's answers to a batch."""
        raise NotImplementedError

    def validation_step(self, batch: Any, batch_idx: int) -> None:
        self.score(batch)

    def test_step(self, batch: Any, batch_idx: int) -> None:
        self.score(batch)

    def on_validation_epoch_end(self) -> None:
        self._log_scores("val")

    def on_test_epoch_end(self) -> None:
        self._log_scores("test")

    def _log_scores(self, stage: str) -> None:
        """Every rank comes here, even one that had no batch: metrics wait for them all."""
        scores = {f"{stage}/{name}": score for name, score in self.scores().items()}
        self.log_dict(scores, prog_bar=True, sync_dist=True)
        self.latest_scores = {name: float(score) for name, score in scores.items()}
        for metric in self.children():
            if isinstance(metric, Metric):
                metric.reset()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["samples_seen"], checkpoint["fixed_settings"] = self.samples_seen, self._fixed_settings()
        checkpoint["arguments"] = as_plain(self.arguments)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.samples_seen = checkpoint["samples_seen"]
        if self._trainer is None:  # `load_from_checkpoint` takes a network wherever its weights came from
            self.network.origin = checkpoint["fixed_settings"]["weights"]
        for name, value in self._fixed_settings().items():
            if (stored := checkpoint["fixed_settings"].get(name)) != value:
                raise InputError(
                    f"the checkpoint has {name}={stored!r}, not {value!r}: give the same, "
                    "or start a new run with weights= the checkpoint's folder"
                )

    def _fixed_settings(self) -> dict[str, Any]:
        """What a checkpoint decides. Any other setting given when resuming takes effect."""
        network = self.network
        identity = {"architecture": type(network).__name__, "weights": network.origin}
        return identity | network.settings | {"method": self.optimisation.method}
