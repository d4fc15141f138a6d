"""Sharing what is learned between letters that have a base or an accent in common."""

import unicodedata

import torch
from torch import Tensor, nn

from textsr.text.alphabet import base_letter


class Kinship(nn.Module):
    """Additions to a recognizer's last layer: a row for each base letter and accent, which all letters with it share.

    Most accented letters are too rare to learn alone. This way every é also teaches ź, and every z does.
    """

    membership: Tensor

    def __init__(self, alphabet: str, head: nn.Linear) -> None:
        super().__init__()
        parts = [{base_letter(letter), *unicodedata.normalize("NFD", letter)[1:]} for letter in alphabet]
        shared = sorted(part for part in set().union(*parts) if sum(part in own for own in parts) > 1)
        membership = [[float(part in own) for part in shared] for own in (set(), *parts)]
        self.register_buffer("membership", torch.tensor(membership), persistent=False)
        self.head = nn.ParameterDict(
            {name: torch.zeros(len(shared), *values.shape[1:]) for name, values in head.named_parameters()}
        )

    def forward(self, head: nn.Linear) -> dict[str, Tensor]:
        """The last layer's parameters with the shared rows added, by their names in the recognizer."""
        with torch.autocast(self.membership.device.type, enabled=False):
            return {f"head.{name}": own + self.membership @ self.head[name] for name, own in head.named_parameters()}
