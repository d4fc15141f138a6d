"""Prices, codes, accents, other scripts and turned pages, through the public calls."""

import json
import sys
import unicodedata
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from drawn import SIGN_WORDS, page_image, sign, word_image
from PIL import Image, ImageDraw, ImageFont, ImageOps

import textsr
from textsr import demo
from textsr.text.alphabet import UNREADABLE


def printed(*lines, font="DejaVuSans.ttf", size=26):
    face = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", font), size)
    image = Image.new("RGB", (int(max(map(face.getlength, lines))) + 60, 40 * len(lines) + 50), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 25 + 40 * row), line, "black", face)
    return image


@pytest.mark.parametrize(
    "lines",
    [
        ("Refund -12.50", "Balance 0.00", "Fee $3.45 or £5"),
        ("crème brûlée", "Straße", "mañana", "złoty"),
        ("Room 21°C", "Price €1,299.00"),
        ("https://docs.example.net/guide/setup?page=2",),
    ],
)
def test_small_marks_and_accents_survive(reader, lines):
    text = reader.read(printed(*lines)).text
    assert text == unicodedata.normalize("NFC", text) == "\n".join(lines)


def test_numbers_after_leaders_are_kept(reader):
    text = reader.read(printed("Preface" + "." * 30 + "7", "Methods" + "." * 27 + "142")).text
    assert [line.replace(".", " ").split() for line in text.split("\n")] == [["Preface", "7"], ["Methods", "142"]]


def test_another_script_is_marked_in_every_format(reader, command, tmp_path):
    printed("Library", "библиотека", "βιβλιοθήκη").save(path := tmp_path / "sign.png")
    page = reader.read(path)
    assert page.text.split() == ["Library", UNREADABLE, UNREADABLE]
    assert reader.recognize(page.words[1].crop).text == UNREADABLE
    assert json.loads(command("read", path, "--json")[1])["words"][1]["text"] == UNREADABLE
    outputs = (
        command("read", path, "--icdar", tmp_path)[1],
        page.to_hocr(),
        (tmp_path / "res_sign.txt").read_text("utf-8"),
    )
    assert [text.count(UNREADABLE) for text in outputs] == [2, 2, 2]


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_a_turned_receipt_reads_like_an_upright_one(reader, degrees):
    page = reader.read(demo.demo_receipt().rotate(degrees, expand=True))
    assert [line.text for line in page.lines] == [" ".join(line.split()) for line in demo.RECEIPT]
    assert abs((page.angle - degrees + 180) % 360 - 180) < 3
    assert reader.recognize(page.words[0].crop).text == page.words[0].text


@pytest.mark.parametrize("flip", [ImageOps.mirror, ImageOps.flip])
def test_a_mirrored_photo_is_read(reader, flip):
    page = reader.read(flip(sign()))
    assert page.text.split() == SIGN_WORDS
    assert reader.recognize(page.words[1].crop).text == "Garden"


def test_columns_are_blocks(reader):
    left = ["The ferry leaves at nine", "and comes back by noon", "if the wind is not too", "strong for the old boat"]
    right = ["Tickets are sold on the", "quay next to the small", "house with a green door", "from March to late June"]
    placed = [(x, 20 + 28 * row, line) for x, lines in ((20, left), (300, right)) for row, line in enumerate(lines)]
    page = reader.read(page_image(placed, (580, 160), 20)[0].rotate(1.5, Image.Resampling.BICUBIC, fillcolor="white"))
    assert [block.text for block in page.blocks] == ["\n".join(left), "\n".join(right)]
    assert {word["block"] for word in page.to_dict()["words"]} == {0, 1}


def test_a_region_is_read_alone_and_boxes_stay_in_the_photos_pixels(reader):
    whole, part = reader.read(sign()), reader.read(sign(), region=(50, 115, 9000, 230))
    assert (part.text, part.size) == ("Garden", sign().size)
    assert np.abs(np.subtract(part.words[0].box, whole.lines[1].box)).max() < 8
    assert reader.read(sign(), region=(500, 0, 600, 100)).words == []
    for bad in ((1, 2, 3), (50, 50, 20, 80), "0,0,9,9", (0, 0, np.nan, 9)):
        with pytest.raises(textsr.InputError, match="region"):
            reader.read(sign(), region=bad)


