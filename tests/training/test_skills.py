import json
from itertools import islice
from types import SimpleNamespace

import torch

from textsr.base_module import Optimisation
from textsr.recognition.module import RecognizerModule
from textsr.training.skills import CompareSkills, made_up_words
from textsr.weights.store import load, store


def test_forgetting_shows_in_the_report(tmp_path, data):
    module = RecognizerModule(load("recognizer", "fast"), Optimisation())
    module.network.head.bias.data[0] = 99  # it now says nothing
    store(module.network, tmp_path)
    trainer = SimpleNamespace(is_global_zero=True, default_root_dir=tmp_path, datamodule=SimpleNamespace(validation=[]))
    CompareSkills(scenes=(data / "scenes",), general=(data / "words",), count=3).on_fit_end(trainer, module)
    assert json.loads((tmp_path / "skills.json").read_text()) == {
        "new": {"words": 2, "before": 100, "after": 0},
        "general": {"words": 3, "before": 100, "after": 0},
    }


def test_the_made_up_words_are_always_the_same():
    def words(seed):
        torch.manual_seed(seed)
        return [(image.tobytes(), text) for image, text in islice(made_up_words(), 10)]

    assert words(1) == words(2)
