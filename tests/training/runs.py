"""Runs that take seconds."""

import gc
import json
import multiprocessing
import os
import re
import sys

from omegaconf import OmegaConf
from real_timm import import_timm

from textsr.training import lightning
from textsr.training.config import compose_job

FEW_WORDS = "trainer.callbacks.2.init_args.count=20"
TEXTSR = [sys.executable, "-m", "textsr"]
_SMALLER = {"finetune_recognizer": [FEW_WORDS], "perceptron": ["backbone=test_resnet", "pretrained=false"]}


def role_of(experiment):
    return (
        "spotter"
        if re.search("spotter|perceptron", experiment)
        else "recognizer"
        if re.search("recognizer|crnn", experiment)
        else "enhancer"
    )


def small(experiment, data, steps=2):
    """Overrides that make an experiment take seconds."""
    sets = [f"scenes=[{data}/scenes]", f"pages=[{data}/scenes]"]
    sets += ["size=96"] if role_of(experiment) == "spotter" else [f"words=[{data}/words]", f"pairs=[{data}/pairs]"]
    sets += _SMALLER.get(experiment, [])
    return [f"experiment={experiment}", *sets, f"steps={steps}", "batch_size=2", "trainer.enable_progress_bar=false"]


def job_file(folder, overrides):
    folder.mkdir(exist_ok=True)
    OmegaConf.save(compose_job(overrides, folder), folder / "job.yaml")
    return folder / "job.yaml"


def fit(folder, overrides):
    lightning.main(["fit", "--config", str(job_file(folder, overrides))])
    return folder


def record(folder, role):
    return json.loads((folder / f"{role}.json").read_text())["training"][-1]


def fit_apart(job, **environment):
    """In a process of its own, forked from one that has imported the libraries already."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["textsr.training.lightning", "textsr.data.scenes"])
    process = context.Process(target=_fit, args=(job, environment))
    process.start()
    return process


def _fit(job, environment):
    gc.freeze()
    multiprocessing.set_start_method(None, force=True)  # loader workers start in the platform's own way
    os.environ.update(environment)
    sys.argv[1:] = []
    if "paper_spotter" in job.read_text():
        import_timm()
    lightning.main(["fit", "--config", str(job)])
