"""Heads: what the numbers of a network's last layer mean, and how they are learnt.

Shapes: N rows, W the head's `width`, K its `outputs`.
"""

from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
from pydantic import PositiveInt

from ...errors import UserError
from ...settings import checked

if TYPE_CHECKING:
    import torch

Activation: TypeAlias = Literal["linear", "logits", "softmax", "sigmoid"]


@checked(kw_only=False)
class Head:
    """`width` numbers of the last layer, and what a back end makes of them.

    | `activation` | A back end gives                        | Loss                 |
    | `linear`     | the numbers                             | squared error        |
    | `logits`     | the numbers, for the caller to mask     | cross-entropy        |
    | `softmax`    | the chances of outcomes that exclude    | cross-entropy        |
    | `sigmoid`    | the chances of events that may overlap  | binary cross-entropy |

    With `points`, these follow a value: `offset` plus each one times its points.
    """

    name: str
    width: PositiveInt
    activation: Activation = "linear"
    points: tuple[float, ...] = ()
    offset: float = 0.0

    def __post_init__(self) -> None:
        if len(self.points) not in (0, self.width):
            raise UserError(f"the {self.name} head needs {self.width} points, or none")

    @property
    def outputs(self) -> int:
        return self.width + 1 if self.points else self.width

    def apply(self, numbers: np.ndarray) -> np.ndarray:
        """What a back end gives, [N, K], from the last layer's [N, W]."""
        if self.activation == "softmax":
            odds = np.exp(numbers - numbers.max(axis=1, keepdims=True))
            numbers = odds / odds.sum(axis=1, keepdims=True)
        elif self.activation == "sigmoid":
            numbers = (1 + np.tanh(numbers / 2)) / 2
        if not self.points:
            return numbers
        return np.column_stack([numbers @ self.points + self.offset, numbers])

    def apply_in_torch(self, numbers: "torch.Tensor") -> "torch.Tensor":
        """The same as `apply`."""
        import torch

        if self.activation == "softmax":
            numbers = numbers.softmax(1)
        elif self.activation == "sigmoid":
            numbers = numbers.sigmoid()
        if not self.points:
            return numbers
        # Plain numbers as factors spare a GPU the wait for a copy from the host.
        terms = [points * column for points, column in zip(self.points, numbers.T, strict=True)]
        value = torch.stack(terms, 1).sum(1, keepdim=True) + self.offset
        return torch.cat([value, numbers], 1)

    def loss(self, numbers: "torch.Tensor", targets: "torch.Tensor") -> "torch.Tensor":
        """The mean loss of [N, W] against targets [N, W], or class indices [N] for a choice."""
        from torch.nn import functional

        if self.activation == "linear":
            return functional.mse_loss(numbers, targets)
        if self.activation == "sigmoid":
            return functional.binary_cross_entropy_with_logits(numbers, targets)
        return functional.cross_entropy(numbers, targets)


SCALAR = Head("scalar", 1)
"""A value in the game's points."""
WIN_DRAW_LOSS = Head("win_draw_loss", 3, "softmax", (1, 0, -1))
OUTCOMES = Head("outcomes", 6, "softmax", (1, 2, 3, -1, -2, -3))
"""The chances of winning 1, 2 and 3 points, and of losing 1, 2 and 3."""
CUMULATIVE = Head("cumulative", 5, "sigmoid", (2, 1, 1, -1, -1), offset=-1)
"""The chances of winning at least 1, 2 and 3 points, and of losing at least 2 and 3."""
NAMED = {head.name: head for head in (SCALAR, WIN_DRAW_LOSS, OUTCOMES, CUMULATIVE)}


def policy(moves: int) -> Head:
    """A logit for each of a game's numbered moves."""
    return Head("policy", moves, "logits")


def seats(count: int) -> Head:
    """Each seat's points less the mean of all seats', beginning with the mover's."""
    return Head("seats", count)


def head_named(name: str) -> Head:
    if name not in NAMED:
        raise UserError(f"its head is {name}, not one of {', '.join(NAMED)}")
    return NAMED[name]
