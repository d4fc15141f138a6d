"""Pictures and miniature data sets that the tests draw for themselves."""

import json
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

WORDS = ["river", "stone", "cloud", "paper", "green", "house", "light", "table", "music", "north", "water", "bread"]


def word_image(text, size=28, blur=0.0):
    font = ImageFont.load_default(size)
    left, top, right, bottom = font.getbbox(text)
    pad = size // 7
    image = Image.new("RGB", (right - left + 2 * pad, bottom - top + 2 * pad), (235, 230, 215))
    ImageDraw.Draw(image).text((pad - left, pad - top), text, (30, 40, 70), font)
    return image.filter(ImageFilter.GaussianBlur(blur))


def page_image(placed, size, font_size, ink=(20, 20, 20), paper=(250, 250, 245)):
    """An image with each (x, y, text), and the corners of each text."""
    image = Image.new("RGB", size, paper)
    draw, font, boxes = ImageDraw.Draw(image), ImageFont.load_default(font_size), []
    for x, y, text in placed:
        draw.text((x, y), text, ink, font)
        left, top, right, bottom = np.add(draw.textbbox((x, y), text, font), (-2, -3, 2, 3)).tolist()
        boxes.append([[left, top], [right, top], [right, bottom], [left, bottom]])
    return image, boxes


SIGN_WORDS = ["FRESH", "Garden"]


def sign(**colours):
    return page_image([(110, 40, "FRESH"), (100, 130, "Garden")], (420, 230), 56, **colours)[0]


def arc_outline(degrees, radius=100, height=30, centre=(160, 160), points=7):
    angles = np.radians(np.linspace(-degrees / 2, degrees / 2, points))
    way = np.stack([np.sin(angles), -np.cos(angles)], 1)
    return (np.concatenate([way * (radius + height / 2), way[::-1] * (radius - height / 2)]) + centre).astype("f4")


def film(path, frames, times=None, turn=0, codec="libx264", **options):
    with av.open(path, "w", options=options) as file:
        stream = file.add_stream(codec, 12, width=frames[0].width, height=frames[0].height, time_base=Fraction(1, 1200))
        if turn:
            stream.set_display_rotation(turn)
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(1200 * (times[number] if times else number / 12)), Fraction(1, 1200)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def write_data(root, count=20):
    """Folders `words`, `pairs` and `scenes`."""
    texts = [WORDS[index % len(WORDS)] for index in range(count)]
    for folder in ("words/images", "pairs/lr", "pairs/hr", "scenes"):
        (root / folder).mkdir(parents=True)
    scenes = []
    for index, text in enumerate(texts):
        word_image(text).save(root / f"words/images/{index}.png")
        word_image(text).resize((128, 32)).save(root / f"pairs/hr/{index}.png")
        word_image(text, blur=1.5).resize((64, 16)).save(root / f"pairs/lr/{index}.png")
        image, boxes = page_image([(20 + index, 30, text)], (160, 96), 30)
        image.save(root / f"scenes/{index}.png")
        scenes.append(f"{index}.png\t{json.dumps([{'transcription': text, 'points': boxes[0]}])}\n")
    (root / "words/labels.tsv").write_text("".join(f"images/{i}.png\t{text}\n" for i, text in enumerate(texts)))
    (root / "pairs/labels.tsv").write_text("".join(f"{i}.png\t{text}\n" for i, text in enumerate(texts)))
    (root / "scenes/labels.txt").write_text("".join(scenes))
    return root
