"""Each family of experiments on two processes, through validation, checkpoint and resume."""

import json
import subprocess
from pathlib import Path

import pytest
from lightning_fabric.plugins.environments.lightning import find_free_network_port
from runs import TEXTSR, fit_apart, job_file, record, role_of, small

from textsr.training import lightning

PROBED = [
    "trainer.callbacks=[{class_path:ddp_probe.Probe},{class_path:textsr.training.callbacks.SamplePictures}]",
    *("trainer=ddp_cpu", "time=00:00:05:00", "trainer.val_check_interval=1"),
]
FAMILIES = ["recognizer_everyday", "spotter_end_to_end", "perceptron", "enhancer", "tatt"]


def by_the_command(job):
    """Lightning starts the second rank."""
    subprocess.run([*TEXTSR, "lightning", "fit", "--config", job], check=True, timeout=240, cwd=Path(__file__).parent)


def as_by_torchrun(job):
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(find_free_network_port()), "WORLD_SIZE": "2"}
    ranks = [fit_apart(job, LOCAL_RANK=rank, **group) for rank in "01"]
    for rank in ranks:
        rank.join(120)
        rank.kill()
    assert [rank.exitcode for rank in ranks] == [0, 0]


def seen(folder, rank):
    return json.loads((folder / f"rank{rank}.json").read_text())


def batches_in_step(folder, steps):
    """The probe reports each rank's batches, rate and counts. This gives the first batch of each."""
    first, second = seen(folder, 0), seen(folder, 1)
    assert len(first["batches"]) == steps
    assert not set(first["batches"]) & set(second["batches"])
    assert first["weights"] == second["weights"]
    assert first["rates"] == second["rates"]
    assert first["scores"] == second["scores"]
    assert (first["validated"], second["validated"]) in {(steps, 0), (3 * steps, 2 * steps)}
    return first["batches"][0], second["batches"][0]


@pytest.mark.parametrize("experiment", FAMILIES)
def test_two_processes_train_in_step_resume_and_score_as_one(tmp_path, data, timm, experiment):
    """DDP fails on an unused parameter."""
    role, launch = role_of(experiment), by_the_command if experiment == FAMILIES[0] else as_by_torchrun
    launch(job_file(tmp_path, [*small(experiment, data), *PROBED]))
    earlier = batches_in_step(tmp_path, 2)
    assert record(tmp_path, role)["finished"]

    as_by_torchrun(job_file(tmp_path, [*small(experiment, data, steps=3), *PROBED, f"resume={tmp_path}/last.ckpt"]))
    assert batches_in_step(tmp_path, 1) != earlier
    assert (record(tmp_path, role)["steps"], record(tmp_path, role)["finished"]) == (3, True)

    by_two = seen(tmp_path, 0)["scores"]
    stored = "--config", str(tmp_path / "config.yaml"), "--ckpt_path", str(tmp_path / "last.ckpt")
    lightning.main(["validate", *stored, "--trainer.devices=1", "--trainer.strategy=auto"])
    assert seen(tmp_path, 0)["batches"] == []
    assert seen(tmp_path, 0)["scores"] == pytest.approx(by_two, rel=1e-4)
