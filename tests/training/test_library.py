"""The classes in other people's scripts, and other people's networks in ours."""

import copy
import json
import pickle
import random
import re
from importlib import import_module
from pathlib import Path

import pytest
import torch
from drawn import SIGN_WORDS, sign, word_image
from pytorch_lightning import Callback, Trainer
from runs import fit, fit_apart, job_file, small
from torch import nn

import textsr
from textsr import architectures
from textsr.data import PairData, Synthesis, WordData
from textsr.degradations import Contrast
from textsr.recognition import Recognizer, RecognizerModule
from textsr.spotting import SpotterModule
from textsr.sr import EnhancerModule
from textsr.training import Optimisation, SaveRun
from textsr.training.check import experiment_data
from textsr.weights.store import load, store

ROOT = Path(__file__).parents[2]
QUIET = {"accelerator": "cpu", "logger": False, "enable_checkpointing": False, "enable_progress_bar": False}


class Columns(Recognizer):
    def __init__(self, alphabet, gain=1.0):
        super().__init__(alphabet)
        self.gain, self.head = gain, nn.Linear(3 * 32, len(alphabet) + 1)

    def forward(self, crops):
        return self.gain * self.head(crops.flatten(1, 2).mT)


@pytest.fixture(autouse=True)
def _nothing_registered(monkeypatch):
    monkeypatch.setattr(architectures, "_registered", {})


@pytest.mark.parametrize(
    "package", ["", ".data", ".geometry", ".metrics", ".recognition", ".spotting", ".sr", ".training"]
)
def test_every_offered_name_exists(package):
    module = import_module(f"textsr{package}")
    assert [getattr(module, name).__name__ for name in module.__all__] == module.__all__
    assert not hasattr(module, "missing")


def test_the_manuals_scripts_run(tmp_path, data, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("words", "pairs", "scenes"):
        Path(name).symlink_to(data / name)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.S)), made := {})
    assert [made[name].global_step for name in ("trainer", "spotter", "enhancer")] == [2, 3, 3]
    assert [own.read(sign()).text.split() for own in (made["reader"], textsr.Reader(recognizer="tuned"))] == [
        SIGN_WORDS
    ] * 2
    for name, checkpoint in zip(("spotter", "enhancer"), sorted(Path().glob("lightning_logs/**/*.ckpt")), strict=True):
        again = type(made[name]).load_from_checkpoint(checkpoint, "cpu")
        torch.testing.assert_close(again.state_dict(), made[name].cpu().state_dict(), atol=0, rtol=0)
    assert again.loss == made["enhancer"].loss
    with pytest.raises(textsr.InputError, match="not for SpotterModule"):
        SpotterModule.load_from_checkpoint("tuned/last.ckpt")


def test_epochs_go_on_drawing_and_the_rate_falls_by_the_last(data):
    class Watch(Callback):
        def on_train_batch_end(self, trainer, module, _, batch, index):
            steps.append((batch.crops.sum().item(), trainer.optimizers[0].param_groups[0]["lr"]))

    steps, module = (
        [],
        RecognizerModule(Columns("abcdefghilmnoprstuvw"), Optimisation(lr=1, warmup_steps=0, decay_share=1)),
    )
    words = WordData(Synthesis(0), words=str(data / "words"), alphabet=module.network.alphabet, batch_size=6, reuse=2)
    Trainer(max_epochs=2, callbacks=[Watch()], **QUIET).fit(module, words)
    batches, rates = zip(*steps, strict=True)
    assert len(set(batches)) == 6
    assert rates == pytest.approx([1 - step / 6 for step in range(6)])


def test_a_network_object_is_used_and_left_unchanged(reader):
    networks = [load(role, "fast") for role in ("spotter", "recognizer", "enhancer")]
    before = copy.deepcopy([network.state_dict() for network in networks])
    own = textsr.Reader(*networks, device="cpu")
    assert own.restore(sign()).tobytes() == textsr.Reader(device="cpu", int8=False).restore(sign()).tobytes()
    assert pickle.loads(pickle.dumps(own)).read(sign()).text.split() == SIGN_WORDS
    torch.testing.assert_close([network.state_dict() for network in networks], before, atol=0, rtol=0)
    assert all(part.training for network in networks for part in network.modules())
    assert all(parameter.requires_grad for network in networks for parameter in network.parameters())
    assert textsr.Reader(recognizer=Columns("x")).recognize(word_image("river")).text != "river"
    for wrong in (networks[0], nn.Identity()):
        with pytest.raises(textsr.InputError, match="subclass of Enhancer"):
            textsr.Reader(enhancer=wrong)


