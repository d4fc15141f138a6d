"""Second thoughts. A word that reads badly is often badly outlined: cut short, broken in two, or run into another.

Other outlines are proposed for it, and whichever reads best stays.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from textsr.geometry.layout import chains, frame_along
from textsr.geometry.outline import heading, joined, measure
from textsr.geometry.polygons import rivals
from textsr.inference.detection import Detection, glance
from textsr.inference.reading import CropReader
from textsr.inference.words import Candidate, flatten_words, read_as_outlined, split_at_spaces
from textsr.io.pixels import to_tensor
from textsr.runtime.batching import by_width, device_of
from textsr.spotting.network import Spotter
from textsr.text.alphabet import plain
from textsr.text.language import is_word, stands_alone

_DOUBTFUL, _CLEARLY_TEXT = 0.6, 0.95
"""A word gets a close-up if its reading's confidence is under the first, and its region's score over the second."""
_MOST_CLOSE_UPS = 2
"""In a photo, for its tallest such words. More would add little but time."""
_CLOSE_UP = 352, 96
_CLOSE_HEIGHT, _MOST_ZOOM = 36, 4
_CONTEXT = np.array([1.5, 0.5])
"""Text heights that a close-up shows, at least, past a word's ends and past its sides."""
_WIDEST_BREAK = 0.5
_LEAST_CONFIDENCE, _LEAST_GAIN, _RIVAL_SHARE = 0.3, 1.1, 0.4


class _Doubt(NamedTuple):
    number: int
    photo: Image.Image
    outline: np.ndarray


def mend(
    spotter: Spotter, reader: CropReader, photos: Sequence[tuple[Image.Image, list[Candidate]]]
) -> list[list[Candidate]]:
    """Each photo's words, which have been read, with the better proposals in their places."""
    doubts = [_Doubt(number, photo, word) for number, (photo, words) in enumerate(photos) for word in _doubted(words)]
    seen = by_width(doubts, lambda _: _CLOSE_UP[0], device_of(spotter), lambda some: _look_closely(spotter, some))
    closer: list[list[Candidate]] = [[] for _ in photos]
    for doubt, found in zip(doubts, seen, strict=True):
        closer[doubt.number] += found
    joins = [flatten_words(photo, list(_joins(words))) for photo, words in photos]
    read_as_outlined(reader, list(chain(*closer, *joins)))
    return [
        _best_of(words, [*filter(_is_one_english_word, own_joins), *own_closer])
        for (_, words), own_joins, own_closer in zip(photos, joins, closer, strict=True)
    ]


def _is_one_english_word(word: Candidate) -> bool:
    return " " not in word.reading.text and is_word(plain(word.reading.text))


def _joins(words: Sequence[Candidate]) -> Iterator[Detection]:
    """Close neighbours that may be the halves of one word, since they spell one or the longer is no word itself.

    Two that are words, such as CAR PET or A WAY, stay as the spotter found them.
    """
    for linked in chains(np.stack([word.outline for word in words]), _WIDEST_BREAK) if words else []:
        for first, second in pairwise(words[index] for index in linked):
            texts = plain(first.reading.text), plain(second.reading.text)
            longer = max(texts, key=len)
            spell_one = is_word("".join(texts)) and not all(map(stands_alone, texts))
            if spell_one or (longer.isalpha() and not is_word(longer)):
                yield Detection(joined(first.outline, second.outline), min(first.score, second.score), 1)


def _doubted(words: Sequence[Candidate]) -> list[np.ndarray]:
    outlines = [word.outline for word in words if word.reading.confidence < _DOUBTFUL and word.score > _CLEARLY_TEXT]
    return sorted(outlines, key=lambda outline: -measure(outline)[1])[:_MOST_CLOSE_UPS]


def _look_closely(spotter: Spotter, doubts: list[_Doubt]) -> Iterator[list[Candidate]]:
    """What the spotter finds in each word's place, when it sees that level and at an easy size."""
    maps = [_close_up_map(doubt.outline) for doubt in doubts]
    views = (
        doubt.photo.transform(_CLOSE_UP, Image.Transform.AFFINE, to_photo.ravel().tolist(), Image.Resampling.BICUBIC)
        for doubt, to_photo in zip(doubts, maps, strict=True)
    )
    for doubt, to_photo, seen in zip(doubts, maps, glance(spotter, map(to_tensor, views)), strict=True):
        whole = [
            Detection((outline @ to_photo[:, :2].T + to_photo[:, 2]).astype(np.float32), score, 1)
            for outline, score in seen
            if (outline > 2).all() and (outline + 2 < _CLOSE_UP).all()
        ]
        in_its_place = rivals([*(found.outline for found in whole), doubt.outline], _RIVAL_SHARE)[len(whole)]
        yield flatten_words(doubt.photo, [whole[index] for index in sorted(in_its_place)])


def _close_up_map(outline: np.ndarray) -> np.ndarray:
    """The (2, 3) affine map from a word's close-up to the photo."""
    frame, height = frame_along(*heading(outline)), max(measure(outline)[1], 1)
    level, size = outline @ frame, np.array(_CLOSE_UP)
    zoom = min(_CLOSE_HEIGHT / height, _MOST_ZOOM, *size / (np.ptp(level, axis=0) + 2 * height * _CONTEXT))
    corner = (level.min(0) + level.max(0) - size / zoom) / 2
    return np.column_stack([frame / zoom, frame @ corner])


def _best_of(words: list[Candidate], proposals: list[Candidate]) -> list[Candidate]:
    """Best first, a proposal replaces the words that it overlaps if it has clearly more merit than they together."""
    proposals = [word for word in proposals if word.reading.confidence > _LEAST_CONFIDENCE]
    if not proposals:
        return words
    old, new = ([part for word in some for part in split_at_spaces(word)] for some in (words, proposals))
    everyone = old + sorted(new, key=_merit, reverse=True)
    overlapped, kept = rivals([word.outline for word in everyone], _RIVAL_SHARE), set(range(len(old)))
    for index in range(len(old), len(everyone)):
        ousted = overlapped[index] & kept
        if _merit(everyone[index]) > _LEAST_GAIN * sum(_merit(everyone[other]) for other in ousted):
            kept = kept - ousted | {index}
    return [everyone[index] for index in sorted(kept)]


def _merit(word: Candidate) -> float:
    """About the number of letters read rightly. A whole word counts for more than its parts, and an English one too."""
    text = plain(word.reading.text)
    return word.reading.confidence * word.score**3 * len(text) ** 1.3 * (1.25 if is_word(text) else 1)
