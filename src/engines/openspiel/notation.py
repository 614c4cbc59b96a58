"""OpenSpiel's moves as GTP, UGI and UCI write them."""

import re
from functools import cached_property
from typing import Any

import pyspiel

from ...errors import UserError
from ..notation import Notation

_CELLS = re.compile(r"(?:[a-z][1-9]\d*)+|pass")
_FEN = re.compile(r"(?:[1-8pnbrqkPNBRQK]+/){7}[1-8pnbrqkPNBRQK]+ [wb] \S+ \S+(?: \d{1,4} \d{1,4})?")


class SpielNotation(Notation):
    """A move is its cells, such as `d3`, if OpenSpiel names them; otherwise its action's number."""

    def write(self, position: Any, move: str) -> str:
        return self._name(position, move) if self._names_cells else move

    def _name(self, position: Any, move: str) -> str:
        """Without the colour that Go puts first, or a capture's mark."""
        return re.sub(r"^[BW] |\W", "", self.game.meaning(position, move)).lower()

    @cached_property
    def _names_cells(self) -> bool:
        start = self.game.initial()
        return all(_CELLS.fullmatch(self._name(start, move)) for move in self.game.moves(start))

    @property
    def setup(self) -> dict[str, float]:
        spiel = self.game.spiel
        parameters = spiel.get_parameters()
        size = parameters.get("board_size") or spiel.observation_tensor_shape()[-1]
        return {"boardsize": size} | ({"komi": parameters["komi"]} if "komi" in parameters else {})


class ChessNotation(Notation):
    def write(self, position: Any, move: str) -> str:
        return pyspiel.chess.action_to_move(int(move), position.board()).to_lan()

    def from_fen(self, text: str) -> Any:
        board = text.partition(" ")[0]
        ranks = re.sub(r"\d", lambda gap: "." * int(gap[0]), board).split("/")
        has_kings = board.count("k") == board.count("K") == 1
        if not (_FEN.fullmatch(text) and has_kings and set(map(len, ranks)) == {8}):
            raise UserError(f"{text[:100]} is not a position in FEN")
        try:
            return self.game.spiel.new_initial_state(text)
        except pyspiel.SpielError:
            raise UserError(f"{text[:100]} is not a position in FEN") from None
