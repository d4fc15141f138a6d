import copy
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from drawn import sign, word_image
from torch import nn

import textsr
from textsr.layers import ConvNorm, Mixer, Network, Residual, fold_batch_norm
from textsr.runtime import int8
from textsr.spotting.network import standardised

pytestmark = pytest.mark.skipif(not int8.is_supported(), reason="8-bit inference needs an x86 processor")


class Small(Network):
    def __init__(self):
        super().__init__()
        first = ConvNorm(3, 16, stride=2), ConvNorm(16, 16, groups=16, linear=True), ConvNorm(16, 32, 1)
        self.body = nn.Sequential(*first, Residual(32), Mixer(32, heads=2, expansion=2))
        self.plain = nn.Sequential(nn.Conv2d(32, 32, 1), nn.ReLU(), nn.Conv2d(32, 32, 1))

    def forward(self, x):
        return (x := self.body(x)) + self.plain(x)


@pytest.mark.parametrize("seed", range(3))
def test_any_network_stays_near_its_floats_whatever_the_batch(seed):
    torch.manual_seed(seed)
    exact, x = Small().eval().requires_grad_(False), torch.randn(4, 3, 8, 24) * torch.tensor([1, 5, 0.2]).view(3, 1, 1)
    exact.ranges = int8.measure_ranges(exact, [x])
    fold_batch_norm(exact)
    int8.convert(quick := copy.deepcopy(exact))
    assert not any(isinstance(layer, nn.Linear | nn.GELU | nn.ReLU | ConvNorm) for layer in quick.modules())
    assert (quick(x) - exact(x)).norm() < 0.03 * exact(x).norm()
    assert torch.allclose(quick(x[:1]), quick(x)[:1], atol=0.01)


def test_no_sum_overflows_on_a_processor_without_vnni():
    program = (
        "import torch; from textsr.runtime import int8; ones = torch.ones(64); layer = torch.nn.Linear(64, 64);"
        "torch.nn.init.ones_(layer.weight); quick = int8.Int8Linear(layer, int8.Code.covering(0 * ones, ones, ones));"
        "print(float(quick(torch.ones(2, 32, 64)).mean()))"
    )
    for settings in ({}, {"ONEDNN_MAX_CPU_ISA": "AVX2"}):
        total = subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings)
        assert float(total) == pytest.approx(64, abs=0.5)


@pytest.mark.parametrize("least", [[0.0, 0.0], [-0.17, -0.17], [-3.0, -0.5], [-9.0, 0.0]])
def test_a_code_covers_its_range(least):
    least, greatest = torch.tensor(least), torch.tensor([4.0, 0.7])
    per_unit, zero, _ = int8.Code.covering(least, greatest / 2, greatest)
    levels = zero + per_unit * torch.stack([least, greatest])
    assert levels.min() > -0.01
    assert 250 < levels.max() < 255.01


def test_the_shipped_spotters_first_code_is_a_photos_own_bytes(reader):
    per_unit, zero, _ = reader.models.spotter().stages[0][0].code
    pixels = torch.arange(256, dtype=torch.uint8)[:, None]
    assert (zero + per_unit * standardised(pixels) - pixels).abs().max() < 0.6


def test_the_shipped_models_change_little(reader):
    exact, crop = textsr.Reader(device="cpu", int8=False), word_image("Harbour", 60, blur=2.5).resize((64, 16))
    assert reader.recognize(crop) == pytest.approx(exact.recognize(crop), abs=0.02)
    assert np.abs(np.asarray(reader.enhance(crop), float) - exact.enhance(crop)).mean() < 1.5
    assert np.abs(np.subtract(reader.detect(sign()), exact.detect(sign()))).mean() < 1
