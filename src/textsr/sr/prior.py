"""The text prior: what a recognizer makes of a small crop."""

from torch import Tensor

from textsr.layers import double
from textsr.recognition.network import Recognizer


def text_prior(recognizer: Recognizer, low: Tensor) -> Tensor:
    """(batch, steps, classes) probabilities for 16-high crops. Channels after RGB are ignored."""
    return recognizer(double(low[:, :3]).clamp(0, 1)).float().softmax(-1)