@pytest.mark.parametrize("lines", [("OPEN DAILY",), ("OPEN", "DAILY")])
def test_a_lexicon_matches_phrases_and_invents_nothing(reader, lines):
    photo = printed(*lines, size=34)
    assert reader.read(photo, lexicon=["Open Daily", "Opel", "Dairy"]).text.split() == ["Open", "Daily"]
    assert reader.read(photo, lexicon=["Opel", "Dairy"]).words == []


def test_a_pattern_finds_its_matches_across_spaces(reader, command, tmp_path):
    printed("Parked here:", "KD 4821", "since 1999", size=32).save(path := tmp_path / "note.png")
    assert reader.read(path, pattern="[A-Z]{2}[0-9]{3,5}").text == "KD4821"
    assert (
        command("read", path, "--pattern", r"\d{4}", "--region", "0,105,400,170", "--language", "none")[1] == "1999\n"
    )
    assert reader.recognize(word_image("1O5"), pattern=r"\d+").text == "105"
    assert reader.recognize(word_image("river"), pattern=r"\d{9}").confidence < 0.01


def test_pattern_and_lexicon_only_filter_another_engine():
    reader = textsr.Reader(recognizer=lambda crops: [("AB 123", 0.8)] * len(crops))
    assert reader.recognize(sign(), pattern=r"[A-Z]+\d+") == ("AB123", pytest.approx(0.8))
    assert reader.recognize(sign(), pattern=r"\d+") == ("", 0)
    assert reader.read(sign(), lexicon=["AB124"]).words == []


@pytest.mark.parametrize("answer", [(None, 0.5), ("word", 96), ("word", float("nan")), "ab", None, ("word", "0.5")])
def test_another_engines_answers_are_checked(answer):
    with pytest.raises(textsr.InputError, match="the recognizer must give"):
        textsr.Reader(recognizer=lambda crops: [answer] * len(crops)).read(sign())


def test_ppocr_reads_our_outlines_and_is_optional(monkeypatch):
    assert (
        textsr.Reader(recognizer="ppocr").read(sign().rotate(37, expand=True, fillcolor="white")).text.split()
        == SIGN_WORDS
    )
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(textsr.InputError, match="`peer` extra"):
        textsr.Reader(recognizer="ppocr")


@pytest.mark.parametrize(("font", "rows"), [("DejaVuSans.ttf", 2), ("DejaVuSerif.ttf", 3)])
def test_a_dropped_capital_is_part_of_its_word(reader, font, rows):
    lines = ["arly boats leave the quay at six", "and return with fish by noon", "unless the wind is strong"]
    image = ImageOps.expand(printed(*lines, font=font), (100, 0, 0, 0), "white")
    face = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", font), 52 * rows - 22)
    ImageDraw.Draw(image).text((128, 9 + 40 * rows), "E", "black", face, anchor="rs")
    assert reader.read(image).text == "E" + "\n".join(lines)


@pytest.mark.parametrize("text", ["HARBOUR", "EXIT", "4817"])
@pytest.mark.parametrize("size", [24, 56])
def test_a_picture_with_no_margin_is_read(reader, text, size):
    image = printed(text, "", font="DejaVuSans-Bold.ttf", size=size)
    assert reader.read(image.crop(ImageOps.invert(image).getbbox())).text == text


@pytest.mark.parametrize("seed", range(3))
def test_dust_on_a_blank_page_is_no_text(reader, seed):
    image, rng = Image.new("L", (500, 400), 250), np.random.default_rng(seed)
    for x, y, radius in rng.uniform((0, 0, 0.6), (500, 400, 2.4), (25, 3)):
        ImageDraw.Draw(image).circle((x, y), radius, 70)
    assert reader.read(image).text == ""
