"""Making a synthetic scene: a backdrop, and signs pasted where there is room."""

import random
from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from textsr.data.records import Instance
from textsr.data.synthetic.displays import display
from textsr.data.synthetic.plates import plate
from textsr.data.synthetic.printing import Sign
from textsr.data.synthetic.signs import SignWriter

_KINDS = {"line": 16, "paragraph": 10, "table": 6, "arc": 10, "stacked": 7, "character": 6, "overlap": 9}
_KINDS |= {"print": 36, "plate": 12, "display": 6}


def any_angle(rng: random.Random) -> float:
    """Degrees: mostly upright, as text is, but every direction occurs."""
    angles = 0, rng.uniform(-12, 12), rng.uniform(-50, 50), rng.uniform(-180, 180), rng.choice((90, -90, 180))
    return rng.choices(angles, (34, 36, 12, 10, 8))[0]


def backdrop(size: int, rng: random.Random) -> np.ndarray:
    """Paper, a screen or a painted wall, with rules, frames and discs that are not text."""
    shade = rng.choice((255, 255, 240, 20, rng.uniform(0, 255), rng.uniform(0, 255)))
    tint, unevenness = _colour(shade, rng.uniform(0, 30), rng), 30 * rng.random() ** 3
    patches = np.array([np.add(tint, rng.gauss(0, unevenness)) for _ in range(9)]).reshape(3, 3, 3)
    image = cv2.resize(patches.clip(0, 255).astype(np.uint8), (size, size))
    for _ in range(rng.choice((0, 0, 0, 30))):  # specks of dust
        cv2.circle(image, (rng.randrange(size), rng.randrange(size)), rng.randint(0, 2), [rng.uniform(0, 255)] * 3, -1)
    for _ in range(rng.randint(0, 5)):
        start, end = ((rng.randrange(size), rng.randrange(size)) for _ in range(2))
        colour, thickness = _colour(rng.uniform(0, 255), 50, rng), rng.randint(1, 4)
        if rng.random() < 0.2:
            cv2.circle(image, start, rng.randint(2, size // 8), colour, -1)
        elif rng.random() < 0.5:
            cv2.rectangle(image, start, end, colour, thickness)
        else:
            cv2.line(image, start, end, colour, thickness)
    return image


def add_sign(image: np.ndarray, taken: list[Instance], writer: SignWriter, degrees: float) -> list[Instance]:
    """Paint one random sign on the image, unless it would touch `taken`, and return its words."""
    rng, size = writer.rng, len(image)
    kind = rng.choices(list(_KINDS), list(_KINDS.values()))[0]
    match kind:
        case "paragraph":
            sign, scales = writer.paragraph(rng.randint(2, 12), rng.randint(2, 8)), (0.22, 0.7)
        case "print":
            sign, em = writer.printed()
            scales = 12 / em, 48 / em
        case "plate":
            sign, scales = plate(writer.fonts, rng), (0.2, 1.0)
        case "display":
            sign, scales = display(rng), (0.18, 1.3)
        case "table":
            sign, scales = writer.table(), (0.25, 0.8)
        case "arc":
            sign, scales = writer.arc(), (0.35, 1.4)
        case "stacked":
            sign, scales = writer.stacked(), (0.35, 1.4)
        case "character":
            sign, scales = writer.character(), (0.5, 4.0)
        case "overlap":
            sign, scales = writer.paragraph(1, 1), (1.3, 3.5)
        case _:
            sign, scales = writer.paragraph(1, rng.randint(1, 3)), (0.28, 3.0)
    scale = scales[0] * (scales[1] / scales[0]) ** rng.random()
    occupied = shapely.convex_hull([shapely.multipoints(other.polygon) for other in taken] or None)
    for _ in range(4):
        matrix = _placement(sign, scale, degrees, np.array([rng.uniform(0.2, 0.8) * size for _ in "xy"]), rng)
        words = sign.moved(matrix)
        hull = shapely.linestrings(np.concatenate([word.polygon for word in words])).convex_hull
        if not np.any(shapely.dwithin(hull, occupied, 3)):
            if sign.ink.ndim == 3:
                _paste(image, sign.ink, matrix, scale)
                return words
            if rng.random() < 0.3:
                board = np.array(hull.buffer(rng.uniform(0, 3), quad_segs=2).exterior.coords, np.int32)
                cv2.fillConvexPoly(image, board, _colour(rng.uniform(0, 255), rng.uniform(0, 80), rng))
            shades = _paint(image, sign, matrix, scale, rng)
            if kind == "overlap":
                words += _overprint(image, words[0], writer, scale * rng.uniform(0.17, 0.36), degrees, shades)
            return words
    return []


def _overprint(
    image: np.ndarray, large: Instance, writer: SignWriter, scale: float, degrees: float, shades: Sequence[float]
) -> list[Instance]:
    """A small word across a large one, in a shade unlike both the large one's and its ground's."""
    rng, sign = writer.rng, writer.paragraph(1, 1)
    centre = rng.choices((1, 2, 4), k=len(large.polygon))
    matrix = _placement(sign, scale, degrees, np.average(large.polygon, 0, centre), rng)
    shade = max((rng.uniform(0, 255) for _ in range(8)), key=lambda shade: np.abs(np.subtract(shades, shade)).min())
    _paint(image, sign, matrix, scale, rng, shade)
    return sign.moved(matrix)


def _colour(shade: float, spread: float, rng: random.Random) -> list[float]:
    return [min(max(rng.gauss(shade, spread), 0), 255) for _ in range(3)]


def _placement(sign: Sign, scale: float, degrees: float, centre: np.ndarray, rng: random.Random) -> np.ndarray:
    skew = np.array([[np.exp(rng.uniform(-0.25, 0.25)), rng.uniform(-0.2, 0.2) * (rng.random() < 0.5)], [0, 1]])
    linear = cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] @ skew
    return np.column_stack([linear, centre - linear @ sign.ink.shape[1::-1] / 2])


def _warped(picture: np.ndarray, matrix: np.ndarray, scale: float, stage: np.ndarray) -> np.ndarray:
    between_centres = matrix.copy()  # OpenCV counts from pixel centres, and outlines from pixel corners
    between_centres[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
    smooth = cv2.GaussianBlur(picture, (0, 0), 0.33 / scale) if scale < 0.6 else picture
    return cv2.warpAffine(smooth, between_centres, stage.shape[1::-1])


def _paste(image: np.ndarray, picture: np.ndarray, matrix: np.ndarray, scale: float) -> None:
    covered = _warped(np.full(picture.shape[:2], 255, np.uint8), matrix, 1, image) == 255
    image[covered] = _warped(picture, matrix, scale, image)[covered]


def _paint(
    image: np.ndarray, sign: Sign, matrix: np.ndarray, scale: float, rng: random.Random, shade: float | None = None
) -> tuple[float, float]:
    """Returns the shades of the ground and of the letters."""
    whole = _warped(sign.ink, matrix, scale, image)
    left, top, width, height = cv2.boundingRect(whole)
    window = np.s_[max(top - 5, 0) : top + height + 5, max(left - 5, 0) : left + width + 5]
    ink, patch = ((whole[window] / np.float32(255) - 0.5) * max(0.7 * scale, 1) + 0.5).clip(0, 1), image[window]
    ground = float(np.mean(cv2.mean(patch, (ink > 0.3).view(np.uint8))[:3]))
    if shade is None:
        shade = rng.uniform(0, ground - 70) if ground > rng.uniform(90, 165) else rng.uniform(ground + 70, 255)
    edged = scale > 0.5 and rng.random() < 0.15
    layers = [(cv2.dilate(ink, np.ones((3, 3), np.uint8), iterations=1 + int(scale)), 255 - shade)] if edged else []
    for cover, value in [*layers, (ink, shade)]:
        paint = np.full_like(patch, _colour(value, rng.uniform(0, 45), rng))
        patch[:] = cv2.blendLinear(patch, paint, 1 - cover, cover)
    return ground, shade
