"""Muon (Jordan et al., 2024) for hidden matrices and convolution kernels, with AdamW for all other parameters."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_SMALLEST_MATRIX = 32


def orthogonalise(matrices: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """Push every singular value of (count, rows, columns) matrices towards 1, by five Newton-Schulz steps."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)).to(dtype)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.mT if tall else x


class Muon(torch.optim.AdamW):
    """Steps are scaled to the size of AdamW's, so one learning rate serves both kinds of parameter.

    `torch.optim.Muon` does not suit: it takes no convolution kernels, and always works in bfloat16, which many CPUs
    emulate. This one works in `dtype`.
    """

    def __init__(
        self,
        parameters: Iterable[tuple[str, nn.Parameter]],
        lr: float,
        weight_decay: float,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.dtype = dtype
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
        alike = defaultdict(list)  # a GPU takes as long over one small matrix as over several
        for matrix in group["params"]:
            if matrix.grad is not None:
                alike[matrix.shape].append(matrix)
        for matrices in alike.values():
            self._step_matrices(matrices, group["lr"], group["weight_decay"])
        super().step()
        return loss

    @torch.no_grad()
    def _step_matrices(self, matrices: list[Tensor], lr: float, weight_decay: float) -> None:
        directions = []
        for matrix in matrices:
            assert matrix.grad is not None
            if not (state := self.state[matrix]):  # AdamW's loader expects a step
                state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(matrix))
            directions.append(matrix.grad.lerp_(state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            matrix.grad = None  # AdamW passes over parameters without a gradient
        updates = orthogonalise(torch.stack(directions).flatten(2), self.dtype)
        for matrix, update in zip(matrices, updates, strict=True):
            matrix.mul_(1 - lr * weight_decay)
            matrix.add_(update.reshape(matrix.shape), alpha=-lr * 0.2 * max(update.shape) ** 0.5)
