import numpy as np
import pytest
from drawn import arc_outline, page_image
from PIL import Image, ImageFont

from textsr.geometry.outline import from_box, from_polygon, joined, mirrored, section, signed_area, turn_over
from textsr.inference.candidates import Candidate, select
from textsr.inference.detection import Region
from textsr.recognition.decoding import Piece
from textsr.recognition.score import Score, Setting


@pytest.fixture(params=[False, True], ids=["sign", "print"])
def read_as_outlined(reader, monkeypatch, request):
    """The words of a sign in which the spotter found the parts between these characters."""

    def read(text, spans, degrees=0):
        photo, (box,) = page_image([(90, 230, text)], (500, 500), 40)
        outline, length = from_polygon(box), ImageFont.load_default(40).getlength
        photo, angle = photo.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=(250, 250, 245)), np.radians(degrees)
        outline = (outline - 250) @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]] + 250
        shares = (
            [np.interp(at, range(len(text) + 1), [length(text[:n]) for n in range(len(text) + 1)]) for at in span]
            for span in spans
        )
        found = [Region(section(outline, *np.divide(span, length(text))), 0.99) for span in shares]
        monkeypatch.setattr("textsr.inference.read.detect", lambda *_: found)
        monkeypatch.setattr("textsr.inference.lines.is_plain", lambda _: request.param)
        return reader.read(photo).text.split()

    return read


def test_a_broken_word_is_joined(read_as_outlined):
    assert read_as_outlined("RESTAURANT", [(0, 3), (3, 10)]) == ["RESTAURANT"]


@pytest.mark.parametrize(("text", "cut"), [("CAR PET", 3), ("A WAY", 1), ("RED XQZT", 3), ("AB12 CD34", 4)])
def test_neighbours_stay_apart(read_as_outlined, text, cut):
    assert read_as_outlined(text, [(0, cut), (cut + 1, len(text))]) == text.split()


@pytest.mark.parametrize("degrees", [0, 50, 200])
def test_a_close_up_outlines_a_doubtful_word_afresh(read_as_outlined, monkeypatch, degrees):
    monkeypatch.setattr("textsr.inference.proposals.DOUBTFUL", 1.1)
    assert read_as_outlined("Harbour", [(1, 6)], degrees) == ["Harbour"]


def word(text, confidence, left, right):
    return Candidate(Piece(text, confidence), from_box(left, 0, right, 20), Setting(), confidence, None)


@pytest.mark.parametrize(
    ("proposed", "kept"),
    [
        ([], "Har bor"),
        ([[word("Harbour", 0.2, 0, 70)]], "Har bor"),
        ([[word("Harbour", 0.9, 0, 70)], [word("Harbor", 0.7, 0, 70)]], "Harbour"),
        ([[word("bour", 0.9, 30, 70)], [word("Inn", 0.1, 90, 120)]], "Har bour Inn"),
    ],
)
def test_words_stay_unless_a_proposal_outweighs_all_that_it_overlaps(proposed, kept):
    words = select([word("Har", 0.9, 0, 30), word("bor", 0.4, 30, 70)], proposed)
    assert " ".join(word.piece.text for word in sorted(words, key=lambda word: word.outline[0, 0])) == kept


def test_a_faint_region_counts_against_a_short_word_most(reader):
    texts, faint = ("-", "OK", "Harbour", "a" * 20), Setting(region=0.9, regions=5)
    chances = [Score()(Piece(text, 1), faint) for text in texts]
    assert chances == sorted(set(chances))
    assert chances[-1] == 0.9
    fitted = reader.models.crop_engine().score
    assert fitted(Piece("K", 0.9), faint) < fitted(Piece("K", 0.9), faint._replace(region=0.999))


@pytest.mark.parametrize("cut", [0.25, 0.5, 0.7])
def test_two_sections_join_into_their_outline(cut):
    for outline in (arc_outline(100), turn_over(arc_outline(60))):
        assert np.abs(joined(section(outline, 0, cut), section(outline, cut, 1)) - outline).max() < 2


def test_a_mirrored_outline_starts_at_the_other_top_corner():
    outline = mirrored(from_box(0, 0, 60, 20))
    assert (outline[0].tolist(), outline[6].tolist(), signed_area(outline)) == ([60, 0], [0, 0], -1200)


@pytest.mark.parametrize("spans", [[(0, 4), (3, 4), (5, 9)], [(0, 4), (5, 6), (5, 9)]])
def test_a_letter_that_is_outlined_twice_is_said_once(read_as_outlined, spans):
    assert read_as_outlined("KB47 XM82", spans) == ["KB47", "XM82"]
