"""From frames to tracks: sightings of the same word are linked, and the word is said when it has gone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from textsr.geometry.outline import measure
from textsr.geometry.polygons import shapes
from textsr.inference.video.sightings import Sighting, Watcher
from textsr.io.video import Frame
from textsr.runtime import memory
from textsr.runtime.parallel import side_by_side
from textsr.runtime.sequences import until_failure
from textsr.text.alphabet import gist

_STRETCH, _STRETCH_PIXELS = 1.0, 50_000_000
"""Frames are read together up to so many seconds or pixels."""
_PATIENCE, _WANDERING = 1.5, 4.0
"""Seconds for which a word may be hidden; and text heights that it may stray meanwhile, beyond its own speed."""
_SURE, _MOST_SPELLINGS = 0.85, 16


class Followed(NamedTuple):
    best: Sighting
    confidence: float
    start: float
    end: float


class _Track:
    def __init__(self, first: Sighting) -> None:
        self.start, self.last, self.end, self.seconds = min(first.outlines), first, max(first.outlines), first.seconds
        self.votes: dict[str, float] = defaultdict(float)
        self.best: dict[str, Sighting] = {}
        self._counted: object = None
        self.add(first)

    def add(self, sighting: Sighting) -> None:
        """A sure reading outvotes many doubtful ones."""
        self.prolong(sighting)
        self.last = max(sighting, self.last, key=lambda own: own.seconds)
        spelling = gist(sighting.text) or sighting.text
        if sighting.crop is not self._counted:  # a word that flickers gives several sightings of one reading
            self.votes[spelling] += sighting.confidence / (1.05 - sighting.confidence)
        self._counted = sighting.crop
        self.best[spelling] = max(sighting, self.best.get(spelling, sighting), key=_clarity)
        for spelling in sorted(self.votes, key=self.votes.__getitem__)[:-_MOST_SPELLINGS]:
            del self.votes[spelling], self.best[spelling]

    def prolong(self, sighting: Sighting) -> None:
        self.start, self.end = min(self.start, *sighting.outlines), max(self.end, *sighting.outlines)
        self.seconds = max(self.seconds, sighting.seconds)

    def result(self) -> Followed:
        spelling, votes = max(self.votes.items(), key=lambda item: item[1])
        best = self.best[spelling]
        return Followed(best, best.confidence * votes / max(sum(self.votes.values()), 1e-9), self.start, self.end)


def tracks(frames: Iterable[Frame], watcher: Watcher) -> Iterator[Followed]:
    """Each as it ends. If the frames fail, the words before that still come."""
    live: list[_Track] = []

    def watch(stretch: list[Frame]) -> tuple[float, list[Sighting]]:
        memory.return_free_memory()
        return stretch[-1].seconds, watcher.sightings(stretch)

    with until_failure(frames) as sound:
        for now, sightings in side_by_side(watch, _stretches(sound)):
            _link(live, sightings)
            live = [track for track in live if not any(_is_part(track, other) for other in live)]
            yield from _said([track for track in live if now - track.seconds > _PATIENCE], watcher.least)
            live = [track for track in live if now - track.seconds <= _PATIENCE]
        yield from _said(live, watcher.least)


def _is_part(part: _Track, whole: _Track) -> bool:
    """Whether it is what was left to see of another word, while something hid the rest."""
    within = whole.start < part.start and part.end < whole.end
    if not within or _contradicts(part.last, whole.last):
        return False
    nearest = min(whole.last.outlines, key=lambda time: abs(time - part.end))
    return _shares(part.last.outlines[max(part.last.outlines)], whole.last.outlines[nearest])[1] > 0.6


def _said(ended: Sequence[_Track], least: float) -> Iterator[Followed]:
    results = sorted((track.result() for track in ended), key=lambda result: result.end)
    return (result for result in results if result.confidence >= least)


def _clarity(sighting: Sighting) -> tuple[float, float]:
    return round(sighting.confidence, 2), measure(sighting.outline)[1]


def _stretches(frames: Iterator[Frame]) -> Iterator[list[Frame]]:
    """Neighbours share a frame, in which their sightings meet. A short remainder stays with the stretch before it."""
    held: list[Frame] = []
    for frame in frames:
        if held and frame.pixels.shape != held[0].pixels.shape:
            yield held
            held = []
        held.append(frame)
        size = len(held) * frame.pixels.size / 3
        if len(held) > 2 and max((frame.seconds - held[0].seconds) / _STRETCH, size / _STRETCH_PIXELS) >= 1.5:
            last = 2 * len(held) // 3
            yield held[: last + 1]
            held = held[last:] if last + 1 < len(held) else held[-1:]
    if held:
        yield held


def _link(live: list[_Track], sightings: Sequence[Sighting]) -> None:
    """In order of time, each sighting goes to the track that it continues best, or starts one."""
    for start in sorted({min(sighting.outlines) for sighting in sightings}):
        new = [sighting for sighting in sightings if min(sighting.outlines) == start]
        free, earlier = set(range(len(new))), list(live)
        for _, index, track in sorted(_pairs(earlier, new), key=lambda pair: -pair[0]):
            if index in free and track in earlier:
                track.add(new[index])
                free.remove(index)
                earlier.remove(track)
        for sighting in (new[index] for index in sorted(free)):
            # The same letters may be cut into words in another way this time. The account with most merit stays.
            parts = [track for track in live if _overlap(track.last, sighting)[1] > 0.6]
            parts = [track for track in parts if not _contradicts(track.last, sighting)]
            if sum(_merit(track.result().best) for track in parts) >= _merit(sighting) > 0:
                for track in parts:
                    track.prolong(sighting)
            else:
                live.append(successor := _Track(sighting))
                for track in parts:
                    successor.start = min(successor.start, track.start)
                    successor.end, successor.seconds = max((own.end, own.seconds) for own in (successor, track))
                    live.remove(track)


def _merit(sighting: Sighting) -> float:
    return sighting.confidence * len(sighting.text)


def _contradicts(first: Sighting, second: Sighting) -> bool:
    """Both are sure, and neither is a part of the other."""
    short, long = sorted((gist(first.text), gist(second.text)), key=len)
    return min(first.confidence, second.confidence) > _SURE and short not in long


def _pairs(live: Sequence[_Track], new: Sequence[Sighting]) -> Iterator[tuple[float, int, _Track]]:
    """With a score, those that may be one: in one place in one frame, or spelled alike and near after a gap."""
    for index, sighting in enumerate(new):
        spelling, start = gist(sighting.text) or sighting.text, min(sighting.outlines)
        outline = sighting.outlines[start]
        centre, (length, height) = outline.mean(0), measure(outline)
        for track in live:
            last, alike = track.last, spelling in track.votes
            if start in last.outlines or max(last.outlines) > start:
                if np.hypot(*last.outlines.get(start, outline).mean(0) - centre) > length + height:
                    continue
                if (shared := _overlap(last, sighting)[0]) > 0.5 and (alike or not _contradicts(last, sighting)):
                    yield 1 + shared, index, track
                    continue
            if alike and not last.outlines.keys() & sighting.outlines.keys():
                first, end = min(last.outlines), max(last.outlines)
                place = last.outlines[end].mean(0)
                way = (place - last.outlines[first].mean(0)) / max(end - first, 1e-9) * (start - end)
                stray = min(np.hypot(*place - centre), np.hypot(*place + way - centre)) / max(height, 1)
                if stray < _WANDERING + np.hypot(*way) / max(height, 1) and not _replaced(track, sighting, live):
                    yield 1 / (1 + stray), index, track


def _replaced(track: _Track, sighting: Sighting, live: Sequence[_Track]) -> bool:
    """Whether another word stood there in between. Then a word that comes back is a new one."""
    start = min(sighting.outlines)
    between = (other.last for other in live if track.end < other.start < start and other.last.confidence > _SURE)
    return any(_shares(own.outlines[max(own.outlines)], sighting.outlines[start])[0] > 0.7 for own in between)


def _overlap(first: Sighting, second: Sighting) -> tuple[float, float]:
    """In the first frame that shows both."""
    if not (times := first.outlines.keys() & second.outlines.keys()):
        return 0.0, 0.0
    return _shares(first.outlines[min(times)], second.outlines[min(times)])


def _shares(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """What two outlines have in common, as a share of their union and of the smaller."""
    own = shapes([first, second])
    shared, areas = shapely.intersection(*own).area, shapely.area(own)
    return shared / (areas.sum() - shared + 1e-6), shared / (areas.min() + 1e-6)
