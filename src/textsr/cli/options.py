"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_MODEL = "A shipped name, or the folder of a run or an export."

Paths = Annotated[list[str], Argument(help="Image files, folders, or - for standard input.", show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="The folder to write to. No file is ever overwritten.")]
Spotter = Annotated[str, Option(help=_MODEL)]
Recognizer = Annotated[str, Option(help=_MODEL)]
CropRecognizer = Annotated[str, Option(help=f"{_MODEL} Or ppocr.")]
PhotoRecognizer = Annotated[
    str | None, Option(help=f"{_MODEL} Or ppocr. By default a `paper` spotter's own head, or fast.")
]
Enhancer = Annotated[str, Option(help=_MODEL)]
Device = Annotated[str | None, Option(help="A torch device, such as cpu or cuda:1. By default a GPU if there is one.")]
LexiconFile = Annotated[Path | None, Option(help="A file of the words that may be read, one on each line.")]
Pattern = Annotated[str | None, Option(help="A regular expression that what is read must match in full.")]
Language = Annotated[
    str | None, Option(help="What settles close calls: a code such as en or fr, a file of words, or none.")
]
SkipExisting = Annotated[bool, Option("--skip-existing", help="Pass over files whose results are written already.")]
Compare = Annotated[bool, Option("--compare", help="Write bicubic and the result side by side, as NAME-compare.png.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object on each line.")]
