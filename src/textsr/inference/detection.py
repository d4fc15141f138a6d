"""Finding outlines in a photo of any size, at the scales its text needs and in bounded memory."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from textsr.geometry.crops import cut_outs
from textsr.geometry.layout import frame_along
from textsr.geometry.outline import from_box, heading, measure, turn_over
from textsr.geometry.polygons import best_of, rivals
from textsr.io.pixels import padded
from textsr.recognition.score import Origin
from textsr.results import Reading
from textsr.runtime import gpu
from textsr.runtime.batching import by_width, device_of
from textsr.runtime.parallel import side_by_side
from textsr.spotting import maps
from textsr.spotting.instances import FAINT_SCORE, SURE_SCORE
from textsr.spotting.network import SIZE_STEP, Spotter
from textsr.spotting.shape_transform import decode

_FIRST_LOOK_PIXELS = 1280 * 720
_MOST_FIRST_ZOOM = 1.25
_LEAST_CLOSE_ZOOM = 0.6
"""A large photo is also seen at this zoom, which finds words down to about 14 of its pixels in height."""
_MUCH_SHRUNK, _PAGE_WORDS = 0.75, 150
"""Below this zoom, a look that finds small words, or none, has probably missed some, unless it finds a page of them."""
_SMALL, _COMFORTABLE, _LARGE = 12, 18, 110
"""Text heights in the network's input: at which it merges words, is at ease, and splits them."""
_MOST_DISAGREEMENT = 2.2
_CLOSE_UP_WIDTHS, _CLOSE_UP_HEIGHT, _MOST_CLOSE_ZOOM = (192, 352), 96, 4
_CONTEXT = np.array([0.8, 0.45])
"""Text heights that a close-up shows, at least, past a word's ends and past its sides."""
_TILE, _TILE_OVERLAP = 1280, 128
_FLAT = 6
"""A tile whose neighbouring pixels never differ by this much has no text."""


