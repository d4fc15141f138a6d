"""Connectionist temporal classification: between per-step class scores and text."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from textsr.text.alphabet import Omission, merging, spell, without


def ctc_loss(
    logits: Tensor, texts: Sequence[str | None], alphabet: str, omissions: Sequence[tuple[Omission, ...]] = ()
) -> Tensor:
    """The mean of `ctc_losses`."""
    return ctc_losses(logits, texts, alphabet, omissions).mean()


def ctc_losses(
    logits: Tensor, texts: Sequence[str | None], alphabet: str, omissions: Sequence[tuple[Omission, ...]] = ()
) -> Tensor:
    """Each crop's -log p(text). A text that is None, or too long for its crop, counts as zero.

    With `omissions`, p is that of every text that the label allows: a label in capitals then teaches nothing of case.
    """
    log_probabilities = logits.float().log_softmax(-1)
    if any(omissions):
        omissions = list(map(tuple, omissions))  # a loader turns them into lists
        kinds = tuple(sorted(set(omissions)))
        chosen = torch.tensor(list(map(kinds.index, omissions))).to(logits.device, non_blocking=True)
        merges = _merges(alphabet, kinds, logits.device)[chosen]
        with torch.autocast(logits.device.type, enabled=False):
            log_probabilities = (log_probabilities.exp() @ merges).clamp(min=1e-30).log()
        labels = zip(texts, omissions, strict=True)
        texts = [spell(without(*own)(text), alphabet) if text and own else text for text, own in labels]
    classes = [alphabet.index(character) + 1 for text in texts for character in text or ""]
    losses = F.ctc_loss(
        log_probabilities.transpose(0, 1),
        torch.tensor(classes, dtype=torch.long).to(logits.device, non_blocking=True),
        torch.full((len(texts),), logits.shape[1]),
        torch.tensor([len(text or "") for text in texts]),
        reduction="none",
        zero_infinity=True,
    )
    return losses * torch.tensor([text is not None for text in texts]).to(logits.device, non_blocking=True)


@lru_cache(maxsize=64)
def _merges(alphabet: str, kinds: tuple[tuple[Omission, ...], ...], device: torch.device) -> Tensor:
    with torch.inference_mode(False):  # a cached tensor may later take part in training
        return torch.from_numpy(np.stack([merging(alphabet, without(*kind)) for kind in kinds])).to(device)


def best_path(logits: Tensor, alphabet: str) -> list[str]:
    """The text of each (steps, classes) row, by taking the likeliest class at every step."""
    texts = []
    for classes in logits.argmax(-1).cpu().numpy():
        starts = np.diff(classes, prepend=0) != 0
        texts.append("".join(alphabet[index - 1] for index in classes[starts] if index))
    return texts
