"""Made-up words in scripts that a Latin recognizer must learn to mark as unreadable."""

import random
import re
from typing import NamedTuple


def _block(first: int, last: int, step: int = 1) -> str:
    return "".join(map(chr, range(first, last + 1, step)))


class Script(NamedTuple):
    odds: float
    fonts: str
    """A pattern for the names of the fonts that may have it."""
    letters: str
    marks: str = ""
    """One of these may follow a letter."""
    longest: int = 9


_EUROPEAN = (
    "dejavu|liberation|roboto|open.?sans|^pt|^free|^noto(sans|serif)-|lato|fira|inter|comfortaa|oswald|play|jura"
)
_HAN = "的一是不了人在有中大国上个市年公园出口入店路街水新生电学天地本日东京北南门车站食品酒小心欢迎"
SCRIPTS = (
    Script(30, _EUROPEAN, "оооеееаааииинннттссррввллккммддппууяыьгзбчйхжшюцщэфії"),
    Script(18, _EUROPEAN, "αααοοιιεεττσνηυρπκμλςωδγχθφβξζψάέήίόύώ"),
    Script(20, "fallback|gbsn|gkai|ipag|cjk|simsun|yahei|song", _HAN * 20 + _block(0x4E00, 0x9FA0, 11), longest=6),
    Script(7, "fallback|ipag|cjk", _block(0x3042, 0x3093) + _block(0x30A2, 0x30F3) + _HAN, longest=7),
    Script(
        7, "nanum|malgun", "이다는의에을가한하고지서로기사은도를대자시인어리수정일전국장문주상소원입출구", longest=6
    ),
    # Joined forms, since words are set without shaping.
    Script(9, "arabic|dejavusans(-bold)?$", _block(0xFE92, 0xFEA8, 2) + _block(0xFEB4, 0xFEEC, 4) + "ﺎﺎﺍﺮﻮﺪﻠﻴﺔ"),
    Script(3, "hebrew|dejavusans(-bold)?$", _block(0x5D0, 0x5EA)),
    Script(4, "devanagari", _block(0x915, 0x928) + _block(0x92A, 0x930), "ािीुेों", 5),
    Script(3, "thai", _block(0xE01, 0xE2E) + "าาเแ", "ัิี่้"),
    Script(1, "bengali", _block(0x995, 0x9A8), "ািীুে", 5),
    Script(1, "tamil", "கஙசஞடணதநபமயரலவழளறன", "ாிு்", 5),
    Script(1, "georgian", _block(0x10D0, 0x10F0)),
    Script(1, "armenian", _block(0x561, 0x586)),
)
_LOOKS_LATIN = re.compile("[аеорсухіїьгпткοικνυρόίάύαχςАВЕКМНОРСТХУІЇЗΑΒΕΖΗΙΚΜΝΟΡΤΥΧ]*")


def foreign_word(script: Script, rng: random.Random) -> str:
    """A word that nobody would take for Latin."""
    while True:
        letters = rng.choices(script.letters, k=rng.randint(2, script.longest))
        word = "".join(letter + rng.choice([*script.marks, *[""] * (len(script.marks) + 1)]) for letter in letters)
        word = rng.choice((str, str, str.upper, str.capitalize))(word) if script.fonts == _EUROPEAN else word
        if not _LOOKS_LATIN.fullmatch(word):
            return word
