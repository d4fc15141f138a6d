"""What English says about close calls."""

import math
import re
from functools import cache

from textsr.data.strings import ENGLISH

_PARTS = re.compile(r"[a-z']+|[0-9]+")
_SHORT_WORDS = re.compile("a[mnst]?|i[fnst]?|o[fnr]|u[ps]|[bhmw]e|[dgnst]o|[bm]y")
_JOINTS = re.compile(r"(?=[a-z][0-9]|[0-9][a-z])")


@cache
def _ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(ENGLISH.read_text(encoding="utf-8").split())}


def is_word(spelling: str) -> bool:
    """Almost any one or two letters are in the list, so they do not count."""
    return len(spelling) > 2 and spelling in _ranks()


def stands_alone(spelling: str) -> bool:
    """As `is_word`, but the everyday short words count."""
    return is_word(spelling) or _SHORT_WORDS.fullmatch(spelling) is not None


def surprise(text: str) -> float:
    """Roughly minus the log of a text's chance, by Zipf's law. Punctuation is free; a digit beside a letter is not."""
    total, ranks = 3.0 * len(_JOINTS.findall(text.lower())), _ranks()
    for part in _PARTS.findall(text.lower()):
        if part.isdigit():
            total += 3 + len(part)
        elif (rank := ranks.get(part.removesuffix("'s"))) is not None:
            total += math.log(rank + 30)
        else:
            total += math.log(len(ranks)) + len(part)
    return total


def unlikely_spaces(text: str) -> list[int]:
    """The full stops after which a space is a surprise, since a small letter follows: as in an address."""
    return [match.start() for match in re.finditer(r"\.[a-z]", text)]
