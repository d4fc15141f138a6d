"""Second thoughts. A word that reads badly is often badly outlined: turned, cut short, broken or run into another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress, pairwise

import numpy as np
from PIL import Image

from textsr.geometry.crops import brisk_width, reading_width
from textsr.geometry.layout import chains
from textsr.geometry.outline import from_box, joined, measure, mirrored
from textsr.geometry.polygons import covered
from textsr.inference.candidates import Candidate, Proposal
from textsr.inference.detection import Region, look_closely
from textsr.inference.engines import View
from textsr.inference.ink import UNSPOTTED
from textsr.recognition.decoding import chance_of
from textsr.spotting.network import Spotter
from textsr.text.alphabet import UNREADABLE, bare
from textsr.text.language import Language

DOUBTFUL, UNREAD = 0.7, 0.3
"""Chances below which a word is worth reading again, and worth a costlier look."""
_CLEARLY_TEXT = 0.93
"""A fainter region that cannot be read is blur or clutter far more often than a badly outlined word."""
_MOST_CLOSE_UPS = 2
"""In a photo, for its tallest doubtful words. More would add little but time."""
_LEGIBLE_HEIGHT, _WIDEST_BREAK = 28, 0.5
_FILLING, _LINE_SHAPED = 0.7, (2.2, 40)
"""Of a picture that is cut to one line: the share of its height that the text has; its width over its height."""
_TALL, _LONGEST_BENT = 1.5, 2.8
"""A crop's height over its width, from which it may be turned; its width over its height, up to which it may bend."""
_CROWDED = 3.2
"""Letters for each height of a crop's length. So many are far lower than the crop, as those of an arc are."""


def for_photo(
    photo: Image.Image,
    first: Sequence[Region],
    words: Sequence[Candidate],
    spotter: Spotter,
    language: Language,
    others: Sequence[Region] = (),
) -> Iterator[Proposal]:
    """Other accounts of the regions that were read `first`, wherever their `words` leave doubt."""
    spotted = [member for region in first for member in region.members or (region,)]
    sure = [word for word in words if word.piece.chance > DOUBTFUL]
    doubted, alone = _uncovered(spotted, sure), set(first)
    yield from ([replace(member, origin="apart")] for member in doubted if member not in alone)
    yield from ([member.as_spotted] for member in doubted if member.as_spotted)
    yield from _joined(words, language)
    yield from ([region] for region in _uncovered(others, sure))
    # The spotter knows a word by the space round it, which a picture that is cut to its text lacks.
    tallest = max((np.ptp(member.outline[:, 1]) for member in spotted), default=photo.height)
    if tallest > _FILLING * photo.height and _LINE_SHAPED[0] < photo.width / photo.height < _LINE_SHAPED[1]:
        score = max((member.score for member in spotted), default=UNSPOTTED)
        yield [Region(from_box(0, 0, *photo.size, spotter.side_points), score, origin="closer")]

    clear = sorted((m for m in doubted if m.score > _CLEARLY_TEXT), key=lambda m: -measure(m.outline)[1])
    settled = sum(len(word.piece.text) > 2 for word in sure) > len(spotted) / 4
    # Upside down, a Latin word may pass for one in another script.
    unread = _uncovered(clear, [w for w in words if w.piece.chance > UNREAD and w.piece.text != UNREADABLE])
    blank = _uncovered(unread, words)
    # Among words that read well, a small one that reads badly is far likelier blurred than turned.
    for member in unread:
        if not settled or member in blank or measure(member.outline)[1] > _LEGIBLE_HEIGHT:
            yield [member.turned()]
    for member in [] if settled else sorted(blank, key=lambda member: -measure(member.outline)[0])[:_MOST_CLOSE_UPS]:
        flipped = Region(mirrored(member.outline), member.score, origin="mirrored")
        yield from ([flipped], [flipped.turned("mirrored")])
    yield from look_closely(spotter, [(photo, member.outline) for member in clear[:_MOST_CLOSE_UPS]])


def _uncovered(regions: Sequence[Region], words: Sequence[Candidate]) -> list[Region]:
    shares = covered([region.outline for region in regions], [word.outline for word in words])
    return list(compress(regions, shares < 0.6))


def _joined(words: Sequence[Candidate], language: Language) -> Iterator[Proposal]:
    """Close neighbours that were read apart, and may be the halves of one word: they spell one, or are none."""
    for linked in chains(np.stack([word.outline for word in words]), _WIDEST_BREAK) if words else []:
        for first, second in pairwise(words[index] for index in linked):
            texts = bare(first.piece.text), bare(second.piece.text)
            longer, spell_one = max(texts, key=len), language.is_word("".join(texts))
            broken = spell_one or (longer.isalpha() and not language.is_word(longer))
            if broken and first.region is not second.region and not all(map(language.is_word, texts)):
                score = min(first.setting.region, second.setting.region)
                yield [Region(joined(first.outline, second.outline), score, origin="joined")]


def for_crops(
    first: Sequence[View], readings: Sequence[Sequence[Candidate]], spotter: Callable[[], Spotter]
) -> Iterator[tuple[int, View]]:
    """Other views of doubtful crops, with their numbers. The spotter is loaded only if it is needed."""
    bent = []
    for number, ((crop, _, brisk), words) in enumerate(zip(first, readings, strict=True)):
        chance = chance_of([word.piece for word in words])
        is_crowded = sum(len(word.piece.text) for word in words) > _CROWDED * crop.width / crop.height
        if crop.height > _TALL * crop.width and chance < 0.9:
            turns = Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_270
            yield from ((number, View(crop.transpose(turn), None, brisk)) for turn in turns)
        elif chance < UNREAD:
            yield number, View(crop.transpose(Image.Transpose.ROTATE_180), None, brisk)
        if (chance < UNREAD or is_crowded) and crop.width < _LONGEST_BENT * crop.height:
            bent.append(number)
        elif chance < DOUBTFUL and brisk and brisk_width(reading_width(crop)) < reading_width(crop):
            yield number, View(crop)
    places = [(first[number].image, from_box(0, 0, *first[number].image.size)) for number in bent]
    for number, found in zip(bent, look_closely(spotter(), places) if bent else [], strict=True):
        outlines = np.array([region.outline for region in found])
        lines = [reduce(joined, outlines[linked]) for linked in chains(outlines)] if found else []
        whole = max(lines, key=lambda outline: np.prod(measure(outline)), default=None)
        yield number, View(first[number].image, None if whole is None else Region(whole, 1.0))
