"""A picture of what the spotter sees."""

import numpy as np
from PIL import Image, ImageDraw

from textsr.inference.detection import first_zoom, predict, zoomed
from textsr.spotting.network import Spotter
from textsr.spotting.shape_transform import decode

_COLOURS = np.array([(0, 0, 0), (255, 214, 0), (0, 200, 83), (213, 0, 0), (41, 121, 255)], np.float32)
"""Background, centre, head, tail and band."""


def spotter_view(spotter: Spotter, photo: Image.Image) -> Image.Image:
    """The first look's region probabilities beside its fiducial points. Each word's first point is red."""
    view, _ = zoomed(np.asarray(photo), first_zoom(photo))
    logits, offsets, *_ = predict(spotter, view)
    points = Image.fromarray(view)
    regions = Image.fromarray((logits.softmax(0).permute(1, 2, 0).numpy() @ _COLOURS).astype(np.uint8))
    picture = Image.new("RGB", (2 * points.width, points.height))
    picture.paste(Image.blend(points, regions.resize(points.size, Image.Resampling.NEAREST), 0.7))
    draw = ImageDraw.Draw(points)
    for outline in decode(logits, offsets, spotter.side_points)[0]:
        for index, point in enumerate(outline.tolist()):
            draw.circle(point, 3, "lime" if index else "red", "black")
    picture.paste(points, (points.width, 0))
    return picture
