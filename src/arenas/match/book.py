"""An opening book: the positions from which pairs begin."""

import random
from functools import partial
from pathlib import Path
from typing import Any

from ...engines.files.json_lines import json_value, read_lines
from ...engines.interface import Game
from ...errors import UserError
from ...runs.seeds import derive


def read_book(path: Path, game: Game[Any]) -> list[Any]:
    """The JSON form of each position in the file."""
    return read_lines(path, partial(_opening, game))


def shuffled(book: list[Any], seed: int) -> list[Any]:
    """The order of play. In the file's own order, a short match would see only one kind of line."""
    return random.Random(derive(seed, "book")).sample(book, len(book))


def book_warnings(book: list[Any], pairs: int) -> list[str]:
    if not book or pairs <= len(book):
        return []
    return [
        f"the book has {len(book):,} positions for {pairs:,} pairs, so they were used again: "
        "the figures hold for these openings, and repeated games say nothing new"
    ]


def _opening(game: Game[Any], line: str) -> Any:
    # A position whose JSON form is a string needs no quotes.
    data = json_value(line) if line.startswith(("{", "[", '"')) else line
    if game.outcome(game.parse(data)):
        raise UserError("the game is over")
    return data
