import io

import numpy as np
import pillow_heif
import pytest
import torch
from drawn import SIGN_WORDS, sign
from PIL import Image, ImageOps

from textsr import InputError
from textsr.io.images import load_image, load_photos, page_ranges

SIGN = sign()
RGB, GREY = np.asarray(SIGN), np.asarray(SIGN.convert("L"))
SPOT = np.arange(GREY.size).reshape(GREY.shape) == 1000


def encoded(image, kind, **options):
    image.copy().save(file := io.BytesIO(), kind, **options)  # an image remembers the settings of its last format
    return file.getvalue()


def turned(orientation, turn):
    exif = Image.Exif()
    exif[0x0112], exif[0x0131] = orientation, "a camera of ours"
    return encoded(SIGN.transpose(turn), "JPEG", exif=exif, quality=95)


def lettering(colour):
    image = Image.new("RGBA", SIGN.size, colour)
    image.putalpha(ImageOps.autocontrast(ImageOps.invert(SIGN.convert("L"))))
    return encoded(image, "PNG")


def white_is_zero(values):
    content, tag = encoded(Image.fromarray(values), "TIFF"), b"\6\1\3\0\1\0\0\0"
    assert tag + b"\1" in content
    return content.replace(tag + b"\1", tag + b"\0")


def heic():
    pillow_heif.from_pillow(SIGN).save(file := io.BytesIO(), quality=90)
    return file.getvalue()


FORMS = {
    **{kind: lambda kind=kind: encoded(SIGN, kind) for kind in ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")},
    "heic": heic,
    "heic of another brand": lambda: heic().replace(b"ftypheic", b"ftypheis"),
    "file object": lambda: io.BytesIO(encoded(SIGN, "PNG")),
    "unreadable exif": lambda: encoded(SIGN, "PNG", exif=b"Exif\0\0nonsense"),
    "turned, a tag mistyped": lambda: turned(6, Image.Transpose.ROTATE_90).replace(b"\1\x31\0\2", b"\1\x31\0\5"),
    "floats to 4, a hot pixel": lambda: encoded(Image.fromarray(np.where(SPOT, 900, GREY / 62).astype("f4")), "TIFF"),
    "white is zero": lambda: white_is_zero(65535 - GREY.astype(np.uint16) * 257),
    "mask": lambda: (GREY > 128).astype(np.uint8),
    "mask file": lambda: encoded(Image.fromarray((GREY > 128).astype(np.uint8)), "PNG"),
    "exif 3": lambda: turned(3, Image.Transpose.ROTATE_180),
    "exif 6": lambda: turned(6, Image.Transpose.ROTATE_90),
    "exif 8": lambda: turned(8, Image.Transpose.ROTATE_270),
    "cmyk": lambda: encoded(SIGN.convert("CMYK"), "JPEG"),
    "16 bits": lambda: encoded(Image.fromarray(GREY.astype(np.uint16) * 257), "PNG"),
    "12 of 16 bits": lambda: encoded(Image.fromarray(GREY.astype(np.uint16) * 16), "TIFF"),
    "float tiff": lambda: encoded(Image.fromarray(GREY.astype(np.float32) / 255), "TIFF"),
    "one bit": lambda: encoded(Image.fromarray(GREY > 128), "TIFF"),
    "dark on transparent": lambda: lettering("black"),
    "array": lambda: RGB,
    "flipped view": lambda: RGB[::-1].copy()[::-1],
    "grey array": lambda: GREY[..., None],
    "floats to 1": lambda: RGB / 255,
    "floats to 255": lambda: RGB.astype(np.float32),
    "uint16 array": lambda: RGB.astype(np.uint16) * 257,
    "int64 array": lambda: RGB.astype(np.int64),
    "booleans": lambda: GREY > 128,
    "tensor": lambda: torch.tensor(RGB).permute(2, 0, 1),
    "bfloat16 tensor": lambda: (torch.tensor(RGB).permute(2, 0, 1) / 255).bfloat16().requires_grad_(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_picture(form):
    image = load_image(FORMS[form]())
    assert (image.mode, image.size) == ("RGB", SIGN.size)
    assert np.abs(np.asarray(image, float) - RGB).mean() < 9


def test_light_lettering_on_transparent_is_read(reader):
    assert reader.read(lettering("white")).text.split() == SIGN_WORDS


@pytest.mark.parametrize(("ink", "badge"), [("black", "gold"), ("white", "navy"), ("white", "black")])
def test_lettering_beside_a_large_badge_on_transparent_is_read(reader, ink, badge):
    logo = Image.new("RGBA", (900, 230))
    logo.paste(Image.open(io.BytesIO(lettering(ink))))
    logo.paste(badge, (450, 10, 890, 220))
    assert reader.read(logo).text.split() == SIGN_WORDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"just some words", "not an image"),
        (encoded(SIGN, "JPEG")[:3000], "truncated"),
        (encoded(SIGN, "PNG")[:3000], "truncated"),
        (encoded(SIGN, "WEBP")[:1000], "truncated"),
        (encoded(SIGN, "PDF")[:500], "damaged"),
        (encoded(Image.new("1", (13200, 13200)), "PNG"), "pixel limit"),
        (encoded(Image.new("1", (20000, 20000)), "PNG"), "pixel limit"),
        (encoded(Image.new("1", (10**7, 1)), "PNG"), "pixel limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named_with_their_cause(tmp_path, content, cause):
    path = tmp_path / "my photo.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"my photo.jpg: .*{cause}"):
        load_image(path)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros((3, 50, 3), np.uint8), "first or last"),
        (np.zeros((20, 20, 5), np.uint8), "channels"),
        (np.zeros((0, 5, 3), np.uint8), "shape"),
        (RGB / 64 - 2, "normalisation"),
        (np.full((9, 9), np.nan), "finite"),
        (None, "expected a path"),
    ],
)
def test_ambiguous_arrays_get_a_message(source, cause):
    with pytest.raises(InputError, match=cause):
        load_image(source)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_every_page_is_read_and_none_is_lost(reader, kind):
    options = {"resolution": 200} if kind == "PDF" else {}
    content = encoded(Image.new("RGB", (90, 90), "white"), kind, save_all=True, append_images=[SIGN], **options)
    pages = list(reader.iter_read(content))
    assert [(page.number, page.text.split()) for page in pages] == [(1, []), (2, SIGN_WORDS)]
    assert pages[1].words[0].crop.width > 100
    with pytest.raises(InputError, match=r"2 pages.*iter_read"):
        reader.read(content)


