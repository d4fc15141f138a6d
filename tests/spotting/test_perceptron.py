from functools import partial

import pytest
import torch
from drawn import page_image
from torch.nn import functional as F

import textsr
from textsr.base_module import Optimisation
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.records import Instance
from textsr.geometry.outline import from_polygon
from textsr.io.pixels import to_tensor
from textsr.results import Reading
from textsr.spotting import maps
from textsr.spotting.attention import AttentionReader
from textsr.spotting.labels import make_targets
from textsr.spotting.loss import one_hot, paper_region_loss
from textsr.spotting.module import SpotterModule
from textsr.spotting.perceptron import Perceptron
from textsr.weights import start
from textsr.weights.store import store

pytestmark = pytest.mark.usefixtures("timm")
SMALL = "test_resnet"
"""The smallest of timm's ResNets."""
PHOTO, BOXES = page_image([(16, 12, "Harbour")], (160, 64), 32)
SCENE = SceneBatch(to_tensor(PHOTO)[None] / 255, [SceneLabels([Instance(from_polygon(BOXES[0]), "Harbour")], [])])
TARGETS = make_targets(SCENE.scenes, (64, 160))


def test_the_detection_head_has_the_papers_size():
    network = Perceptron()
    parts = network.square, network.wide, network.both, network.merge, network.head
    assert round(sum(parameter.numel() for part in parts for parameter in part.parameters()) / 1e6, 2) == 2.69


def test_later_regions_cover_earlier_ones():
    network = Perceptron(SMALL).eval()
    with torch.no_grad():
        network.head.weight.zero_()
        network.head.bias[:4] = torch.tensor([0.9, 0.5, 0.2, 0.1]).logit()
    chances = network(SCENE.photos)[0][0, :, 0, 0].exp()
    assert chances.tolist() == pytest.approx([0.036, 0.324, 0.36, 0.18, 0.1], abs=1e-5)


def test_dice_is_zero_for_the_truth_and_four_for_its_opposite():
    logits = 40 * one_hot(TARGETS.regions)[:, 1:] - 20
    assert [float(paper_region_loss(x, TARGETS)) for x in (logits, -logits)] == pytest.approx([0, 4], abs=0.02)


@pytest.mark.parametrize("end_to_end", [True, False])
def test_reading_errors_reach_shared_features_always_and_offsets_only_end_to_end(end_to_end):
    module = SpotterModule(Perceptron(SMALL, side_points=4), Optimisation(), end_to_end=end_to_end)
    attempt = module.network.attempt(SCENE.photos, TARGETS)
    offsets = TARGETS.offsets.clone().requires_grad_()
    (module.reading_loss(SCENE, TARGETS, attempt._replace(offsets=offsets)) + 0 * offsets.sum()).backward()
    assert [bool(offsets.grad[:, part].any()) for part in (maps.CORNER_OFFSETS, maps.SIDE_OFFSETS)] == [end_to_end] * 2
    assert module.network.backbone.conv1[0].weight.grad.any()


def test_the_attention_reader_learns_to_read_back():
    reader, features, texts = AttentionReader(16, "abc"), torch.randn(3, 16, 8, 32), ["cab", "a", "bbca"]
    optimiser = torch.optim.Adam(reader.parameters(), 0.02)
    for _ in range(80):
        optimiser.zero_grad()
        reader.loss(features, texts).backward()
        optimiser.step()
    readings = reader.read(features)
    assert [reading.text for reading in readings] == texts
    assert min(reading.confidence for reading in readings) > 0.5


def test_it_reads_with_its_own_head_unless_a_recognizer_is_named(tmp_path, monkeypatch):
    def perfect_maps(self, photos):
        regions, offsets = (F.interpolate(x, scale_factor=1.25) for x in (one_hot(TARGETS.regions), TARGETS.offsets))
        regions, offsets = (F.pad(x, (0, 6, 0, 4), mode="replicate") for x in (regions, offsets))
        return 20 * regions, 1.25 * offsets, torch.zeros(1, 256, *regions.shape[2:])

    store(Perceptron(SMALL, side_points=3), tmp_path)
    monkeypatch.setattr(Perceptron, "forward", perfect_maps)
    monkeypatch.setattr(AttentionReader, "read", lambda *_: [Reading("own", 0.9), Reading("", 0)])
    (word,) = textsr.Reader(spotter=tmp_path).read(PHOTO).words
    assert (word.text, word.polygon.shape, word.crop.width > word.crop.height) == ("own", (6, 2), True)
    assert textsr.Reader(spotter=tmp_path, recognizer="fast").read(PHOTO).text == "Harbour"


def test_a_stored_backbone_name_is_never_an_address():
    with pytest.raises(textsr.InputError, match="has no backbone"):
        Perceptron(backbone="hf-hub:someone/something")


@pytest.mark.parametrize("backbone", ["resnet50", "test_efficientnet", "test_convnext"])
def test_backbones_of_several_families_give_maps_at_stride_four(backbone):
    logits, offsets, features = Perceptron(backbone).eval()(SCENE.photos)
    assert [tuple(x.shape[1:]) for x in (logits, offsets, features)] == [(5, 16, 40), (8, 16, 40), (256, 16, 40)]


def test_a_pretrained_backbone_starts_from_timms_weights(timm, tmp_path, monkeypatch):
    torch.save((published := timm.create_model(SMALL)).state_dict(), tmp_path / "weights.pth")
    from_file = {"pretrained_cfg_overlay": {"file": str(tmp_path / "weights.pth")}}
    monkeypatch.setattr(timm, "create_model", partial(timm.create_model, **from_file))
    network = start.paper_spotter(backbone=SMALL)
    assert torch.equal(network.backbone.conv1[0].weight, published.conv1[0].weight)
