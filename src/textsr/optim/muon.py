"""Muon (Jordan et al., 2024) for hidden matrices and convolution kernels, with AdamW for all other parameters."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_SMALLEST_MATRIX = 32


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by five Newton-Schulz steps with Muon's coefficients."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (x.norm() + 1e-7)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Muon(torch.optim.AdamW):
    """Steps are scaled to the size of AdamW's, so one learning rate serves both kinds of parameter.

    `torch.optim.Muon` does not suit: it takes no convolution kernels, and works in bfloat16, which many CPUs emulate.
    """

    def __init__(self, parameters: Iterable[tuple[str, nn.Parameter]], lr: float, weight_decay: float) -> None:
        matrices: list[nn.Parameter] = []
        others: list[nn.Parameter] = []
        for name, parameter in parameters:
            hidden = parameter.ndim > 1 and min(parameter.shape[:2]) >= _SMALLEST_MATRIX and ".head." not in f".{name}"
            (matrices if hidden else others).append(parameter)
        groups = [{"params": matrices, "weight_decay": weight_decay}, {"params": others, "weight_decay": 0.01}]
        super().__init__(groups, lr, betas=(0.9, 0.98))

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        group = self.param_groups[0]
        with torch.no_grad():
            for matrix in group["params"]:
                if matrix.grad is not None:
                    self._step_matrix(matrix, group["lr"], group["weight_decay"])
                    matrix.grad = None  # AdamW passes over parameters without a gradient
        super().step()
        return loss

    def _step_matrix(self, matrix: Tensor, lr: float, weight_decay: float) -> None:
        assert matrix.grad is not None
        state = self.state[matrix]
        if not state:
            state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(matrix))  # AdamW's loader expects a step
        state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
        update = orthogonalise(matrix.grad.lerp(state["momentum"], _MOMENTUM).flatten(1))
        matrix.mul_(1 - lr * weight_decay)
        matrix.add_(update.reshape(matrix.shape), alpha=-lr * 0.2 * max(update.shape) ** 0.5)
