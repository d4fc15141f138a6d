"""The LightningCLI. `textsr lightning` is this, and `textsr train` runs it once for each job."""

import json
import logging
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
import yaml
from pytorch_lightning.cli import LightningCLI, SaveConfigCallback

from textsr.base_module import NetworkModule
from textsr.data.streams import StreamedData
from textsr.errors import InputError, unwrapped
from textsr.training.callbacks import SaveRun
from textsr.training.folders import check_free, is_used

_HARMLESS = ("LeafSpec", "does not have many workers", "in eval mode at the start", "ended before the epoch ended")


class _SaveConfig(SaveConfigCallback):
    """Writes the settings of a fit beside its weights, where `fit --config` can take them again."""

    def setup(self, *_: Any, **__: Any) -> None:
        pass

    def on_train_start(self, trainer: Any, _: Any) -> None:
        if trainer.is_global_zero:
            folder = Path(trainer.default_root_dir)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "config.yaml").write_text(self.parser.dump(self.config, skip_none=False), encoding="utf-8")
            for logger in trainer.loggers:
                logger.log_hyperparams(yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8")))


def _listed(setting: Any) -> list[Any]:
    """The classes that a setting names, which may be one, several or a switch."""
    return [item for item in (setting if isinstance(setting, list) else [setting]) if hasattr(item, "class_path")]


class _Cli(LightningCLI):
    def _parse_ckpt_path(self) -> None:
        """Keep the given settings. Lightning would silently replace them with the checkpoint's, and import from it."""

    def before_instantiate_classes(self) -> None:
        trainer = self.config[self.subcommand].trainer
        if trainer.accelerator == "auto" and not torch.cuda.is_available():
            trainer.accelerator = "cpu"  # a Mac's GPU has no CTC loss
        if os.environ.get("SLURM_NTASKS") == "1":  # or Lightning would expect Slurm to start the other ranks
            os.environ["SLURM_JOB_NAME"] = "interactive"
        if any("ModelCheckpoint" in callback.class_path for callback in _listed(trainer.callbacks)):
            trainer.enable_checkpointing = True
        for logger in _listed(trainer.logger) if self.subcommand == "fit" and trainer.default_root_dir else ():
            if (folder := logger.get("init_args.save_dir")) and is_used(Path(folder)):  # the run that a config is from
                logger.init_args.save_dir = trainer.default_root_dir

    def instantiate_classes(self) -> None:
        if self.subcommand == "fit":
            check_free(Path(self.config.fit.trainer.default_root_dir or ""), self.config.fit.ckpt_path)
        with unwrapped():
            super().instantiate_classes()

    def before_fit(self) -> None:
        callbacks = self.trainer.callbacks  # type: ignore[attr-defined]
        if not any(isinstance(callback, SaveRun) for callback in callbacks):
            callbacks.insert(0, SaveRun())
        if (
            self.trainer.max_steps < 0
            and (self.trainer.max_epochs or -1) < 0
            and not self.config["fit"].trainer.max_time
        ):
            raise InputError("the run would never end: set `steps` or `time`")

    def after_fit(self) -> None:
        if self.trainer.limit_val_batches and self.trainer.global_step % self.trainer.val_check_interval:
            self.trainer.validate(self.model, self.datamodule)

    def predict(self, **arguments: Any) -> None:
        """Print one JSON object for each sample. Every rank prints its own."""
        arguments["return_predictions"] = True
        for batch in self.trainer.predict(**arguments) or ():
            print("".join(f"{json.dumps(answer)}\n" for answer in batch), end="", flush=True)


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    for message in _HARMLESS:
        warnings.filterwarnings("ignore", f".*{message}")
    logging.getLogger("pytorch_lightning.utilities.rank_zero").addFilter(lambda record: "Tip:" not in str(record.msg))
    try:
        _Cli(
            NetworkModule,
            StreamedData,
            subclass_mode_model=True,
            subclass_mode_data=True,
            save_config_callback=_SaveConfig,
            auto_configure_optimizers=False,
            args=arguments,
        )
    except InputError as error:
        sys.exit(f"error: {error}")
