import dataclasses
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from drawn import SIGN_WORDS, WORDS, page_image, sign, word_image
from PIL import Image, ImageChops, ImageDraw, ImageFont

import textsr
from benchmarks import hard_cases
from textsr import demo
from textsr.geometry.outline import heading, signed_area
from textsr.inference.detection import detect
from textsr.inference.lines import in_lines


def test_the_demo_sign_is_read(reader):
    assert sorted(reader.read(demo.demo_photo()).text.split()) == sorted(demo.WORDS)


@pytest.mark.parametrize("degrees", [0, 37, 90, 180, 270])
def test_turned_signs_are_read_from_their_start(reader, degrees):
    page = reader.read(sign().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=(250, 250, 245)))
    assert [line.text for line in page.lines] == SIGN_WORDS
    for word in page.words:
        assert signed_area(word.polygon) > 0
        assert heading(word.polygon) @ (np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))) > 0.95
        assert reader.recognize(word.crop).text == word.text


@pytest.mark.parametrize(
    ("size", "placed", "font_size"),
    [
        ((5000, 3000), [(2480, 1490, "Quiet harbour")], 22),
        ((4000, 60), [(100, 8, "Left"), (3700, 8, "Right")], 36),
        ((1800, 700), [(60, 80, "SALE")], 520),
        ((110, 200), [(20, 20, "4")], 130),
    ],
)
def test_any_size_of_photo_and_text(reader, size, placed, font_size):
    assert reader.read(page_image(placed, size, font_size)[0]).text == " ".join(text for *_, text in placed)


def test_a_page_keeps_its_lines_case_and_punctuation(reader):
    lines = ["Dear reader, welcome to the harbour.", "The total comes to $42.50 today!", "Please call before Monday:"]
    image = page_image([(20, 20 + 32 * row, line) for row, line in enumerate(lines)], (520, 140), 22)[0]
    assert reader.read(image).text.split("\n") == lines


@pytest.mark.parametrize(("last_size", "is_print"), [(24, True), (64, False)])
def test_a_few_lines_are_print_only_if_even_in_height(reader, last_size, is_print):
    image = page_image([(20, 20, "fresh bread baked daily"), (20, 60, "open from half past eight")], (640, 220), 24)[0]
    ImageDraw.Draw(image).text((20, 110), "Harbour Food Hall", "black", ImageFont.load_default(last_size))
    shade = Image.linear_gradient("L").resize(image.size).point(lambda value: 255 - value // 2)
    wall = ImageChops.multiply(image, shade.convert("RGB"))  # on plain paper, any text is print
    assert any(region.members for region in in_lines(wall, detect(reader.models.spotter(), wall), 0)) == is_print
    assert reader.read(image).lines[-1].text == "Harbour Food Hall"


def test_monospaced_print_keeps_its_numbers_whole(reader):
    lines = ["I paid $42,500 for a van", "and 7 x 19.95 for oil", "so it is time I sold it"]
    image = Image.new("RGB", (420, 140), "white")
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf"), 24)
    ImageDraw.Draw(image).multiline_text((20, 20), "\n".join(lines), "black", font, spacing=12)
    page = reader.read(image)
    assert page.text.split("\n") == lines
    assert abs(page.words[2].polygon[0, 0] - 20 - font.getlength("I paid ")) < 6


@pytest.mark.parametrize("kind", hard_cases.KINDS)
def test_hard_cases_are_mostly_read(reader, kind):
    fonts = sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("DejaVuSans.ttf"))
    cases = list(islice(hard_cases.drawn_cases(kind, fonts), 10))
    read = [sorted(reader.read(image).text.lower().split()) for image, _ in cases]
    assert sum(found == sorted(map(str.lower, truth)) for found, (_, truth) in zip(read, cases, strict=True)) >= 8


def test_pictures_without_text_have_no_words(reader):
    noise = np.random.default_rng(0).integers(0, 255, (300, 400, 3), np.uint8)
    blobs = Image.fromarray(noise[:12, :16]).resize((400, 300), Image.Resampling.BICUBIC)
    assert [page.words for page in reader.read([Image.new("L", (1, 1)), Image.new("L", (99, 99)), noise, blobs])] == [
        []
    ] * 4


