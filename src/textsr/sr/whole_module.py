"""Training the `whole` enhancer's two networks together."""

from typing import Any

import torch
from torch import Tensor

from textsr.data.augment.camera import shrink
from textsr.data.augment.random import Dice
from textsr.data.batches import DamagedBatch, PairBatch
from textsr.data.pairs import HEIGHT, WIDTH
from textsr.layers import double, resample
from textsr.recognition.ctc import ctc_losses
from textsr.recognition.network import Recognizer
from textsr.sr.module import EnhancerModule
from textsr.sr.network import Enhancer, Views
from textsr.sr.prior import text_prior
from textsr.text.alphabet import Omission, spell

_UNSEEN: tuple[Omission, ...] = "case", "spaces", "punctuation"
"""A reading that differs from the label only in these counts as right."""
_TALL_SHARE = 0.12


class WholeEnhancerModule(EnhancerModule):
    """Trains a `whole` enhancer on `DamagedData`.

    Args:
        network: The enhancer.
        recognizer: Stays frozen, and gives the prior.
        caution: How far a word's target stays blurred when the prior misreads it, from 0 to 1. A reader fills in a
            blurred letter from its context but believes a crisp one. So the network learns to draw fine strokes only as
            far as the prior tends to be right, and otherwise to correct just the broad shapes.
        picture_weight: Of the picture network's own pixel error.
    """

    def __init__(
        self,
        network: Enhancer,
        recognizer: Recognizer,
        caution: float = 1.0,
        picture_weight: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(network, recognizer, **kwargs)
        self.arguments |= {"caution": caution, "picture_weight": picture_weight}
        self.caution, self.picture_weight = caution, picture_weight

    def training_step(self, batch: DamagedBatch, batch_idx: int) -> Tensor:  # type: ignore[override]
        words = batch.words + batch.photographed
        restored = [self.network.picture(group.low).float() for group in words + batch.patches]
        views, sharp = _flattened(words, restored[: len(words)])
        views, texts = _with_tall_words(views, sharp), [text for group in words for text in group.texts]
        terms = self._word_terms(views, sharp, texts)
        errors = [
            self.loss.pixel(made, shrink(group.high, made.shape[2:])) * weight
            for made, group, weight in zip(restored, words + batch.patches, batch.weights(), strict=True)
        ]
        terms["picture"] = torch.stack(errors).sum()
        loss = self.loss.total({name: term for name, term in terms.items() if name != "picture"})
        return self.log_losses(len(texts), loss + self.picture_weight * terms["picture"], **terms)

    def _word_terms(self, views: Views, sharp: Tensor, texts: list[str]) -> dict[str, Tensor]:
        with torch.no_grad():
            prior = text_prior(self.teacher, torch.lerp(views.plain, sharp, Dice(sharp).flag(self.hinted_share)))
            labels = [spell(text, self.teacher.alphabet) or None for text in texts]
            right = (-ctc_losses(prior.log(), labels, self.teacher.alphabet, [_UNSEEN] * len(texts))).exp()
            broad = views.plain + resample(shrink(sharp - views.plain, (5, 20)), (HEIGHT, WIDTH), "bicubic")
            target = torch.lerp(sharp, broad, self.caution * (1 - right.view(-1, 1, 1, 1)))
        made = views.restored + self.network.detail(views, prior if self.network.alphabet else None).float()
        return {"pixel": self.loss.pixel(made, target)} | self.legibility_terms(made, target, texts)


def _with_tall_words(views: Views, sharp: Tensor) -> Views:
    """Some become words so tall that, flattened, they are sharp already. The word network must then add nothing."""
    chosen, tall = Dice(sharp).flag(_TALL_SHARE), (shrink(sharp).clamp(0, 1), sharp, sharp)
    return Views(*(torch.lerp(own, other, chosen) for own, other in zip(views, tall, strict=True)))


def _flattened(groups: list[PairBatch], restored: list[Tensor]) -> tuple[Views, Tensor]:
    """Words of every size as the word network sees them, and their targets."""

    def joined(parts: list[Tensor], size: tuple[int, int] = (HEIGHT, WIDTH)) -> Tensor:
        return torch.cat([shrink(part, size) for part in parts]).contiguous(memory_format=torch.channels_last)

    low = joined([group.low for group in groups], (HEIGHT // 2, WIDTH // 2)).clamp(0, 1)
    plain = joined([double(group.low, halos=False) for group in groups])
    return Views(low, plain, joined([made.detach() for made in restored])), joined([group.high for group in groups])
