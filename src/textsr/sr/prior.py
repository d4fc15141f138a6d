"""The text prior: what a recognizer makes of a small crop."""

from collections.abc import Callable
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
