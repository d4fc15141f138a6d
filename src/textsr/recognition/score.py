"""The one score: the chance that a word is right. It ranks readings, and is the confidence that callers see."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from textsr.recognition.decoding import Piece
from textsr.text.alphabet import UNREADABLE, bare, is_code

Origin = Literal["found", "line", "apart", "joined", "turned", "mirrored", "closer", "wider"]
"""How a word's outline came about: from the spotter, as part of a line, or by one of the proposals."""

_LONG_WORD, _UNPROVEN = 8, 0.75


class Setting(NamedTuple):
    """Where a word was read. The defaults are those of a crop that the caller cut out."""

    region: float = 1.0
    """The spotter's score."""
    aspect: float = 0.0
    """The outline's length over its height."""
    regions: int = 0
    """How many the photo has."""
    origin: Origin = "found"


def features(piece: Piece, setting: Setting) -> dict[str, float]:
    """What the score weighs."""
    odds, letters = _log_odds(piece.chance, 1e-3), len(bare(piece.text))
    in_photo, short = float(setting.regions > 0), 1 / max(letters, 1)
    region, crowd = in_photo * _log_odds(setting.region, 1e-3), math.log1p(min(setting.regions, 100))
    return {
        "constant": 1.0,
        "odds": odds,
        "chance": piece.chance,
        "favour": piece.favour / 4,
        "short": short,
        "code": float(is_code(piece.text)),
        "unreadable": float(piece.text == UNREADABLE),
        "marks alone": float(not letters and piece.text != UNREADABLE),
        "in a photo": in_photo,
        "odds in a photo": in_photo * odds,
        "short in a photo": in_photo * short,
        "region": region,
        "region of a short word": region * short,
        "room for more letters": math.log(max(setting.aspect / (len(piece.text) + 1), 1)) * (piece.text != UNREADABLE),
        "crowd": crowd,
        "odds in a line": odds * (setting.origin == "line"),
        "favour when joined": piece.favour / 4 * (setting.origin == "joined"),
    } | {origin: float(setting.origin == origin) for origin in get_args(Origin)[1:]}


class Score(NamedTuple):
    weights: Mapping[str, float] | None = None
    """Of a logistic model of the `features`, as `scripts/fit_score.py` stores them with a recognizer."""

    def __call__(self, piece: Piece, setting: Setting) -> float:
        if self.weights is None:  # clutter reads as a letter or two far more often than as a long word
            trust = 1 if setting.origin in ("found", "line") or piece.favour else _UNPROVEN
            return trust * piece.chance * setting.region ** max(_LONG_WORD / max(len(bare(piece.text)), 1), 1)
        odds = sum(self.weights.get(name, 0) * value for name, value in features(piece, setting).items())
        return (1 + math.tanh(odds / 2)) / 2


def _log_odds(chance: float, floor: float) -> float:
    return math.log((chance + floor) / (1 - min(chance, 1) + floor))
