"""How GTP, UGI and UCI write a game's moves and positions."""

import random
from typing import Any

from ..errors import UserError

PASS = "pass"
_TRIAL_MOVES = 100


class Notation:
    """A move is one word: its text, with `_` for a space. `Game.notation` may give a subclass."""

    def __init__(self, game: Any) -> None:
        self.game = game

    def write(self, position: Any, move: str) -> str:
        return "_".join(move.split())

    def read(self, position: Any, word: str) -> str:
        """The legal move that `word` names, in any case if that leaves no doubt."""
        moves = {self.write(position, move): move for move in self.game.moves(position)}
        alike = [name for name in moves if name.lower() == word.lower()]
        if word not in moves and len(alike) != 1:
            raise UserError(f"{word[:40]} is not a legal move")
        return moves[word if word in moves else alike[0]]

    def from_fen(self, text: str) -> Any:
        """The position of `position fen`."""
        return self.game.parse(text)

    def to_fen(self, position: Any) -> str:
        return self.game.text_to_copy(position)

    @property
    def setup(self) -> dict[str, float]:
        """The GTP commands that describe the game, such as `boardsize`, with their values."""
        grid = self.game.grid(self.game.initial())
        return {"boardsize": len(grid.rows)} if grid else {}

    @property
    def first_seat(self) -> int:
        """Black in GTP, player 1 in UGI, and White in UCI."""
        return self.game.to_move(self.game.initial())

    def moves_to(self, position: Any) -> list[str] | None:
        """The moves from the first position, or None if the JSON form holds no `history`."""
        game, target = self.game, self.game.dump(position)
        replayed, moves = game.initial(), list[str]()
        while game.dump(replayed) != target:
            if not (isinstance(target, dict) and "history" in target):
                return None
            for move in game.moves(replayed):
                after = game.play(replayed, move)
                if game.dump(after)["history"] == target["history"][: len(moves) + 1]:
                    break
            else:
                return None
            replayed = after
            moves.append(move)
        return moves

    def check(self, protocol: str) -> None:
        """Refuse a game that a list of moves between two seats cannot describe."""
        game, rng = self.game, random.Random(0)
        position, is_plain = game.initial(), game.seats == 2 and not game.hides
        for _ in range(_TRIAL_MOVES):
            if game.outcome(position):
                break
            if not (is_plain and (moves := game.moves(position))):
                raise UserError(
                    f"{protocol} is for two seats with no chance and nothing hidden, "
                    f"which {game.name} is not; use the protocol json"
                )
            position = game.play(position, rng.choice(moves))
