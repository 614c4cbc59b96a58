"""Azul behind the `Game` interface. A position is an array of one state."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...errors import UserError
from ...settings import checked
from ..inference.features import FeatureSet
from ..interface import Columns, Game, Outcome
from .features import BY_MOVE, encode
from .formats import json_position, text_board
from .formats.notation import MOVE_PARTS, MOVE_TEXT, read_move
from .formats.svg_board import board_svg
from .multiplayer.layout import MULTIPLAYER
from .round_end import features as round_end
from .round_end.layout import ROUND_END
from .rules import moves as rules
from .rules.scoring import Step, scoring_steps
from .rules.state import (
    FACTORY_TILES,
    MAX_SEATS,
    MULTIPLAYER_MOVES,
    ONE_OF_EACH,
    STATE,
    TILES_OF_A_COLOUR,
    blank_state,
    factories_for,
)


def _copy(position: np.ndarray) -> np.ndarray:
    # NumPy copies a structured array field by field, which takes several microseconds.
    return np.frombuffer(bytearray(position.tobytes()), position.dtype)


@checked
class Azul(Game[np.ndarray]):
    """Azul with the coloured wall. It begins a game for two, and plays positions of two to four."""

    name = "azul"
    max_points = 100.0  # a scale for errors; a margin has no fixed limit
    state_type = STATE

    def with_seats(self, seats: int) -> "Azul":
        if not 2 <= seats <= MAX_SEATS:
            raise UserError(f"azul is for 2 to {MAX_SEATS} players, not {seats}")
        if seats == self.seats:
            return self
        return Azul() if seats == 2 else _Multiplayer(players=seats)

    def seats_in(self, position: np.ndarray) -> int:
        return 2 if position.itemsize == STATE.itemsize else int(position["seats"][0])

    def initial(self) -> np.ndarray:
        states = blank_state(self.seats)
        states["bag"] = TILES_OF_A_COLOUR * ONE_OF_EACH
        states["round"] = states["token_in_centre"] = 1
        for seat in range(self.seats):
            rules.set_board(states, seat, 0, 0, 0)
        return states

    def chance(self, position: np.ndarray, seed: int, turn: int) -> np.ndarray:
        if position["table"][0] or position["over"][0]:
            return position
        # Keyed by the round: the deals of the first bag then never depend on the play.
        rng = np.random.default_rng([seed, position["round"][0]])
        dealt = _copy(position)
        rules.deal(dealt, rng.random(FACTORY_TILES * factories_for(self.seats_in(position))))
        return dealt

    def to_move(self, position: np.ndarray) -> int:
        return int(position["to_move"][0])

    def moves(self, position: np.ndarray, merge_twins: bool = False) -> list[str]:
        moves = np.empty(MULTIPLAYER_MOVES, np.int32)
        count = rules.legal_moves(position, moves, merge_twins)
        return [MOVE_TEXT[move] for move in moves[:count].tolist()]

    def play(self, position: np.ndarray, move: str) -> np.ndarray:
        after, code = _copy(position), read_move(move)
        if code is None or not rules.play(after, code):
            raise UserError(f"{move} is not a legal move")
        return after

    def outcomes(self, position: np.ndarray) -> tuple[Outcome, ...] | None:
        """A seat's points are its lead over the best of the others."""
        if not position["over"][0]:
            return None
        boards = position["boards"][0, : self.seats_in(position)]
        results = boards[["score", "rows"]].tolist()  # rows break a tie
        best, second = sorted(results, reverse=True)[:2]
        won = Outcome(1 / results.count(best), best[0] - second[0])
        return tuple(won if own == best else Outcome(0.0, own[0] - best[0]) for own in results)

    def round_scoring(self, position: np.ndarray, move: str) -> list[Step]:
        """How a round's last move is scored, in the order of the rules; empty for another move."""
        after = self.play(position, move)
        if after["table"][0]:
            return []
        source, colour, row = MOVE_PARTS[read_move(move) or 0]
        return list(scoring_steps(position[0], source, colour, row, ends=bool(after["over"][0])))

    def parse(self, data: Any) -> np.ndarray:
        return json_position.parse(data)

    def dump(self, position: np.ndarray) -> dict[str, Any]:
        return json_position.dump(position)

    def draw(self, position: np.ndarray) -> str:
        return text_board.draw(self.dump(position))

    def picture(self, position: np.ndarray, moves: Sequence[str] = ()) -> str:
        return board_svg(self.dump(position), moves)

    def features_of(self, states: np.ndarray, features: FeatureSet) -> np.ndarray:
        if features.name == ROUND_END.name:
            return round_end.encode(states)[0]
        if features.name in BY_MOVE:
            return encode(states, features)
        return super().features_of(states, features)

    def training_rows(self, states: np.ndarray, labels: Columns, features: FeatureSet) -> Columns:
        """A network for a round's end learns what the rest of the game adds to the lead."""
        if features.name != ROUND_END.name:
            return super().training_rows(states, labels, features)
        if states["table"].any():
            raise UserError(
                f"the features '{features.name}' are for positions between rounds, "
                "as data=azul_round_ends makes"
            )
        rows, leads = round_end.encode(states)
        return labels | {"features": rows, "eval": labels["eval"] - leads}

    def feature_sets(self) -> Sequence[FeatureSet]:
        return *BY_MOVE.values(), ROUND_END, MULTIPLAYER


@checked
class _Multiplayer(Azul):
    players: Annotated[int, Field(ge=3, le=MAX_SEATS)]

    @property
    def seats(self) -> int:
        return self.players
