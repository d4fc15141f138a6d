"""Find, flatten, read and restore hard text in photos."""

from typing import TYPE_CHECKING

from textsr.errors import InputError
from textsr.lazy import exports

if TYPE_CHECKING:
    from textsr.architectures import register
    from textsr.output.pdf import searchable_pdf
    from textsr.reader import Reader, rectify
    from textsr.results import Block, Line, Page, Reading, Track, Word

__all__ = [
    "Block",
    "InputError",
    "Line",
    "Page",
    "Reader",
    "Reading",
    "Track",
    "Word",
    "rectify",
    "register",
    "searchable_pdf",
]
# torch is imported only when something needs it, so that the command starts at once.
__getattr__ = exports(
    __name__,
    {
        "architectures": ["register"],
        "reader": ["Reader", "rectify"],
        "results": ["Block", "Line", "Page", "Reading", "Track", "Word"],
        "output.pdf": ["searchable_pdf"],
    },
)

MIN_CONFIDENCE = 0.25
"""By default, `read` leaves out words that are less sure than this."""
