"""SOAP: Adam in the eigenbasis of each weight matrix's gradient statistics.

Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam", 2024. On small networks its
extra work is a fraction of a step, and it needs far fewer steps.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch

_MOMENTUM, _VARIANCE, _STATISTICS = 0.95, 0.99, 0.99
_REFRESH_STEPS = 20
_EPSILON = 1e-12


class Soap(torch.optim.Optimizer):
    """Matrices are rotated and decayed; other parameters get plain Adam."""

    def __init__(
        self, parameters: Iterable[torch.Tensor], lr: float = 3e-3, weight_decay: float = 0.0
    ) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        self._update(parameter, parameter.grad, group["lr"], group["weight_decay"])
        return loss

    def _update(self, weights: torch.Tensor, grad: torch.Tensor, lr: float, decay: float) -> None:
        state, is_matrix = self.state[weights], weights.ndim == 2
        if not state:
            state.update(step=0, mean=torch.zeros_like(grad), square=torch.zeros_like(grad))
            if is_matrix:  # the first gradient only finds the bases
                state["statistics"] = [grad @ grad.T, grad.T @ grad]
                state["bases"] = [_eigenvectors(matrix) for matrix in state["statistics"]]
                return
        state["step"] += 1
        rotated = _into(state["bases"], grad) if is_matrix else grad
        state["mean"].lerp_(rotated, 1 - _MOMENTUM)
        state["square"].lerp_(rotated.square(), 1 - _VARIANCE)
        update = state["mean"] / state["square"].sqrt().add_(_EPSILON)
        if is_matrix:
            update = _out_of(state["bases"], update)
            weights.mul_(1 - lr * decay)
            for matrix, side in zip(state["statistics"], (grad, grad.T), strict=True):
                matrix.addmm_(side, side.T, beta=_STATISTICS, alpha=1 - _STATISTICS)
            if state["step"] % _REFRESH_STEPS == 0:
                _refresh(state)
        unbiased = (1 - _VARIANCE ** state["step"]) ** 0.5 / (1 - _MOMENTUM ** state["step"])
        weights.add_(update, alpha=-lr * unbiased)


def _eigenvectors(matrix: torch.Tensor) -> torch.Tensor:
    """In columns, the greatest eigenvalue's first."""
    return torch.linalg.eigh(matrix.cpu().double()).eigenvectors.flip(1).to(matrix)


def _into(bases: list[torch.Tensor], matrix: torch.Tensor) -> torch.Tensor:
    return bases[0].T @ matrix @ bases[1]


def _out_of(bases: list[torch.Tensor], matrix: torch.Tensor) -> torch.Tensor:
    return bases[0] @ matrix @ bases[1].T


def _refresh(state: dict[str, Any]) -> None:
    """Move both bases on by one power iteration, and Adam's moments with them."""
    bases = state["bases"]
    mean = _out_of(bases, state["mean"])
    wide = torch.promote_types(mean.dtype, torch.float32)  # there is no QR in 16 bits
    for axis, matrix in enumerate(state["statistics"]):
        stretched = matrix @ bases[axis]
        order = (bases[axis] * stretched).sum(0).argsort(descending=True)
        state["square"] = state["square"].index_select(axis, order)
        bases[axis] = torch.linalg.qr(stretched[:, order].to(wide)).Q.to(matrix)
    state["mean"] = _into(bases, mean)
