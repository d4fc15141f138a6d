"""The Hydra application behind `textsr train`: it composes each job and hands it to the LightningCLI.

A job runs in a process of its own. Inside Hydra's, every DDP rank would replay the whole sweep.
"""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from textsr.errors import InputError
from textsr.training.config import CONF, LIGHTNING_KEYS, lightning_config
from textsr.training.folders import check_free, is_used

_STOPS = signal.SIGINT, signal.SIGTERM


class NewSweep(Callback):
    """Refuses a used folder before Hydra writes to it."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        folder = Path(config.hydra.sweep.dir)
        if is_used(folder) or ((folder / "multirun.yaml").exists() and any(map(is_used, folder.glob("**/")))):
            sys.exit(f"error: {folder} holds a run already: choose a new hydra.sweep.dir")  # Hydra would only warn


@hydra.main(config_path=str(CONF), config_name="train", version_base="1.3")
def run_job(config: DictConfig) -> float | None:
    """Returns the job's score, for a sweeper. A failure is an exception, so that Hydra goes on to the other jobs."""
    folder = Path(HydraConfig.get().runtime.output_dir)
    _check_keys(config)
    settings = lightning_config(config)
    check_free(folder, settings.ckpt_path)
    OmegaConf.save(settings, job := folder / "job.yaml")
    status = _wait_for([sys.executable, "-m", "textsr.training", "fit", "--config", str(job)])
    if status - 128 in _STOPS:
        sys.exit(status)
    if status:
        raise InputError(f"{folder}: the job failed with status {status}")
    print(folder)
    scores = folder / "scores.json"
    return next(iter(json.loads(scores.read_text(encoding="utf-8")).values()), None) if scores.is_file() else None


def _check_keys(config: DictConfig) -> None:
    """Hydra adds any key that has a plus in front, however it is spelled."""
    used = {*LIGHTNING_KEYS, *re.findall(r"\$\{(\w+)", OmegaConf.to_yaml(config))}
    for override in HydraConfig.get().overrides.task:
        if (added := re.match(r"\++(\w+)[.=]", override)) and added[1] in config and added[1] not in used:
            raise InputError(f"this experiment has no setting `{added[1]}`; `--cfg job` lists those that it has")


def _wait_for(command: list[str]) -> int:
    """A stop is passed on, and the job is given time to save."""
    with subprocess.Popen(command) as job:
        earlier = {}
        with suppress(ValueError):  # a launcher may run jobs in threads
            earlier = {stop: signal.signal(stop, lambda number, _: job.send_signal(number)) for stop in _STOPS}
        status = job.wait()
    for stop, handler in earlier.items():
        signal.signal(stop, handler)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come here, to be told in one line
    try:
        run_job()
    except (InputError, hydra.errors.HydraException) as error:
        sys.exit(f"error: {error}")
