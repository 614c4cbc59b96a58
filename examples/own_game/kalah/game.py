"""Kalah as Plyground sees it. A move is the mover's pit, from 1 to 6."""

from typing import Any

import numpy as np

from plyground.engines.inference.features import FeatureSet
from plyground.engines.search.compiled import CompiledGame, Position
from plyground.errors import UserError

from .rules import HOLES, LEVELS, PITS, RULES, SEEDS, SIDE, STATE

_FLAGS = (
    "seat_1_to_move",
    *(f"pit_{pit}_holds_{seeds}" for pit in range(2 * PITS) for seeds in range(LEVELS)),
)


class Kalah(CompiledGame):
    name = "kalah"
    rules = RULES
    features = FeatureSet(
        game="kalah",
        name="pits",
        labels=(*(f"seeds_{hole}" for hole in range(HOLES)), *_FLAGS),
        limits=(SEEDS,) * HOLES + (1,) * len(_FLAGS),
        typical=(4.0,) * HOLES + (1.0,) * len(_FLAGS),
    )
    max_points = float(SEEDS)
    move_names = ("1", "2", "3", "4", "5", "6")

    # The rest is optional. Without it a position is its list of moves, and is drawn field by field.

    def parse(self, data: Any) -> Position:
        # Compiled code checks no bounds, so nothing impossible may get past here.
        if not isinstance(data, dict) or data.keys() != {"board", "seat"}:
            raise UserError('a position is {"board": [14 numbers], "seat": 0 or 1}')
        board, seat = data["board"], data["seat"]
        if not isinstance(board, list) or len(board) != HOLES or seat not in (0, 1):
            raise UserError("the board must have 14 numbers, and the seat must be 0 or 1")
        if any(seeds not in range(SEEDS + 1) for seeds in board) or sum(board) != SEEDS:
            raise UserError(f"the board must hold {SEEDS} seeds")
        return self.position_of(np.array((board, seat), STATE))

    def dump(self, position: Position) -> Any:
        return {"board": self.state(position)["seeds"].tolist(), "seat": self.to_move(position)}

    def draw(self, position: Position) -> str:
        cells = [f"{seeds:3}" for seeds in self.state(position)["seeds"]]
        far, near = "".join(reversed(cells[SIDE:])), "".join(cells[:SIDE])
        return f"{far}\n   {near}\nSeat {self.to_move(position)} to move"
