"""The text prior: what a recognizer makes of a small crop."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor

from textsr.recognition.network import Recognizer
from textsr.text.alphabet import base_letter, merging, spell


def text_prior(recognizer: Recognizer, crops: Tensor) -> Tensor:
    """(batch, steps, classes) probabilities for 32-high crops. Channels after RGB are ignored."""
    return recognizer(crops[:, :3].clamp(0, 1)).float().softmax(-1)


def narrowed(prior: Tensor, alphabet: str, target: str) -> Tensor:
    """A prior for an enhancer with fewer characters: an accented letter counts as its base, and the rest as blank."""
    if alphabet == target:
        return prior
    return prior @ torch.from_numpy(merging(alphabet, _nearest(target), target)).to(prior.device)


@cache
def _nearest(alphabet: str) -> Callable[[str], str]:
    return lambda character: spell(character, alphabet) or spell(base_letter(character), alphabet) or ""


def committed(prior: Tensor, texts: Sequence[str], alphabet: str) -> Tensor:
    """The prior, sharpened and held to the characters that were read, so that one letter is drawn and not a blend."""
    spelled = ["".join(map(_nearest(alphabet), text)) for text in texts]
    allowed = [[True, *(character in text for character in alphabet)] for text in spelled]
    weights = (prior * prior.new_tensor(allowed)[:, None] + 1e-12).square()
    return weights / weights.sum(2, keepdim=True)
