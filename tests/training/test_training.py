import copy
import csv
import json
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest.mock import Mock

import matplotlib
import pytest
import torch
from drawn import sign, word_image
from PIL import ImageFont
from pytorch_lightning import Callback, Trainer
from runs import FEW_WORDS, TEXTSR, fit, fit_apart, job_file, record, role_of, small
from torch.utils._pytree import tree_leaves

import textsr
from textsr.base_module import Optimisation
from textsr.data.scenes import SceneData
from textsr.data.synthetic.fonts import Fonts
from textsr.recognition.module import RecognizerModule
from textsr.training import lightning
from textsr.training.check import experiment_data
from textsr.training.config import CONF, compose_job
from textsr.weights.store import load

EXPERIMENTS = sorted(path.stem for path in (CONF / "experiment").iterdir())


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_every_experiment_trains_and_a_reader_loads_its_folder(tmp_path, data, timm, experiment):
    role = role_of(experiment)
    fit(tmp_path, [*small(experiment, data), "trainer.val_check_interval=2"])
    assert (record(tmp_path, role)["steps"], record(tmp_path, role)["finished"]) == (2, True)
    assert (tmp_path / "samples/step-0000002.png").is_file()
    reader = textsr.Reader(**{role: tmp_path})
    assert reader.read(sign()).size == sign().size
    assert reader.enhance(word_image("any")).width == 2 * word_image("any").width


@pytest.mark.parametrize("experiment", ["recognizer", "spotter", "enhancer"])
def test_a_run_from_nothing_is_reproduced_by_its_saved_config(tmp_path, data, experiment, capsys):
    first = fit(
        tmp_path / "first", [*small(experiment, data), "weights=null", "time=null", f"test=[{data}/{_set(experiment)}]"]
    )
    config = ["--config", str(first / "config.yaml")]
    with pytest.raises(SystemExit, match="holds a run already"):
        lightning.main(["fit", *config])
    before = contents(first)
    lightning.main(["fit", *config, "--trainer.default_root_dir", str(tmp_path / "second")])
    assert contents(first) == before
    states = (load(experiment, tmp_path / name).state_dict() for name in ("first", "second"))
    torch.testing.assert_close(*states, atol=0, rtol=0)

    for stage, sign_of_it in {"validate": "val/", "test": "test/", "predict": "{"}.items():
        capsys.readouterr()
        lightning.main([stage, *config, "--ckpt_path", str(first / "last.ckpt")])
        assert sign_of_it in (out := capsys.readouterr().out)
    assert len([json.loads(line) for line in out.splitlines()]) == 20


def _set(experiment):
    return {"recognizer": "words", "spotter": "scenes", "enhancer": "pairs"}[experiment]


def test_a_killed_run_resumes_and_conflicts_are_refused(tmp_path, data):
    overrides = small("enhancer", data, steps=10_000)
    run = fit_apart(job_file(tmp_path, [*overrides, "+trainer.callbacks.0.init_args.every_minutes=0"]))
    while run.is_alive() and not all((tmp_path / name).exists() for name in ("enhancer.json", "last.ckpt.partial")):
        time.sleep(0.001)
    run.kill()  # in the middle of a save
    run.join()
    assert not record(tmp_path, "enhancer")["finished"]
    done = torch.load(tmp_path / "last.ckpt", weights_only=True)["global_step"]

    resume = [*small("enhancer", data, steps=done + 2), f"resume={tmp_path}/last.ckpt"]
    with pytest.raises(SystemExit, match="the checkpoint has weights='fast'"):
        fit(tmp_path, [*resume, "weights=null"])
    fit(tmp_path, [*resume, "model.init_args.optimisation.weight_decay=0.5"])
    optimiser = torch.load(tmp_path / "last.ckpt", weights_only=True)["optimizer_states"][0]
    assert max(state["step"] for state in optimiser["state"].values()) == done + 2
    assert optimiser["param_groups"][0]["weight_decay"] == 0.5
    assert record(tmp_path, "enhancer")["samples"] == 2 * (done + 2)


