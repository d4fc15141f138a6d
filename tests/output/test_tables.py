import csv
import io

import pytest
from drawn import SIGN_WORDS, sign
from ocrmypdf.hocrtransform import HocrParser

from textsr.output.spreadsheet import csv_lines


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "\t1", '=HYPERLINK("a","b")', "-1-1"])
def test_a_formula_stays_text(text):
    assert list(csv.reader(io.StringIO(csv_lines([[text, -1]])))) == [["'" + text, "-1"]]


@pytest.mark.parametrize("text", ["-5.00", "+44", "-1,234.50", "-$3.00", "-.5", "a=b", 'say "so", then'])
def test_numbers_and_other_text_stay_as_they_are(text):
    assert list(csv.reader(io.StringIO(csv_lines([[text]])))) == [[text]]


def test_ocrmypdf_finds_the_words_of_our_hocr(reader, tmp_path):
    (tmp_path / "page.hocr").write_text(reader.read(sign()).to_hocr(), encoding="utf-8")
    assert [word.text for word in HocrParser(tmp_path / "page.hocr").parse().words] == SIGN_WORDS
