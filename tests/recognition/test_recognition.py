import copy
import itertools
from collections import defaultdict

import numpy as np
import pytest
import torch
from drawn import word_image

from textsr.base_module import Optimisation
from textsr.io.pixels import to_tensor
from textsr.layers import NearAttention, fold_batch_norm
from textsr.muon import orthogonalise
from textsr.recognition.alignment import align
from textsr.recognition.beam import likeliest_texts
from textsr.recognition.ctc import best_path, ctc_loss
from textsr.recognition.module import RecognizerModule
from textsr.recognition.network import FastRecognizer
from textsr.weights.store import load


@pytest.mark.parametrize("seed", range(5))
def test_beam_search_and_loss_agree_with_summing_every_path(seed):
    probabilities = 0.9 * np.random.default_rng(seed).dirichlet([1, 1, 1], 4) + 0.1 / 3
    exact = defaultdict(float)
    for path in itertools.product(range(3), repeat=4):
        exact["".join(" ab"[c] for c, _ in itertools.groupby(path) if c)] += probabilities[range(4), path].prod()
    found = likeliest_texts(probabilities, "ab")
    assert next(iter(found)) == max(exact, key=exact.get)
    assert found == pytest.approx({text: exact[text] for text in found}, abs=5e-3), "the beam drops only faint paths"
    assert ctc_loss(torch.tensor(probabilities).log()[None], ["abb"], "ab") == pytest.approx(
        -np.log(exact["abb"]), rel=1e-4
    )


def test_sure_steps_scale_every_text_alike():
    blank, unsure = [0.98, 0.01, 0.01], [0, 0.6, 0.4]
    found = likeliest_texts(np.array([blank, blank, unsure, blank, blank, [0, 1, 0], [0, 1, 0]]), "ab")
    assert found == pytest.approx({"aa": 0.6 * 0.98**4, "ba": 0.4 * 0.98**4})


@pytest.mark.parametrize("role", ["recognizer", "spotter"])
def test_bfloat16_agrees_with_floats(role):
    network, images = load(role, "fast").eval(), to_tensor(word_image("Harbour").resize((128, 32)))[None] / 255
    exact = network(images)[0]
    with torch.autocast("cpu", torch.bfloat16):
        assert (network(images)[0] - exact).norm() < 0.05 * exact.norm()


def test_best_path_merges_repeats_but_not_across_a_blank():
    assert best_path(torch.eye(3)[torch.tensor([[1, 1, 0, 1, 2, 2], [0] * 6])], "ab") == ["aab", ""]


def test_the_search_among_words_agrees_with_the_loss():
    probabilities = 0.2 * np.random.default_rng(0).dirichlet([1] * 4, 4) + 0.8 * np.eye(4)[[2, 1, 1, 3]]
    found = likeliest_texts(
        probabilities, "act", 0, lambda text, more: text + more if "cat".startswith(text + more) else None
    )
    assert set(found) == {"", "c", "ca", "cat"}
    assert ctc_loss(torch.tensor(probabilities).log()[None], ["cat"], "act") == pytest.approx(-np.log(found["cat"]))


@pytest.mark.parametrize(
    ("label", "omitted", "allows"),
    [
        ("AE", ("case",), lambda text: text.lower() == "ae"),
        ("ae", ("spaces",), lambda text: text.replace(" ", "") == "ae"),
        ("ae", ("accents", "punctuation"), lambda text: text.replace("é", "e").replace(".", "") == "ae"),
    ],
)
def test_the_loss_accepts_every_text_that_a_label_allows(label, omitted, allows):
    alphabet, probabilities = "aAeEé .", np.random.default_rng(0).dirichlet([1] * 8, 2)
    paths = itertools.product(range(8), repeat=2)
    texts = {path: "".join(alphabet[c - 1] for c, _ in itertools.groupby(path) if c) for path in paths}
    total = sum(probabilities[range(2), path].prod() for path, text in texts.items() if allows(text))
    loss = ctc_loss(torch.tensor(probabilities).log()[None], [label], alphabet, [omitted])
    assert loss == pytest.approx(-np.log(total), rel=1e-4)


def test_alignment_finds_the_likeliest_path_or_none():
    probabilities = 0.9 * np.eye(3)[[0, 1, 1, 0, 1, 2, 0]] + 0.1 / 3
    assert align(probabilities, [1, 1, 2]).tolist() == [1, 4, 5]
    assert align(probabilities[:2], [1, 1]) is None


def test_shared_accents_are_folded_into_the_stored_network():
    module = RecognizerModule(FastRecognizer("aeáéü"), Optimisation(), share_accents=True).eval()
    torch.nn.init.normal_(module.kinship.head["weight"])
    crops = torch.rand(1, 3, 32, 48)
    torch.testing.assert_close(module.trained_networks()[0](crops), module(crops))
    assert not torch.allclose(module.network(crops), module(crops))


@pytest.mark.parametrize("role", ["recognizer", "spotter"])
def test_folding_batch_norm_changes_nothing(role):
    network, images = load(role, "fast").eval(), torch.rand(2, 3, 32, 96)
    fold_batch_norm(folded := copy.deepcopy(network))
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in folded.modules())
    torch.testing.assert_close(folded(images), network(images), atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize(("columns", "memory_rows"), [(5, 3), (16, 3), (17, 3), (61, 3), (61, 1)])
def test_attention_in_blocks_equals_torchs_own_with_far_columns_masked(columns, memory_rows):
    ours, theirs = NearAttention(32, 4, reach=8), torch.nn.MultiheadAttention(32, 4, batch_first=True)
    theirs.out_proj = ours.out
    theirs.in_proj_weight.data = torch.cat([ours.query.weight, ours.key_value.weight]).data
    theirs.in_proj_bias.data = torch.cat([ours.query.bias, ours.key_value.bias]).data
    cells, memory = torch.randn(1, 3, columns, 32), torch.randn(1, memory_rows, columns, 32)
    apart = (torch.arange(3 * columns)[:, None] % columns - torch.arange(memory_rows * columns) % columns).abs()
    mask = torch.where(apart > 8, -torch.inf, -ours.slopes[0] * apart)
    wanted = theirs(cells.flatten(1, 2), memory.flatten(1, 2), memory.flatten(1, 2), attn_mask=mask)[0]
    torch.testing.assert_close(ours(cells, memory).flatten(1, 2), wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize("shape", [(32, 96), (96, 32)])
def test_muon_update_is_near_the_svd_polar_factor(shape):
    u, _, v = torch.linalg.svd(matrix := torch.randn(shape), full_matrices=False)
    torch.testing.assert_close(u.T @ orthogonalise(matrix[None])[0] @ v.T, torch.eye(32), atol=0.35, rtol=0)