def test_a_time_limit_ends_the_run_and_its_schedule(tmp_path, data):
    limits = "time=00:00:00:03", "trainer.log_every_n_steps=1", "+model.init_args.optimisation.warmup_steps=1"
    fit(tmp_path, [*small("enhancer", data, steps=-1), *limits])
    with next(tmp_path.glob("logs/*/metrics.csv")).open() as file:
        rates = [float(row["lr"]) for row in csv.DictReader(file) if row["lr"]]
    assert rates[-1] < 0.6 * max(rates)
    assert [Optimisation(lr=1, warmup_steps=10).rate(*at) for at in ((0, 0), (50, 0.3), (99, 1))] == pytest.approx(
        [0.1, 1, 0]
    )


def test_training_reads_only_the_images_of_its_batch(tmp_path, data, monkeypatch):
    (tmp_path / "labels.tsv").write_text(f"{data}/words/images/0.png\triver\n" * 5000)
    opened = []
    monkeypatch.setattr("textsr.data.stored.load_image", lambda path: opened.append(path) or word_image("river"))
    words = experiment_data(["experiment=finetune_recognizer", f"words=[{tmp_path}]", "batch_size=8", "synthetic=0"])
    assert len(next(words.training_batches(random.Random(0))).texts) <= len(opened) < 50


def test_a_loaded_batch_is_reused_and_varied_afresh(tmp_path, data, monkeypatch):
    steps, original = [], SceneData.on_after_batch_transfer

    def watched(self, batch, index):
        steps.append((batch.photos.sum().item(), (views := original(self, batch, index)).photos.sum().item()))
        return views

    monkeypatch.setattr(SceneData, "on_after_batch_transfer", watched)
    fit(tmp_path, [*small("spotter", data, steps=4), "reuse=4", "+trainer.limit_val_batches=0"])
    assert [len(set(sums)) for sums in zip(*steps, strict=True)] == [1, 4]


@pytest.mark.parametrize("term", ["reading", "strokes"])
def test_a_recognizers_losses_train_an_enhancer(tmp_path, data, term):
    settings = [*small("enhancer", data, steps=1), "+trainer.limit_val_batches=0"]
    runs = [fit(tmp_path / str(weight), [*settings, f"++model.init_args.loss.{term}={weight}"]) for weight in (0, 9)]
    assert not torch.equal(*(load("enhancer", run).head.weight for run in runs))


def test_frozen_parts_keep_their_weights(tmp_path, data):
    key = "+model.init_args.optimisation.frozen"
    settings = [*small("spotter", data), "+trainer.limit_val_batches=0", "lr=0.1"]
    before, after = load("spotter", "fast"), load("spotter", fit(tmp_path, [*settings, f"{key}=[stages.0]"]))
    same = [torch.equal(*(net.stages[stage][0].conv.weight for net in (before, after))) for stage in (0, 1)]
    assert same == [True, False]
    with pytest.raises(SystemExit, match="cannot freeze 'stem'"):
        fit(tmp_path / "other", [*settings, f"{key}=[stem]"])


def test_nothing_to_train_on_is_an_error(tmp_path):
    with pytest.raises(SystemExit, match=r"^error: there is nothing to train on"):
        fit(tmp_path, ["experiment=finetune_recognizer", "synthetic=0"])


@pytest.mark.parametrize("experiment", ["recognizer", "spotter", "enhancer", "tatt"])
def test_a_pickled_copy_of_the_data_gives_the_same_batches(data, experiment):
    """That is what a loader worker gets on macOS and Windows."""
    original = experiment_data(small(experiment, data))
    original.trainer = threading.Lock()
    batches = (next(each.training_batches(random.Random(0))) for each in (original, copy.deepcopy(original)))
    first, second = ([leaf for leaf in tree_leaves(batch) if torch.is_tensor(leaf)] for batch in batches)
    assert first
    torch.testing.assert_close(first, second, atol=0, rtol=0)