def test_results_outlive_their_file_and_are_plain_data(reader, tmp_path):
    sign().save(path := tmp_path / "sign.png")
    page = pickle.loads(pickle.dumps(reader.read(path)))
    path.unlink()
    assert page.draw().size == page.size == sign().size
    assert page.draw().tobytes() != sign().tobytes()
    described = json.loads(json.dumps(page.to_dict()))
    assert (described["image"], [word["text"] for word in described["words"]]) == (str(path), SIGN_WORDS)
    assert len(reader.detect(sign())) == 2


def test_batch_mates_change_nothing(reader):
    crops = [word_image(text, blur=1.8) for text in (*WORDS, "a", "extraordinarily")]
    for together, crop in zip(reader.recognize(crops), crops, strict=True):
        assert together == pytest.approx(reader.recognize(crop), abs=1e-3)
    assert reader.recognize([]) == reader.read([]) == reader.enhance([]) == []


@pytest.mark.parametrize("repeats", [1, 4])
def test_long_lines_are_not_squeezed(reader, repeats):
    line = " ".join([*WORDS, *WORDS[:6]] * repeats)
    assert len(line) >= 100 * repeats
    assert reader.recognize(word_image(line)).text == line


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turned_crops_are_recognized(reader, degrees):
    assert reader.recognize(word_image("Garden").rotate(degrees, expand=True)).text == "Garden"


def test_a_lexicon_and_a_confidence_limit(reader):
    assert reader.read(sign(), lexicon=["Fresh", "Gardens", "other"], min_confidence=0.1).text == "Fresh"
    assert reader.recognize(word_image("rivet"), lexicon=WORDS).confidence < 0.25
    assert reader.recognize(word_image("rivet"), lexicon=WORDS).text == "river"
    assert reader.read(sign(), min_confidence=1).words == []
    with pytest.raises(textsr.InputError, match="between 0 and 1"):
        reader.read(sign(), min_confidence=50)


def test_a_faint_region_is_kept_if_it_reads_well_but_is_not_an_outline_unread(reader, monkeypatch):
    faint = [dataclasses.replace(word, score=0.82) for word in detect(reader.models.spotter(), sign())]
    monkeypatch.setattr("textsr.reader.detect", lambda *_: faint)
    monkeypatch.setattr("textsr.inference.read.detect", lambda *_: faint)
    assert reader.read(sign()).text == "FRESH\nGarden"
    assert reader.detect(sign()) == []


def test_english_does_not_overrule_a_clear_reading(reader):
    texts = ["HOUSF", "watar", "B4KERY"]
    assert [reading.text for reading in reader.recognize([word_image(text) for text in texts])] == texts


def test_another_engine_reads_and_its_text_stays_text():
    reader = textsr.Reader(recognizer=lambda crops: [('<b>&"x"', 0.9)] * len(crops))
    words = ElementTree.fromstring(reader.read(sign()).to_hocr()).findall(".//*[@class='ocrx_word']")
    assert [word.text for word in words] == ['<b>&"x"'] * 2
    assert reader.enhance(word_image("prior")).width == 2 * word_image("prior").width


def test_iter_read_is_lazy_and_goes_on_after_a_bad_file(reader, tmp_path):
    drawn, errors = [], []

    def sources():
        yield tmp_path / "missing.png"
        while True:
            drawn.append(1)
            yield Image.new("L", (40, 40))

    assert next(reader.iter_read(sources(), on_error=errors.append)).size == (40, 40)
    assert len(drawn) <= 12
    assert "missing.png" in str(errors[0])


def test_one_reader_serves_many_threads():
    reader, crops = textsr.Reader(), [word_image(text) for text in WORDS[:4]]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda crop: (reader.recognize(crop).text, reader.read(sign()).text), crops))
    assert results == [(text, "\n".join(SIGN_WORDS)) for text in WORDS[:4]]


@pytest.mark.parametrize("settings", [{"spotter": "fats"}, {"recognizer": "no/such/run"}, {"device": "gpu7"}])
def test_bad_settings_fail_at_once(settings):
    with pytest.raises(textsr.InputError, match=next(iter(settings.values()))):
        textsr.Reader(**settings)


def test_inference_and_help_import_little():
    program = """
import sys, textsr.cli
assert "torch" not in sys.modules
from textsr.demo import demo_photo
textsr.Reader().restore(demo_photo())
from textsr.data import Instance
from textsr.degradations import Blur
from textsr.geometry import flatten
from textsr.recognition import Recognizer
from textsr.spotting import Spotter
from textsr.sr import FastEnhancer
textsr.register("enhancer", "mine", FastEnhancer)
print(sorted({"pytorch_lightning", "hydra", "albumentations", "wandb", "torchmetrics", "rapidocr"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
