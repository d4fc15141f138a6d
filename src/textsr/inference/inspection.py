"""What the spotter sees in one look at a photo, as Text Perceptron takes it."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from torch import Tensor

from textsr.inference.detection import first_zoom, predict, zoomed
from textsr.output.drawing import draw_words
from textsr.spotting import maps
from textsr.spotting.network import Spotter
from textsr.spotting.shape_transform import decode

_COLOURS = np.array([(0, 0, 0), (255, 214, 0), (0, 200, 83), (213, 0, 0), (41, 121, 255)], np.float32)
"""Background, centre, head, tail and band."""


class Look(NamedTuple):
    logits: Tensor
    zoom: np.ndarray
    """Across and down, from the photo to what the network saw."""
    outlines: np.ndarray
    """In the photo's pixels."""

    def regions_over(self, photo: Image.Image, scale: float = 1.0) -> Image.Image:
        """The regions' probabilities, over the photo at `scale` times its size."""
        regions = Image.fromarray((self.logits.softmax(0).permute(1, 2, 0).numpy() @ _COLOURS).astype(np.uint8))
        right, bottom = np.minimum(self.zoom / scale * photo.size / maps.STRIDE, regions.size).tolist()
        return Image.blend(photo, regions.resize(photo.size, Image.Resampling.NEAREST, (0, 0, right, bottom)), 0.7)


def one_look(spotter: Spotter, photo: Image.Image, need_ends: bool = False) -> Look:
    """At about a megapixel. With `need_ends`, a region that lacks a head or a tail is dropped."""
    view, zoom = zoomed(np.asarray(photo), first_zoom(photo))
    logits, offsets, *_ = predict(spotter, view)
    return Look(logits.cpu(), zoom, decode(logits, offsets, spotter.side_points, need_ends=need_ends)[0] / zoom)


def spotter_view(spotter: Spotter, photo: Image.Image) -> Image.Image:
    """The region probabilities beside the fiducial points. Each word's first point is red."""
    look, scale = one_look(spotter, photo), first_zoom(photo)
    seen = photo.resize([max(round(side * scale), 1) for side in photo.size])
    picture = Image.new("RGB", (2 * seen.width, seen.height))
    picture.paste(look.regions_over(seen, scale))
    picture.paste(draw_words(seen, [(outline * scale, "") for outline in look.outlines], points=True), (seen.width, 0))
    return picture
