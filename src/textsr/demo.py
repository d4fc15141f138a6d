"""A made-up sign with hard words and a made-up receipt, and a picture of each step that reads them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from textsr.output.drawing import draw_words, label_font
from textsr.reader import Reader
from textsr.results import Page

WORDS = ("HARBOUR", "COFFEE", "Fresh", "Bakery", "OPEN", "Since", "1987", "Market", "Street")
RECEIPT = (
    "CAFÉ DU PORT",
    "14/03/2027      09:41",
    "2 Crème brûlée  13.80",
    "1 Espresso       2.45",
    "3 Croissant      5.70",
    "Voucher K7-2Q   -4.00",
    "Service 10%      1.80",
    "TOTAL          €19.75",
)
_SIZE = 720, 480
_ROW = 40


def demo_photo() -> Image.Image:
    shade = np.linspace(0.75, 1.1, _SIZE[0])[None, :, None] * np.ones((_SIZE[1], 1, 1))
    photo = Image.fromarray((shade * (26, 72, 84)).astype(np.uint8))
    _arc(photo, "HARBOUR COFFEE", (360, 330), 250, 58)
    _word(photo, "Fresh", (95, 330), 46, degrees=62, colour="#ffd27f")
    _word(photo, "Bakery", (630, 330), 42, degrees=-90, colour="#ffd27f")
    _word(photo, "OPEN", (360, 225), 54, degrees=180, colour="#9be7c4")
    _word(photo, "Since  1987", (360, 320), 36, blur=2.0)
    _word(photo, "Market  Street", (360, 410), 17, blur=0.9)
    grain = np.random.default_rng(0).normal(0, 1.5, (*_SIZE[::-1], 1))
    return Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8))


def demo_receipt() -> Image.Image:
    paper = Image.new("RGB", (290, 280), "#f3f0e8")
    ImageDraw.Draw(paper).multiline_text(
        (24, 22), "\n".join(RECEIPT), "#333", label_font(19, "DejaVuSansMono"), spacing=12
    )
    return paper.rotate(2, Image.Resampling.BICUBIC, expand=True, fillcolor="#6b5a48").filter(
        ImageFilter.GaussianBlur(0.5)
    )


def beside_receipt(steps: Image.Image, page: Page) -> Image.Image:
    """The sign's steps, and to their right the receipt with its outlines over what was read."""
    picture = Image.new("RGB", (steps.width + page.size[0] + 16, steps.height), "white")
    picture.paste(steps)
    picture.paste(draw_words(page.photo.image(), [(word.polygon, "") for word in page.words]), (steps.width, 0))
    ImageDraw.Draw(picture).multiline_text((steps.width + 24, page.size[1] + 8), page.text, "black", label_font(17))
    return picture


def show_steps(reader: Reader, page: Page) -> Image.Image:
    """The outlines; and beside them each word flattened, enhanced and read."""
    crops = [word.crop for word in page.words]
    picture = Image.new("RGB", (page.size[0] + 560, max(page.size[1], (_ROW + 8) * (len(crops) + 1))), "white")
    picture.paste(page.draw())
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
    columns = [page.size[0] + offset for offset in (16, 216, 416)]
    for x, title in zip(columns, ("flattened", "enhanced", "read"), strict=True):
        draw.text((x, 12), title, "grey", font)
    for row, (word, crop, enhanced) in enumerate(zip(page.words, crops, reader.enhance(crops), strict=True), 1):
        y, width = row * (_ROW + 8) - 4, min(round(_ROW * crop.width / crop.height), 190)
        for x, image in zip(columns, (crop, enhanced), strict=False):
            picture.paste(image.resize((width, _ROW), Image.Resampling.BICUBIC), (x, y))
        draw.text((columns[2], y + _ROW / 2), f"{word.text}  {word.confidence:.2f}", "black", font, anchor="lm")
    return picture


def _word(
    photo: Image.Image,
    text: str,
    centre: tuple[float, float],
    size: int,
    degrees: float = 0,
    blur: float = 0,
    colour: str = "#fdf6e3",
) -> None:
    ink = Image.new("L", photo.size)
    ImageDraw.Draw(ink).text(centre, text, 255, ImageFont.load_default(size), anchor="mm", stroke_width=size // 40)
    ink = ink.rotate(degrees, Image.Resampling.BICUBIC, center=centre).filter(ImageFilter.GaussianBlur(blur))
    photo.paste(colour, mask=ink)


def _arc(photo: Image.Image, text: str, centre: tuple[int, int], radius: int, size: int) -> None:
    advances = np.array([ImageFont.load_default(size).getlength(c) * (2 if c == " " else 1) + 3 for c in text])
    for character, angle in zip(text, (advances.cumsum() - advances / 2 - advances.sum() / 2) / radius, strict=True):
        place = centre[0] + radius * np.sin(angle), centre[1] - radius * np.cos(angle)
        _word(photo, character, place, size, -np.degrees(angle))
