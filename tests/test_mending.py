import numpy as np
import pytest
from drawn import arc_outline, page_image
from PIL import Image, ImageFont

from textsr.geometry.outline import from_polygon, joined, section, turn_over
from textsr.inference.detection import Detection
from textsr.inference.mending import mend
from textsr.inference.words import Candidate, flatten_words, read_as_outlined
from textsr.results import Reading


def outlined(reader, text, spans, degrees=0):
    """A sign, and the parts of it between these characters, as read."""
    photo, (box,) = page_image([(90, 230, text)], (500, 500), 40)
    outline, length = from_polygon(box), ImageFont.load_default(40).getlength
    if degrees:
        photo, angle = photo.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=(250, 250, 245)), np.radians(degrees)
        outline = (outline - 250) @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]] + 250
    parts = [section(outline, *(length(text[:place]) / length(text) for place in span)) for span in spans]
    words = flatten_words(photo, [Detection(part, 0.99, 1) for part in parts])
    read_as_outlined(reader.models.crop_reader(), words)
    return photo, words


def mended(reader, *photos):
    results = mend(reader.models.spotter(), reader.models.crop_reader(), photos)
    return [[word.reading.text for word in words] for words in results]


def test_a_broken_word_is_joined(reader):
    assert mended(reader, outlined(reader, "RESTAURANT", [(0, 3), (3, 10)])) == [["RESTAURANT"]]


@pytest.mark.parametrize(("text", "cut"), [("CAR PET", 3), ("A WAY", 1), ("RED XQZT", 3), ("AB12 CD34", 4)])
def test_neighbours_stay_apart(reader, text, cut):
    assert mended(reader, outlined(reader, text, [(0, cut), (cut + 1, len(text))])) == [text.split()]


@pytest.mark.parametrize("degrees", [0, 50, 200])
def test_a_close_up_outlines_a_doubtful_word_afresh(reader, degrees):
    photo, (word,) = outlined(reader, "Harbour", [(1, 6)], degrees)
    word.reading = Reading(word.reading.text, 0.4)
    assert mended(reader, (photo, []), (photo, [word]), (photo, [])) == [[], ["Harbour"], []]


def test_a_doubtful_word_stays_if_nothing_reads_better(reader):
    _, (word,) = outlined(reader, "Harbour", [(0, 7)])
    word.reading = Reading("Harbor", 0.4)
    assert mended(reader, (Image.new("RGB", (500, 500), "white"), [word])) == [["Harbor"]]


def test_a_faint_region_counts_against_a_short_word_most():
    chances = [
        Candidate(None, 0.9, None, Reading(text, 1)).chance_of_text() for text in ("-", "OK", "Harbour", "a" * 20)
    ]
    assert chances == sorted(set(chances))
    assert chances[-1] == 0.9


@pytest.mark.parametrize("cut", [0.25, 0.5, 0.7])
def test_two_sections_join_into_their_outline(cut):
    for outline in (arc_outline(100), turn_over(arc_outline(60))):
        assert np.abs(joined(section(outline, 0, cut), section(outline, cut, 1)) - outline).max() < 2
