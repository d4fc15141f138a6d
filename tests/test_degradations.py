import cv2
import numpy as np
import pytest
import torch
from kornia.augmentation import ImageSequential

from textsr import InputError
from textsr.degradations import PRESETS, Blur, Contrast, Noise

RAMP = torch.arange(256.0).view(1, 1, 16, 16) / 255


def test_the_defaults_follow_the_supplements_formulas():
    torch.testing.assert_close(Contrast()(RAMP), (1.9 * RAMP + 0.44).clamp(0, 1))
    torch.testing.assert_close(Contrast(2, -1, clip=False)(RAMP), 2 * RAMP - 1)
    noisy = torch.rand(1, 1, 16, 16)
    np.testing.assert_allclose(Blur()(noisy)[0, 0], cv2.GaussianBlur(noisy[0, 0].numpy(), (5, 5), 1), atol=1e-6)
    assert 255 * float(Noise()(torch.full((1, 3, 64, 64), 0.5)).std()) == pytest.approx(50, rel=0.03)
    with pytest.raises(InputError, match="odd size"):
        Blur(4)


def test_the_preset_of_the_authors_code():
    coded = PRESETS["code"]
    assert (coded["contrast"](RAMP) - (1.596 * RAMP - 37.7 / 255).clamp(0, 1)).abs().max() < 0.007
    assert 255 * float(coded["noise"](torch.full((1, 3, 64, 64), 0.5)).std()) == pytest.approx(7.07, rel=0.03)


def test_a_chain_is_differentiable():
    chain = ImageSequential(Blur(), Contrast(clip=False), Noise(clip=False))

    def seeded(images):
        torch.manual_seed(0)
        return chain(images)

    assert torch.autograd.gradcheck(seeded, torch.rand(1, 2, 5, 6, dtype=torch.float64, requires_grad=True))


def test_each_image_may_have_its_own_strength():
    grey, each = torch.full((2, 3, 32, 32), 0.25), torch.tensor([0.0, 2.0]).view(2, 1, 1, 1)
    assert Contrast(each, 0)(grey).mean((1, 2, 3)).tolist() == [0, 0.5]
    assert (255 * Noise(each)(grey).std((1, 2, 3))).tolist() == pytest.approx([0, 2], abs=0.1)
