"""Connectionist temporal classification: between per-step class scores and text."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def ctc_loss(logits: Tensor, texts: Sequence[str | None], alphabet: str) -> Tensor:
    """The mean over crops of -log p(text). A text that is None, or too long for its crop, counts as zero."""
    classes = [alphabet.index(character) + 1 for text in texts for character in text or ""]
    losses = F.ctc_loss(
        logits.float().log_softmax(-1).transpose(0, 1),
        torch.tensor(classes, dtype=torch.long).to(logits.device, non_blocking=True),
        torch.full((len(texts),), logits.shape[1]),
        torch.tensor([len(text or "") for text in texts]),
        reduction="none",
        zero_infinity=True,
    )
    return (losses * torch.tensor([text is not None for text in texts]).to(logits.device, non_blocking=True)).mean()


def best_path(logits: Tensor, alphabet: str) -> list[str]:
    """The text of each (steps, classes) row, by taking the likeliest class at every step."""
    texts = []
    for classes in logits.argmax(-1).cpu().numpy():
        starts = np.diff(classes, prepend=0) != 0
        texts.append("".join(alphabet[index - 1] for index in classes[starts] if index))
    return texts
