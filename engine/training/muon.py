"""Muon (Jordan et al. 2024): momentum, orthogonalised, for the transformer's matrices.

PyTorch's own always works in bfloat16, which crawls on processors without it.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor


def orthogonalised(matrices: Tensor, steps: int = 4) -> Tensor:
    """Newton-Schulz iterations that bring the singular values of [n, rows, columns] near to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT, steps).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for step in range(steps):
        gram = x @ x.mT
        if step == 0:  # a tighter bound on the largest singular value saves an iteration
            bound = gram.norm(dim=(1, 2), keepdim=True) + 1e-12
            x, gram = x / bound.sqrt(), gram / bound
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """Updates are scaled to AdamW's usual size, so the two take like learning rates."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.92})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for matrix in group["params"]:
                average = self.state[matrix].setdefault("average", torch.zeros_like(matrix))
                average.lerp_(matrix.grad, 1 - group["momentum"])
                by_shape[matrix.shape].append(
                    (matrix, matrix.grad.lerp(average, group["momentum"]))
                )
            for shape, pairs in by_shape.items():
                updates = orthogonalised(torch.stack([update for _, update in pairs]))
                for (matrix, _), update in zip(pairs, updates, strict=True):
                    matrix.mul_(1 - group["lr"] * group["weight_decay"])
                    matrix.sub_(update, alpha=group["lr"] * 0.2 * max(shape) ** 0.5)
