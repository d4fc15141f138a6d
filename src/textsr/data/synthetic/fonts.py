"""Fonts, and text set in them as ink: a grey image that is white on the strokes and cropped to them."""

import logging
import math
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from fontTools.ttLib import TTFont, TTLibError
from PIL import Image, ImageDraw, ImageFont

from textsr.errors import InputError
from textsr.text.alphabet import PRINTABLE

EM = 48
"""The size in pixels at which all text is set."""

_SYSTEM_FOLDERS = ("/usr/share/fonts", "/Library/Fonts", "/System/Library/Fonts", "C:/Windows/Fonts")
_NOT_LETTERS = re.compile(
    r"math|sym|orn|icon|awesome|initial|ding|keyb|emoji|hair|thin|music|border|logo|braille|flourish|d050000|cmex", re.I
)
_STYLES = (
    ("ital|obl|slant|light", 0.35),
    ("mono|code|cour|cousine", 2.5),
    ("arimo|tinos|heros|termes|liberation|nimbus|roboto|open.?sans|dejavu|carlito|inter|lato", 3),
)
"""How much more or less common than others some faces are, by their names: the last are the everyday ones."""
PRINT_FACES = (
    "arimo|tinos|heros|termes|pagella|schola|bonum|liberation|nimbus|roboto|open.?sans|dejavu|carlito|caladea|^inter|lato"
    "|^free|^noto(sans|serif)-|source.?s|ptsans|ptserif|plex|garamond|baskerv|charter|libertin|fira|arial|times|helvet"
)
FIXED_FACES = "mono|code|cour|cousine|ocr|terminus|hack|inconsolata|doto|dotgothic|vt323|typewri|share.?tech|consol"
PLATE_FACES = (
    "din|roadgeek|routed|overpass|barlow|oswald|bebas|teko|rajdhani|saira|share|b612|ocrb|mono.*(bold|700)|narrow|cond"
    "|fjalla|league|gothic|oxanium|chakra|michroma|jura|quantico|aldrich|electrolize|titillium|play-|exo|heros"
)
"""Patterns for the names of faces that suit a kind of text."""
logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on harmless flaws in many fonts


