import numpy as np
import pytest
import torch
from torchmetrics.functional.classification import binary_calibration_error

from textsr.data.records import Instance
from textsr.evaluation.confidence import calibration_error, verdicts
from textsr.evaluation.pages import f_score
from textsr.geometry.outline import from_box


def test_calibration_error_agrees_with_torchmetrics():
    rng = np.random.default_rng(0)
    right = rng.random(500) < (sure := rng.random(500)) ** 2
    expected = binary_calibration_error(torch.tensor(sure), torch.tensor(right), n_bins=5)
    assert calibration_error(sure, right) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("text", "right"), [("Total:", True), ("13.50", True), ("1350", False), ("50", False), ("Tot", False)]
)
def test_a_word_in_a_labelled_line(text, right):
    line = Instance(from_box(0, 0, 200, 20), "TOTAL : 13.50")
    assert verdicts([Instance(from_box(10, 0, 60, 20), text)], [line], "lines") == [right]


def test_tokens_count_once_each_and_only_on_their_page():
    assert f_score([["1.00", "1.00"], ["2.00"]], [["1.00", "2.00"], []]) == pytest.approx(0.4)
