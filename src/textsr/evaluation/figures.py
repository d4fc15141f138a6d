"""The figures of Text Perceptron's supplement, for any spotter and photos."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image

from textsr.data.folders import Split, read_scenes, read_split
from textsr.data.records import Instance, SceneRecord
from textsr.evaluation.scenes import read_by
from textsr.evaluation.tables import Row
from textsr.geometry.polygons import shared_areas
from textsr.inference.inspection import one_look
from textsr.io.images import load_image
from textsr.metrics.spotting import matches, without_ignored, word_shapes
from textsr.output.drawing import close_up, draw_words
from textsr.output.sheets import Cell, draw_grid
from textsr.reader import Reader
from textsr.text.alphabet import plain

_PHOTO_HEIGHT, _EXAMPLES = 400, 6
_OVERLAP = 0.3
"""Two true words overlap if they share this much of the smaller."""


class Outcome(NamedTuple):
    """A true word and its match. A word that was missed has no match, and a false one no truth."""

    scene: SceneRecord
    truth: Instance | None
    found: Instance | None

    @property
    def right(self) -> bool:
        return bool(self.truth and self.found and plain(self.truth.text) == plain(self.found.text))


def regions_figure(reader: Reader, photos: Sequence[Path]) -> Image.Image:
    """Figures 1 and 2: each photo's regions, above the words that were read and their fiducial points."""
    regions, results = [], []
    for photo in map(load_image, photos):
        scale = _PHOTO_HEIGHT / photo.height
        small = photo.resize((max(round(photo.width * scale), 1), _PHOTO_HEIGHT))
        words = [(word.polygon * scale, word.text) for word in reader.read(photo).words]
        regions.append(Cell(one_look(reader.models.spotter(), photo).regions_over(small, scale)))
        results.append(Cell(draw_words(small, words, points=True)))
    return draw_grid([("regions", regions), ("results", results)])


def outlines_figure(readers: Mapping[str, Reader], source: Path, split: Split = "all") -> tuple[list[Row], Image.Image]:
    """Figure 3: the same words as each spotter outlines them, a row for each, and how many words each one gets right.

    Only words that all of them find count. The spotters take turns to show a word that they get right and another
    does not, so that the figure favours none. Any places left go to the words whose outlines differ most.
    """
    each = ([outcome for outcome in _outcomes(reader, source, split) if outcome.truth] for reader in readers.values())
    words = [word for word in zip(*each, strict=True) if all(outcome.found for outcome in word)]
    words.sort(key=_agreement)
    wins = [
        [index for index, word in enumerate(words) if word[row].right and not all(other.right for other in word)]
        for row in range(len(readers))
    ]
    in_turn = [own[turn] for turn in range(_EXAMPLES) for own in wins if turn < len(own)]
    shown = [words[index] for index in list(dict.fromkeys([*in_turn, *range(len(words))]))[:_EXAMPLES]]
    rows = [
        {"spotter": name, "words": len(words), "right": sum(word[row].right for word in words)}
        | {"right where another is wrong": len(wins[row])}
        for row, name in enumerate(readers)
    ]
    grid = [(name, [_cell(word[row]) for word in shown]) for row, name in enumerate(readers)]
    return rows, draw_grid(grid)


def failures_figure(reader: Reader, source: Path, split: Split = "all") -> tuple[list[Row], Image.Image]:
    """Figure 4: how many failures there are of each kind, and a row of examples drawn at random for each."""
    kinds: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in _outcomes(reader, source, split):
        if not outcome.right:
            kinds[_kind(outcome)].append(outcome)
    names, rng = ("overlapping", "vertical", "missed", "misread", "false"), random.Random(0)
    grid = [(name, list(map(_cell, rng.sample(kinds[name], min(len(kinds[name]), _EXAMPLES))))) for name in names]
    return [{"failure": name, "words": len(kinds[name])} for name in names], draw_grid(grid)


def _outcomes(reader: Reader, source: Path, split: Split) -> Iterator[Outcome]:
    """One for each true word, in order, and one for each false word. They match as in the `detection` protocol."""
    scenes = read_split(read_scenes, [source], split)
    for scene, (_, found, _) in zip(scenes, read_by(reader, source, split), strict=True):
        kept, cared = without_ignored(found, scene.instances), [word for word in scene.instances if word.cared]
        matched = matches(kept, cared)
        for index, word in enumerate(cared):
            yield Outcome(scene, word, kept[matched[index]] if index in matched else None)
        yield from (Outcome(scene, None, word) for index, word in enumerate(kept) if index not in matched.values())


def _agreement(word: Sequence[Outcome]) -> float:
    """The IoU of all the outlines."""
    outlines = word_shapes([outcome.found for outcome in word if outcome.found])
    return shapely.intersection_all(outlines).area / shapely.union_all(outlines).area


def _kind(failure: Outcome) -> str:
    """The supplement's two hard cases come first, whether they were missed or misread."""
    if not (truth := failure.truth):
        return "false"
    own = word_shapes([truth])
    others = word_shapes([word for word in failure.scene.instances if word.cared and word is not truth])
    if (shared_areas(own, others) > _OVERLAP * np.minimum(shapely.area(own), shapely.area(others))).any():
        return "overlapping"
    width, height = np.ptp(truth.polygon, axis=0)
    if len(truth.text) > 2 and height > 1.5 * width:
        return "vertical"
    return "misread" if failure.found else "missed"


def _cell(outcome: Outcome) -> Cell:
    truth, found = (word.polygon if word else None for word in (outcome.truth, outcome.found))
    read, label = (word.text if word else "(no match)" for word in (outcome.found, outcome.truth))
    caption = read if outcome.right or not outcome.truth else f"{read} for {label}"
    return Cell(close_up(outcome.scene.open(), truth, found), caption, outcome.right)
