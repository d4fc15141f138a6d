"""Single words for training, photographed or typeset, before they are batched."""

import random
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
import torch
from PIL import Image
from torch import Tensor

from textsr.data.augment.camera import jostle, recolour
from textsr.data.folders import Paths, as_paths
from textsr.data.records import DONT_CARE, Instance, SceneRecord, WordRecord
from textsr.data.stored import open_image
from textsr.data.streams import endlessly
from textsr.data.synthetic.fonts import Fonts
from textsr.data.synthetic.painting import paint_words
from textsr.data.synthetic.strings import Strings
from textsr.data.synthetic.words import Sample, WordWriter
from textsr.errors import InputError
from textsr.geometry.crops import CROP_HEIGHT, cut_out, resized
from textsr.geometry.outline import from_annotation, measure
from textsr.geometry.polygons import shapes
from textsr.io.pixels import to_image
from textsr.text.alphabet import Omission, spell

_INK_SCALE = 1.5
_FIGURE = re.compile(r"\W?\d*[.,]\d\d")


@dataclass(frozen=True)
class Synthesis:
    """How text is made up.

    Args:
        share: The part of the training samples that is synthetic. Without labelled folders, all are.
        fonts: Folders searched for fonts; the system's if empty.
        word_list: A file of words, commonest first; English if null.
        other_words: Folders of such files, one for each further language.
    """

    share: float = 0.5
    fonts: Paths = ()
    word_list: str | Path | None = None
    other_words: Paths = ()

    def strings(self, alphabet: str) -> Strings:
        return Strings(alphabet, Path(self.word_list) if self.word_list else None, as_paths(self.other_words))

    def faces(self) -> Fonts:
        return Fonts(as_paths(self.fonts))


HALF = Synthesis()


class RawWords(NamedTuple):
    """A batch as it leaves the loader, in bytes. `texts` lists the typeset words and then the photographed ones."""

    ink: Tensor
    aspects: Tensor
    textures: Tensor
    photos: Tensor
    texts: list[str]
    omissions: list[tuple[Omission, ...]]
    printed: Tensor

    def develop(self) -> Tensor:
        """Varied but undegraded crops, in the order of `texts`."""
        textures = self.textures[torch.randperm(len(self.textures), device=self.textures.device)]
        crops = [paint_words(self.ink / 255, self.aspects, textures / 255)] if len(self.ink) else []
        unrest = 1 - 0.6 * self.printed[len(self.ink) :].view(-1, 1, 1, 1)
        crops += [recolour(jostle(self.photos / 255, unrest))] if len(self.photos) else []
        return torch.cat(crops)


