"""A reader as a guest in other people's programs."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet
import pytest
from drawn import sign

import textsr

TEXT = "FRESH\nGarden"
ROOT = Path(__file__).parents[1]


def run(script, *arguments, **variables):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "tests")))} | variables
    subprocess.run([sys.executable, "-c", script, *arguments], env=environment, check=True, timeout=300)


def test_a_used_reader_and_its_results_can_be_pickled(reader, command, tmp_path, monkeypatch):
    page = pickle.loads(pickle.dumps(reader.read(sign())))
    assert (page.text, page.words[0].crop.mode) == (TEXT, "RGB")
    monkeypatch.chdir(tmp_path)
    command("export", "-o", "mine")
    content = pickle.dumps(textsr.Reader(recognizer="mine"))
    monkeypatch.chdir(ROOT)
    assert pickle.loads(content).read(sign()).text == TEXT
    assert len(pickle.dumps(reader)) < 1000


WORKERS = """
import multiprocessing, os, random, warnings
import joblib, numpy, torch, textsr
from drawn import sign
from PIL import Image

def state():
    seeds = torch.get_rng_state().tolist(), random.getstate(), numpy.random.get_state()[1].tolist()
    return seeds, torch.get_num_threads(), torch.is_grad_enabled(), dict(os.environ), Image.MAX_IMAGE_PIXELS

def text(_):
    return reader.read(photo).text

photo, reader = sign().resize((1260, 690)), textsr.Reader()
before, expected = state(), [text(0)] * 2
assert [page.text for page in reader.read([photo] * 2)] == expected == ["FRESH\\nGarden"] * 2
reader.restore(photo)
assert state() == before
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(text, range(2)) == expected
    assert [page.text for page in pool.apply(reader.read, ([photo] * 2,))] == expected
assert list(torch.utils.data.DataLoader(range(2), None, num_workers=1, collate_fn=text)) == expected
assert [page.text for page in joblib.Parallel(2)([joblib.delayed(reader.read)(photo)])] == expected[:1]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_used_reader_changes_nothing_and_works_in_workers():
    run(WORKERS, OMP_NUM_THREADS="2")


def test_no_page_waits_for_the_next_photo(reader):
    seen = []

    def camera():
        for count in range(2):
            assert len(seen) == count
            yield sign()
        raise RuntimeError("unplugged")

    with pytest.raises(RuntimeError, match="unplugged"):
        seen.extend(page.text for page in reader.iter_read(camera()))
    assert seen == [TEXT] * 2


ON_RAY = """
import os, signal, sys
from pathlib import Path
from examples.ray_parquet import ReadPages, ray, to_parquet

folder = Path(sys.argv[1])

class KilledOnce(ReadPages):
    def __call__(self, batch):
        try:
            (folder / "killed").touch(exist_ok=False)
        except FileExistsError:
            return super().__call__(batch)
        os.kill(os.getpid(), signal.SIGKILL)

ray.init("local", num_cpus=3, include_dashboard=False, object_store_memory=100 * 2**20, _node_ip_address="127.0.0.1")
to_parquet(folder / "in", folder / "out", 2, KilledOnce)
"""


def test_ray_reads_a_folder_into_parquet_though_a_worker_is_killed(tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(5):
        sign().save(tmp_path / f"in/{number}.png")
    (tmp_path / "in/bad.png").write_bytes(b"junk")
    # Without this file, Ray asks the clouds' metadata addresses where it runs, even with its reports off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    run(ON_RAY, tmp_path, RAY_USAGE_STATS_ENABLED="0", HOME=str(tmp_path))
    *good, bad = pyarrow.parquet.read_table(tmp_path / "out").sort_by("path").to_pylist()
    assert (tmp_path / "killed").exists()
    assert [(Path(row["path"]).stem, row["text"], row["error"]) for row in good] == [(n, TEXT, None) for n in "01234"]
    assert len(good[0]["words"][0]["polygon"]) == 14
    assert (bad["text"], "not an image" in bad["error"]) == (None, True)
