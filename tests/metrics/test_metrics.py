import numpy as np
import pytest
import torch
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure

from textsr.data.records import Instance
from textsr.metrics import PSNR, SSIM, TSSIM, TextZoomPSNR, TextZoomSSIM
from textsr.metrics.deteval import Icdar2013DetEval, TotalTextDetEval
from textsr.metrics.similarity import structural_similarity
from textsr.metrics.spotting import DetectionScore, EndToEndScore, WordRecall


@pytest.fixture
def images():
    target = torch.rand(4, 3, 16, 24)
    return (target + torch.randn_like(target) * torch.rand(4, 1, 1, 1) / 4).clamp(0, 1), target


def test_psnr_per_image_and_pooled(images):
    assert PSNR()(*images) == pytest.approx(peak_signal_noise_ratio(*images, 1.0, dim=(1, 2, 3)).item())
    assert TextZoomPSNR()(*images) == pytest.approx(peak_signal_noise_ratio(*images, 1.0).item())
    errors = (images[0] - images[1]).square().mean((1, 2, 3)).numpy()
    assert PSNR()(*images) == pytest.approx(np.mean(-10 * np.log10(errors)))
    assert TextZoomPSNR()(*images) == pytest.approx(-10 * np.log10(errors.mean()))
    assert PSNR()(images[0][:1], images[0][:1]) == 100


def test_ssim_inside_and_zero_padded(images):
    def reference(*pair):
        return structural_similarity_index_measure(*pair, data_range=1.0, return_full_image=True)[1][
            ..., 5:-5, 5:-5
        ].mean()

    assert SSIM()(*images) == pytest.approx(float(reference(*images)), abs=1e-4)
    padded = (torch.nn.functional.pad(image, (5,) * 4) for image in images)
    assert TextZoomSSIM()(*images) == pytest.approx(float(reference(*padded)), abs=1e-4)
    by_formula = structural_similarity(images, 0.01**2, 0.03**2)
    with torch.autocast("cpu"):
        assert SSIM()(*images) == pytest.approx(float(by_formula[..., 5:-5, 5:-5].mean()), abs=1e-4)
        assert TextZoomSSIM()(*images) == pytest.approx(float(by_formula.mean()), abs=1e-4)


def test_tssim_is_the_supplements_luminance_times_contrast_times_structure():
    base = torch.rand(1, 1, 7, 9)
    triple = [base, base * 0.5 + torch.rand_like(base) * 0.4, torch.rand_like(base)]
    bell = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
    window, scores = np.outer(bell, bell) / bell.sum() ** 2, []
    for row, column in np.ndindex(7, 9):
        x, y, z = (np.pad(image[0, 0].numpy(), 5)[row : row + 11, column : column + 11] for image in triple)
        mx, my, mz = ((window * patch).sum() for patch in (x, y, z))
        x, y, z = x - mx, y - my, z - mz
        sx, sy, sz = (np.sqrt((window * patch**2).sum()) for patch in (x, y, z))
        luminance = (mx * my + my * mz + mx * mz + 0.01) / (mx**2 + my**2 + mz**2 + 0.01)
        contrast = (sx * sy + sy * sz + sx * sz + 0.03) / (sx**2 + sy**2 + sz**2 + 0.03)
        structure = ((window * (x * y + y * z + x * z)).sum() + 0.03) / (sx * sy + sy * sz + sx * sz + 0.03)
        scores.append(luminance * contrast * structure)
    assert TSSIM()(*triple) == pytest.approx(np.mean(scores), abs=1e-5)
    assert TSSIM()(base, base, base) == pytest.approx(1, abs=1e-5)
    with pytest.raises(ValueError, match="takes 3 batches"):
        TSSIM()(base, base)
    with pytest.raises(ValueError, match="11x11 or more"):
        SSIM()(base[:, :, :8], base[:, :, :8])


def box(left, right, text="word"):
    return Instance(np.float32([[left, 0], [right, 0], [right, 20], [left, 20]]), text)


def scores(metric, found, truth):
    metric.update(found, truth)
    return pytest.approx([float(metric.compute()[key]) for key in ("recall", "precision")])


def test_duplicates_are_false_and_ignored_regions_absorb():
    truth = [box(0, 100), box(200, 300), box(400, 500, "###")]
    assert scores(DetectionScore(), [box(0, 90), box(5, 100), box(200, 250), box(410, 440)], truth) == [1 / 2, 1 / 3]
    assert scores(DetectionScore(), [], []) == [0, 0]


@pytest.mark.parametrize(
    ("rule", "found", "truth", "right"),
    [
        ("end-to-end", "stop", "STOP!", 1),
        ("end-to-end", "STOP!", "STOP", 0),
        ("end-to-end", "STOP", "STOP!!", 0),
        ("plain", "stop!", "S.TOP", 1),
        ("word-spotting", "joe", "Joe's", 1),
    ],
)
def test_text_rules(rule, found, truth, right):
    assert scores(EndToEndScore(rule), [box(0, 99, found)], [box(0, 99, truth)]) == [right, right]


def test_word_recall_ignores_position():
    assert scores(WordRecall(), [box(0, 9, "one two")], [box(50, 99, text) for text in ("Two", "two", "one")]) == [
        2 / 3,
        1,
    ]


@pytest.mark.parametrize(("metric", "merged"), [(Icdar2013DetEval, [1, 1]), (TotalTextDetEval, [0.8, 0.8])])
def test_deteval_gives_part_credit(metric, merged):
    whole, halves = [box(0, 100)], [box(0, 48), box(52, 100)]
    assert scores(metric(), [*whole, box(300, 400)], whole) == [1, 0.5]
    assert scores(metric(), halves, whole) == [0.8, 0.8]
    assert scores(metric(), whole, halves) == merged
    assert scores(metric(), [], whole) == [0, 0]
