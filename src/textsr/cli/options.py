"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

_MODEL = "A shipped name, or the folder of a run or an export."

Paths = Annotated[list[str], Argument(help="Image files, folders, or - for standard input.", show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="The folder to write to. No file is ever overwritten.")]
Spotter = Annotated[str, Option(help=_MODEL)]
Spotters = Annotated[list[str], Option(help=f"{_MODEL} Repeat it to compare several.")]
Recognizer = Annotated[str, Option(help=_MODEL)]
CropRecognizer = Annotated[str, Option(help=f"{_MODEL} Or ppocr.")]
PhotoRecognizer = Annotated[
    str | None, Option(help=f"{_MODEL} Or ppocr. By default a `paper` spotter's own head, or fast.")
]
Enhancer = Annotated[str, Option(help=_MODEL)]
Enhancers = Annotated[list[str], Option(help=f"{_MODEL} Repeat it to compare several.")]
Device = Annotated[str | None, Option(help="A torch device, such as cpu or cuda:1. By default a GPU if there is one.")]
LexiconFile = Annotated[Path | None, Option(help="A file of the words that may be read, one on each line.")]
Pattern = Annotated[str | None, Option(help="A regular expression that what is read must match in full.")]
Language = Annotated[
    str | None, Option(help="What settles close calls: a code such as en or fr, a file of words, or none.")
]
SkipExisting = Annotated[bool, Option("--skip-existing", help="Pass over files whose results are written already.")]
Compare = Annotated[bool, Option("--compare", help="Write bicubic and the result side by side, as NAME-compare.png.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on each line.")]
SplitName = Annotated[Literal["all", "validation"], Option(help="Validation is the last 6% of each set.")]


def new_picture(picture: Path | None) -> Path | None:
    """An option's callback, so that a bad name is refused before the work is done."""
    if picture and (picture.exists() or picture.suffix != ".png" or not picture.parent.is_dir()):
        raise BadParameter(f"{picture} must be a new .png file in a folder that exists")
    return picture
