"""The words of about a second of video, each with the frames in which it was seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image

from textsr.geometry.crops import MARGIN, cut_out
from textsr.geometry.outline import measure
from textsr.geometry.polygons import covered, shapes, shared_areas
from textsr.inference.candidates import select
from textsr.inference.detection import detect, look_again
from textsr.inference.engines import Engine
from textsr.inference.pages import wanted
from textsr.inference.read import region_candidates
from textsr.inference.video.scenes import Scene, fuse_scene, sketch
from textsr.inference.video.trails import Trail, follow, fuse_word, moved
from textsr.io.pixels import to_image
from textsr.io.video import Frame
from textsr.recognition.decoding import Constraint
from textsr.results import Box
from textsr.spotting.network import Spotter

_MOST_KEYS, _BRIEFEST = 6, 0.12
"""For one stretch; and in seconds, the shortest change that is looked into."""
_LEGIBLE = 0.6
"""Where a word of this confidence vanishes, something else may be written."""
_FURTHER_LOOKS = 1.4, 0.72, 0.5
"""The blurred text of enlarged frames is outlined differently at each zoom, and often well at only one."""


class Sighting(NamedTuple):
    text: str
    confidence: float
    outlines: dict[float, np.ndarray]
    """By the time of each frame that shows it."""
    seconds: float
    """Of the last of those."""
    time: float
    outline: np.ndarray
    crop: Image.Image
    """These three are of the key frame."""


@dataclass
class Watcher:
    spotter: Spotter
    engine: Engine
    constraint: Constraint | None
    least: float
    box: Box | None

    def sightings(self, frames: Sequence[Frame]) -> list[Sighting]:
        """The middle frame is the first key. Frames that no key explains, after a cut or a change, get another."""
        pixels, seconds = [frame.pixels for frame in frames], np.array([frame.seconds for frame in frames])
        sketches, found = list(map(sketch, pixels)), list[Sighting]()
        unseen, changes = np.ones(len(frames), bool), list[tuple[np.ndarray, list[np.ndarray]]]()
        for _ in range(_MOST_KEYS):
            run = max(_runs(np.any([unseen, *(lost for lost, _ in changes)], 0)), key=len)
            if not len(run) or not (unseen[run].any() or seconds[run[-1]] - seconds[run[0]] >= _BRIEFEST):
                break
            scene = fuse_scene(pixels, sketches, key := int(run[len(run) // 2]))
            changed = [(lost, outlines[key]) for lost, outlines in changes if lost[key]]
            rows = None if unseen[key] else _rows([outline for _, outline in changed], scene)
            explained = scene.in_shot if unseen[key] else np.ones_like(unseen)
            blank = np.isin(range(len(frames)), run)
            for sightings, outline, trail in self._words(scene, frames, rows, found):
                found += sightings
                blank &= trail.seen if rows else True
                if sightings[0].confidence > _LEGIBLE:
                    changes.append((trail.lost & scene.in_shot, [moved(outline, own) for own in trail.to_frames]))
            for lost, _ in changed:
                lost &= ~blank
            for lost, outlines in changes:  # another word that is known already may stand there
                lost &= [not (lost[n] and _taken([outlines[n]], found, f.time)[0]) for n, f in enumerate(frames)]
            unseen &= ~explained if rows is None else True
        return found

    def _words(
        self, scene: Scene, frames: Sequence[Frame], rows: tuple[int, int] | None, known: Sequence[Sighting]
    ) -> Iterator[tuple[list[Sighting], np.ndarray, Trail]]:
        """Each new word of a scene or its `rows`, once for each unbroken run of frames; and its outline there."""
        pixels, key, (height, width) = [frame.pixels for frame in frames], frames[scene.key], scene.pixels.shape[:2]
        left, top, right, bottom = (np.array(self.box or (0, 0, width, height)) * scene.zoom).astype(int).tolist()
        top, bottom = (max(top, rows[0]), min(bottom, rows[1])) if rows else (top, bottom)
        if not (part := scene.pixels[top:bottom, left:right]).size:
            return
        corner = np.array((left, top), np.float32)
        regions = detect(self.spotter, Image.fromarray(part))
        trails = [follow(region.outline + corner, scene, pixels) for region in regions]
        for region, trail in zip(regions, trails, strict=True):
            fuse_word(region.outline + corner, trail, scene, pixels)
        photo = Image.fromarray(part)
        others = look_again(self.spotter, photo, _FURTHER_LOOKS) if scene.zoom > 1 else []
        words = select(*region_candidates(photo, regions, self.spotter, self.engine, others))
        words = wanted(words, self.engine, self.constraint, self.least)
        taken = _taken([(word.outline + corner) / scene.zoom for word in words], known, key.time)
        own, spotted = (shapes([item.outline for item in some]) for some in (words, regions))
        shared = shared_areas(own, spotted)
        overlap = shared / (shapely.area(own)[:, None] + shapely.area(spotted) - shared + 1e-6)
        for word, shares, is_known in zip(words, overlap, taken, strict=True):
            if is_known:
                continue
            outline = word.outline + corner
            trail = trails[shares.argmax()] if shares.max(initial=0) > 0.6 else follow(outline, scene, pixels)
            outlines = [moved(outline, own) for own in trail.to_frames]
            if _is_passing_edge(outlines, scene.key, key.pixels.shape[1::-1]):
                continue
            crop = to_image(cut_out(photo, word.outline, MARGIN))
            seen = Sighting(word.piece.text, word.confidence, {}, 0, key.time, outlines[scene.key], crop)
            runs = [({frames[n].time: outlines[n] for n in run}, frames[run[-1]].seconds) for run in _runs(trail.seen)]
            yield [seen._replace(outlines=own, seconds=end) for own, end in runs], outline, trail


def _is_passing_edge(outlines: Sequence[np.ndarray], key: int, size: Sequence[int]) -> bool:
    """Such a word is only partly in the picture, as it comes or goes."""
    height, travel = measure(outlines[key])[1], np.ptp(np.mean(outlines, 1), axis=0)
    room = np.minimum(outlines[key].min(0), size - outlines[key].max(0))
    return bool(((room < 0.2 * height) & (travel > 2 * height)).any())


def _taken(outlines: Sequence[np.ndarray], known: Sequence[Sighting], time: float) -> np.ndarray:
    return covered(outlines, [other.outlines[time] for other in known if time in other.outlines]) > 0.4


def _runs(flags: np.ndarray) -> list[np.ndarray]:
    places = np.flatnonzero(flags)
    return np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)


def _rows(outlines: Sequence[np.ndarray], scene: Scene) -> tuple[int, int]:
    """Of the scene, round these outlines in its key frame. A new subtitle may be longer, or have a line more."""
    y, height = np.concatenate(outlines)[:, 1] * scene.zoom, max(measure(own)[1] for own in outlines) * scene.zoom
    return int(y.min() - 2 * height), int(y.max() + 2 * height)
