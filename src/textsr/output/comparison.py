"""An enhanced picture beside the bicubic double of its original."""

from PIL import Image

from textsr.io.pixels import doubled

_GAP = 8


def beside_bicubic(original: Image.Image, made: Image.Image) -> Image.Image:
    """Bicubic is on the left."""
    both = Image.new(made.mode, (2 * made.width + _GAP, made.height), "white")
    both.paste(doubled(original))
    both.paste(made, (made.width + _GAP, 0))
    both.info = made.info
    return both
