"""Doubling a picture of any size in bounded memory, and redrawing the words in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.crops import CROP_HEIGHT, reading_width, resized
from textsr.inference.caution import details_with_caution
from textsr.inference.engines import NetworkEngine
from textsr.io.pixels import doubled, to_image, to_tensor
from textsr.runtime.batching import by_width, device_of, stacked
from textsr.runtime.parallel import side_by_side
from textsr.sr.network import Enhancer, Views
from textsr.sr.prior import narrowed, text_prior

Box = tuple[int, int, int, int]
_TILE, _OVERLAP = 512, 48
"""Input pixels; both are multiples of the picture network's stride."""
_WORD_HEIGHT = CROP_HEIGHT // 2
"""At which the word network sees a word."""


@dataclass
class Enhancement:
    network: Enhancer
    engine: NetworkEngine | None
    """Gives the text prior."""

    def enhance(self, crops: Sequence[Image.Image]) -> list[Image.Image]:
        """Cut-out words or lines at exactly twice the size."""

        def enhanced(batch: list[Image.Image]) -> Iterator[Image.Image]:
            doubles, views = zip(*map(self._prepared, batch), strict=True)
            for double, detail in zip(doubles, self._details(views, [crop.height for crop in batch]), strict=True):
                add(double, detail, (0, 0, double.width, double.height))
                yield double

        return by_width(crops, reading_width, device_of(self.network), enhanced)

    def picture(self, image: Image.Image) -> Image.Image:
        """The image at twice the size, before its words are redrawn."""
        if not self.network.restores_pictures:
            return doubled(image)
        double = Image.new("RGB", (2 * image.width, 2 * image.height))

        def paste(box: Box) -> None:
            left, top = (max(edge - _OVERLAP, 0) for edge in box[:2])
            right, bottom = (min(edge + _OVERLAP, side) for edge, side in zip(box[2:], image.size, strict=True))
            tile = self._doubled(image.crop((left, top, right, bottom)))
            inner = 2 * (np.array(box) - (left, top, left, top))
            double.paste(tile.crop(inner.tolist()), (2 * box[0], 2 * box[1]))

        list(side_by_side(paste, _tiles(image.size, _TILE)))
        return double

    def details(self, words: Sequence[Views], heights: Sequence[float]) -> list[Tensor]:
        """What to add to the restored view of each word, which is so many pixels high in its picture."""

        def run(chosen: list[int]) -> Tensor:
            return self._details([words[index] for index in chosen], [heights[index] for index in chosen])

        return by_width(range(len(words)), lambda index: words[index].plain.shape[2], device_of(self.network), run)

    def _prepared(self, crop: Image.Image) -> tuple[Image.Image, Views]:
        """A crop's double and its views. A small word would lose all that the picture network added, so skips it."""
        size, double = (reading_width(crop), CROP_HEIGHT), doubled(crop)
        plain = restored = resized(double, *size) / 255
        if self.network.restores_pictures and crop.height > _WORD_HEIGHT:
            double = self.picture(crop)
            restored = resized(double, *size) / 255
        return double, Views(resized(crop, size[0] // 2, _WORD_HEIGHT) / 255, plain, restored)

    @torch.inference_mode()
    def _doubled(self, tile: Image.Image) -> Image.Image:
        return to_image(self.network.picture(stacked([to_tensor(tile)], device_of(self.network)) / 255)[0])

    def _details(self, words: Sequence[Views], heights: Sequence[float]) -> Tensor:
        """The picture network knows no letters, so its guess is taken back as far as the word network sees as much."""
        views = Views(*(stacked(view, device_of(self.network)) for view in zip(*words, strict=True)))
        shown = (2 - views.low.new_tensor(heights) / _WORD_HEIGHT).clamp(0, 1).view(-1, 1, 1, 1)
        undone = shown * (views.restored - views.plain) * self.network.restores_pictures
        return (self._drawn(views._replace(restored=views.restored - undone), shown) - undone).cpu()

    def _drawn(self, views: Views, shown: Tensor) -> Tensor:
        prior = None
        if self.engine and (alphabet := self.network.alphabet):
            if self.network.abilities.get("cautious"):
                return details_with_caution(self.network, self.engine, views, shown)
            prior = narrowed(text_prior(self.engine.network, views.plain), self.engine.network.alphabet, alphabet)
        return self.network.detail(views, prior)


def add(image: Image.Image, detail: Tensor, box: Box) -> None:
    """Stretch (3, height, width) differences over a box of the image, and add them in place."""
    size = box[2] - box[0], box[3] - box[1]
    planes, scale = [Image.fromarray(255 * plane) for plane in detail.numpy()], np.divide(detail.shape[:0:-1], size)
    for part in _tiles(size, 2 * _TILE):
        place = np.add(part, 2 * box[:2]).tolist()
        source = np.minimum(np.multiply(part, (*scale, *scale)), 2 * planes[0].size).tolist()
        pixels = np.asarray(image.crop(place), np.float32)
        for channel, plane in enumerate(planes):
            pixels[..., channel] += np.asarray(plane.resize(pixels.shape[1::-1], Image.Resampling.BICUBIC, source))
        image.paste(Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8)), place)


def _tiles(size: tuple[int, int], side: int) -> list[Box]:
    corners = product(*(range(0, extent, side) for extent in size))
    return [(left, top, min(left + side, size[0]), min(top + side, size[1])) for left, top in corners]
