"""Giving an enhanced picture back what its original had."""

import io
from contextlib import suppress

from PIL import Image, ImageChops, ImageCms

from textsr.io.pixels import doubled


def like(original: Image.Image, made: Image.Image) -> Image.Image:
    """`made`, the RGB double of an `as_shown` original, with that one's greyness, transparency and tags."""
    mode = original.mode.removesuffix("A")
    if mode == "L" or _is_grey(original):
        made = made.convert("L")
    made = made if made.mode == mode else made.convert(mode)
    if original.mode != mode:
        plain = doubled(original)
        alpha = plain.getchannel("A")  # where the backdrop shone through, the made colour is partly the backdrop's
        plain.paste(made, mask=alpha.point(lambda opacity: round(255 * (opacity / 255) ** 16)))
        plain.putalpha(alpha)
        made = plain
    made.info = {"dpi": tuple(2 * value for value in dpi)} if (dpi := original.info.get("dpi")) else {}
    if (profile := original.info.get("icc_profile")) and _describes(profile, mode):
        made.info["icc_profile"] = profile
    return made


def _is_grey(image: Image.Image) -> bool:
    red, *others = image.split()[:3]
    return not any(ImageChops.difference(red, other).getbbox() for other in others)


def _describes(profile: bytes, mode: str) -> bool:
    """A profile for other channels, such as a CMYK original's, would make the file invalid."""
    with suppress(OSError, TypeError):
        space = ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile.xcolor_space
        return space.strip() == {"L": "GRAY", "RGB": "RGB"}[mode]
    return False
