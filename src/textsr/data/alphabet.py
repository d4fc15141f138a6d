"""The default alphabet, and the form in which texts are compared."""

PRINTABLE = "".join(map(chr, range(32, 127)))
"""Printable ASCII, with the space."""


def plain(text: str) -> str:
    """Lower case, letters and digits only: the field's convention for scoring words."""
    return "".join(filter(str.isalnum, text.lower()))
