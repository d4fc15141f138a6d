"""The likeliest texts of one crop, by CTC prefix beam search."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

_WIDTH, _PATHS, _OPTIONS = 10, 16, 12


def likeliest_texts(
    probabilities: np.ndarray,
    alphabet: str,
    least: float = 0.03,
    extend: Callable[[str, str], str | None] = str.__add__,
    least_path: float = 0.0,
) -> dict[str, float]:
    """Up to ten texts for (steps, classes) probabilities, each with the summed probability of the paths found.

    Paths pass over classes that are less likely than `least`. `extend` gives a path's text with one more character, or
    None where the path must end; and one ends when it is less likely than `least_path`.
    """
    options: list[list[tuple[float, str]]] = [[] for _ in probabilities]
    likely = probabilities >= np.minimum(probabilities.max(1, keepdims=True), least)
    for (step, index), probability in zip(np.argwhere(likely).tolist(), probabilities[likely].tolist(), strict=True):
        options[step].append((probability, alphabet[index - 1] if index else ""))

    paths = {("", ""): 1.0}  # (text, the last step's character or "" for a blank) -> probability
    common, settled = 1.0, None
    for step_options in options:
        only = step_options[0][1] if len(step_options) == 1 else None
        if only is not None and only == settled:  # most steps: a blank after a blank changes no path
            common *= step_options[0][0]
            continue
        settled = only
        extended: dict[tuple[str, str], float] = defaultdict(float)
        for probability, character in sorted(step_options)[-_OPTIONS:]:
            for (text, last), before in paths.items():
                if common * before * probability < least_path:
                    continue
                if (longer := text if character in ("", last) else extend(text, character)) is not None:
                    extended[longer, character] += before * probability
        if not (paths := extended):
            break
        if len(paths) > _PATHS:
            paths = {path: extended[path] for path in sorted(extended, key=extended.__getitem__)[-_PATHS:]}

    texts: dict[str, float] = defaultdict(float)
    for (text, _), probability in paths.items():
        texts[text] += common * probability
    return dict(sorted(texts.items(), key=lambda item: -item[1])[:_WIDTH])
