"""The GPU's way of working, run on the CPU."""

import time

import numpy as np
import pytest
import torch
from drawn import page_image

import textsr
from textsr.runtime import gpu

WORDS = ["Harbour", "Bakery", "Market", "Street", "Garden", "Museum", "Coffee", "Travel"]


def photos():
    """Of eight sizes, which are the same once padded."""
    return [page_image([(20, 30, word)], (200 - 2 * n, 100 + 9 * n), 32)[0] for n, word in enumerate(WORDS)]


@pytest.fixture
def as_if_on_a_gpu(monkeypatch):
    """The sizes of the batches that were run."""
    sizes, run = [], gpu._run_as_one
    monkeypatch.setattr(gpu, "is_gpu", lambda _: True)
    monkeypatch.setattr(gpu, "has_bfloat16", lambda _: True)
    monkeypatch.setattr(
        gpu, "_run_as_one", lambda calls: (sizes.append((calls[0].inputs.shape, len(calls))), run(calls))
    )
    return sizes


@pytest.fixture(scope="module")
def one_by_one():
    return list(map(textsr.Reader(device="cpu", int8=False).read, photos()))


@pytest.mark.parametrize("in_half", [False, True])
def test_photos_of_different_sizes_share_batches_and_read_as_they_do_alone(one_by_one, as_if_on_a_gpu, in_half):
    count = 3 if in_half else len(WORDS)  # most processors emulate bfloat16
    pages = textsr.Reader(device="cpu", int8=in_half).read(photos()[:count])
    assert [page.text for page in pages] == [page.text for page in one_by_one[:count]] == WORDS[:count]
    for page, alone in zip(pages, one_by_one, strict=False):
        np.testing.assert_allclose(page.words[0].polygon, alone.words[0].polygon, atol=2)
        assert page.words[0].confidence == pytest.approx(alone.words[0].confidence, abs=0.03)
    assert max(calls for shape, calls in as_if_on_a_gpu if shape[2:] == (256, 256)) > 1


def test_each_job_gets_its_own_rows_whatever_the_shapes_and_timing():
    torch.manual_seed(0)
    network, rng = torch.nn.Conv1d(2, 3, 1).requires_grad_(False), np.random.default_rng(0)
    jobs = [[torch.rand(rng.integers(1, 4), 2, rng.integers(1, 3)) for _ in range(rng.integers(5))] for _ in range(80)]
    expected = [list(map(network, job)) for job in jobs]
    gpu.share(network, in_half=False)

    def run(job):
        return [time.sleep(float(inputs.mean()) / 500) or network(inputs) for inputs in job]

    torch.testing.assert_close(list(gpu.in_a_team(run, jobs, lambda job: len(job) < 4)), expected)


def test_a_failed_batch_fails_every_job_in_it_and_none_waits():
    network = torch.nn.Linear(2, 2)
    gpu.share(network, in_half=False)

    def run(_):
        with pytest.raises(RuntimeError, match="shapes"):
            network(torch.ones(1, 3))
        return True

    assert list(gpu.in_a_team(run, range(40), lambda _: True)) == [True] * 40
