"""How pairs begin: from a book's position or the game's first, and with some random moves."""

import random
from functools import partial
from pathlib import Path
from typing import Any

from ...engines.files.json_lines import json_value, read_lines
from ...engines.interface import Game
from ...errors import UserError
from ...runs.seeds import derive


class Openings:
    """`moves` are the random ones; by default the game's own number, or none from a book."""

    def __init__(self, game: Game[Any], moves: int | None = None, book: Path | None = None) -> None:
        self.game, self.moves = game, moves
        self.book = read_lines(book, partial(_book_position, game)) if book else []
        self._orders: dict[int, list[Any]] = {}  # by seed

    def position(self, seed: int, index: int) -> Any:
        """The book's position for a pair, or None without a book.

        The seed shuffles them: in the file's order, a short match would see one kind of line.
        """
        if not self.book:
            return None
        if seed not in self._orders:
            rng = random.Random(derive(seed, "book"))
            self._orders[seed] = rng.sample(self.book, len(self.book))
        return self._orders[seed][index % len(self.book)]

    @property
    def length(self) -> int:
        if self.moves is not None:
            return self.moves
        return 0 if self.book else self.game.opening_moves

    def warnings(self, pairs: int) -> list[str]:
        if not self.book or pairs <= len(self.book):
            return []
        return [
            f"the book has {len(self.book):,} positions for {pairs:,} pairs, so they were used "
            "again: the figures hold for these openings"
        ]


def _book_position(game: Game[Any], line: str) -> Any:
    # A position whose JSON form is a string needs no quotes.
    data = json_value(line) if line.startswith(("{", "[", '"')) else line
    if game.outcome(game.parse(data)):
        raise UserError("the game is over")
    return data
