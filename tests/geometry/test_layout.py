import random

import numpy as np
import pytest

from textsr.geometry.layout import arrange
from textsr.geometry.outline import from_box


def row(y, *lefts):
    return [from_box(x, y, x + 50, y + 20) for x in lefts]


def turned(boxes, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return [box @ np.array([[cos, sin], [-sin, cos]]) for box in boxes]


def lines(boxes, wordy=None):
    return [line for block in arrange(boxes, wordy).blocks for line in block]


def prose(rng, left, top, width, count, justified):
    """Boxes in reading order, as uneven as a spotter's."""
    boxes = []
    for y in range(top, top + 24 * count, 24):
        widths = [rng.uniform(20, 90)]
        while sum(widths) + 7 * len(widths) + (following := rng.uniform(15, 90)) < width:
            widths.append(following)
        short = rng.random() < 0.12
        space = min((width - sum(widths)) / (len(widths) - 1), 22) if justified and not short else 7
        x = left
        for own in widths[: 2 if short else None]:
            boxes.append(from_box(*(np.array([x, y, x + own, y + 20]) + [rng.gauss(0, 1) for _ in range(4)])))
            x += own + space
    return boxes


@pytest.mark.parametrize("degrees", [0, 8, 90, 180, 217])
def test_reading_order_at_any_angle(degrees):
    title, left, right = row(0, 180, 240, 300), (0, 60, 120, 180), (300, 360, 420, 480)
    boxes = turned(title + [box for lefts in (left, right) for y in (60, 90, 120) for box in row(y, *lefts)], degrees)
    shuffled = np.random.default_rng(0).permutation(len(boxes))
    found = lines([boxes[index] for index in shuffled])
    assert [shuffled[line].tolist() for line in found] == [[0, 1, 2], *np.arange(3, 27).reshape(6, 4).tolist()]


@pytest.mark.parametrize("seed", range(40))
def test_columns_come_in_turn_whatever_the_gutter_tilt_or_scale(seed):
    rng = random.Random(seed)
    count, gutter, width, justified = rng.randint(2, 4), rng.uniform(20, 60), rng.uniform(330, 520), seed % 2
    boxes = prose(rng, 0, 0, count * (width + gutter) - gutter, 1, False) if seed % 3 else []
    for column in range(count):
        boxes += prose(rng, column * (width + gutter), 70 + rng.randint(0, 12), width, rng.randint(25, 30), justified)
    boxes += prose(rng, 0, 880, count * (width + gutter) - gutter, 4, justified)
    scale = rng.uniform(0.6, 3)
    order = [word for line in lines([scale * box for box in turned(boxes, rng.uniform(-3, 3))]) for word in line]
    assert order == list(range(len(boxes)))


def test_a_receipt_keeps_prices_beside_items():
    assert lines(row(0, 0, 400) + row(30, 0, 60, 400) + row(60, 0, 400)) == [[0, 1], [2, 3, 4], [5, 6]]


def test_a_table_of_long_entries_and_many_figures_stays_in_rows():
    boxes = [box for y in range(0, 180, 30) for box in row(y, 0, 60, 120, 180, 300, 360, 420, 480)]
    assert lines(boxes, [index % 8 < 4 for index in range(48)]) == np.arange(48).reshape(6, 8).tolist()


def test_a_large_number_stays_in_its_line():
    boxes = [from_box(0, 62, 50, 80), from_box(60, 10, 160, 82), from_box(170, 62, 240, 80), *row(110, 0, 60)]
    assert lines(boxes) == [[0, 1, 2], [3, 4]]


def test_paragraphs_part_at_a_gap_or_an_indent():
    full = 0, 60, 120, 180
    boxes = [*row(0, *full), *row(24, 0), *row(48, 30, 90, 150), *row(72, *full), *row(130, *full), *row(154, 0)]
    assert [len(block) for block in arrange(boxes).blocks] == [2, 2, 2]
