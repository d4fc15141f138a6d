"""The text prior: what a recognizer makes of a small crop."""

from torch import Tensor

from textsr.recognition.network import Recognizer


def text_prior(recognizer: Recognizer, crops: Tensor) -> Tensor:
    """(batch, steps, classes) probabilities for 32-high crops. Channels after RGB are ignored."""
    return recognizer(crops[:, :3].clamp(0, 1)).float().softmax(-1)
