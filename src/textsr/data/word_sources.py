"""Single words for training, photographed or typeset, before they are batched."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from textsr.data.augment.camera import jostle, recolour
from textsr.data.records import DONT_CARE, Instance, SceneRecord, WordRecord
from textsr.data.stored import open_image
from textsr.data.streams import endlessly
from textsr.data.synthetic.fonts import EM, Fonts
from textsr.data.synthetic.painting import paint_words
from textsr.data.synthetic.strings import Strings
from textsr.errors import InputError
from textsr.geometry.crops import CROP_HEIGHT, cut_out, resized
from textsr.geometry.outline import from_annotation, measure
from textsr.io.pixels import to_image
from textsr.text.alphabet import spell

_INK_HEIGHT = 48
_PRINT_SHARE = 0.14
"""Of made-up samples: lines of small print."""


@dataclass
class Synthesis:
    """How text is made up.

    Args:
        share: The part of the training samples that is synthetic. Without labelled folders, all are.
        fonts: Folders searched for fonts; the system's if empty.
        word_list: A file of words, commonest first; English if null.
    """

    share: float = 0.5
    fonts: tuple[Path, ...] = ()
    word_list: Path | None = None


class Sample(NamedTuple):
    image: Image.Image
    """Grey ink for a typeset word that is still to be painted; RGB for a photographed word or a line of print."""
    text: str

    @property
    def typeset(self) -> bool:
        return self.image.mode == "L"


class RawWords(NamedTuple):
    """A batch as it leaves the loader, in bytes. `texts` lists the typeset words and then the photographed ones."""

    ink: Tensor
    aspects: Tensor
    textures: Tensor
    photos: Tensor
    texts: list[str]

    def develop(self) -> Tensor:
        """Varied but undegraded crops, in the order of `texts`."""
        textures = self.textures[torch.randperm(len(self.textures), device=self.textures.device)]
        crops = [paint_words(self.ink / 255, self.aspects, textures / 255)] if len(self.ink) else []
        crops += [recolour(jostle(self.photos / 255))] if len(self.photos) else []
        return torch.cat(crops)


class WordSource:
    """An endless mix of typeset words, cut-out words and words from scenes. One instance serves one loader worker.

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
    ) -> None:
        self.rng, self.alphabet, self.labelled = rng, alphabet, labelled
        self.strings, self.fonts = Strings(alphabet, synthesis.word_list), Fonts(synthesis.fonts)
        self._backdrops: deque[Image.Image] = deque(maxlen=16)
        given, words = words, [record for record in words if self._usable(record.text)]
        scene_words = sum(self._usable(instance.text) for scene in scenes for instance in scene.instances)
        self._photographed = self._cut_out(words), self._from_scenes(scenes)
        self._counts = len(words), scene_words
        if (given or scenes) and not any(self._counts):
            raise InputError("no labelled word can be spelled in the alphabet; `textsr check` lists what is missing")
        if not any(self._counts) and not synthesis.share:
            raise InputError("there is nothing to train on: give `words` or `scenes`, or a `synthetic` share")
        self._synthetic_share = synthesis.share if any(self._counts) else 1.0

    def draw(self) -> Sample:
        synthetic = self.rng.random() < self._synthetic_share
        image, text = self._typeset() if synthetic else next(self.rng.choices(self._photographed, self._counts)[0])
        return Sample(image, spell(text, self.alphabet) or text)

    def collate(self, samples: Sequence[Sample], width: int) -> RawWords:
        typeset = [sample for sample in samples if sample.typeset]
        photographed = [sample for sample in samples if not sample.typeset]
        ink_size = width * _INK_HEIGHT // CROP_HEIGHT, _INK_HEIGHT
        ink = [torch.from_numpy(np.array(sample.image.resize(ink_size)))[None] for sample in typeset]
        return RawWords(
            ink=_stack(ink),
            aspects=torch.tensor([sample.image.width / sample.image.height for sample in typeset]),
            textures=_stack([resized(self._texture(), width, CROP_HEIGHT) for _ in typeset]),
            photos=_stack([resized(sample.image, width, CROP_HEIGHT) for sample in photographed]),
            texts=[sample.text for sample in typeset + photographed],
        )

    def _usable(self, text: str) -> bool:
        return DONT_CARE not in text and (not self.labelled or bool(spell(text, self.alphabet)))

    def _typeset(self) -> Sample:
        rng, printed = self.rng, self.labelled and self.rng.random() < _PRINT_SHARE
        words = rng.choices((1, 2, 3, 4, 5), (8, 20, 30, 27, 15) if printed else (93, 3.5, 2, 1, 0.5))[0]
        text = self.strings.line(rng, words)
        face = self.fonts.pick(rng, text)
        text = face.shown(text) if spell(face.shown(text), self.alphabet) else text
        if printed:
            with suppress(OSError):  # a few fonts' hinting fails at some small size
                ink = face.set_small(text, round(11 * 2.2 ** rng.random()), rng)
                return Sample(ImageOps.invert(ink).convert("RGB"), text)
        if words == 1 and 2 < len(text) < 10 and text.isalnum() and rng.random() < (0.07 if text.isupper() else 0.01):
            return Sample(face.set_stacked(text, rng.randint(3, EM // 3)), text)
        if text.isalnum() and rng.random() < 0.08:
            return Sample(face.set_jumbled(text, rng), text)
        tracking = rng.choices((0, rng.uniform(-4, 2), EM * rng.random() ** 2), (62, 22, 16 * (words == 1)))[0]
        return Sample(face.set_line(text, tracking), text)

    def _cut_out(self, records: Sequence[WordRecord]) -> Iterator[Sample]:
        for record in endlessly(records, self.rng):
            image = open_image(record.image)
            runs_down = len(record.text) > 2 and image.height > 1.5 * image.width
            yield Sample(image.transpose(Image.Transpose.ROTATE_90) if runs_down else image, record.text)

    def _from_scenes(self, scenes: Sequence[SceneRecord]) -> Iterator[Sample]:
        for scene in endlessly(scenes, self.rng):
            photo = scene.open()
            self._backdrops.append(photo)
            for instance in scene.instances:
                if self._usable(instance.text):
                    try:
                        yield Sample(self._frame(photo, instance), instance.text)
                    except InputError:  # a polygon without area
                        yield self._typeset()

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
        height = rng.choice((12, 24, 48, 96))
        left, top = rng.uniform(0, max(photo.width - 3 * height, 0)), rng.uniform(0, max(photo.height - height, 0))
        return photo.crop((left, top, left + 3 * height, top + height))


def _stack(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors) if tensors else torch.empty(0)
