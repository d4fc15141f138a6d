"""The LightningCLI. `textsr lightning` is this, and `textsr train` runs it once for each job."""

import os
import sys
import warnings

from pytorch_lightning.cli import LightningCLI

from textsr.data.streams import StreamedData
from textsr.errors import InputError
from textsr.optim.module import NetworkModule


class _Cli(LightningCLI):
    def _parse_ckpt_path(self) -> None:
        """Keep the given settings. Lightning would silently replace them with the checkpoint's, and import from it."""


def main() -> None:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    for harmless in ("LeafSpec", "does not have many workers", "in eval mode at the start", "exists and is not empty"):
        warnings.filterwarnings("ignore", f".*{harmless}")
    try:
        _Cli(
            NetworkModule,
            StreamedData,
            subclass_mode_model=True,
            subclass_mode_data=True,
            save_config_callback=None,
            auto_configure_optimizers=False,
        )
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
