"""How polygons overlap."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import shapely


def shapes(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Valid shapely geometries, in either winding. A polygon of under three points has no area."""
    return shapely.make_valid(np.array([shapely.Polygon(p if len(p) > 2 else None) for p in polygons], object))


def overlaps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of shapes that may meet, as indices into each array, and the areas that they share."""
    left, right = shapely.STRtree(second).query(first)
    return left, right, shapely.area(shapely.intersection(first[left], second[right]))


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area of intersection of every pair."""
    areas = np.zeros((len(first), len(second)))
    left, right, shared = overlaps(first, second)
    areas[left, right] = shared
    return areas


def rivals(polygons: Sequence[np.ndarray], share: float) -> dict[int, set[int]]:
    """For each polygon, the others with which it has more than `share` of the smaller one in common."""
    own = shapes(polygons)
    areas, found = shapely.area(own), defaultdict(set)
    for left, right, shared in zip(*overlaps(own, own), strict=True):
        if left != right and shared > share * min(areas[left], areas[right]):
            found[int(left)].add(int(right))
    return found


def undominated(
    polygons: Sequence[np.ndarray], merits: Sequence[float], compete: Callable[[int, int], bool]
) -> list[int]:
    """Keep polygons from the best down, dropping any that mostly overlaps a kept one with which it competes."""
    overlapped = rivals(polygons, 0.5)
    kept: set[int] = set()
    for index in np.argsort(merits)[::-1].tolist():
        if not any(compete(index, other) for other in overlapped[index] & kept):
            kept.add(index)
    return sorted(kept)
