"""The text prior: what a recognizer makes of a small crop."""

from collections.abc import Sequence

from torch import Tensor

from textsr.recognition.network import Recognizer


def text_prior(recognizer: Recognizer, crops: Tensor) -> Tensor:
    """(batch, steps, classes) probabilities for 32-high crops. Channels after RGB are ignored."""
    return recognizer(crops[:, :3].clamp(0, 1)).float().softmax(-1)


def committed(prior: Tensor, texts: Sequence[str], alphabet: str) -> Tensor:
    """The prior, sharpened and held to the characters that were read, so that one letter is drawn and not a blend."""
    allowed = [[True, *(character in text for character in alphabet)] for text in texts]
    weights = (prior * prior.new_tensor(allowed)[:, None] + 1e-12).square()
    return weights / weights.sum(2, keepdim=True)
