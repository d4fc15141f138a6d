import io
import math

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from drawn import SIGN_WORDS, arc_outline, sign
from pdfminer.high_level import extract_text
from PIL import Image

import textsr
from textsr.geometry.outline import from_box
from textsr.io.images import load_photos


def saved(document, **options):
    document.save(file := io.BytesIO(), **options)
    return file.getvalue()


def typeset(commands, size=(300, 120), **font):
    document = pikepdf.new()
    page = document.add_blank_page(page_size=size)
    face = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica", "Encoding": "/WinAnsiEncoding"}
    face = pikepdf.Dictionary(**{key: pikepdf.Name(value) for key, value in face.items()})
    for key, content in font.items():
        face[f"/{key}"] = document.make_stream(content)
    page.add_resource(face, pikepdf.Name.Font, pikepdf.Name.F)
    page.contents_add(commands)
    return saved(document)


def scanned(*images, **entries):
    images[0].save(file := io.BytesIO(), "PDF", resolution=100, save_all=True, append_images=images[1:])
    document = pikepdf.open(file)
    for key, value in entries.items():
        document.pages[0][f"/{key}"] = value
    return saved(document)


def by_both_readers(content):
    """Their words, which must agree. pdfminer does not join turned letters."""
    words = [word for page in pdfium.PdfDocument(content) for word in page.get_textpage().get_text_range().split()]
    assert sorted("".join(extract_text(io.BytesIO(content)).split())) == sorted("".join(words))
    return words


def pictures(content):
    return [page.render(1).to_pil().tobytes() for page in pdfium.PdfDocument(content)]


def assert_in_place(content, page):
    """PDFium's own search finds each word, and its own transform puts it where it was read."""
    sheet = pdfium.PdfDocument(content)[page.number - 1]
    text, to_pixels = sheet.get_textpage(), pdfium.PdfPosConv(sheet, (0, 0, *page.size, 0)).to_bitmap
    for word in page.words:
        start, count = text.search(word.text, match_case=True).get_next()
        boxes = np.array([text.get_charbox(index) for index in range(start, start + count)])
        places = np.array([to_pixels(*corner) for corner in boxes.reshape(-1, 2)])
        assert np.abs(places.mean(0) - word.polygon.mean(0)).max() < 8
        assert np.ptp(places, axis=0).max() == pytest.approx(np.ptp(word.polygon, axis=0).max(), rel=0.15)


@pytest.mark.parametrize(
    ("turn", "entries"), [(0, {}), (90, {"Rotate": 90}), (180, {}), (0, {"Rotate": 270, "CropBox": [20, 10, 290, 160]})]
)
def test_a_scan_keeps_its_looks_and_gains_text_in_place(reader, turn, entries):
    original = scanned(sign().rotate(turn, expand=True), **entries)
    page = reader.read(original)
    content = textsr.searchable_pdf(page)
    assert sorted(by_both_readers(content)) == SIGN_WORDS
    assert pictures(content) == pictures(original)
    assert_in_place(content, page)
    assert sorted(by_both_readers(textsr.searchable_pdf(reader.read(content)))) == SIGN_WORDS


def test_an_image_becomes_a_pdf_with_curved_words_accents_and_any_script():
    exif = Image.Exif()
    exif[0x010F] = "secret camera"
    Image.effect_noise((400, 400), 30).save(file := io.BytesIO(), "JPEG", dpi=(100, 100), exif=exif)
    [(photo, _)] = load_photos(file.getvalue())
    placed = {"côté": arc_outline(100), "(£5)\\": from_box(20, 250, 150, 280), "看板𠮷": from_box(20, 330, 150, 360)}
    lines = [textsr.Line([textsr.Word(text, 1, outline, photo)]) for text, outline in placed.items()]
    content = textsr.searchable_pdf(page := textsr.Page([textsr.Block(lines)], 0, photo))
    assert by_both_readers(content) == extract_text(io.BytesIO(content)).split() == list(placed)
    assert pdfium.PdfDocument(content)[0].get_size() == (288, 288)
    assert b"secret" not in content
    assert_in_place(content, textsr.Page([textsr.Block(lines[:2])], 0, page.photo))


def test_pages_that_were_not_read_stay(reader):
    original = scanned(sign(), sign(), sign())
    content = textsr.searchable_pdf(reader.iter_read(original, pages="2", dpi=120))
    assert [page.get_textpage().count_chars() > 0 for page in pdfium.PdfDocument(content)] == [False, True, False]
    assert reader.read(original, pages=2, dpi=50).size == pytest.approx((210, 115), abs=1)
    with pytest.raises(textsr.InputError, match="cannot be mixed"):
        textsr.searchable_pdf(reader.read([scanned(sign()), sign()]))


def test_a_pdfs_own_text_is_used_and_not_added_again(reader):
    original = typeset(b"BT /F 14 Tf 20 80 Td (Invoice Il1O0 10 caf\351 \2005.00) Tj 0 -30 Td (Total: 1,234.50) Tj ET")
    page = reader.read(original)
    assert page.text == "Invoice Il1O0 10 café €5.00\nTotal: 1,234.50"
    assert {word.confidence for word in page.words} == {1}
    assert by_both_readers(textsr.searchable_pdf(page)) == page.text.split()
    assert reader.read(original, pattern=r"[\d,]+\.50").text == "1,234.50"
    assert reader.read(original, region=(0, 170, 1000, 400)).text == "Total: 1,234.50"


def test_turned_own_text_runs_its_own_way(reader):
    page = reader.read(typeset(b"BT /F 1 Tf 0 14 -14 0 60 20 Tm (Order Il1O0 today) Tj ET", (120, 200)))
    assert page.text == "Order Il1O0 today"
    assert math.isclose(page.angle, 90, abs_tol=1)


@pytest.mark.parametrize(
    "hidden",
    [
        b"BT 20 40 Td (secret) Tj ET 15 30 90 30 re f",
        b"BT 1 g 20 40 Td (secret) Tj ET",
        b"BT 3 Tr 20 80 Td (Pabiic) Tj ET",
        b"BT 400 40 Td (secret) Tj ET",
    ],
    ids=["blacked out", "white", "an earlier layer", "off the page"],
)
def test_text_that_cannot_be_seen_is_not_read(reader, hidden):
    assert reader.read(typeset(b"BT /F 14 Tf 20 80 Td (Public) Tj ET " + hidden)).text == "Public"


def test_garbled_text_is_read_from_the_picture(reader):
    shifted = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <41> <7A> <0044> endbfrange"
    page = reader.read(typeset(b"BT /F 14 Tf 20 80 Td (green paper house) Tj ET", ToUnicode=shifted))
    assert page.text == "green paper house"
    assert "paper" in extract_text(io.BytesIO(textsr.searchable_pdf(page)))


def test_unusual_pdfs(reader):
    assert reader.read(b"\n\xef\xbb\xbf" + scanned(sign())).text.split() == SIGN_WORDS
    document = pikepdf.open(io.BytesIO(scanned(sign())))
    with pytest.raises(textsr.InputError, match="needs a password"):
        reader.read(saved(document, encryption=pikepdf.Encryption(user="a", owner="b")))
    guarded = saved(document, encryption=pikepdf.Encryption(user="", owner="b"))
    assert pikepdf.open(io.BytesIO(textsr.searchable_pdf(reader.read(guarded)))).is_encrypted
    with pytest.raises(textsr.InputError, match="pixel limit"):
        reader.read(guarded, dpi=100_000)
