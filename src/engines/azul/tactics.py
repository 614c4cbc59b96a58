"""Where the single-position search departs from a full-width one."""

from typing import Annotated

from pydantic import Field

from ...settings import checked
from ..search.alpha_beta_engine import Pruning


@checked
class Tactics(Pruning):
    """The `search` settings of `azul_net` and `azul_classic`: pruning, and two of their own."""

    futility: Annotated[float, Field(ge=0, le=100)] = 0.7
    """In points a ply."""
    unfinished: bool = False
    """Use a better move that an iteration found before the budget ended it."""
    deals: Annotated[int, Field(ge=0, le=10**6)] = 1000
    """Once a round is solved, the most next deals on which to play out its best moves."""
