import random
import unicodedata
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from drawn import page_image
from PIL import Image

from textsr.data.records import Instance, SceneRecord
from textsr.data.synthetic.displays import display
from textsr.data.synthetic.fonts import Fonts
from textsr.data.synthetic.lettering import Lettering
from textsr.data.synthetic.printing import Printer
from textsr.data.synthetic.strings import Strings
from textsr.data.synthetic.words import WordWriter
from textsr.text.alphabet import LATIN, PRINTABLE, UNREADABLE
from textsr.training.check import experiment_data
from textsr.training.cutting import cut_into_words

FONTS = Fonts([Path(matplotlib.get_data_path(), "fonts/ttf")])


@pytest.mark.parametrize("alphabet", [LATIN, PRINTABLE])
def test_made_up_labels_keep_to_the_alphabet_and_cover_it(alphabet):
    writer = WordWriter(Strings(alphabet), FONTS, random.Random(0))
    text = "".join(writer.any().text for _ in range(500))
    assert text == unicodedata.normalize("NFC", text)
    assert set(alphabet) >= set(text) >= set("$.-/:" + (f"é€{UNREADABLE}" if alphabet == LATIN else ""))


@pytest.mark.parametrize("seed", range(25))
def test_every_outline_of_print_and_displays_holds_ink(seed):
    rng, words = random.Random(seed), ["Total", "-3.45", "21st"]
    for ink, outlined in (Printer(FONTS.pick(rng, "a", "DejaVuSans$"), rng).set([words, words]), display(rng)):
        for word in outlined:
            (left, top), (right, bottom) = word.polygon.min(0).astype(int), word.polygon.max(0).astype(int)
            assert 0 <= left < right <= ink.shape[1]
            assert 0.02 < (ink[top:bottom, left:right] > 90).mean() < 0.9


def test_a_sets_omissions_reach_the_loss(data):
    sets = ["words=[]", "pairs=[]", "scenes=[]", f"pages=[{data}/scenes]", "+omitted={scenes:[case]}", "synthetic=0"]
    words = experiment_data(["experiment=recognizer_everyday", "batch_size=4", *sets])
    assert set(words.on_after_batch_transfer(next(words.training_batches(random.Random(0))), 0).omissions) == {
        ("case",)
    }


@pytest.mark.parametrize(("label", "omitted"), [("GREEN TEA 12.50", ()), ("Greentea12.50", ("spaces",))])
def test_a_lines_box_is_cut_into_its_words(reader, tmp_path, label, omitted):
    image, boxes = page_image([(20, 20, "Green"), (110, 20, "tea"), (190, 20, "12.50")], (300, 80), 28)
    image.save(tmp_path / "page.png")
    (left, top), (right, bottom) = np.min(boxes, (0, 1)), np.max(boxes, (0, 1))
    line = Instance(np.array([(left, top), (right, top), (right, bottom), (left, bottom)], "f4"), label)
    page = SceneRecord(tmp_path / "page.png", [line], omitted=omitted)
    words = cut_into_words(page, reader.models.crop_engine().network)
    assert [word.text.lower() for word in words] == ["green", "tea", "12.50"]
    assert np.abs([word.polygon[[0, 6], 0] for word in words] - np.array(boxes)[:, :2, 0]).max() < 5


def test_pressed_lettering_is_legible(reader):
    for seed, text in enumerate(["ABCDEFGH", "JKLMNPRS", "TUVWXYZ", "23456789"]):
        lettering, line = Lettering(random.Random(seed)), Image.new("L", (800, 130), 255)
        for place, character in enumerate(text):
            line.paste(0, (20 + place * (lettering.width + 16), 17), lettering.ink(character))
        assert reader.recognize(line.crop((0, 0, 24 + len(text) * (lettering.width + 16), 130))).text == text
