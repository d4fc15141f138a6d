import io
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from drawn import page_image, sign, word_image
from PIL import Image, ImageCms

import textsr
from textsr.evaluation.judges import load_judge
from textsr.evaluation.restoration import spoil
from textsr.inference import enhance
from textsr.io.pixels import doubled, to_image, to_tensor
from textsr.sr.whole import WholeEnhancer


def error(made, true):
    return np.square(np.asarray(made, float) - np.asarray(true)).mean()


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (64, 16), (33, 90), (1500, 21), (700, 230)])
def test_enhance_doubles_any_size_and_leaves_flat_colour_alone(reader, size):
    enhanced = reader.enhance(Image.new("RGB", size, (200, 90, 40)))
    assert enhanced.size == (2 * size[0], 2 * size[1])
    assert np.abs(np.asarray(enhanced, float) - (200, 90, 40)).mean() < 3


@pytest.mark.parametrize("height", [16, 32])
def test_enhance_is_nearer_the_truth_than_bicubic(reader, height):
    sharp, small = word_image("Harbour", 60).resize((8 * height, 2 * height)), word_image("Harbour", 60, blur=2.5)
    small = small.resize((4 * height, height))
    errors = [
        np.square(np.asarray(made, float) - sharp).mean() for made in (reader.enhance(small), small.resize(sharp.size))
    ]
    assert errors[0] < 0.8 * errors[1]


def test_sharp_text_is_left_as_it_is(reader):
    crop = word_image("Harbour", 60)
    enhanced = reader.enhance(crop)
    assert np.abs(np.asarray(enhanced, float) - crop.resize(enhanced.size)).mean() < 2


def test_restore_changes_words_only_and_leaves_no_seam(reader):
    sharp, boxes = page_image([(60, 50, "Harbour")], (400, 200), 40)
    small = sharp.resize((100, 50)).resize((200, 100))
    restored, plain = (np.asarray(image, float) for image in (reader.restore(small), small.resize(sharp.size)))
    (left, top), _, (right, bottom), _ = boxes[0]
    change = np.abs(restored - plain)
    change[top - 2 : bottom + 2, left - 2 : right + 2] = 0
    assert change.max() <= 8
    assert np.square(restored - sharp).mean() < 0.9 * np.square(plain - sharp).mean()


def test_an_outside_judge_reads_more_of_what_was_enhanced(reader):
    words = [
        "Harbour",
        "Bakery",
        "Market",
        "Street",
        "Coffee",
        "Garden",
        "Station",
        "Museum",
        "Library",
        "Theatre",
        "Bridge",
        "Island",
        "48213",
        "90675",
    ]
    rng, judge = random.Random(0), load_judge("ppocr")
    crops = [word_image(word, 60, blur=blur).resize((128, 32)) for blur in (4, 5) for word in words]
    small = [spoil(crop, rng) for crop in crops]
    before, after = (np.equal(judge(made), 2 * words) for made in ([*map(doubled, small)], reader.enhance(small)))
    assert after.sum() >= before.sum() + 2
    assert (before & ~after).sum() <= 1


@pytest.mark.parametrize("method", ["enhance", "restore"])
def test_the_whole_enhancer_mends_a_tall_word_that_the_word_network_cannot(reader, method):
    sharp = page_image([(40, 40, "Harbour")], (560, 200), 120)[0]
    small = spoil(sharp, random.Random(0))
    words_only, whole = (getattr(own, method)(small) for own in (reader, textsr.Reader(enhancer="whole")))
    assert error(whole, sharp) < 0.7 * error(words_only, sharp)


def test_the_whole_enhancer_leaves_a_small_word_to_the_word_network(reader):
    small = word_image("Harbour", 60, blur=2.5).resize((64, 16))
    assert textsr.Reader(enhancer="whole").enhance(small) == reader.enhance(small)