class WordSource:
    """An endless mix of made-up words, cut-out words, and words from scenes and pages, for one loader worker.

    If `labelled`, texts are spelled in the alphabet, and words that cannot be are left out.
    """

    def __init__(
        self,
        words: Sequence[WordRecord],
        scenes: Sequence[SceneRecord],
        alphabet: str,
        synthesis: Synthesis,
        rng: random.Random,
        labelled: bool = True,
        pages: Sequence[SceneRecord] = (),
    ) -> None:
        self.rng, self.alphabet, self.labelled = rng, alphabet, labelled
        self._writer = WordWriter(synthesis.strings(alphabet), synthesis.faces(), rng)
        self._backdrops: deque[Image.Image] = deque(maxlen=16)
        given, words = words, [record for record in words if self._usable(record.text)]
        self._photographed = self._cut_out(words), self._from_scenes(scenes), self._from_pages(pages)
        in_scenes, in_pages = (sum(len(self._instances(scene)) for scene in some) for some in (scenes, pages))
        self._counts = len(words), in_scenes, in_pages
        if (given or scenes or pages) and not any(self._counts):
            raise InputError("no labelled word can be spelled in the alphabet; `textsr check` lists what is missing")
        if not any(self._counts) and not synthesis.share:
            raise InputError("there is nothing to train on: give `words` or `scenes`, or a `synthetic` share")
        self._synthetic_share = synthesis.share if any(self._counts) else 1.0

    def draw(self) -> Sample:
        synthetic = self.rng.random() < self._synthetic_share
        sample = self._made_up() if synthetic else next(self.rng.choices(self._photographed, self._counts)[0])
        return sample._replace(text=spell(sample.text, self.alphabet) or sample.text)

    def collate(self, samples: Sequence[Sample], width: int, height: int = CROP_HEIGHT) -> RawWords:
        typeset = [sample for sample in samples if sample.typeset]
        photographed = [sample for sample in samples if not sample.typeset]
        ink_size = round(width * _INK_SCALE), round(height * _INK_SCALE)
        ink = [torch.from_numpy(np.array(sample.image.resize(ink_size)))[None] for sample in typeset]
        return RawWords(
            ink=_stack(ink),
            aspects=torch.tensor([sample.image.width / sample.image.height for sample in typeset]),
            textures=_stack([resized(self._texture(), width, height) for _ in typeset]),
            photos=_stack([resized(sample.image, width, height) for sample in photographed]),
            texts=[sample.text for sample in typeset + photographed],
            omissions=[sample.omitted for sample in typeset + photographed],
            printed=torch.tensor([sample.printed for sample in typeset + photographed]),
        )

    def _usable(self, text: str) -> bool:
        return DONT_CARE not in text and (not self.labelled or bool(spell(text, self.alphabet)))

    def _instances(self, scene: SceneRecord) -> list[Instance]:
        return [instance for instance in scene.instances if self._usable(instance.text)]

    def _made_up(self) -> Sample:
        return self._writer.any() if self.labelled or self.rng.random() < 0.3 else self._writer.sign()

    def _cut_out(self, records: Sequence[WordRecord]) -> Iterator[Sample]:
        for record in endlessly(records, self.rng):
            image = open_image(record.image)
            runs_down = len(record.text) > 2 and image.height > 1.5 * image.width
            yield Sample(
                image.transpose(Image.Transpose.ROTATE_90) if runs_down else image, record.text, record.omitted
            )

    def _from_scenes(self, scenes: Sequence[SceneRecord]) -> Iterator[Sample]:
        for scene in endlessly(scenes, self.rng):
            photo = scene.open()
            self._backdrops.append(photo)
            for instance in self._instances(scene):
                try:
                    yield Sample(self._frame(photo, instance), instance.text, scene.omitted)
                except InputError:  # a polygon without area
                    yield self._made_up()
            patch = self._patch(photo)
            if self.labelled and not any(shapely.box(*patch).intersects(shapes([i.polygon for i in scene.instances]))):
                yield Sample(photo.crop(patch), "")

    def _from_pages(self, pages: Sequence[SceneRecord]) -> Iterator[Sample]:
        """A few boxes from each page in turn, so that a batch has many kinds of print."""
        rng = self.rng
        for page in endlessly(pages, rng):
            photo, instances = page.open(), self._instances(page)
            for instance in rng.sample(instances, (len(instances) + 3) // 4):
                try:
                    outline = from_annotation(instance.polygon, instance.text)
                except InputError:
                    yield self._made_up()
                    continue
                # Whatever a set's labels omit, nobody prints a space inside an amount.
                omitted = () if _FIGURE.fullmatch(instance.text) else page.omitted
                yield Sample(to_image(cut_out(photo, outline, rng.uniform(0.03, 0.22))), instance.text, omitted, True)

    def _frame(self, photo: Image.Image, instance: Instance) -> Image.Image:
        """The word as a spotter's imperfect outline would flatten it or, if it bends, sometimes in a plain box."""
        rng = self.rng
        outline = from_annotation(instance.polygon, instance.text)
        run, rise = outline[len(outline) // 2 - 1] - outline[0]
        if run > abs(rise) and rng.random() < (0.45 if len(instance.polygon) > 4 else 0.15):
            return photo.crop((*np.floor(outline.min(0)).tolist(), *np.ceil(outline.max(0)).tolist()))
        error = np.array([rng.gauss(0, 0.035) for _ in range(outline.size)], np.float32).reshape(-1, 2)
        return to_image(cut_out(photo, outline + error * measure(outline)[1], rng.uniform(0, 0.16)))

    def _texture(self) -> Image.Image:
        rng = self.rng
        if not self._backdrops:
            size = rng.randint(2, 24), rng.randint(2, 8)
            return Image.frombytes("RGB", size, rng.randbytes(3 * size[0] * size[1]))
        photo = rng.choice(self._backdrops)
        return photo.crop(self._patch(photo))

    def _patch(self, photo: Image.Image) -> tuple[float, float, float, float]:
        rng, height = self.rng, self.rng.choice((12, 24, 48, 96))
        left, top = rng.uniform(0, max(photo.width - 3 * height, 0)), rng.uniform(0, max(photo.height - height, 0))
        return left, top, left + 3 * height, top + height


def _stack(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors) if tensors else torch.empty(0)
