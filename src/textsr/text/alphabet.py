"""Alphabets, and the form in which texts are compared."""

import string

PRINTABLE = "".join(map(chr, range(32, 127)))
"""Printable ASCII, with the space."""

LOWER_CASE = string.digits + string.ascii_lowercase
"""CRNN's alphabet."""


def plain(text: str) -> str:
    """Lower case, letters and digits only: the field's convention for scoring words."""
    return "".join(filter(str.isalnum, text.lower()))


def spell(text: str, alphabet: str) -> str | None:
    """`text` in the alphabet, changing the case of letters that it has in one case only; None if it cannot be."""
    spelled = "".join(character if character in alphabet else character.swapcase() for character in text)
    return spelled if all(character in alphabet for character in spelled) else None
