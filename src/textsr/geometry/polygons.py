"""How polygons overlap."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import shapely

_RIVAL_SHARE = 0.45


def shapes(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Valid shapely geometries, in either winding. A polygon of under three points has no area."""
    made, real = np.full(len(polygons), shapely.Polygon()), [n for n, points in enumerate(polygons) if len(points) > 2]
    if real:
        owners = np.repeat(range(len(real)), [len(polygons[n]) for n in real])
        made[real] = shapely.polygons(shapely.linearrings(np.concatenate([polygons[n] for n in real]), indices=owners))
    return shapely.make_valid(made)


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


def covered(polygons: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> np.ndarray:
    """The share of each polygon that the others cover."""
    own = shapes(polygons)
    left, _, shared = overlaps(own, shapes(others))
    return np.bincount(left, shared, len(own)) / np.maximum(shapely.area(own), 1e-6)


def best_of(
    polygons: Sequence[np.ndarray],
    merits: Sequence[float],
    holders: int,
    challengers: Iterable[Sequence[int]],
    compete: Callable[[int, int], bool] = lambda *_: True,
) -> list[int]:
    """Which polygons stay. The first `holders` hold their places until a group of challengers outweighs them.

    In turn, each group ousts those that it overlaps and competes with, if it has more merit than they together.
    """
    kept, groups = set(range(holders)), list(challengers)
    overlapped = rivals(polygons, _RIVAL_SHARE) if groups else {}
    for group in groups:
        ousted = {other for index in group for other in overlapped[index] & kept if compete(index, other)}
        if not ousted or sum(merits[index] for index in group) > sum(merits[other] for other in ousted):
            kept.difference_update(ousted)
            kept.update(group)
    return sorted(kept)
