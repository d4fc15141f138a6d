"""Holding back an enhancer that has not learned to hold back itself.

A reader, or an OCR engine, fills in a blurred letter from its context but believes a crisp one. So a guess that is
drawn crisply, such as an l for an i, does more harm than the blur did.
"""

import torch
from torch import Tensor

from textsr.inference.engines import NetworkEngine
from textsr.layers import double
from textsr.recognition.decoding import chance_of
from textsr.sr.network import Enhancer, Views
from textsr.sr.prior import committed, narrowed, text_prior

_DOUBTFUL, _SURE = 0.97, 0.995
_WORD_LENGTH = 10
"""A longer line is judged by its confidence for this many characters."""
_BROAD_SIGMA = 2.5


def details_with_caution(network: Enhancer, engine: NetworkEngine, views: Views, shown: Tensor) -> Tensor:
    """Fine strokes only where the prior is sure of the text, and elsewhere just the broad shapes.

    An unsure guess counts only as far as the network was `shown` all that a reader can see, from 0 to 1.
    """
    from kornia.filters import gaussian_blur2d  # slow to import, and reading needs none of it

    seen, alphabet = text_prior(engine.network, double(views.low)), network.alphabet or ""
    words = list(map(engine.decoder.words, seen.numpy(force=True)))
    texts = [" ".join(piece.text for piece in own) for own in words]
    chances = seen.new_tensor(list(map(chance_of, words)))
    sure = chances ** seen.new_tensor([_WORD_LENGTH / max(len(text), _WORD_LENGTH) for text in texts])
    trust = ((sure - _DOUBTFUL) / (_SURE - _DOUBTFUL)).clamp(0, 1).view(-1, 1, 1, 1)
    details = network.detail(views, committed(narrowed(seen, engine.network.alphabet, alphabet), texts, alphabet))
    broad = gaussian_blur2d(details.contiguous(), 9, (_BROAD_SIGMA, _BROAD_SIGMA))
    return torch.lerp(broad, details, trust) * trust.maximum(shown)
