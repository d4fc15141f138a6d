"""Connectionist temporal classification: between per-step class scores and text."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def ctc_loss(logits: Tensor, texts: Sequence[str], alphabet: str) -> Tensor:
    """The mean over crops of -log p(text). A text too long for its crop counts as zero."""
    classes = [alphabet.index(character) + 1 for text in texts for character in text]
    total = F.ctc_loss(
        logits.float().log_softmax(-1).transpose(0, 1),
        torch.tensor(classes, dtype=torch.long, device=logits.device),
        torch.full((len(texts),), logits.shape[1]),
        torch.tensor([len(text) for text in texts]),
        reduction="sum",
        zero_infinity=True,
    )
    return total / len(texts)


def best_path(logits: Tensor, alphabet: str) -> list[str]:
    """The text of each (steps, classes) row, by taking the likeliest class at every step."""
    texts = []
    for classes in logits.argmax(-1).cpu().numpy():
        starts = np.diff(classes, prepend=0) != 0
        texts.append("".join(alphabet[index - 1] for index in classes[starts] if index))
    return texts