@pytest.mark.parametrize("experiment", ["recognizer", "spotter_end_to_end", "tatt_fast"])
def test_mixed_precision_trains_and_validates(tmp_path, data, experiment):
    fit(tmp_path, [*small(experiment, data, steps=1), "trainer=cpu_bf16", "trainer.val_check_interval=1"])
    assert record(tmp_path, role_of(experiment))["finished"]


@pytest.mark.parametrize(("alphabet", "word"), [("0123456789", "2027"), ("абвгдежзиклмнопрст", "мост")])
def test_synthetic_text_keeps_to_any_alphabet(tmp_path, alphabet, word):
    (tmp_path / "words.txt").write_text(word, encoding="utf-8")
    fonts = Path(matplotlib.get_data_path(), "fonts/ttf")
    settings = [f"alphabet='{alphabet}'", f"fonts=['{fonts}']", f"word_list={tmp_path}/words.txt", "synthetic=1"]
    batches = experiment_data(["experiment=finetune_recognizer", *settings]).training_batches(random.Random(0))
    texts = [text for _ in range(3) for text in next(batches).texts]
    assert word in texts
    assert set("".join(texts)) <= set(alphabet)


def test_a_font_that_fails_at_a_small_size_does_not_end_training(monkeypatch):
    monkeypatch.setattr("textsr.data.synthetic.words.Printer", failing := Mock(side_effect=OSError("raster overflow")))
    words = experiment_data(["experiment=finetune_recognizer", "synthetic=1"])
    assert next(words.training_batches(random.Random(0))).texts
    assert failing.called


def test_a_font_that_cannot_be_drawn_is_passed_over(tmp_path, monkeypatch):
    for name in ("DejaVuSans.ttf", "DejaVuSerif.ttf"):
        shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf", name), tmp_path)
    draw = ImageFont.FreeTypeFont.getmask2

    def failing(font, *arguments, **options):
        if "Serif" in font.getname()[0]:
            raise OSError("raster overflow")
        return draw(font, *arguments, **options)

    monkeypatch.setattr(ImageFont.FreeTypeFont, "getmask2", failing)
    fonts, rng = Fonts([tmp_path]), random.Random(0)
    assert all(fonts.pick(rng, "word").set_line("word").getbbox() for _ in range(20))


def test_wandb_logs_offline(tmp_path, data):
    command = [*TEXTSR, "train", *small("enhancer", data), "logger=wandb", "trainer.val_check_interval=2"]
    subprocess.run([*command, f"hydra.run.dir={tmp_path}"], check=True)
    assert list(tmp_path.glob("wandb/offline-run-*/files/media/images/*.png"))
    logged = next(tmp_path.glob("wandb/offline-run-*/*.wandb")).read_bytes()
    assert b"enhancer batch_size=2," in logged
    assert b'"hinted_share":' in logged


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_used_folder_is_left_as_it_is(command, tmp_path, data):
    command("export", "-o", export := tmp_path / "export")
    before = contents(export)
    with pytest.raises(SystemExit, match="holds weights already"):
        fit(tmp_path, [*small("enhancer", data), f"trainer.default_root_dir={export}"])
    assert contents(export) == before


def test_a_misspelled_key_is_refused(tmp_path, data):
    arguments = [*TEXTSR, "train", *small("tatt_fast", data), "+alhpa=5", f"hydra.run.dir={tmp_path}"]
    assert "no setting `alhpa`" in subprocess.run(arguments, capture_output=True, text=True, check=False).stderr


class Stop(Callback):
    def on_train_batch_start(self, trainer, *_):
        if trainer.global_step == 2:
            signal.raise_signal(signal.SIGTERM)


