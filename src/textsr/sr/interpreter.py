"""TATT's text prior interpreter: a small transformer in which every pixel attends to the recognizer's steps."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WIDTH = 64
_ROWS, _COLUMNS, _STEPS = 16, 64, 26
_DROPOUT = 0.1


class RecurrentPositions(nn.Module):
    """A learned (1, WIDTH, rows, columns) encoding: a BiGRU scans a table across the width.

    It depends on no input, so in evaluation mode it is computed once and kept.
    """

    constant: Tensor | None

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(_COLUMNS, _ROWS * WIDTH))
        self.gru = nn.GRU(_ROWS * WIDTH, _ROWS * WIDTH // 2, bidirectional=True)
        self.constant = None  # not a buffer, which DDP would expect every rank to have filled
        self.register_load_state_dict_post_hook(lambda module, _: setattr(module, "constant", None))

    def train(self, mode: bool = True) -> Self:
        self.constant = None
        return super().train(mode)

    def scan(self) -> Tensor:
        return self.gru(self.table)[0].view(_COLUMNS, _ROWS, WIDTH).permute(2, 1, 0)[None]

    def forward(self) -> Tensor:
        if self.training:
            return self.scan()
        if self.constant is None or self.constant.device != self.table.device:
            self.constant = self.scan().detach()
        return self.constant


class AttentionLayer(nn.Module):
    """Attention, then a feed-forward, each added and normalised. Positions join queries and keys, never values."""

    def __init__(self) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(WIDTH, 4, _DROPOUT, batch_first=True)
        self.feed = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Dropout(_DROPOUT), nn.Linear(WIDTH, WIDTH))
        self.attention_norm, self.feed_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, x: Tensor, places: Tensor, memory: Tensor, memory_places: Tensor) -> Tensor:
        attended = self.attention(x + places, memory + memory_places, memory, need_weights=False)[0]
        x = self.attention_norm(x + self.dropout(attended))
        return self.feed_norm(x + self.dropout(self.feed(x)))


class Interpreter(nn.Module):
    """(batch, WIDTH, 16, columns) image features and a (batch, steps, classes) prior -> a map like the features.

    At widths other than 64 both positional encodings are stretched alike, so pixels and steps stay aligned.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(classes, WIDTH), nn.PReLU())
        self.positions = RecurrentPositions()
        self.encoder = AttentionLayer()
        self.decoders = nn.ModuleList(AttentionLayer() for _ in range(2))
        self.norm = nn.LayerNorm(WIDTH)
        for part in (self.positions.gru, self.encoder, self.decoders):
            for matrix in (parameter for parameter in part.parameters() if parameter.ndim > 1):
                nn.init.xavier_uniform_(matrix)

    def forward(self, features: Tensor, prior: Tensor) -> Tensor:
        text = self.embed(prior)
        step_places = F.dropout(_sinusoids(text).expand_as(text), _DROPOUT, self.training)
        memory = self.encoder(text, step_places, text, step_places)
        pixel_places = F.interpolate(self.positions(), features.shape[2:], mode="bilinear").flatten(2).transpose(1, 2)
        pixels, outputs = features.flatten(2).transpose(1, 2), []
        for decoder in self.decoders:
            pixels = decoder(pixels, pixel_places, memory, step_places)
            outputs.append(self.norm(pixels))
        return torch.stack(outputs).mean(0).transpose(1, 2).unflatten(2, features.shape[2:])


def _sinusoids(text: Tensor) -> Tensor:
    steps = torch.linspace(0, _STEPS - 1, text.shape[1], device=text.device)
    angles = steps[:, None] / 10000 ** (torch.arange(0, WIDTH, 2, device=text.device) / WIDTH)
    return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)
