"""Kalah as Plyground sees it. A move is the mover's pit, from 1 to 6."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from plyground.engines.inference.features import FeatureSet
from plyground.engines.interface import Outcome
from plyground.engines.search.tree import Successors, TreeGame
from plyground.errors import UserError

from .rules import FEATURES, LEVELS, PITS, SEEDS, SIDE, START, TURN, expand, margin, sow

_FLAGS = FEATURES - TURN
_FEATURES = FeatureSet(
    game="kalah",
    name="pits",
    labels=(
        *(f"seeds_{at}" for at in range(TURN)),
        "seat_1_to_move",
        *(f"pit_{pit}_holds_{seeds}" for pit in range(2 * PITS) for seeds in range(LEVELS)),
    ),
    limits=(SEEDS,) * TURN + (1,) * _FLAGS,
    typical=(4.0,) * TURN + (1.0,) * _FLAGS,
)


@dataclass(frozen=True)
class Kalah(TreeGame[np.ndarray]):
    name = "kalah"
    features = _FEATURES
    max_points = float(SEEDS)

    def initial(self) -> np.ndarray:
        return START.copy()

    def to_move(self, position: np.ndarray) -> int:
        return int(position[TURN])

    def moves(self, position: np.ndarray) -> list[str]:
        pits = position[SIDE * self.to_move(position) :][:PITS]
        return [] if self.outcome(position) else [str(i + 1) for i in range(PITS) if pits[i]]

    def play(self, position: np.ndarray, move: str) -> np.ndarray:
        if move not in self.moves(position):
            raise UserError(f"{move} is not a pit with seeds in it")
        sow(after := position.copy(), int(move) - 1)
        return after

    def outcome(self, position: np.ndarray) -> Outcome | None:
        lead = margin(position)
        return None if math.isnan(lead) else Outcome(0.5 + 0.5 * float(np.sign(lead)), lead)

    def successors(self, position: np.ndarray) -> Successors:
        boards, features, margins = expand(position)
        finished = {move: m for move, m in enumerate(margins.tolist()) if not math.isnan(m)}
        return Successors(boards, features, finished)

    def parse(self, data: Any) -> np.ndarray:
        # Compiled code checks no bounds, so nothing impossible may get past here.
        board = data.get("board") if isinstance(data, dict) else None
        if not isinstance(board, list) or len(board) != TURN or data.get("seat") not in (0, 1):
            raise UserError('a position is {"board": [14 numbers], "seat": 0 or 1}')
        if any(seeds not in range(SEEDS + 1) for seeds in board) or sum(board) != SEEDS:
            raise UserError(f"the board must hold {SEEDS} seeds")
        return np.array([*board, data["seat"]], np.uint8)

    def dump(self, position: np.ndarray) -> Any:
        return {"board": position[:TURN].tolist(), "seat": self.to_move(position)}

    def draw(self, position: np.ndarray) -> str:
        cells = [f"{seeds:3}" for seeds in position[:TURN]]
        far, near = "".join(cells[: SIDE - 1 : -1]), "".join(cells[:SIDE])
        return f"{far}\n   {near}\nSeat {position[TURN]} to move"