def test_an_unnamed_network_is_refused_before_it_trains_and_a_named_one_keeps_its_arguments(tmp_path, data):
    network, trainer = (
        Columns("abc", 3.0),
        Trainer(max_steps=1, default_root_dir=tmp_path, callbacks=[SaveRun()], **QUIET),
    )
    with pytest.raises(textsr.InputError, match=r"name it with textsr\.register"):
        trainer.fit(RecognizerModule(network), WordData(alphabet="abc", batch_size=2))
    assert trainer.global_step == 0
    trainer.save_checkpoint(tmp_path / "own.ckpt")
    with pytest.raises(textsr.InputError, match="which network"):
        RecognizerModule.load_from_checkpoint(tmp_path / "own.ckpt")
    again = RecognizerModule.load_from_checkpoint(tmp_path / "own.ckpt", network=Columns("abc", 3.0))
    assert torch.equal(again.network.head.weight.cpu(), network.head.weight)

    textsr.register("recognizer", "columns", Columns)
    store(network, tmp_path)
    assert load("recognizer", tmp_path).gain == 3
    for role, name, message in [("enhancer", "mine", "subclass of Enhancer"), ("recognizer", "fast", "textsr's own")]:
        with pytest.raises(textsr.InputError, match=message):
            textsr.register(role, name, Columns)


def test_an_entry_point_names_a_network_for_training_and_tuning(tmp_path, data, monkeypatch):
    (package := tmp_path / "mine-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[textsr.architectures]\nrecognizer.columns = {__name__}:Columns\n")
    monkeypatch.syspath_prepend(tmp_path)
    own = [*small("recognizer", data, steps=1), "architecture=columns", "+trainer.limit_val_batches=0"]
    first = fit(tmp_path / "first", [*own, "weights=null", "+settings.gain=2.0"])
    assert load("recognizer", fit(tmp_path / "second", [*own, f"weights={first}", "alphabet=eirv"])).gain == 2
    with pytest.raises(SystemExit, match=r"has gain=2\.0"):
        fit(tmp_path / "third", [*own, f"weights={first}", "+settings.gain=5.0"])
    with pytest.raises(SystemExit, match="unexpected keyword argument 'gian'"):
        fit(tmp_path / "fourth", [*own, "weights=null", "+settings.gian=5.0"])


def test_the_example_trains_in_a_script_and_as_a_plugin_in_a_job(command, tmp_path, data, monkeypatch):
    overrides = [*small("tatt_fast", data, steps=1), "architecture=plain", "+settings.width=8"]
    (tmp_path / "sweep").mkdir()
    job = fit_apart(job_file(tmp_path / "sweep/0", overrides), TEXTSR_PLUGINS="examples.own_network")
    job.join()
    assert "TEXTSR_PLUGINS" in command("evaluate", "sweep", tmp_path / "sweep", data / "pairs")[2]

    monkeypatch.setenv("TEXTSR_PLUGINS", "examples.own_network")
    out = command("evaluate", "sweep", tmp_path / "sweep", data / "pairs", "--split=validation", "--panels", "--json")[
        1
    ]
    assert [(row["swept"], row["textzoom_psnr"] > 10) for row in map(json.loads, out.splitlines())] == [
        ("beta", True),
        ("alpha", True),
    ]
    module = EnhancerModule.load_from_checkpoint(tmp_path / "sweep/0/last.ckpt")
    assert (module.network.stem.out_channels, module.student is not None) == (8, True)

    trained = import_module("examples.own_network").train(str(data / "pairs"), str(tmp_path / "run"))
    torch.testing.assert_close(load("enhancer", tmp_path / "run").state_dict(), trained.state_dict(), atol=1e-3, rtol=0)
    assert textsr.Reader(enhancer=trained).enhance(word_image("any")).width == 2 * word_image("any").width


@pytest.mark.parametrize("experiment", ["recognizer", "tatt", "enhancer", "enhancer_pictures"])
def test_training_takes_the_supplements_degradations(data, experiment):
    def white_share(*more):
        torch.manual_seed(0)
        module = experiment_data([*small(experiment, data), "batch_size=32", *more])
        batch = module.on_after_batch_transfer(next(module.training_batches(random.Random(0))), 0)
        crops = [crop for group in batch.words for crop in group.low] if "pictures" in experiment else batch[0]
        return sum(float((crop == 1).float().mean() > 0.4) for crop in crops) / len(crops)

    assert 0.15 < white_share("degradations=[contrast]") - white_share() < 0.75


def test_a_degradation_of_ones_own_spares_the_target(data):
    module = PairData(pairs=[data / "pairs"], batch_size=16, degradations=[Contrast(0, 0)])
    batch = module.on_after_batch_transfer(next(module.training_batches(random.Random(0))), 0)
    assert 0 < sum(not low.any() for low in batch.low) < 16
    assert all(high.any() for high in batch.high)
