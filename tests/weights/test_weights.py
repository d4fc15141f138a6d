import json
import shutil
import zlib

import numpy as np
import onnxruntime
import pytest
import torch
from drawn import word_image

import textsr
from textsr import demo
from textsr.architectures import OURS, architecture
from textsr.sr.prior import narrowed
from textsr.text.alphabet import LATIN, PRINTABLE
from textsr.weights import start
from textsr.weights.store import load, locate, store

RELEASED_LAYOUTS = {
    ("spotter", "fast"): 1297701140,
    ("spotter", "paper"): 3122010797,
    ("recognizer", "fast"): 4141972949,
    ("recognizer", "paper"): 3328192440,
    ("enhancer", "fast"): 582470239,
    ("enhancer", "paper"): 796402382,
}


@pytest.mark.parametrize(("value", "cause"), [(0.0, "zeroed"), (float("nan"), "not finite")])
def test_damaged_weights_are_refused(tmp_path, value, cause):
    network = load("enhancer", "fast")
    with torch.no_grad():
        network.coarse.conv.weight[48:] = value
    store(network, tmp_path)
    with pytest.raises(textsr.InputError, match=cause):
        load("enhancer", tmp_path)


def test_shipped_weights_fit_their_budget():
    assert sum(file.stat().st_size for file in locate("spotter", "fast").parents[1].glob("*/*")) < 25e6


@pytest.mark.parametrize(("role", "name"), [(role, name) for role in OURS for name in OURS[role]])
def test_every_architecture_is_stored_whole(tmp_path, timm, role, name):
    store(network := architecture(role, name)(), tmp_path)
    torch.testing.assert_close(load(role, tmp_path).state_dict(), network.state_dict(), atol=1e-4, rtol=1e-3)


def test_values_beyond_half_precision_survive(tmp_path):
    network = load("spotter", "fast")
    network.lateral[0].norm.running_var[0] = 1e6
    store(network, tmp_path)
    assert load("spotter", tmp_path).lateral[0].norm.running_var[0] == 1e6


@pytest.mark.parametrize(("role", "name"), RELEASED_LAYOUTS)
def test_released_layouts_are_unchanged(timm, role, name):
    """Stored weights need the same names and shapes; checkpoints also need their order, and the same settings."""
    network = architecture(role, name)()
    layout = [(key, tuple(value.shape)) for key, value in network.state_dict().items()], network.settings
    assert zlib.crc32(repr(layout).encode()) == RELEASED_LAYOUTS[role, name]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer textsr"),
        ({"architecture": "os.system"}, "unknown architecture"),
        ({"abilities": {"language": "/etc/words"}}, "unknown language"),
    ],
)
def test_foreign_descriptions_are_refused(tmp_path, change, message):
    description = shutil.copytree(locate("enhancer", "fast").parent, tmp_path / "copy") / "enhancer.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | change))
    with pytest.raises(textsr.InputError, match=message):
        load("enhancer", description.parent)


def test_an_exported_copy_does_exactly_what_the_original_does(reader, command, tmp_path):
    assert command("export", "-o", tmp_path)[0] == 0
    crops = [word_image(text, blur=2.6) for text in ("harbour", "Station Road", "B4KERY")]

    def results(own):
        pages = own.read([demo.demo_photo(), demo.demo_receipt()])
        return [page.to_dict() for page in pages], own.recognize(crops), [crop.tobytes() for crop in own.enhance(crops)]

    assert results(textsr.Reader(tmp_path, tmp_path, tmp_path, device="cpu")) == results(reader)


def test_a_new_alphabet_keeps_what_was_learned(tmp_path):
    store(start.recognizer(weights="fast", alphabet="é9876543210"), tmp_path)
    reader = textsr.Reader(recognizer=tmp_path)
    assert reader.recognize(word_image("40719")).text == "40719"
    assert reader.enhance(word_image("4")).height == 2 * word_image("4").height


def test_crnn_pytorch_weights_are_imported(command, tmp_path):
    state = {}
    for index, (a, b) in enumerate([(1, 64), (64, 128), (128, 256), (256, 256), (256, 512), (512, 512), (512, 512)]):
        layers = {f"conv{index}": torch.nn.Conv2d(a, b, 3 if index < 6 else 2)}
        layers |= {f"batchnorm{index}": torch.nn.BatchNorm2d(b)} if index in (2, 4, 6) else {}
        state |= {f"cnn.{name}.{key}": value for name in layers for key, value in layers[name].state_dict().items()}
    for index, (a, b) in enumerate([(512, 256), (256, 37)]):
        layers = {"rnn": torch.nn.LSTM(a, 256, bidirectional=True), "embedding": torch.nn.Linear(512, b)}
        state |= {
            f"rnn.{index}.{name}.{key}": value for name in layers for key, value in layers[name].state_dict().items()
        }
    old_style = {f"module.{key}": value for key, value in state.items() if "num_batches" not in key}
    torch.save(old_style, tmp_path / "crnn.pth", _use_new_zipfile_serialization=torch.__version__ >= "2.14")
    assert command("import-crnn", tmp_path / "crnn.pth", "-o", tmp_path / "crnn")[0] == 0
    network = load("recognizer", tmp_path / "crnn")
    torch.testing.assert_close(network.second.weight_hh_l0, state["rnn.1.rnn.weight_hh_l0"], atol=1e-4, rtol=0)


def test_onnx_equals_pytorch_at_other_shapes(command, tmp_path):
    from examples.onnx_inference import recognize

    assert command("export", "-o", tmp_path, "--onnx")[0] == 0
    classes = len(LATIN) + 1
    cases = {
        "spotter": [[(1, 3, 160, 224)], [(3, 3, 32, 32)]],
        "recognizer": [[(1, 3, 32, 48)], [(3, 3, 32, 208)]],
        "enhancer": [[(1, 3, 16, 40), (1, 20, classes)], [(3, 3, 16, 128), (3, 64, classes)]],
    }
    for role, shape_lists in cases.items():
        network, session = load(role, "fast").eval(), onnxruntime.InferenceSession(tmp_path / f"{role}.onnx")
        for shapes in shape_lists:
            inputs = [torch.rand(shape) for shape in shapes]
            expected = network(inputs[0], *(narrowed(prior, LATIN, PRINTABLE) for prior in inputs[1:]))
            found = session.run(
                None, {port.name: x.numpy() for port, x in zip(session.get_inputs(), inputs, strict=True)}
            )
            for ours, theirs in zip(expected if role == "spotter" else [expected], found, strict=True):
                np.testing.assert_allclose(theirs, ours.detach(), atol=2e-3, rtol=1e-3)
    assert recognize(tmp_path, word_image("Harbour")) == "Harbour"
    assert "is not empty" in command("export", "-o", tmp_path)[2]
