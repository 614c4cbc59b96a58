"""Where the single-position search departs from a full-width one."""

from dataclasses import dataclass

import numpy as np

from ...errors import between
from ...settings import Settings
from ..search.alpha_beta import late_move_reductions


@dataclass(frozen=True, kw_only=True)
class Tactics(Settings):
    """The `search` settings of `azul_net` and `azul_classic`. Each is off at 0 or false."""

    unfinished: bool = False
    """Use a better move that an iteration found before the budget ended it."""
    reduction: float = 0.8
    """A late move is first searched this many plies less deep, times ln depth × ln its number."""
    futility: float = 0.7
    """Near the leaves, trust an evaluation that is this many points a ply outside the window."""
    deals: int = 1000
    """Once a round is solved, the most next deals on which to play out its best moves."""

    def __post_init__(self) -> None:
        between(0, 2, reduction=self.reduction)
        between(0, 100, futility=self.futility)
        between(0, 10**6, deals=self.deals)

    def write(self, memory: np.ndarray) -> None:
        """Set them in an array of one `SEARCH`."""
        memory["reductions"] = late_move_reductions(self.reduction, memory["reductions"].shape[1:])
        memory["futility"] = round(100 * self.futility)
        memory["unfinished"], memory["deals"] = self.unfinished, self.deals


FULL_WIDTH = Tactics(reduction=0.0, futility=0.0, deals=0)
