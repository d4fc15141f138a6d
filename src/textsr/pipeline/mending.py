"""Second thoughts. A word that reads badly is often badly outlined: cut short, broken in two, or run into another.

Other outlines are proposed for it, and whichever reads best stays.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from textsr.data.alphabet import plain
from textsr.geometry.layout import chains, frame_along
from textsr.geometry.outline import heading, joined, measure
from textsr.geometry.polygons import rivals
from textsr.pipeline.crew import side_by_side
from textsr.pipeline.detection import Detection, look
from textsr.pipeline.reading import CropReader
from textsr.pipeline.words import Candidate, flatten_words, split_at_spaces
from textsr.recognition.english import is_word
from textsr.spotting.network import Spotter

_DOUBTFUL, _CLEARLY_TEXT = 0.6, 0.95
"""A word gets a close-up if its reading's confidence is under the first, and its region's score over the second."""
_CLOSE_UP = np.array([352, 96])
_CLOSE_HEIGHT, _MOST_ZOOM = 36, 4
_CONTEXT = np.array([1.5, 0.5])
"""Text heights that a close-up shows, at least, past a word's ends and past its sides."""
_WIDEST_BREAK = 0.5
_LEAST_CONFIDENCE, _LEAST_GAIN, _RIVAL_SHARE = 0.3, 1.1, 0.4


def mend(
    spotter: Spotter, reader: CropReader, photos: Sequence[tuple[Image.Image, list[Candidate]]]
) -> list[list[Candidate]]:
    """Each photo's words, which have been read, with the better proposals in their places."""

    def propose(job: tuple[Image.Image, list[Candidate]]) -> tuple[list[Candidate], int]:
        photo, words = job
        joins = list(_joins(words))
        return flatten_words(photo, joins + _close_ups(spotter, photo, words)), len(joins)

    proposed = list(side_by_side(propose, photos))
    unread = [word for proposals, _ in proposed for word in proposals]
    for word, reading in zip(unread, reader.flattened([word.crop for word in unread]), strict=True):
        word.reading = reading
    return [
        _best_of(words, [*filter(_is_one_english_word, proposals[:joins]), *proposals[joins:]])
        for (_, words), (proposals, joins) in zip(photos, proposed, strict=True)
    ]


def _is_one_english_word(word: Candidate) -> bool:
    return " " not in word.reading.text and is_word(plain(word.reading.text))


def _joins(words: Sequence[Candidate]) -> Iterator[Detection]:
    """Close neighbours that may be the halves of one word, since they spell one or the longer is no word itself."""
    for chain in chains(np.stack([word.outline for word in words]), _WIDEST_BREAK) if words else []:
        for first, second in pairwise(words[index] for index in chain):
            texts = plain(first.reading.text), plain(second.reading.text)
            longer = max(texts, key=len)
            if is_word("".join(texts)) or (longer.isalpha() and not is_word(longer)):
                yield Detection(joined(first.outline, second.outline), min(first.score, second.score), 1)


def _close_ups(spotter: Spotter, photo: Image.Image, words: Sequence[Candidate]) -> list[Detection]:
    """What the spotter finds in each doubtful word's place, when it sees that level and at an easy size."""
    doubted = [word.outline for word in words if word.reading.confidence < _DOUBTFUL and word.score > _CLEARLY_TEXT]
    if not doubted:
        return []
    maps = [_close_up_map(outline) for outline in doubted]
    views = [
        photo.transform(_CLOSE_UP.tolist(), Image.Transform.AFFINE, to_photo.ravel().tolist(), Image.Resampling.BICUBIC)
        for to_photo in maps
    ]
    whole = []
    for found in look(spotter, np.vstack(views), 1):
        view = int(found.outline[:, 1].mean() // _CLOSE_UP[1])
        outline = found.outline - (0, view * _CLOSE_UP[1])
        if (outline > 2).all() and (outline < _CLOSE_UP - 2).all():
            in_photo = (outline @ maps[view][:, :2].T + maps[view][:, 2]).astype(np.float32)
            whole.append(Detection(in_photo, found.score, 1))
    near = rivals([found.outline for found in whole] + doubted, _RIVAL_SHARE)
    return [found for index, found in enumerate(whole) if max(near[index], default=0) >= len(whole)]


def _close_up_map(outline: np.ndarray) -> np.ndarray:
    """The (2, 3) affine map from a word's close-up to the photo."""
    frame, height = frame_along(*heading(outline)), max(measure(outline)[1], 1)
    level = outline @ frame
    zoom = min(_CLOSE_HEIGHT / height, _MOST_ZOOM, *_CLOSE_UP / (np.ptp(level, axis=0) + 2 * height * _CONTEXT))
    corner = (level.min(0) + level.max(0) - _CLOSE_UP / zoom) / 2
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
