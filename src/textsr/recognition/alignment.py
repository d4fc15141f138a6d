"""Where a known text lies in a recognizer's probabilities."""

from collections.abc import Sequence

import numpy as np


def align(probabilities: np.ndarray, classes: Sequence[int]) -> np.ndarray | None:
    """The first step of each of these classes on their likeliest CTC path, or None if there are too few steps."""
    states = np.zeros(2 * len(classes) + 1, int)
    states[1::2] = classes
    emissions = np.log(probabilities[:, states].clip(1e-12))
    skip_cost = np.where(states != np.roll(states, 2), 0, -np.inf)
    scores, moves = np.full(len(states) + 2, -np.inf), []
    scores[2] = 0
    for emission in emissions:
        options = np.stack([scores[2:], scores[1:-1], scores[:-2] + skip_cost])
        moves.append(options.argmax(0))
        scores[2:] = options.max(0) + emission
    if not np.isfinite(scores[-2:]).any():
        return None
    state, firsts = len(states) - 2 + int(scores[-2:].argmax()), np.zeros(len(states), int)
    for step in range(len(moves) - 1, -1, -1):
        firsts[state] = step
        state -= moves[step][state]
    return firsts[1::2]