def test_a_stopped_run_saves_whatever_its_callbacks(tmp_path, data):
    own = "trainer.callbacks=[{class_path:test_training.Stop},{class_path:pytorch_lightning.callbacks.ModelCheckpoint}]"
    with pytest.raises(SystemExit, match="143"):
        fit(tmp_path, [*small("enhancer", data, steps=99), own, "trainer.val_check_interval=1"])
    assert (record(tmp_path, "enhancer")["steps"], record(tmp_path / "best", "enhancer")["steps"] < 3) == (3, True)
    assert textsr.Reader(enhancer=tmp_path / "best").enhance(word_image("any"))


def test_a_users_own_learning_rate_stays(data):
    class Mine(RecognizerModule):
        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.123)

    trainer = Trainer(accelerator="cpu", max_steps=1, limit_val_batches=0, logger=False, enable_checkpointing=False)
    trainer.fit(Mine(load("recognizer", "fast"), Optimisation()), experiment_data(small("recognizer", data)))
    assert trainer.optimizers[0].param_groups[0]["lr"] == 0.123


def test_a_sweep_survives_a_failed_job_and_becomes_a_table(command, tmp_path, data):
    sweep = [*TEXTSR, "train", "-m", *small("tatt_fast", data), "alpha=oops,0.1", f"hydra.sweep.dir={tmp_path}"]
    assert subprocess.run(sweep, check=False).returncode == 1
    before = contents(tmp_path)
    assert subprocess.run([*sweep, "beta=7"], check=False).returncode == 1
    assert contents(tmp_path) == before
    (tmp_path / "0/job.yaml").write_text((tmp_path / "0/job.yaml").read_text().replace("max_steps: 2", "max_steps: 5"))
    status, out, _ = command("evaluate", "sweep", tmp_path, data / "pairs", "--json", "--plot", tmp_path / "plot.png")
    rows = {row["alpha"]: row for row in map(json.loads, out.splitlines())}
    assert (status, rows["oops"]["status"], rows[0.1]["status"]) == (0, "failed", "done")
    assert rows[0.1]["textzoom_psnr"] > 10
    assert rows["oops"]["trainer.max_steps"] == "5"
    assert (tmp_path / "plot.png").is_file()


@pytest.mark.parametrize("preset", ["gpu", "ddp", "nodes"])
def test_gpu_presets_compose_without_rescaling(tmp_path, preset):
    plain, scaled = (compose_job(["experiment=tatt", *more], tmp_path) for more in ([], [f"trainer={preset}"]))
    assert (scaled.trainer.accelerator, scaled.trainer.max_steps, scaled.model) == (
        "gpu",
        plain.trainer.max_steps,
        plain.model,
    )


def test_the_how_to_runs(command, tmp_path, monkeypatch):
    """Its commands as written, with two steps in place of minutes."""
    root = Path(__file__).parents[2]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(root / "examples")
    block = re.search(r"```sh\n(.*?)```", (root / "docs/fine-tuning.md").read_text(encoding="utf-8"), re.S)[1]
    for line in block.replace("meters", "accents").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        arguments += (
            ["steps=2", FEW_WORDS]
            if arguments[0] == "train"
            else ["--split=validation"]
            if arguments[0] == "evaluate"
            else []
        )
        if program == "textsr" and arguments[0] != "train":
            assert command(*arguments)[0] == 0
        else:
            subprocess.run([*(TEXTSR if program == "textsr" else [sys.executable]), *arguments], check=True)
    assert load("recognizer", tmp_path / "runs/accents").abilities == load("recognizer", "fast").abilities
    assert load("recognizer", tmp_path / "runs/accents").ranges.keys() == load("recognizer", "fast").ranges.keys()
    assert "ñ" in load("recognizer", tmp_path / "runs/accents").alphabet
    skills = json.loads((tmp_path / "runs/accents/skills.json").read_text())
    assert [skills[skill]["words"] for skill in ("new", "general")] == [12, 20]
    assert min(skills[skill][when] for skill in skills for when in ("before", "after")) > 50
