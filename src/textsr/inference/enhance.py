"""Enhancing crops of any size with a network that knows 16-pixel text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from kornia.filters import gaussian_blur2d
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from textsr.geometry.crops import CROP_HEIGHT, reading_width
from textsr.inference.engines import NetworkEngine
from textsr.io.pixels import to_image, to_tensor
from textsr.layers import double
from textsr.runtime.batching import by_width, device_of, stacked
from textsr.sr.network import Enhancer
from textsr.sr.prior import committed, narrowed, text_prior

_DOUBTFUL, _SURE = 0.97, 0.995
_WORD_LENGTH = 10
"""A longer line is judged by its confidence for this many characters."""
_BROAD_SIGMA = 2.5


@dataclass
class CropEnhancer:
    network: Enhancer
    engine: NetworkEngine | None
    """Gives the text prior."""
    cautious: bool = False
    """Draw fine strokes only where the prior is sure of the text. Elsewhere, correct just the broad shapes.

    A reader, or an OCR engine, fills in a blurred letter from its context but believes a crisp one. So a guess that is
    drawn crisply, such as an l for an i, does more harm than the blur did.
    """

    def enhance(self, images: Sequence[Image.Image]) -> list[Image.Image]:
        """Crops at exactly twice the size."""

        def enhanced(batch: list[Image.Image]) -> Iterator[Image.Image]:
            crops = [to_tensor(image) / 255 for image in batch]
            for crop, detail in zip(crops, self._details(crops), strict=True):
                yield to_image(double(crop[None], halos=False)[0].add_(detail))

        return by_width(images, reading_width, device_of(self.network), enhanced)

    def details(self, crops: Sequence[Tensor]) -> list[Tensor]:
        """What to add to the bicubic double of each (3, height, width) crop in [0, 1]."""
        return by_width(crops, reading_width, device_of(self.network), self._details)

    def _details(self, crops: list[Tensor]) -> Iterator[Tensor]:
        """The network sees a crop 16 pixels high and infers finer detail.

        A taller crop may hold that detail already, and gets only the share that it lacks: all of it if blurred, and
        nothing if sharp. The network saw less of such a crop than a reader can, so an unsure guess adds nothing to it.
        """
        lows = [_resized(crop, CROP_HEIGHT // 2, reading_width(crop) // 2) for crop in crops]
        inferred = self._infer(stacked(lows, device_of(self.network)).clamp_(0, 1))
        for crop, low, (detail, trust) in zip(crops, lows, inferred, strict=True):
            if crop.shape[1] > low.shape[1]:
                held = _resized(crop, *detail.shape[1:]) - double(low[None], halos=False)[0]
                seen = max(2 - crop.shape[1] / low.shape[1], 0)
                detail = detail * _lacking_share(detail, held) * max(trust, seen)
            yield _resized(detail, 2 * crop.shape[1], 2 * crop.shape[2])

    def _infer(self, lows: Tensor) -> Iterable[tuple[Tensor, float]]:
        """Each crop's detail, and how far its fine strokes were trusted."""
        prior = None
        if self.engine and (alphabet := self.network.alphabet):
            seen = text_prior(self.engine.network, double(lows))
            prior = narrowed(seen, self.engine.network.alphabet, alphabet)
        if not self.cautious or prior is None or not self.engine or not alphabet:
            return ((detail, 1.0) for detail in self._correction(lows, prior))
        words = list(map(self.engine.decoder.words, seen.numpy(force=True)))
        readings = [(" ".join(p.text for p in own), math.prod(p.chance for p in own) * bool(own)) for own in words]
        details = self._correction(lows, committed(prior, [text for text, _ in readings], alphabet))
        sure = torch.tensor(
            [confidence ** (_WORD_LENGTH / max(len(text), _WORD_LENGTH)) for text, confidence in readings]
        )
        trust = ((sure - _DOUBTFUL) / (_SURE - _DOUBTFUL)).clamp(0, 1).view(-1, 1, 1, 1)
        broad = gaussian_blur2d(details.contiguous(), 9, (_BROAD_SIGMA, _BROAD_SIGMA))
        return zip(torch.lerp(broad, details, trust), trust.flatten().tolist(), strict=True)

    def _correction(self, lows: Tensor, prior: Tensor | None) -> Tensor:
        return self.network(self.network.channels(lows), prior)[:, :3].cpu() - double(lows.cpu(), halos=False)


def _lacking_share(inferred: Tensor, held: Tensor) -> Tensor:
    return (1 - 1.5 * (inferred * held).sum() / inferred.square().sum().clamp(min=1e-8)).clamp(0, 1)


def _resized(crops: Tensor, height: int, width: int) -> Tensor:
    """One crop or a batch."""
    if crops.shape[-2:] == torch.Size((height, width)):
        return crops
    planes = crops.reshape(1, -1, *crops.shape[-2:]).contiguous()
    return F.interpolate(planes, (height, width), mode="bicubic", antialias=True).view(*crops.shape[:-2], height, width)
