import os
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from drawn import sign
from nbclient import NotebookClient

from examples.other_engine import accuracies
from textsr.demo import demo_photo

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("notebook", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_run_and_end_in_a_picture(notebook):
    executed = NotebookClient(nbformat.read(notebook, 4)).execute()
    assert "image/png" in executed.cells[-1].outputs[-1].data


def test_rectify_helps_another_engine(reader, tmp_path):
    demo_photo().save(tmp_path / "sign.png")
    lines = [
        ",".join([*map(str, np.ravel(word.polygon)), word.text]) for word in reader.read(tmp_path / "sign.png").words
    ]
    (tmp_path / "poly_gt_sign.txt").write_text("\n".join(lines))
    scores = accuracies(tmp_path)
    assert min(scores["rectify"], scores["rectify and enhance"]) > scores["bounding box"]


def test_the_wheel_alone_reads_and_trains(tmp_path, data):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    sign().save(tmp_path / "sign.png")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "from textsr.training.config import CONF; print(CONF)").startswith(str(tmp_path / "site"))
    assert python("-m", "textsr", "read", "sign.png") == "FRESH\nGarden\n"
    python("-m", "textsr", "train", "experiment=finetune_enhancer", f"words=[{data}/words]", "steps=1", "batch_size=2")
    assert list(tmp_path.glob("runs/finetune_enhancer/*/enhancer.safetensors"))
