"""The Hydra application behind `textsr train`: it composes each job and hands it to the LightningCLI.

A job runs in a process of its own. Inside Hydra's, every DDP rank would replay the whole sweep.
"""

import subprocess
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
"""A wheel carries the config tree; a checkout has it at the top."""

_LIGHTNING_KEYS = ("seed_everything", "model", "data", "trainer", "ckpt_path")


@hydra.main(config_path=str(CONF), config_name="train", version_base="1.3")
def main(config: DictConfig) -> None:
    job = Path(HydraConfig.get().runtime.output_dir) / "config.yaml"
    OmegaConf.resolve(config)
    OmegaConf.save(OmegaConf.masked_copy(config, list(_LIGHTNING_KEYS)), job)
    command = [sys.executable, "-m", "textsr.training.lightning", "fit", "--config", str(job)]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)
    print(job.parent)


if __name__ == "__main__":
    main()
