"""Random strings of the kinds found on signs, labels and pages."""

import random
import string
from pathlib import Path

from textsr.errors import InputError
from textsr.text.alphabet import spell
from textsr.text.language import ENGLISH

_SHORT_WORDS = (
    "I I a a the the of and to in is it for on at as by be we no or if my up an so do not you are was all our"
)
_NUMBER_FORMS = (
    *("${}.{}", "{}:{}", "{}-{}", "{}/{}", "{},{}", "${},{}", "{}/{}/{}", "#{}-{}", "({}){}", "{}.{}", "{}.{}"),
    *("{}%", "+{}", "${}", "{}th", "{}pm", "{}kg", "No.{}"),
)
_JOINED_FORMS = ("www.{}.com", "{}.org", "{}@{}.com", "{}-{}", "{}-{}", "{}/{}", "{}&{}", "{}_{}")
_PUNCTUATED_FORMS = (*["{}.", "{},"] * 4, "{}!", "{}:", "{}:", "{}?", "{}'s", "{};", "({})", '"{}"', "[{}]", "{}*")


class Strings:
    """Words, names, numbers and codes that `alphabet` can spell. `word_list` has a word a line, commonest first."""

    def __init__(self, alphabet: str, word_list: Path | None = None) -> None:
        self.characters = alphabet.replace(" ", "")
        self.has_space = " " in alphabet
        try:
            self._words = (word_list or ENGLISH).read_text(encoding="utf-8-sig").split()
        except (OSError, UnicodeError) as error:
            raise InputError(f"{word_list}: cannot be read as UTF-8 text ({error})") from error
        self._short = [] if word_list else _SHORT_WORDS.split()
        if not self._words:
            raise InputError(f"{word_list}: has no words")

    def word(self, rng: random.Random) -> str:
        text = self._any_word(rng)
        return text if spell(text, self.characters) else _jumble(rng, self.characters, rng.randint(1, 8))

    def line(self, rng: random.Random, words: int) -> str:
        texts = self.prose(rng, words) if words > 1 and rng.random() < 0.6 else [self.word(rng) for _ in range(words)]
        return (" " if self.has_space else "").join(texts)

    def prose(self, rng: random.Random, words: int) -> list[str]:
        """Words as in running text: mostly in small letters, and many of them very short."""
        texts = [self.word(rng) for _ in range(words)]
        for index, text in enumerate(texts):
            usual = rng.choices((text, text.lower(), rng.choice(self._short or [text])), (15, 55, 30))[0]
            texts[index] = usual if spell(usual, self.characters) else text
        return texts

    def column(self, rng: random.Random, rows: int) -> list[str]:
        """A table's entries of one kind: names, counts, amounts or one short mark."""
        mark = rng.choice("xXABT")
        kinds = (
            lambda: self.word(rng)[:10],
            lambda: str(rng.randint(0, 9)),
            lambda: f"{10 ** rng.uniform(-1, 3):.2f}",
            lambda: mark,
        )
        entry = rng.choices(kinds, (4, 2, 3, 1))[0]
        return [text if spell(text := entry(), self.characters) else self.word(rng) for _ in range(rows)]

    def _listed(self, rng: random.Random) -> str:
        """The shorter of two draws that favour common words: a dictionary's words are longer than a street's."""
        places = (len(self._words) * rng.random() ** rng.choice((1, 1, 2, 3)) for _ in range(2))
        return min((self._words[int(place)] for place in places), key=len)

    def _any_word(self, rng: random.Random) -> str:
        kinds = {"listed": 58, "name": 11, "letters": 8, "digits": 6, "number": 5, "code": 5, "joined": 3, "any": 4}
        match rng.choices(list(kinds), list(kinds.values()))[0]:
            case "listed":
                text = self._listed(rng)
            case "name":
                text = self._listed(rng)[: rng.randint(2, 5)] + self._listed(rng)[1 : rng.randint(3, 6)]
            case "letters":
                text = _jumble(rng, string.ascii_lowercase, rng.choice((1, 1, 2, 2, 3, 3, 4, 6)))
            case "digits":
                text = _jumble(rng, string.digits, rng.choice((1, 1, 2, 2, 3, 4, 4, 6, 10)))
            case "number":
                numbers = (_jumble(rng, string.digits, rng.randint(least, 4)) for least in (1, 2, 2))
                text = rng.choice(_NUMBER_FORMS).format(*numbers)
            case "code":
                text = _jumble(rng, string.ascii_lowercase + 3 * string.digits + "-", rng.randint(2, 10))
            case "joined":
                text = rng.choice(_JOINED_FORMS).format(self._listed(rng)[:7], self._listed(rng)[:6])
            case _:
                return _jumble(rng, self.characters, rng.randint(1, 6))
        text = rng.choices((text.upper(), text.capitalize(), text.lower()), (40, 28, 32))[0]
        return rng.choice(_PUNCTUATED_FORMS).format(text) if rng.random() < 0.12 else text


def _jumble(rng: random.Random, characters: str, length: int) -> str:
    return "".join(rng.choices(characters, k=length))
