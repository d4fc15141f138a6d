"""What a spotter predicts for each cell of STRIDE x STRIDE pixels: a region, and eight offsets.

Offsets are in units of OFFSET_UNIT pixels from the cell's centre.

- 0 to 3, in head and tail cells: (x, y) to that end's two corners in clockwise order, which is the same whichever
  way the word is read.
- 4 to 7, in centre cells: the distance to the word's long sides leftwards, upwards, rightwards and downwards.
"""

import numpy as np

STRIDE = 4
OFFSET_UNIT = 32
REGIONS = BACKGROUND, CENTRE, HEAD, TAIL, BAND = range(5)
"""The band runs along a word's top and bottom, and keeps neighbouring centres apart."""
CORNER_OFFSETS, SIDE_OFFSETS = slice(0, 4), slice(4, 8)
OFFSET_COUNT = 8


def cell_centres(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(cells, 2) positions (x, y) in pixels."""
    return (np.stack([columns, rows], -1) + 0.5) * STRIDE
