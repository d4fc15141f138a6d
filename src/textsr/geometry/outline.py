"""Outlines: polygons with evenly spaced points along a word's top and then back along its bottom.

An outline is (2n, 2) pixels (x, y), clockwise on screen from the corner where reading starts. Pixel (0, 0) covers the
square from (0, 0) to (1, 1). The *head* is the edge from the last point to the first; the *tail* is the opposite one.
"""

from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from textsr.errors import InputError

SIDE_POINTS = 7
_MOST_VERTICES = 64
"""A denser polygon is thinned before its corners are searched for, which takes quadratic time."""


def signed_area(polygon: np.ndarray) -> float:
    """Positive for a polygon that is clockwise on screen."""
    x, y = polygon.astype(np.float64).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def resample(chain: np.ndarray, count: int) -> np.ndarray:
    """`count` points evenly spaced along an open chain, ends included."""
    travelled = np.concatenate([[0], np.hypot(*np.diff(chain, axis=0).T).cumsum()])
    stops = np.linspace(0, travelled[-1], count)
    return np.stack([np.interp(stops, travelled, axis) for axis in chain.T], 1)


def from_sides(top: np.ndarray, bottom: np.ndarray, side_points: int = SIDE_POINTS) -> np.ndarray:
    """The outline with these two chains, both given clockwise, as its long sides."""
    return np.concatenate([resample(top, side_points), resample(bottom, side_points)]).astype(np.float32)


def from_box(left: float, top: float, right: float, bottom: float, side_points: int = SIDE_POINTS) -> np.ndarray:
    return from_sides(np.array([[left, top], [right, top]]), np.array([[right, bottom], [left, bottom]]), side_points)


def box_round(points: np.ndarray, side_points: int = SIDE_POINTS) -> np.ndarray:
    (left, top), (right, bottom) = points.min(0), points.max(0)
    return from_box(left, top, right, bottom, side_points)


def measure(outline: np.ndarray) -> tuple[float, float]:
    """Length along the middle line, and mean height across it."""
    length, height = measure_all(outline)
    return float(length), float(height)


def measure_all(outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`measure` for (..., points, 2) outlines."""
    half = outlines.shape[-2] // 2
    top, bottom = outlines[..., :half, :], outlines[..., : half - 1 : -1, :]
    middle, up = top + bottom, top - bottom
    along = middle[..., 1:, :] - middle[..., :-1, :]
    return np.hypot(along[..., 0], along[..., 1]).sum(-1) / 2, np.hypot(up[..., 0], up[..., 1]).sum(-1) / half


def heading(outline: np.ndarray) -> np.ndarray:
    """The unit vector from head to tail."""
    half = len(outline) // 2
    chord = outline[half - 1] + outline[half] - outline[0] - outline[-1]
    return chord / (np.hypot(*chord) + 1e-9)


def section(outline: np.ndarray, start: float, stop: float) -> np.ndarray:
    """The part between two shares of an outline's length."""
    half = len(outline) // 2
    along = np.linspace(start, stop, half) * (half - 1)
    places = np.concatenate([along, len(outline) - 1 - along[::-1]])
    return np.stack([np.interp(places, np.arange(len(outline)), axis) for axis in outline.T], 1).astype(np.float32)


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One outline for two, where the first's tail meets the second's head."""
    half = len(first) // 2
    upper, lower = (first[half - 1] + second[0]) / 2, (first[half] + second[-1]) / 2
    top = np.vstack([first[: half - 1], upper, second[1:half]])
    return from_sides(top, np.vstack([second[half:-1], lower, first[half + 1 :]]), half)


def turn_over(outline: np.ndarray) -> np.ndarray:
    """The same shape, read from the other end."""
    return np.roll(outline, len(outline) // 2, 0)


def mirrored(outline: np.ndarray) -> np.ndarray:
    """The same shape with the same top, read from the other end: its points run anticlockwise."""
    return turn_over(outline[::-1])


def from_polygon(polygon: ArrayLike) -> np.ndarray:
    """The outline of a polygon whose first point is where reading starts.

    A quadrilateral's order is trusted. With more vertices, the ends are the two edges that look most like ends; if the
    first point lies on neither, reading starts at the left one. Counter-clockwise polygons are reversed.
    """
    points = _clockwise_vertices(polygon)
    if len(points) == 4:
        return from_sides(points[:2], points[2:])
    head, tail = _find_ends(points)
    points = np.roll(points, -head, 0)
    top_count = (tail - head) % len(points)
    outline = from_sides(points[:top_count], points[top_count:])
    return turn_over(outline) if head and outline[0, 0] > outline[SIDE_POINTS - 1, 0] else outline


def from_annotation(polygon: ArrayLike, text: str) -> np.ndarray:
    """As `from_polygon`, but datasets start at the top left even where a word runs downwards."""
    points = _clockwise_vertices(polygon)
    across, down = np.hypot(*(points[[1, -1]] - points[0]).T)
    runs_down = len(points) == 4 and len(text) > 2 and down > 1.5 * across
    return from_polygon(np.roll(points, -int(runs_down), 0))


def _clockwise_vertices(polygon: ArrayLike) -> np.ndarray:
    try:
        points = np.asarray(polygon, np.float64).reshape(-1, 2)
    except (TypeError, ValueError) as error:
        raise InputError("a polygon must be a sequence of (x, y) points") from error
    points = points[(points != np.roll(points, -1, 0)).any(1)]
    if len(points) < 4 or not np.isfinite(points).all() or abs(signed_area(points)) < 1:
        raise InputError("a polygon needs at least 4 distinct, finite points that enclose an area")
    if signed_area(points) < 0:
        points = _reversed(points)
    return points[np.unique(np.linspace(0, len(points) - 1, _MOST_VERTICES).round().astype(int))]


def _reversed(points: np.ndarray) -> np.ndarray:
    """Reverse the winding. The head stays the same edge, unless a box went down its left side first."""
    first, last = points[1] - points[0], points[-1] - points[0]
    down_first = len(points) == 4 and first[1] > abs(first[0]) and np.hypot(*first) < np.hypot(*last)
    return np.roll(points[::-1], int(down_first), 0)


def _find_ends(points: np.ndarray) -> tuple[int, int]:
    """The vertices that follow the head and the tail. An end is an edge between two right turns of about 90 degrees."""
    count = len(points)
    step = np.roll(points, -1, 0) - points
    angle = np.arctan2(step[:, 1], step[:, 0])
    excess = (angle - np.roll(angle, 1) + np.pi) % (2 * np.pi) - np.pi - np.pi / 2
    before = np.roll(excess, 1)
    edge_cost = abs(excess + before) + (abs(excess) + abs(before)) / 2
    edge_cost += 4 * np.roll(np.hypot(*step.T), 1) / np.hypot(*step.T).sum()  # ends are short

    def cost(ends: tuple[int, int]) -> float:
        head, tail = ends
        top = (tail - head) % count
        if not 2 <= top <= count - 2:
            return np.inf
        return edge_cost[head] + edge_cost[tail] + 0.7 * (head != 0) + 0.7 * (abs(2 * top - count) > 1)

    return min(permutations(range(count), 2), key=cost)
