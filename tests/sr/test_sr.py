import io

import pytest
import torch
from drawn import page_image, sign
from PIL import Image

from textsr.base_module import Optimisation
from textsr.data.augment.jpeg import compress
from textsr.data.batches import PairBatch
from textsr.geometry.crops import resized
from textsr.io.pixels import to_tensor
from textsr.layers import resample_by_matrices
from textsr.recognition.crnn import Crnn
from textsr.sr import PictureModule
from textsr.sr.interpreter import RecurrentPositions
from textsr.sr.loss import Loss
from textsr.sr.module import EnhancerModule
from textsr.sr.network import FastEnhancer
from textsr.sr.prior import committed
from textsr.sr.tatt import Rectifier, RowScan, Tatt, _before_shuffle
from textsr.weights import start
from textsr.weights.store import store


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_parameter_counts_are_the_papers_less_the_unused_ones():
    network = Tatt()
    assert [count(part) for part in (network.stem, network.blocks[0], network.rectifier)] == [
        20_801,
        124_160,
        1_855_048,
    ]
    assert (count(network), count(Crnn())) == (7_570_638, 8_331_301)
    assert Crnn()(torch.rand(2, 3, 32, 128)).shape == (2, 26, 37)


def test_positions_scan_the_width_and_are_kept_only_for_inference():
    positions = RecurrentPositions()
    positions()[0, :, :8, 10].sum().backward()  # rows 0 to 7 hold the left-to-right pass
    assert positions.table.grad.any(1).tolist() == [True] * 11 + [False] * 53
    assert positions.eval()() is positions()
    before = positions()
    positions.load_state_dict(RecurrentPositions().state_dict())
    assert not torch.equal(positions(), before)


