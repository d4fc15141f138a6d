import numpy as np
import pytest
import torch
from drawn import arc_outline, page_image
from PIL import Image
from scipy.interpolate import RBFInterpolator

import textsr
from textsr.geometry import outline
from textsr.geometry.crops import cut_out, cut_outs
from textsr.geometry.spline import flatten, sampling_grid, unflatten, widen


@pytest.mark.parametrize(("degrees", "points"), [(90, 7), (200, 7), (300, 10), (40, 2)])
@pytest.mark.parametrize("aspect", [1, 6])
def test_spline_matches_scipy_on_curved_outlines(degrees, points, aspect):
    shape = arc_outline(degrees, points=points) + np.random.default_rng(0).normal(0, 2, (2 * points, 2))
    along = np.linspace(-1, 1, points)
    fixed = [(x, -1) for x in along] + [(x, 1) for x in along[::-1]]
    pixels = [((2 * j + 1) / 40 - 1, (2 * i + 1) / 8 - 1) for i in range(8) for j in range(40)]
    fixed, pixels = (np.divide(places, (1, aspect)) for places in (fixed, pixels))
    expected = RBFInterpolator(fixed, shape, kernel="thin_plate_spline")(pixels).reshape(8, 40, 2)
    np.testing.assert_allclose(sampling_grid(torch.from_numpy(shape), 8, 40, aspect), expected, atol=0.05)  # pixels


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_the_middle_row_follows_a_bend(degrees):
    middle = sampling_grid(torch.from_numpy(arc_outline(degrees, centre=(0, 0))), 1, 99)
    assert (middle.norm(dim=-1) - 100).abs().max() < 0.2 * 30


def test_gradients_reach_outline_and_image():
    image = torch.rand(1, 12, 12, dtype=torch.float64, requires_grad=True)
    shape = torch.from_numpy(arc_outline(160, 3.3, 2.1, (6, 7)))[None].double().requires_grad_()
    assert torch.autograd.gradcheck(lambda i, s: flatten(i, widen(s, 0.1), [(3, 6)])[0], (image, shape))


def test_grid_is_exact_under_autocast():
    shape = torch.from_numpy(arc_outline(120)) * 5
    with torch.autocast("cpu", torch.bfloat16):
        mixed = sampling_grid(shape, 8, 32)
    assert torch.equal(mixed, sampling_grid(shape, 8, 32))


def test_a_box_is_cut_out_pixel_for_pixel():
    image = page_image([(20, 10, "pixel")], (120, 60), 30)[0]
    crop = textsr.rectify(image, [(15, 12), (100, 12), (100, 50), (15, 50)])
    np.testing.assert_allclose(np.asarray(crop), np.asarray(image.crop((15, 12, 100, 50))), atol=1)


def test_large_text_is_averaged_not_aliased():
    stripes = (torch.arange(512) % 2).float().expand(1, 128, 512)
    crop = flatten(stripes, torch.from_numpy(outline.from_box(0.4, 0, 500, 128))[None], [(32, 128)])[0]
    assert (crop - 0.5)[..., 1:-1].abs().max() < 0.05


def test_unflatten_undoes_flatten():
    y, x = torch.meshgrid(torch.arange(320.0), torch.arange(320.0), indexing="ij")
    image, shape = (2 + torch.sin(x / 9) * torch.cos(y / 7))[None], torch.from_numpy(arc_outline(220))
    back = unflatten(flatten(image, shape[None], [(30, 384)])[0], shape, (320, 320))
    assert (back != 0).sum() == pytest.approx(30 * 384, rel=0.1)
    assert (back - image)[back > 0.5].abs().mean() < 0.03


def test_widen_adds_the_same_margin_all_round():
    wide = widen(torch.from_numpy(outline.from_box(10, 10, 110, 30)), 0.25)
    np.testing.assert_allclose(wide, outline.from_box(5, 5, 115, 35), atol=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_outline_does_not_depend_on_winding_first_vertex_or_repeats(seed):
    rng = np.random.default_rng(seed)
    polygon = arc_outline(rng.uniform(60, 200), points=rng.integers(4, 9))
    expected = outline.from_sides(*np.split(polygon, 2))
    for variant in (polygon, polygon[::-1], np.roll(polygon, rng.integers(1, 4), 0), polygon.repeat(2, 0)):
        np.testing.assert_allclose(outline.from_polygon(variant), expected, atol=1e-3)


def test_a_tall_annotation_runs_downwards_unless_it_is_short():
    tall = [(0, 0), (20, 0), (20, 90), (0, 90)]
    assert outline.heading(outline.from_annotation(tall, "HOTEL")) == pytest.approx([0, 1])
    assert outline.heading(outline.from_annotation(tall, "1")) == pytest.approx([1, 0])


@pytest.mark.parametrize(
    "polygon",
    [[], [(0, 0), (5, 5)], [(0, 0), (1, 1), (2, 2), (3, 3)], "box", [(0, 0), (9, 0), (9, np.nan), (0, 9)],
     [(0, 0), (1e7, 0), (1e7, 1e7), (0, 1e7)]],
)  # fmt: skip
def test_bad_polygons_are_refused(polygon):
    with pytest.raises(textsr.InputError, match="polygon"):
        textsr.rectify(np.zeros((20, 20, 3), np.uint8), polygon)


def test_a_batch_of_crops_is_each_crop_alone():
    rng = np.random.default_rng(0)
    images = [Image.fromarray(rng.integers(0, 256, (side, 320, 3), np.uint8)) for side in (320, 90, 400)]
    shapes = [arc_outline(120), outline.from_box(250, 60, 340, 100), outline.from_box(5, 5, 300, 290)]
    places = [(image, shape.astype(np.float32)) for image in images for shape in shapes]
    together = cut_outs(places, 0.1, (32, 96), torch.device("cpu"))
    alone = torch.stack([cut_out(*place, 0.1, (32, 96)) for place in places])
    torch.testing.assert_close(together, alone, atol=1e-3, rtol=0)
