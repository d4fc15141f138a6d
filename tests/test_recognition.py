import copy
import itertools
from collections import defaultdict

import numpy as np
import pytest
import torch
from drawn import word_image

from textsr.io.pixels import to_tensor
from textsr.layers import Mixer, fold_batch_norm
from textsr.muon import orthogonalise
from textsr.recognition.beam import likeliest_texts
from textsr.recognition.ctc import best_path, ctc_loss
from textsr.recognition.decoding import decode, decode_english, decode_words
from textsr.text.alphabet import PRINTABLE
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


@pytest.mark.parametrize(("chance", "english", "text"), [(0.4, False, "cqt"), (0.4, True, "cat"), (0.03, True, "cqt")])
def test_english_settles_close_calls_only(chance, english, text):
    probabilities = np.array([[0, 1, 0, 0, 0], [0, 0, chance, 1 - chance, 0], [0, 0, 0, 0, 1]])
    assert decode(probabilities, "caqt", english).text == text


def unsure_of(written, meant, chance=0.01):
    """Probabilities that say `written`, with a faint chance of `meant` where that differs. A ~ is a blank."""
    steps = np.eye(len(PRINTABLE) + 1)
    rows = [[steps[0 if mark == "~" else PRINTABLE.index(mark) + 1] for mark in text] for text in (written, meant)]
    mixed = 0.8 * np.array(rows[0]) + chance * np.array(rows[1]) + (0.2 - chance) * steps[PRINTABLE.index("7") + 1]
    mixed = np.where([[a == b] for a, b in zip(written, meant, strict=True)], rows[0], mixed)
    return np.insert(mixed, range(len(mixed)), steps[0], 0)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("HAADWARE", "HARDWARE"),
        ("Bardware", "Hardware"),
        ("(hardwaie),", "(hardware),"),
        ("~ardware", "hardware"),
        ("HARDWAR~!", "HARDWARE!"),
        ("Hardwqare", "Hardw~are"),
        ("Chi1dren's", "Children's"),
    ],
)
def test_a_word_too_faint_for_the_beam_is_found_and_keeps_case_and_punctuation(written, meant):
    probabilities = unsure_of(written, meant)
    assert decode(probabilities, PRINTABLE).text == written.replace("~", "")
    assert decode(probabilities, PRINTABLE, True).text == meant.replace("~", "")


def test_a_dictionary_word_that_the_crop_does_not_show_is_not_chosen():
    assert decode(unsure_of("HAADWARE", "HARDWARE", chance=0), PRINTABLE, True).text == "HAADWARE"


@pytest.mark.parametrize("seed", range(20))
def test_english_never_changes_a_clear_reading_or_lowers_its_confidence(seed):
    rng = np.random.default_rng(seed)
    meant = rng.choice(["hardware", "station", "restaurant", "information"])
    written = meant[: (place := rng.integers(len(meant)))] + "q" + meant[place + 1 :]
    chance = rng.uniform(0, 0.099)
    probabilities = (1 - chance) * unsure_of(written, written) + chance * unsure_of(meant, meant)
    assert decode(probabilities, PRINTABLE, True) == (written, pytest.approx(1 - chance))


@pytest.mark.parametrize(
    ("written", "meant", "chance", "read"),
    [
        ("HALF~MARATHON", "HALF MARATHON", 0.1, "HALF MARATHON"),
        ("HALF~MARATHON", "HALF MARATHON", 0.01, "HALFMARATHON"),
        ("XQZ~MARATHON", "XQZ MARATHON", 0.1, "XQZMARATHON"),
        ("CAR~PET", "CAR PET", 0.1, "CARPET"),
        ("HAADWARE STORE", "HARDWARE STORE", 0.01, "HARDWARE STORE"),
        *((text, text, 0, text) for text in ("CAR PET", "St Louis", "any one", "Los Angeles", "Dr Pepper", "A WAY")),
        ("CALI FORN IA", "CALI FORN IA", 0, "CALIFORNIA"),
    ],
)
def test_english_in_a_crop_of_several_words(written, meant, chance, read):
    assert decode_english(unsure_of(written, meant, chance), PRINTABLE).text == read


def test_the_search_among_words_agrees_with_the_loss():
    probabilities = 0.2 * np.random.default_rng(0).dirichlet([1] * 4, 4) + 0.8 * np.eye(4)[[2, 1, 1, 3]]
    found = likeliest_texts(probabilities, "act", 0, "cat".startswith)
    assert set(found) == {"", "c", "ca", "cat"}
    assert ctc_loss(torch.tensor(probabilities).log()[None], ["cat"], "act") == pytest.approx(-np.log(found["cat"]))


def test_doubt_about_case_is_not_doubt_about_the_word():
    assert decode(np.array([[0, 0.55, 0.45]]), "oO") == ("o", pytest.approx(1))


@pytest.mark.parametrize("role", ["recognizer", "spotter"])
def test_folding_batch_norm_changes_nothing(role):
    network, images = load(role, "fast").eval(), torch.rand(2, 3, 32, 96)
    fold_batch_norm(folded := copy.deepcopy(network))
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in folded.modules())
    torch.testing.assert_close(folded(images), network(images), atol=2e-3, rtol=1e-3)


def test_windows_over_a_long_line_match_full_attention():
    mixer, features = Mixer(32, 4, 2), torch.randn(1, 32, 2, 500)
    torch.testing.assert_close(mixer(features), mixer._mix(features, None), atol=5e-3, rtol=0)


@pytest.mark.parametrize("shape", [(32, 96), (96, 32)])
def test_muon_update_is_near_the_svd_polar_factor(shape):
    u, _, v = torch.linalg.svd(matrix := torch.randn(shape), full_matrices=False)
    torch.testing.assert_close(u.T @ orthogonalise(matrix[None])[0] @ v.T, torch.eye(32), atol=0.35, rtol=0)


@pytest.mark.parametrize(
    ("written", "english", "read"),
    [
        ("of?the", True, "of the"),
        ("of?the", False, "ofthe"),
        ("ver!sion", True, "version"),
        ("ver sion", True, "ver sion"),
        ("ofthe", True, "ofthe"),
        ("docs.!org", True, "docs.org"),
        ("x?76", True, "x 76"),
        (" ", True, ""),
    ],
)
def test_english_settles_doubtful_spaces_only(written, english, read):
    alphabet = " .67cdefghinorstvx"
    steps = np.eye(len(alphabet) + 1)
    doubts = {"?": 0.9 * steps[0] + 0.1 * steps[1], "!": 0.4 * steps[0] + 0.6 * steps[1]}
    line = np.array([doubts[mark] if mark in doubts else steps[alphabet.index(mark) + 1] for mark in written])
    assert [piece.reading.text for piece in decode_words(line, alphabet, english)] == read.split()


def test_a_line_is_decoded_word_by_word_with_places():
    path = np.array([1, 0, 2, 2, 0, 1, 1, 0, 3, 0, 2, 1])
    pieces = decode_words(np.eye(4)[path], " ab")
    assert [(piece.reading, 12 * piece.start, 12 * piece.stop) for piece in pieces] == [
        (("a", 1), 2.5, 3.5),
        (("ba", 1), 8.5, 10.5),
    ]