@pytest.mark.parametrize("width", [64, 104])
def test_tatt_infers_at_any_width_whatever_the_batch(width):
    network = Tatt().eval()
    crops, prior = network.channels(torch.rand(3, 3, 16, width)), torch.rand(3, 26 * width // 64, 37).softmax(-1)
    together = network(crops, prior)
    assert together.shape == (3, 4, 32, 2 * width)
    torch.testing.assert_close(together[2:], network(crops[2:], prior[2:]), atol=1e-5, rtol=0)


def test_tatts_head_before_the_shuffle_equals_it_after():
    network, features = Tatt(), torch.randn(2, 256, 5, 7)
    shuffle = torch.nn.PixelShuffle(2)
    torch.testing.assert_close(shuffle(_before_shuffle(network.head, features)), network.head(shuffle(features)))


def test_a_row_scan_keeps_to_its_row():
    features = torch.randn(2, 64, 3, 5, requires_grad=True)
    RowScan(64)(features)[1, :, 2, 0].sum().backward()
    assert features.grad.any(1).nonzero().tolist() == [[1, 2, column] for column in range(5)]


def test_the_rectifier_starts_as_the_identity():
    torch.testing.assert_close(Rectifier()(crops := torch.rand(2, 4, 16, 64)), crops, atol=1e-4, rtol=0)


def test_both_halves_of_a_pair_are_deformed_alike():
    high = torch.nn.functional.interpolate(torch.rand(8, 3, 4, 16), (32, 128), mode="bicubic")
    deform, halve = Loss().deformation(high), torch.nn.AvgPool2d(2)
    assert (deform(halve(high)) - halve(deform(high))).abs().mean() < 0.02 < (deform(high) - high).abs().mean()


def gradients(architecture, alpha, beta):
    torch.manual_seed(0)
    recognizer = start.stored_recognizer("fast")
    network = architecture(recognizer.alphabet)
    torch.nn.init.normal_(network.head.weight, std=0.01)
    module = EnhancerModule(network, recognizer, Loss(alpha, beta), Optimisation(), student=True).train()
    batch = PairBatch(torch.rand(2, 3, 16, 64), torch.rand(2, 3, 32, 128), ["", ""])
    module.loss.total(module.loss_terms(batch)).backward()
    assert all((parameter.grad is not None) == parameter.requires_grad for parameter in module.parameters())
    return [torch.cat([p.grad.flatten() for p in part.parameters()]) for part in (module.network, module.student)]


@pytest.mark.parametrize("architecture", [FastEnhancer, Tatt])
def test_alpha_moves_the_student_and_beta_the_enhancer(architecture):
    (network, student), with_alpha, with_beta = (
        gradients(architecture, *weights) for weights in ((0, 0), (1, 0), (0, 1))
    )
    assert student.any(), "the prior is not detached, so the pixel loss reaches the student"
    assert torch.allclose(with_alpha[0], network, atol=1e-7)
    assert not torch.allclose(with_alpha[1], student, atol=1e-6)
    assert not torch.allclose(with_beta[0], network, atol=1e-6)


@pytest.mark.parametrize(
    ("size", "mode", "antialias"),
    [((24, 80), "bicubic", False), ((5, 17), "bicubic", True), ((8, 27), "area", False), ((30, 50), "bilinear", False)],
)
def test_the_gpu_way_of_resampling_equals_torchs(size, mode, antialias):
    images = torch.rand(2, 3, 12, 40)
    wanted = torch.nn.functional.interpolate(images, size, mode=mode, antialias=antialias)
    torch.testing.assert_close(resample_by_matrices(images, size, mode, antialias), wanted, atol=1e-5, rtol=0)


def test_strokes_tell_one_wrong_letter_from_a_change_of_light():
    def crop(text):
        return resized(page_image([(6, 0, text)], (128, 32), 26)[0], 128, 32)[None] / 255

    recognizer, target = start.stored_recognizer("fast").eval(), crop("Liberia")
    same, dimmed, wrong = (
        Loss().stroke_distance(recognizer, made, target) for made in (target, 0.8 * target, crop("Liberla"))
    )
    assert same == 0
    assert wrong > 3 * dimmed


def test_a_crnn_also_gives_a_loss_on_strokes():
    made = torch.rand(2, 3, 32, 128, requires_grad=True)
    Loss().stroke_distance(Crnn().eval(), made, torch.rand_like(made)).backward()
    assert made.grad.any()


@pytest.mark.parametrize("quality", [20, 55, 90])
def test_compression_on_the_device_is_libjpegs(quality):
    image = sign().resize((203, 131))
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    clean, wanted = to_tensor(image) / 255, to_tensor(Image.open(file)) / 255
    made = compress(clean[None], torch.tensor([float(quality)]))[0]
    assert (made - wanted).square().mean() < 0.15 * (clean - wanted).square().mean() + 255**-2  # it rounds in between


def test_an_enhancer_gains_a_picture_network_and_loses_nothing(tmp_path):
    (stored := FastEnhancer()).abilities = {"cautious": True}
    store(stored, tmp_path)
    extended = start.enhancer("whole", str(tmp_path))
    assert torch.equal(extended.coarse.conv.weight, stored.coarse.conv.weight.half().float())
    assert extended.abilities == stored.abilities
    store(extended, tmp_path)
    assert start.enhancer("fast", str(tmp_path)).restores_pictures


@pytest.mark.parametrize("kind", [EnhancerModule, PictureModule])
def test_the_two_networks_train_apart(kind):
    network = kind(start.enhancer("whole", "fast"), start.stored_recognizer("fast")).network
    trained = {name.startswith("general.") for name, weights in network.named_parameters() if weights.requires_grad}
    assert trained == {kind is PictureModule}


def test_a_committed_prior_holds_only_what_was_read():
    prior = torch.tensor([[[0.1, 0.3, 0.6], [0.0, 0.0, 1.0]]])
    assert torch.allclose(committed(prior, ["i"], "il")[0, 0], torch.tensor([0.1, 0.9, 0.0]))
    assert torch.allclose(committed(prior, [""], "il").sum(2), torch.ones(1, 2))
