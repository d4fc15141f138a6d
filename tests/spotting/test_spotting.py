import random

import numpy as np
import pytest
import torch
from drawn import arc_outline, page_image
from PIL import Image, ImageDraw

from textsr.base_module import Optimisation
from textsr.data.augment.views import Stages
from textsr.data.batches import SceneBatch, SceneLabels
from textsr.data.records import Instance
from textsr.data.synthetic.fonts import Fonts
from textsr.data.synthetic.signs import SignWriter
from textsr.data.synthetic.staging import add_sign, backdrop
from textsr.data.synthetic.strings import Strings
from textsr.geometry.outline import from_box, from_polygon
from textsr.io.pixels import to_tensor
from textsr.spotting import maps
from textsr.spotting.labels import make_targets
from textsr.spotting.loss import one_hot, soft_schedule
from textsr.spotting.module import SpotterModule
from textsr.spotting.network import Attempt
from textsr.spotting.shape_transform import decode
from textsr.text.alphabet import PRINTABLE
from textsr.weights import start


def labels(outlines, ignored=()):
    return SceneLabels(*([Instance(outline, "") for outline in some] for some in (outlines, ignored)))


def batch_targets(batch):
    return make_targets(batch.scenes, batch.photos.shape[2:])


def round_trip(outlines, side_points=7):
    targets = make_targets([labels([]), labels(outlines), labels([from_box(0, 0, 400, 90)])], (320, 352))
    assert not targets.regions[0].any()
    return decode(20 * one_hot(targets.regions)[1], targets.offsets[1], side_points)[0]


@pytest.mark.parametrize("side_points", [2, 3, 12])
def test_any_number_of_points_describes_a_straight_word(side_points):
    (found,) = round_trip([from_box(20, 40, 300, 90)], side_points)
    np.testing.assert_allclose(found[:side_points], np.linspace((20, 40), (300, 40), side_points), atol=0.5)


@pytest.mark.parametrize("seed", range(16))
def test_labels_decode_to_their_outline_at_any_bend_and_angle(seed):
    rng = np.random.default_rng(seed)
    angle, height = rng.uniform(0, 2 * np.pi), rng.uniform(18, 45)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)
    shape = arc_outline(40 + 16 * seed, height=height, centre=(0, 0)) @ turn + 160
    (found,) = round_trip([shape])
    assert np.abs(found - shape)[[0, 6, 7, 13]].max() < 0.01
    assert np.hypot(*(found - shape).T).max() < 0.2 * height + 3


def test_close_words_and_a_small_word_inside_a_large_one_stay_apart():
    boxes = [from_box(10, 10, 90, 30), from_box(94, 10, 200, 30), from_box(10, 31, 150, 51)]
    boxes += [from_box(10, 120, 310, 260), from_box(120, 180, 200, 200)]
    np.testing.assert_allclose(
        sorted(o[0].tolist() for o in round_trip(boxes)), sorted(b[0].tolist() for b in boxes), atol=0.1
    )


def test_unknown_and_tiny_text_is_not_taught_as_background():
    weights = make_targets([labels([from_box(8, 8, 60, 13)], [from_box(8, 40, 60, 56)])], (64, 64)).weights[0]
    assert (weights[2, 5], weights[12, 5], weights[7, 5]) == (0, 0, 1)


def test_views_keep_their_outlines_on_the_words():
    stages = torch.zeros(12, 3, 192, 192, dtype=torch.uint8)
    stages[..., 84:104, 70:130] = 255
    views = Stages(stages, [labels([from_box(70, 84, 130, 104)])] * 12).views(128)
    for photo, scene in zip(views.photos, views.scenes, strict=True):
        change = (photo - photo.flatten(1).median(1).values.view(3, 1, 1)).abs().mean(0)
        seen, labelled = (change > change.quantile(0.99) / 2).numpy(), Image.new("1", (128, 128))
        ImageDraw.Draw(labelled).polygon((scene.words[0].polygon - 0.5).round().ravel().tolist(), 1)
        assert (seen & labelled).sum() > 0.85 * (seen | labelled).sum()


def test_signs_are_placed_beside_a_label_of_one_point():
    rng = random.Random(0)
    writer, taken = SignWriter(Strings(PRINTABLE), Fonts(), rng), [Instance(np.ones((1, 2), np.float32), "###")]
    assert sum(len(add_sign(backdrop(400, rng), taken, writer, 0)) for _ in range(30)) > 30


def test_soft_schedule_hands_over():
    assert [soft_schedule(p) for p in (0, 1)] == [(1, 0), pytest.approx((1 / 6, 0.8))]


@pytest.fixture
def scene():
    image, boxes = page_image([(40, 40, "Harbour")], (224, 128), 36)
    return SceneBatch(to_tensor(image)[None] / 255, [SceneLabels([Instance(from_polygon(boxes[0]), "Harbour")], [])])


def spotter_module(end_to_end):
    return SpotterModule(
        start.spotter(), Optimisation(), start.stored_recognizer("fast") if end_to_end else None
    ).train()


@pytest.mark.parametrize("end_to_end", [True, False])
def test_reading_errors_reach_the_offsets_only_end_to_end(scene, end_to_end):
    targets = batch_targets(scene)
    offsets = targets.offsets.clone().requires_grad_()
    (
        spotter_module(end_to_end).reading_loss(scene, targets, Attempt(None, offsets, scene.photos))
        + 0 * offsets.sum()
    ).backward()
    assert [bool(offsets.grad[:, part].any()) for part in (maps.CORNER_OFFSETS, maps.SIDE_OFFSETS)] == [end_to_end] * 2
    assert not offsets.grad[0][:, targets.regions[0] == maps.BACKGROUND].any()


@pytest.mark.parametrize("displacement", [16.0, -16.0])
def test_reading_errors_pull_a_displaced_outline_back(displacement):
    """Over words of several sizes, since one word's loss has dips of its own."""
    texts = "Harbour", "STREET", "market", "40719", "Bakery", "EXIT", "2586", "FIELD"
    drawn = {text: page_image([(40, 40, text)], (224, 128), size) for size, text in enumerate(texts, 29)}
    scene = SceneBatch(
        torch.stack([to_tensor(image) for image, _ in drawn.values()]) / 255,
        [SceneLabels([Instance(from_polygon(boxes[0]), text)], []) for text, (_, boxes) in drawn.items()],
    )
    module, targets = spotter_module(True), batch_targets(scene)
    downwards = torch.tensor([0, 1, 0, 1, 0, -1, 0, 1]).view(1, 8, 1, 1) / maps.OFFSET_UNIT
    shift = torch.tensor(displacement, requires_grad=True)
    optimiser, losses = torch.optim.Adam([shift], 1.2), []
    for _ in range(20):
        optimiser.zero_grad()
        attempt = Attempt(None, targets.offsets + shift * downwards, scene.photos)
        losses.append(module.reading_loss(scene, targets, attempt))
        losses[-1].log().backward()
        optimiser.step()
    # The pull ends where the words read well, since the recognizer forgives a small displacement.
    assert abs(shift.item()) < 0.65 * abs(displacement)
    assert losses[-1] < 0.2 * losses[0]
