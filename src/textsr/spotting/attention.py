"""The `paper` spotter's own reader: convolutions, two BiLSTMs and an attention decoder, on flattened features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from textsr.layers import ConvNorm
from textsr.results import Reading

FEATURE_SIZE = 8, 32
LONGEST = 32
_PAD, _END, _FIRST_CHARACTER = range(3)
"""Padding doubles as the start symbol."""


class _BiLstm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, bidirectional=True, batch_first=True)
        self.merge = nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(self.lstm(x)[0])


class AttentionReader(nn.Module):
    """Reads (words, width, 8, 32) features."""

    def __init__(self, width: int, alphabet: str) -> None:
        super().__init__()
        self.width, self.alphabet, self.classes = width, alphabet, len(alphabet) + _FIRST_CHARACTER
        self.convs = nn.Sequential(*(ConvNorm(width, width) for _ in range(4)), nn.MaxPool2d(2, (2, 1), (0, 1)))
        for conv in (nn.Conv2d(width, width, 2, (2, 1), (0, 1), bias=False), nn.Conv2d(width, width, 2, bias=False)):
            self.convs.extend([conv, nn.BatchNorm2d(width), nn.ReLU()])
        self.context = nn.Sequential(_BiLstm(width), _BiLstm(width))
        self.key, self.query = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.energy = nn.Linear(width, 1, bias=False)
        self.cell = nn.LSTMCell(width + self.classes, width)
        self.head = nn.Linear(width, self.classes)

    def forward(self, features: Tensor, truth: Tensor | None = None) -> Tensor:
        """(words, steps, classes) logits. Each step is fed the last one's true symbol, or else its likeliest."""
        columns = self.context(self.convs(features)[:, :, 0].transpose(1, 2))
        keys, zeros = self.key(columns), torch.zeros_like(columns[:, 0])
        state, symbols, steps = (zeros, zeros), torch.full((len(columns),), _PAD, device=columns.device), []
        for step in range(LONGEST + 1 if truth is None else truth.shape[1]):
            attention = self.energy((keys + self.query(state[0])[:, None]).tanh()).softmax(1)
            state = self.cell(torch.hstack([(attention * columns).sum(1), F.one_hot(symbols, self.classes)]), state)
            steps.append(self.head(state[0]))
            symbols = steps[-1].argmax(1) if truth is None else truth[:, step]
        return torch.stack(steps, 1)

    def loss(self, features: Tensor, texts: Sequence[str]) -> Tensor:
        """Mean cross-entropy over the characters and end symbols of texts of at most LONGEST characters."""
        spelled = [[*(self.alphabet.index(each) + _FIRST_CHARACTER for each in text), _END] for text in texts]
        truth = pad_sequence([torch.tensor(symbols) for symbols in spelled], True, _PAD).to(features.device)
        return F.cross_entropy(self(features, truth).float().mT, truth, ignore_index=_PAD)

    def read(self, features: Tensor) -> list[Reading]:
        chances, symbols = self(features).float().softmax(2).cpu().max(2)
        readings = []
        for sure, row in zip(chances.cumprod(1).tolist(), symbols.tolist(), strict=True):
            length = row.index(_END) if _END in row else len(row)
            text = "".join(self.alphabet[symbol - _FIRST_CHARACTER] for symbol in row[:length] if symbol != _PAD)
            readings.append(Reading(text, sure[min(length, LONGEST)] if text else 0.0))
        return readings
