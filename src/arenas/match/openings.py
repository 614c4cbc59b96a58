"""How pairs begin: from a book's position or the game's first, and with some random moves."""

import random
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...engines.files.json_lines import json_value, read_lines
from ...engines.interface import Game
from ...errors import UserError
from ...runs.seeds import derive

_SAMPLE_GAMES, _SAMPLE_MOVES = 8, 150  # random games that show how long the game is


class Openings:
    """`moves` are the random ones; None leaves their number to `is_long_enough`."""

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

    def is_long_enough(self, index: int, moves: int, lines: int) -> bool:
        """Whether so many random moves, which had `lines` ways to go, make a pair's opening.

        Without chance only its opening makes a pair new. So pair n's is one of at least n² lines,
        among which repeats stay rare however long the match. It depends on the pair's index and
        not on the match's length, so an extended run is the run that was long from the start.
        """
        if self.moves is not None or self.book:
            return moves >= (self.moves or 0)
        if moves < self.game.opening_moves:
            return False
        return lines >= (index + 1) ** 2 or moves >= self._most_moves

    @cached_property
    def _most_moves(self) -> int:
        """A third of a long game, which leaves the engines most of it; 0 if there is chance."""
        game, rng, longest = self.game, random.Random(0), 0
        for _ in range(_SAMPLE_GAMES):
            position, moves = game.initial(), 0
            while moves < _SAMPLE_MOVES and not game.outcome(position):
                if not (legal := game.moves(position)):
                    return 0
                position, moves = game.play(position, rng.choice(legal)), moves + 1
            longest = max(longest, moves)
        return longest // 3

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
    if game.outcome(position := game.parse(data)):
        raise UserError("the game is over")
    if (seats := game.seats_in(position)) != game.seats:
        raise UserError(f"it is for {seats} players, and the match for {game.seats}")
    return data
