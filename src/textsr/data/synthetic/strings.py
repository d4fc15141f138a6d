"""Random strings of the kinds found on signs, labels and pages."""

import random
import string
from collections.abc import Sequence
from pathlib import Path

from textsr.data.synthetic.everyday import everyday
from textsr.data.synthetic.fonts import FIXED_FACES, PRINT_FACES, Face, Fonts
from textsr.data.synthetic.scripts import SCRIPTS, foreign_word
from textsr.io.files import read_lines
from textsr.text.alphabet import ACCENTED, LATIN, UNREADABLE, base_letter, spell
from textsr.text.language import ENGLISH

_SHORT_WORDS = (
    "I I a a the the of and to in is it for on at as by be we no or if my up an so do not you are was all our"
)
_NUMBER_FORMS = (
    *("${}.{}", "{}:{}", "{}-{}", "{}/{}", "{},{}", "${},{}", "{}/{}/{}", "#{}-{}", "({}){}", "{}.{}", "{}.{}"),
    *("{}%", "+{}", "${}", "{}th", "{}pm", "{}kg", "No.{}"),
)
_JOINED_FORMS = ("www.{}.com", "{}.org", "{}@{}.com", "{}-{}", "{}-{}", "{}/{}", "{}&{}", "{}_{}")
_PUNCTUATED_FORMS = (
    *["{}.", "{},"] * 4,
    "{}!",
    "{}:",
    "{}:",
    "{}?",
    "{}'s",
    "{};",
    "({})",
    '"{}"',
    "[{}]",
    "{}*",
    "l'{}",
    "d’{}",
)
_FOREIGN_SHARE = 0.06


class Strings:
    """Words, names, numbers and codes that `alphabet` can spell.

    `word_list` has a word a line, commonest first, as has each file in the folders of `other_words`.
    """

    def __init__(self, alphabet: str, word_list: Path | None = None, other_words: Sequence[Path] = ()) -> None:
        self.alphabet, self.characters = alphabet, alphabet.replace(" ", "").replace(UNREADABLE, "")
        self._words = _read_words(word_list or ENGLISH)
        self._short = [] if word_list else _SHORT_WORDS.split()
        self._languages = [_read_words(file) for folder in other_words for file in sorted(folder.glob("*.txt"))]
        self._accented = [letter for letter in ACCENTED + "ßı" if letter in alphabet]

    def word(self, rng: random.Random) -> str:
        text = self._any_word(rng)
        return text if spell(text, self.characters) else _jumble(rng, self.characters, rng.randint(1, 8))

    def line(self, rng: random.Random, words: int) -> list[str]:
        return self.prose(rng, words) if words > 1 and rng.random() < 0.6 else [self.word(rng) for _ in range(words)]

    def printed_line(self, rng: random.Random, entries: int) -> list[str]:
        """Prose in some language, or words among figures and codes as on a receipt, a form or a label."""
        kind = rng.random()
        if kind < 0.2:
            return self.prose(rng, entries)
        if kind < 0.42 and self._accented:
            case = rng.choice((str, str, str, str.capitalize, str.upper))
            texts = [self._punctuated(case(self._with_accents(rng)), rng) for _ in range(entries)]
        else:
            texts = [self.figure(rng) if rng.random() < 0.75 else self.word(rng) for _ in range(min(entries, 3))]
        return [word for text in texts for word in text.split() if spell(word, self.characters)] or [self.word(rng)]

    def figure(self, rng: random.Random, kind: str | None = None) -> str:
        return everyday(rng, lambda: self._listed(rng)[:8], kind)

    def in_a_face(
        self, fonts: Fonts, rng: random.Random, lines: list[list[str]], printed: bool = False
    ) -> tuple[Face, list[list[str]]]:
        """A face for these lines, and their words as it shows them. Now and then they give way to another script's."""
        if UNREADABLE in self.alphabet and rng.random() < _FOREIGN_SHARE:
            script = rng.choices(SCRIPTS, [script.odds for script in SCRIPTS])[0]
            foreign = [[foreign_word(script, rng) if rng.random() < 0.85 else word for word in line] for line in lines]
            if face := fonts.find(rng, "".join(map("".join, foreign)), script.fonts):
                return face, foreign
        named = rng.choices((PRINT_FACES, FIXED_FACES, ""), (52, 33, 15))[0] if printed else ""
        text = "".join(map("".join, lines))
        if not (face := fonts.find(rng, text, named)) and not text.isascii() and set(text) <= set(LATIN + "’“”–−"):
            lines = [[self._in_ascii(word) for word in line] for line in lines]  # the fonts at hand may have no accents
        face = face or fonts.pick(rng, "".join(map("".join, lines)))
        shown = [[face.shown(word) for word in line] for line in lines]
        return face, shown if spell("".join(map("".join, shown)), self.alphabet) else lines

    def label(self, words: Sequence[str]) -> str:
        """What a recognizer should say of these words."""
        return " ".join(spell(word, self.alphabet) or UNREADABLE for word in words).replace(
            " ", " " * (" " in self.alphabet)
        )

    def _in_ascii(self, word: str) -> str:
        return spell("".join(filter(str.isascii, map(base_letter, word))), self.alphabet) or self.characters[0]

    def _with_accents(self, rng: random.Random) -> str:
        """A word of another language or, so that rare letters are seen too, an English one with accents put on."""
        if self._languages and rng.random() < 0.75:
            words = rng.choice(self._languages)
            return words[int(len(words) * rng.random() ** 2)]
        letters = list(self._listed(rng))
        for letter in rng.choices(self._accented, k=2):
            base = base_letter(letter)
            letters[letters.index(base) if base in letters else rng.randrange(len(letters))] = letter
        return "".join(letters)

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
            lambda: self.figure(rng, "amount"),
            lambda: mark,
        )
        entry = rng.choices(kinds, (4, 2, 3, 1))[0]
        return [text if spell(text := entry(), self.characters) else self.word(rng) for _ in range(rows)]

    def _listed(self, rng: random.Random) -> str:
        """The shorter of two draws that favour common words: a dictionary's words are longer than a street's."""
        places = (len(self._words) * rng.random() ** rng.choice((1, 1, 2, 3)) for _ in range(2))
        return min((self._words[int(place)] for place in places), key=len)

    def _any_word(self, rng: random.Random) -> str:
        kinds = {"listed": 58, "name": 11, "letters": 8, "digits": 6, "number": 5, "code": 5, "joined": 3, "any": 3}
        kinds |= {"figure": 6, "accented": 12 * bool(self._accented)}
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
            case "accented":
                text = self._with_accents(rng)
            case "figure":
                return self.figure(rng, rng.choice(("amount", "number", "code")))
            case _:
                return _jumble(rng, self.characters, rng.randint(1, 6))
        text = rng.choices((text.upper(), text.capitalize(), text.lower()), (40, 28, 32))[0]
        return self._punctuated(text, rng)

    def _punctuated(self, text: str, rng: random.Random) -> str:
        return rng.choice(_PUNCTUATED_FORMS).format(text) if rng.random() < 0.12 else text


def _read_words(file: Path) -> list[str]:
    return [word for line in read_lines(file) for word in line.split()]


def _jumble(rng: random.Random, characters: str, length: int) -> str:
    return "".join(rng.choices(characters, k=length))
