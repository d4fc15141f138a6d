import numpy as np
import pytest
from drawn import word_image
from PIL import Image, ImageDraw, ImageFont, ImageOps

from textsr.inference.engines import View
from textsr.inference.read import read_crops
from textsr.text.alphabet import plain


def boxed_arc(text, degrees, radius=110):
    """Text along an arc, in the upright box that another detector would cut."""
    font, ink = ImageFont.load_default(40), Image.new("L", (400, 400))
    for letter, angle in zip(text, np.linspace(degrees / 2, -degrees / 2, len(text)), strict=True):
        layer = Image.new("L", ink.size)
        ImageDraw.Draw(layer).text((200, 200 - radius), letter, 255, font, anchor="mm")
        ink.paste(255, mask=layer.rotate(angle, Image.Resampling.BICUBIC))
    return ImageOps.invert(ImageOps.expand(ink.crop(ink.getbbox()), 3)).convert("RGB")


def test_a_strongly_bent_word_is_flattened_and_read(reader):
    crops, texts = [boxed_arc("RESTAURANT", 170, 75), boxed_arc("CALIFORNIA", 170, 70)], ["RESTAURANT", "CALIFORNIA"]
    once = reader.models.crop_engine().read([View(crop) for crop in crops])
    assert ["".join(piece.text for piece in pieces) for pieces in once] != texts, "one look must fail"
    readings = reader.recognize([crops[0], word_image("river"), crops[1]])
    assert [reading.text.replace(" ", "") for reading in readings] == [texts[0], "river", texts[1]]


def test_bent_text_that_is_spotted_in_pieces_is_read_whole(reader):
    assert plain(reader.recognize(boxed_arc("FRESH BREAD", 170, 90)).text) == "freshbread"


@pytest.mark.parametrize(("degrees", "radius"), [(170, 70), (150, 85), (120, 100)])
def test_a_bent_word_is_read_whole(reader, degrees, radius):
    assert plain(reader.recognize(boxed_arc("UNIVERSITY", degrees, radius)).text) == "university"


def test_clear_crops_need_no_spotter(reader):
    readings = read_crops([word_image("river"), word_image("Stone")], pytest.fail, reader.models.crop_engine(), None)
    assert [reading.text for reading in readings] == ["river", "Stone"]


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 300), (3, 2)])
def test_a_blank_crop_of_any_shape_is_read_as_nothing_sure(reader, size):
    assert reader.recognize(Image.new("RGB", size, "grey")).confidence < 0.25