def outcomes(source, **options):
    return [str(got) if isinstance(got, InputError) else got[1].width for got in load_photos(source, **options)]


def test_a_bad_page_loses_no_other():
    pages = [Image.new("L", (width, 9), 200) for width in (11, 12, 13)]
    content = encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    first, second, third = content.split(tag := b"\3\1\3\0\1\0\0\0\1\0", 2)
    before, error, after = outcomes(first + tag + second + tag[:-2] + b"\xee\xee" + third)
    assert (before, after, "page 2" in error) == (11, 13, True)
    *sound, error = outcomes(content[: len(first + tag + second)])
    assert (sound[0], "truncated" in error) == (11, True)


def test_a_preview_is_not_a_page():
    preview = SIGN.reduce(4)
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    assert outcomes(encoded(SIGN, "TIFF", save_all=True, append_images=[preview])) == [SIGN.width]


def test_every_picture_of_an_opened_tiff_or_a_heic_is_read():
    opened = Image.open(io.BytesIO(encoded(SIGN, "TIFF", save_all=True, append_images=[SIGN.reduce(2)])))
    both = pillow_heif.from_pillow(SIGN)
    both.add_from_pillow(SIGN.reduce(2))
    both.save(file := io.BytesIO())
    assert outcomes(opened) == outcomes(file.getvalue()) == [420, 210]
    assert opened.tell() == 0
    opened.seek(1)
    assert outcomes(opened) == [210]


@pytest.mark.parametrize(("choice", "widths"), [("2", [2]), (3, [3]), ("4-, 1-2", [1, 2, 4, 5]), (range(2, 4), [2, 3])])
def test_pages_can_be_chosen(choice, widths):
    first, *rest = (Image.new("L", (width, 9)) for width in range(1, 6))
    content = encoded(first, "TIFF", save_all=True, append_images=rest)
    assert outcomes(content, chosen=page_ranges(choice)) == widths
    assert "has 5 pages" in outcomes(content, chosen=page_ranges(9))[0]


@pytest.mark.parametrize("choice", ["", "0", "3-2", "x", "-2", 1.5])
def test_a_bad_choice_of_pages_is_refused(choice):
    with pytest.raises(InputError, match="count from 1"):
        page_ranges(choice)


def test_an_animation_is_one_picture():
    assert len(list(load_photos(encoded(SIGN, "GIF", save_all=True, append_images=[SIGN.rotate(9)])))) == 1