@dataclass(frozen=True, eq=False)
class Region:
    """A place in a photo where there may be text."""

    outline: np.ndarray
    score: float
    zoom: float = 1.0
    """Of the look that found it."""
    readings: tuple[Reading, Reading] | None = None
    """From a spotter with its own reader: as outlined, and the other way up."""
    members: tuple["Region", ...] = ()
    """Of a line: the words that the spotter found in it."""
    origin: Origin = "found"
    as_spotted: "Region | None" = None
    """If it has been made to run as the photo's others do."""

    def turned(self, origin: Origin = "turned") -> "Region":
        readings = self.readings and (self.readings[1], self.readings[0])
        return replace(self, outline=turn_over(self.outline), readings=readings, origin=origin, as_spotted=None)

    def member_spans(self) -> np.ndarray:
        """(members, 2): where each starts and ends, as shares of this line's length."""
        way = self.outline[len(self.outline) // 2 - 1] - self.outline[0]
        along = np.array([(member.outline - self.outline[0]) @ way / (way @ way) for member in self.members])
        return np.stack([along.min(1), along.max(1)], 1)

    @property
    def sure(self) -> bool:
        return self.score > SURE_SCORE

    @property
    def seen_height(self) -> float:
        return measure(self.outline)[1] * self.zoom


def detect(spotter: Spotter, photo: Image.Image) -> list[Region]:
    """One look at about a megapixel; a closer one for large photos or small print; a farther one for huge letters.

    Faint regions are among those found, but have no say in which looks are taken.
    """
    pixels, zoom = np.asarray(photo), first_zoom(photo)
    found = _look(spotter, pixels, zoom)
    heights = [word.seen_height for word in found if word.sure]
    if (closer := _closer_zoom(zoom, heights, photo.width * photo.height)) > zoom:
        found += _look(spotter, pixels, closer)
    if not any(word.sure for word in found) or max(heights, default=0) > _LARGE:
        found += _look(spotter, pixels, zoom / 2.5)
    if not any(word.sure for word in found):
        found += _look(spotter, pixels, zoom / 5)
    if len({word.zoom for word in found}) < 2:
        return found

    closest = max(word.zoom for word in found)
    fits = [_fit(word, closest) for word in found]
    best_first = ([index] for index in np.argsort(fits)[::-1].tolist())
    kept = best_of([word.outline for word in found], fits, 0, best_first, lambda a, b: _may_be_one(found[a], found[b]))
    return [found[index] for index in kept]


def look_again(spotter: Spotter, photo: Image.Image, shares: Sequence[float]) -> list[Region]:
    """What further looks find, at these shares of the first one's zoom."""
    pixels, zoom = np.asarray(photo), first_zoom(photo)
    return [region for share in shares for region in _look(spotter, pixels, share * zoom)]


def _may_be_one(first: Region, second: Region) -> bool:
    """Of two that overlap. A far smaller word within a large one is another, if both were seen well.

    Text too small for a look gets an outline that is far too tall.
    """
    low, tall = sorted((first, second), key=lambda word: word.seen_height / word.zoom)
    nested = tall.seen_height / tall.zoom >= _MOST_DISAGREEMENT * low.seen_height / low.zoom
    return first.zoom != second.zoom and not (nested and low.sure and tall.sure and tall.seen_height > _COMFORTABLE)


def first_zoom(photo: Image.Image) -> float:
    return min(math.sqrt(_FIRST_LOOK_PIXELS / (photo.width * photo.height)), _MOST_FIRST_ZOOM)


def _closer_zoom(zoom: float, heights: list[float], pixels: int) -> float:
    """The zoom of a second look; no more than `zoom` if none is needed."""
    shrunk_too_far = zoom < _MUCH_SHRUNK and len(heights) < _PAGE_WORDS and min(heights, default=0) < _COMFORTABLE
    closer = max(1.4 * zoom, _LEAST_CLOSE_ZOOM) if zoom < _LEAST_CLOSE_ZOOM or shrunk_too_far else zoom
    if small := [height for height in heights if height < _SMALL]:
        at_ease = zoom * min(_COMFORTABLE / float(np.median(small)), 2.5)
        small_print = len(small) > max(len(heights) / 2, 15)
        if small_print or pixels * at_ease**2 < _FIRST_LOOK_PIXELS:
            return max(closer, at_ease)
    return closer


def _fit(word: Region, closest_zoom: float) -> float:
    """Of two looks at one word, prefer a sure one, and then that in which it had a size that the network handles well.

    What is small in a much farther look may be smaller than its outline.
    """
    height = word.seen_height
    height /= 2 if height < _COMFORTABLE and closest_zoom > 2 * word.zoom else 1
    strain = max(_COMFORTABLE / height, height / (0.7 * _LARGE), 1)
    return math.exp(word.sure + word.score) / strain**0.3


def zoomed(pixels: np.ndarray, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """A view that the spotter can take, and the exact zoom across and down."""
    size = np.array(pixels.shape[1::-1])
    view_size = np.maximum((size * zoom).round().astype(int), 1)
    view = cv2.resize(pixels, view_size.tolist(), interpolation=cv2.INTER_AREA if zoom < 0.8 else cv2.INTER_CUBIC)
    return padded(view, -view_size[::-1] % SIZE_STEP), view_size / size


def _look(spotter: Spotter, pixels: np.ndarray, zoom: float) -> list[Region]:
    view, exact_zoom = zoomed(pixels, zoom)
    logits, offsets, *features = predict(spotter, view)
    in_view, scores = decode(logits, offsets, spotter.side_points, FAINT_SCORE)
    outlines, size = (in_view / exact_zoom).astype(np.float32), pixels.shape[1::-1]
    in_photo = ((outlines.mean(1) > 0) & (outlines.mean(1) < size)).all(1)
    return [
        Region(outlines[index], scores[index], zoom, _read_both_ways(spotter, features, in_view[index]))
        for index in np.flatnonzero(in_photo)
    ]


def look_closely(spotter: Spotter, places: Sequence[tuple[Image.Image, np.ndarray]]) -> list[list[Region]]:
    """What the spotter finds in each outline's place in its photo, when it sees that level and at an easy size."""
    jobs = [(photo, outline, *_close_up(outline)) for photo, outline in places]

    def look(some: list[tuple[Image.Image, np.ndarray, np.ndarray, int]]) -> Iterator[list[Region]]:
        frames = [(photo, frame) for photo, _, frame, _ in some]
        planes = spotter(cut_outs(frames, 0, (_CLOSE_UP_HEIGHT, some[0][3]), device_of(spotter)))[:2]
        for (_, outline, frame, width), logits, offsets in zip(some, *planes, strict=True):
            size, axes = (width, _CLOSE_UP_HEIGHT), frame[[len(frame) // 2 - 1, -1]] - frame[0]
            whole = [
                Region((seen / size @ axes + frame[0]).astype(np.float32), score, origin="closer")
                for seen, score in zip(*decode(logits, offsets, spotter.side_points), strict=True)
                if (seen > 2).all() and (seen + 2 < size).all()
            ]
            in_its_place = rivals([*(region.outline for region in whole), outline], 0.4)[len(whole)]
            yield [whole[index] for index in sorted(in_its_place)]

    return by_width(jobs, lambda job: job[3], device_of(spotter), look)


def _close_up(outline: np.ndarray) -> tuple[np.ndarray, int]:
    """The rectangle round an outline that its close-up shows, and that close-up's width."""
    frame, height = frame_along(*heading(outline)), max(measure(outline)[1], 1)
    level = outline @ frame
    needed = np.ptp(level, axis=0) + 2 * height * _CONTEXT
    size = np.array([_CLOSE_UP_WIDTHS[int(needed[0] > 2 * needed[1])], _CLOSE_UP_HEIGHT])
    reach, centre = size / min(_MOST_CLOSE_ZOOM, *size / needed) / 2, (level.min(0) + level.max(0)) / 2
    return (from_box(*centre - reach, *centre + reach) @ frame.T).astype(np.float32), int(size[0])


@torch.inference_mode()
def _read_both_ways(spotter: Spotter, features: list[Tensor], outline: np.ndarray) -> tuple[Reading, Reading] | None:
    if spotter.reader is None:
        return None
    crops = spotter.cut(features[0], torch.from_numpy(np.stack([outline, turn_over(outline)])).to(features[0].device))
    as_outlined, turned = spotter.reader.read(torch.stack(crops))
    return as_outlined, turned


@torch.inference_mode()
def predict(spotter: Spotter, view: np.ndarray) -> list[Tensor]:
    """The maps of a whole view, stitched from overlapping tiles so that no word is cut."""
    shape = view.shape[0] // maps.STRIDE, view.shape[1] // maps.STRIDE
    depths = [len(maps.REGIONS), maps.OFFSET_COUNT] + ([spotter.reader.width] if spotter.reader else [])
    device = device_of(spotter)
    stitched = [torch.zeros(depth, *shape, device=device) for depth in depths]
    stitched[0][maps.BACKGROUND] = 20

    @torch.inference_mode()
    def fill(place: tuple[tuple[slice, slice], ...]) -> None:
        (rows, own_rows), (columns, own_columns) = place
        tile = view[rows, columns]
        if max(cv2.norm(tile[1:], tile[:-1], cv2.NORM_INF), cv2.norm(tile[:, 1:], tile[:, :-1], cv2.NORM_INF)) < _FLAT:
            return
        tile = padded(tile, -np.array(tile.shape[:2]) % gpu.SIZE_STEP) if gpu.is_gpu(device) else tile
        planes = spotter(torch.from_numpy(tile).to(device)[None].permute(0, 3, 1, 2))
        own = _cells(own_rows, rows.start), _cells(own_columns, columns.start)
        for whole, part in zip(stitched, planes, strict=True):
            whole[:, _cells(own_rows), _cells(own_columns)] = part[0, :, *own]

    list(side_by_side(fill, product(*map(_tiles, view.shape[:2]))))
    return stitched


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Along one side: the pixels that each tile sees, and those for which its answer is used."""
    count = math.ceil(length / _TILE)
    step = SIZE_STEP * math.ceil(length / count / SIZE_STEP)
    owned = [(start, min(start + step, length)) for start in range(0, length, step)]
    return [(slice(max(a - _TILE_OVERLAP // 2, 0), b + _TILE_OVERLAP // 2), slice(a, b)) for a, b in owned]


def _cells(pixels: slice, origin: int = 0) -> slice:
    return slice((pixels.start - origin) // maps.STRIDE, (pixels.stop - origin) // maps.STRIDE)
