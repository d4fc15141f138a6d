"""The LightningCLI. `textsr lightning` is this, and `textsr train` runs it once for each job."""

import json
import logging
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from pytorch_lightning.cli import LightningCLI, SaveConfigCallback

from textsr.base_module import NetworkModule
from textsr.data.streams import StreamedData
from textsr.errors import InputError, unwrapped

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


class _Cli(LightningCLI):
    def _parse_ckpt_path(self) -> None:
        """Keep the given settings. Lightning would silently replace them with the checkpoint's, and import from it."""

    def instantiate_classes(self) -> None:
        with unwrapped():
            super().instantiate_classes()

    def before_fit(self) -> None:
        if self.trainer.max_steps < 0 and not self.config["fit"].trainer.max_time:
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


if __name__ == "__main__":
    main()