def test_tiles_leave_no_trace(monkeypatch):
    torch.nn.init.normal_((network := WholeEnhancer()).general.head.weight, std=0.05)
    small, enhancement = spoil(sign(), random.Random(0)), textsr.Reader(enhancer=network).models.enhancer()
    whole = to_image(enhancement.network.picture(to_tensor(small)[None] / 255)[0])
    assert error(whole, doubled(small)) > 25
    monkeypatch.setattr(enhance, "_TILE", 96)
    assert np.abs(np.asarray(enhancement.picture(small), float) - whole).max() <= 2


def test_detail_is_added_alike_in_one_piece_and_in_many(monkeypatch):
    detail, images = 0.1 * torch.randn(3, 8, 20), [Image.new("RGB", (130, 70), "grey") for _ in range(2)]
    enhance.add(images[0], detail, (10, 5, 121, 66))
    monkeypatch.setattr(enhance, "_TILE", 16)
    enhance.add(images[1], detail, (10, 5, 121, 66))
    wanted = torch.nn.functional.interpolate(detail[None], (61, 111), mode="bicubic", antialias=True)[0]
    for image in images:
        assert (to_tensor(image)[:, 5:66, 10:121] - 128.0 - 255 * wanted).abs().max() < 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_memory_grows_slowly_enough_for_24_megapixels_in_2_gigabytes():
    program = """
import re, pathlib, textsr
from PIL import Image
reader = textsr.Reader()
for size in (1200, 1000), (2400, 1500):
    reader.enhance(Image.new("RGB", size, "teal"))
    print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""
    small, large = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert small + (large - small) * (24 - 1.2) / 2.4 < 2 * 1024**2


@pytest.mark.parametrize("method", ["enhance", "restore"])
@pytest.mark.parametrize(
    ("mode", "kept"), [("L", "L"), ("1", "L"), ("LA", "LA"), ("RGBA", "RGBA"), ("P", "RGB"), ("CMYK", "RGB")]
)
def test_the_result_keeps_what_the_input_had(reader, method, mode, kept):
    original = word_image("Harbour", 24).convert(mode)
    if "A" in mode:
        original.putalpha(Image.linear_gradient("L").resize(original.size).point(lambda value: 255 * (value > 40)))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    original.save(file := io.BytesIO(), "TIFF", dpi=(150, 100), icc_profile=profile)
    made = getattr(reader, method)(file.getvalue())
    assert (made.mode, made.info["dpi"]) == (kept, (300, 200))
    assert made.info.get("icc_profile") == (profile if "RGB" in kept else None)
    if "A" in mode:
        assert made.getchannel("A").tobytes() == doubled(original.getchannel("A")).tobytes()


def test_grey_pixels_stay_grey_and_a_broken_profile_is_dropped(reader):
    original = word_image("Harbour", 24, blur=1).convert("L").convert("RGB")
    original.info["icc_profile"] = b"not a profile"
    made = reader.restore(original)
    assert not made.info
    assert not np.ptp(np.asarray(made), axis=2).any()


@pytest.mark.parametrize("name", ["enhance", "restore"])
def test_every_page_is_written_once_with_its_tags_or_beside_bicubic(command, reader, tmp_path, name):
    pages = [word_image(text, 24).convert("L") for text in ("one", "second")]
    pages[0].save(file := tmp_path / "scan.tif", save_all=True, append_images=pages[1:], dpi=(100, 100))
    with pytest.raises(textsr.InputError, match="2 pages"):
        getattr(reader, name)(file)
    for _ in range(2):
        for more in (), ("--compare",):
            assert command(name, file, "-o", tmp_path / "out", "--skip-existing", *more)[0] == 0
    assert len(list((tmp_path / "out").iterdir())) == 4
    for page, stem in zip(pages, ("scan", "scan-page2"), strict=True):
        made, both = (Image.open(tmp_path / "out" / f"{stem}{ending}.png") for ending in ("", "-compare"))
        assert (made.mode, round(made.info["dpi"][0])) == ("L", 200)
        assert both.crop((0, 0, *made.size)).tobytes() == doubled(page).tobytes()
        assert both.crop((both.width - made.width, 0, *both.size)).tobytes() == made.tobytes()
