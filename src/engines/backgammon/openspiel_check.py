"""OpenSpiel as the referee of a game: it must accept every move and reach the same board."""

import copy
import functools
from typing import Any

import numpy as np
import pyspiel

from ...errors import RunError
from .formats.ids import position_id
from .rules.board import BAR, MOVER, OTHER, Dice
from .rules.moves import HALF_TURN, Step, steps_of

_BAR_PLACE, _BAR_DIGIT, _PASS_DIGIT, _DIGITS = 100, 24, 25, 26
_PAIRS = [(low, high) for low in range(1, 7) for high in range(low + 1, 7)]
_PLACES = ([*range(23, -1, -1), _BAR_PLACE], [*range(24), _BAR_PLACE])
"""By seat: OpenSpiel's names for places 1 to 25."""


@functools.cache
def _game() -> Any:
    """The default scores no gammons, and calls a game drawn after 500 turns."""
    return pyspiel.load_game("backgammon(scoring_type=full_scoring,max_player_turns=1000000000)")


class OpenSpielCheck:
    """One game from the opening roll. OpenSpiel's players are the seats."""

    def __init__(self) -> None:
        self.state = _game().new_initial_state()
        self._dice = (0, 0)

    def copy(self) -> "OpenSpielCheck":
        twin = copy.copy(self)
        twin.state = self.state.clone()
        return twin

    def roll(self, dice: Dice, seat: int) -> None:
        """Begin the turn of `seat`."""
        low, high = self._dice = min(dice), max(dice)
        if not self.state.is_chance_node():
            raise RunError("OpenSpiel expects another decision, not a roll")
        doubles = 2 * len(_PAIRS) + low - 1
        self.state.apply_action(doubles if low == high else 2 * _PAIRS.index((low, high)) + seat)
        if self.state.current_player() != seat:
            raise RunError(f"OpenSpiel does not give the turn to seat {seat}")

    def play(self, play: int, result: np.ndarray) -> int:
        """Make a whole turn that should leave `result`, and tell how many decisions it took."""
        seat, steps, decisions = self.state.current_player(), steps_of(play), 0
        while self.state.current_player() == seat:
            action = self._action(seat, steps[:HALF_TURN])
            if action not in self.state.legal_actions():  # apply_action alone may let it through
                raise RunError(f"OpenSpiel refuses {steps} on the way to {position_id(result)}")
            self.state.apply_action(action)
            steps, decisions = steps[HALF_TURN:], decisions + 1
        ours = result[[OTHER, MOVER], 1 : BAR + 1].tolist()
        if steps or ours != [places(self.state, seat), places(self.state, 1 - seat)]:
            raise RunError(f"OpenSpiel does not reach {position_id(result)}:\n{self.state}")
        return decisions

    def points(self, seat: int) -> float | None:
        """What `seat` has won, or None while the game goes on."""
        return self.state.returns()[seat] if self.state.is_terminal() else None

    def _action(self, seat: int, steps: tuple[Step, ...]) -> int:
        digits = [min(_PLACES[seat][step.source - 1], _BAR_DIGIT) for step in steps]
        first, second = [*digits, _PASS_DIGIT, _PASS_DIGIT][:HALF_TURN]
        low_first = not steps or steps[0].die < self._dice[1]
        return first + _DIGITS * second + _DIGITS**2 * low_first


def places(state: Any, seat: int) -> list[int]:
    """The checkers of `seat` on its places 1 to 25 in an OpenSpiel state."""
    return [state.board(seat, place) for place in _PLACES[seat]]