class Face:
    """One font file, or Pillow's own font."""

    def __init__(self, path: Path | None) -> None:
        if path is None:
            font = ImageFont.load_default(EM)
            assert isinstance(font, ImageFont.FreeTypeFont)
            self.font, self.characters = font, frozenset(map(chr, range(32, 127)))
        else:
            self.font = ImageFont.truetype(path, EM, layout_engine=ImageFont.Layout.BASIC)
            with TTFont(path, lazy=True) as tables:
                self.characters = frozenset(map(chr, tables.getBestCmap() or ()))
        self.font.getmask(PRINTABLE)  # a glyph that FreeType cannot draw must fail now, not hours into a run
        self._capitals_only = self.font.getbbox("gpy", anchor="ls")[3] < EM / 20

    def shown(self, text: str) -> str:
        """What a reader sees: some faces draw small letters as capitals."""
        return text.upper() if self._capitals_only and "ß" not in text else text

    def set_line(self, text: str, tracking: float = 0.0) -> Image.Image:
        """Ink for `text`, with `tracking` extra pixels between characters."""
        pieces = list(text) if tracking else [text]
        advances = [max(self.font.getlength(piece) + tracking, 1) for piece in pieces]
        canvas = Image.new("L", (int(sum(advances)) + 2 * EM, 3 * EM))
        draw, x = ImageDraw.Draw(canvas), float(EM)
        for piece, advance in zip(pieces, advances, strict=True):
            draw.text((x, 2 * EM), piece, 255, self.font, anchor="ls")
            x += advance
        left, top, right, bottom = canvas.getbbox() or (0, 2 * EM, EM, 0)
        # A dash or a full stop keeps its place on the line.
        return canvas.crop((left, min(top, 2 * EM - EM // 3), right, max(bottom, 2 * EM)))

    def set_jumbled(self, text: str, rng: random.Random) -> Image.Image:
        """Ink for a word as logos and hand-made signs have it: letters of uneven size, tilt and height."""
        unrest, initial = rng.random() ** 2, rng.choice((1, rng.uniform(1.1, 1.8)))
        canvas, x, gap = Image.new("L", (2 * EM * (len(text) + 1), 3 * EM)), 0, rng.randint(-2, 8)
        for index, character in enumerate(text):
            letter = self.set_line(character).rotate(rng.gauss(0, 14 * unrest), Image.Resampling.BILINEAR, expand=True)
            scale = (1 + rng.uniform(-0.2, 0.2) * unrest) * (1 if index else initial)
            letter = letter.crop(letter.getbbox())
            letter = letter.resize([max(round(side * scale), 1) for side in letter.size])
            bottom = 2 * EM + max(self.font.getbbox(character, anchor="ls")[3], 0) + rng.gauss(0, 5 * unrest)
            canvas.paste(255, (x, round(bottom) - letter.height), letter)
            x += letter.width + gap
        return canvas.crop(canvas.getbbox())

    def set_stacked(self, text: str, gap: int) -> Image.Image:
        """Ink for upright letters one below another, turned so that it reads from the left as a flattened word does."""
        letters = [self.set_line(character).transpose(Image.Transpose.ROTATE_90) for character in text]
        height = max(EM // 3, *(letter.height for letter in letters))
        canvas, x = Image.new("L", (sum(letter.width + gap for letter in letters) - gap, height)), 0
        for letter in letters:
            canvas.paste(letter, (x, (height - letter.height) // 2))
            x += letter.width + gap
        return canvas


@lru_cache(maxsize=8192)
def _open(path: Path | None) -> Face | None:
    try:
        return Face(path)
    except (OSError, TTLibError):
        return None


class Fonts:
    """The TrueType and OpenType text fonts under `folders`; with none given, the system's and Pillow's own."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        families: dict[str, list[Path | None]] = defaultdict(list)
        for folder in folders or map(Path, _SYSTEM_FOLDERS):
            paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".ttf", ".otf"))
            if folders and not paths:
                raise InputError(f"{folder}: has no .ttf or .otf fonts")
            for path in paths:
                if path.is_file() and not _NOT_LETTERS.search(path.name):
                    families[path.stem[:5].lower()].append(path)
        if not folders or not families:
            families[""].append(None)
        self._paths = [path for family in families.values() for path in family]
        # A family of sixty weights is not sixty times as common.
        self._weights = [
            len(family) ** -0.6 * math.prod(odds for name, odds in _STYLES if path and re.search(name, path.stem, re.I))
            for family in families.values()
            for path in family
        ]
        self._by_name: dict[str, tuple[list[Path | None], list[float]]] = {}

    def find(self, rng: random.Random, text: str, named: str = "") -> Face | None:
        """A random face whose name matches `named` and that has every character of `text`, if a few tries give one."""
        if named not in self._by_name:
            chosen = [n for n, path in enumerate(self._paths) if re.search(named, path.stem if path else "", re.I)]
            self._by_name[named] = [self._paths[n] for n in chosen], list(accumulate(self._weights[n] for n in chosen))
        paths, cumulative = self._by_name[named]
        return _first_with(text, rng.choices(paths, cum_weights=cumulative, k=16)) if paths else None

    def pick(self, rng: random.Random, text: str, named: str = "") -> Face:
        """As `find`, but failing that any face that has the characters."""
        if face := self.find(rng, text, named) or self.find(rng, text) or _first_with(text, self._paths):
            return face
        raise InputError(f"no font has all the characters of {text!r}; give a folder of fonts that do, as `fonts`")


def _first_with(text: str, paths: Sequence[Path | None]) -> Face | None:
    return next((face for face in map(_open, paths) if face and face.characters >= set(text) - {" "}), None)
