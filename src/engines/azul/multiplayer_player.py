"""The search for three and four as a `Player`, and a player for any number of seats."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ..inference.network import Network
from ..interface import Analysis, Budget, Choice, Player
from ..search.policy.player import PolicyPlayer
from .classic import Weights
from .formats.notation import MOVE_TEXT, twin_lines
from .game import Azul
from .multiplayer.search import MultiplayerForest

_GAME = Azul()


class MultiplayerPlayer(PolicyPlayer):
    values_untried_moves = True

    def __init__(self, evaluation: Network | Weights) -> None:
        super().__init__(MultiplayerForest(evaluation), np.asarray, MOVE_TEXT.__getitem__)
        first = _GAME.chance(_GAME.with_seats(3).initial(), seed=0, turn=0)
        self.analyze(first, Budget(nodes=1))  # compiles

    def analyze(self, position: np.ndarray, budget: Budget, top: int = 1) -> Analysis:
        found = super().analyze(position, budget, top)
        choices = [
            replace(choice, move=line[0], line=line)
            for choice in (_with_result(position, choice) for choice in found.choices)
            for line in twin_lines(position, choice.line)
        ]
        return replace(found, choices=choices[: top or None])


def _with_result(position: np.ndarray, choice: Choice) -> Choice:
    """A line to the game's end has the lead there as its value. It is proven only if it has one
    move, since a rival need not play as the search expects."""
    if not (outcomes := _GAME.outcomes(reduce(_GAME.play, choice.line, position))):
        return choice
    share, lead = outcomes[_GAME.to_move(position)]
    if len(choice.line) > 1:
        return replace(choice, value=float(lead))
    return replace(
        choice, value=float(lead), proven="win" if share == 1 else "draw" if share else "loss"
    )


class AnySeatsPlayer(Player[np.ndarray]):
    """Hands each position to the player for its number of seats."""

    def __init__(
        self,
        for_two: Player[np.ndarray],
        for_more: Player[np.ndarray],
        check_seats: Callable[[int], None],
    ) -> None:
        self._for_two, self._for_more, self._check_seats = for_two, for_more, check_seats
        self.clock, self.searches_moves_equally = for_two.clock, for_two.searches_moves_equally

    def _for(self, position: np.ndarray) -> Player[np.ndarray]:
        self._check_seats(seats := _GAME.seats_in(position))
        return self._for_two if seats == 2 else self._for_more

    def close(self) -> None:
        self._for_two.close()

    def new_game(self, seed: int) -> None:
        self._for_two.new_game(seed)

    def analyze(self, position: np.ndarray, budget: Budget, top: int = 1) -> Analysis:
        return self._for(position).analyze(position, budget, top)

    def analyze_many(self, positions: Sequence[np.ndarray], budget: Budget) -> list[Analysis]:
        if all(self._for(position) is self._for_two for position in positions):
            return self._for_two.analyze_many(positions, budget)
        return super().analyze_many(positions, budget)
