"""The Hydra application behind `textsr train`: it composes each job and hands it to the LightningCLI.

A job runs in a process of its own. Inside Hydra's, every DDP rank would replay the whole sweep.
"""

import os
import subprocess
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from textsr.errors import InputError
from textsr.training.config import CONF, lightning_config


@hydra.main(config_path=str(CONF), config_name="train", version_base="1.3")
def run_job(config: DictConfig) -> None:
    """A failure is an exception, not an exit, so that Hydra goes on to a sweep's other jobs."""
    folder = Path(HydraConfig.get().runtime.output_dir)
    job = folder / "job.yaml"
    OmegaConf.save(lightning_config(config), job)
    command = [sys.executable, "-m", "textsr.training.lightning", "fit", "--config", str(job)]
    if status := subprocess.run(command, check=False).returncode:
        raise InputError(f"{folder}: the job failed with status {status}")
    print(folder)


if __name__ == "__main__":
    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come here, to be told in one line
    try:
        run_job()
    except (InputError, hydra.errors.HydraException) as error:
        sys.exit(f"error: {error}")
