"""Find, flatten, read and restore hard text in photos."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textsr.errors import InputError

if TYPE_CHECKING:
    from textsr.output.pdf import searchable_pdf
    from textsr.reader import Reader, rectify
    from textsr.results import Block, Line, Page, Reading, Track, Word

__all__ = ["Block", "InputError", "Line", "Page", "Reader", "Reading", "Track", "Word", "rectify", "searchable_pdf"]
_HOMES = {"Reader": "reader", "rectify": "reader", "searchable_pdf": "output.pdf"}

MIN_CONFIDENCE = 0.25
"""By default, `read` leaves out words that are less sure than this."""


def __getattr__(name: str) -> Any:
    """Import torch only when something needs it, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'textsr' has no attribute {name!r}")
    return getattr(import_module(f"textsr.{_HOMES.get(name, 'results')}"), name)
