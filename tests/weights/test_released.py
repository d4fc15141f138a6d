"""Files made by the released code, which is taken from the repository's history, open in today's."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from drawn import SIGN_WORDS, sign, word_image

import textsr
from textsr.recognition import RecognizerModule
from textsr.training import lightning
from textsr.weights.store import load

RELEASE = "23e141f"
PROGRAM = """
import json, sys
from pathlib import Path
from omegaconf import OmegaConf
import textsr
from textsr.cli.models import export
from textsr.training import lightning
from textsr.training.config import compose_job
assert Path(textsr.__file__).is_relative_to(Path.cwd())
runs, sys.argv[1:] = json.loads(sys.argv[1]), []
export(Path("export"))
for name, overrides in runs.items():
    OmegaConf.save(compose_job([f"experiment={name}", *overrides], Path(name).absolute()), "job.yaml")
    lightning.main(["fit", "--config", "job.yaml"])
"""
RUNS = {
    "finetune_recognizer": "recognizer",
    "spotter_end_to_end": "spotter",
    "enhancer": "enhancer",
    "tatt_fast": "enhancer",
}


@pytest.fixture(scope="module")
def released(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(
        ["git", "archive", RELEASE, "src", "conf"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("the repository's history is not here")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    tiny = ["steps=1", "batch_size=2", "workers=0", "trainer.enable_progress_bar=false", f"scenes=[{data}/scenes]"]
    crops = [f"words=[{data}/words]", f"pairs=[{data}/pairs]"]
    runs = {name: tiny + (["size=96"] if role == "spotter" else crops) for name, role in RUNS.items()}
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    subprocess.run([sys.executable, "-c", PROGRAM, json.dumps(runs)], cwd=folder, env=environment, check=True)
    return folder


def test_its_export_loads_and_its_runs_open_validate_and_resume(released, monkeypatch, capsys):
    reader = textsr.Reader(*[released / "export"] * 3)
    assert reader.read(sign()).text.split() == SIGN_WORDS
    assert reader.restore(sign()).width == 2 * sign().width
    monkeypatch.setattr("sys.argv", ["textsr"])
    network = load("recognizer", run := released / "finetune_recognizer")
    assert RecognizerModule.load_from_checkpoint(run / "last.ckpt", network=network).samples_seen > 0
    for name, role in RUNS.items():
        reader = textsr.Reader(**{role: (run := released / name)})
        assert reader.read(sign()).text.split() == SIGN_WORDS
        assert reader.enhance(word_image("any")).width == 2 * word_image("any").width
        stored = ["--config", str(run / "config.yaml"), "--ckpt_path", str(run / "last.ckpt")]
        lightning.main(["validate", *stored])
        assert "val/" in capsys.readouterr().out
        lightning.main(["fit", *stored, "--trainer.max_steps", "2"])
        assert json.loads((run / f"{role}.json").read_text())["training"][-1]["steps"] == 2
