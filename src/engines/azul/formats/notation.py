"""Moves as text: `F2 red->3`, `C blue->floor`."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..rules.state import CENTRE, COLOURS, MAX_FACTORIES, SIZE

_FACTORIES = [f"F{number}" for number in range(1, MAX_FACTORIES + 1)]
SOURCE_NAMES = [*_FACTORIES[:CENTRE], "C", *_FACTORIES[CENTRE:]]
_PLACES = [*range(1, SIZE + 1), "floor"]
MOVE_PARTS = {
    source << 6 | colour << 3 | row: (source, colour, row)  # as `pack_move` numbers them
    for source, colour, row in product(range(len(SOURCE_NAMES)), range(SIZE), range(SIZE + 1))
}
MOVE_TEXT = {
    move: f"{SOURCE_NAMES[source]} {COLOURS[colour]}->{_PLACES[row]}"
    for move, (source, colour, row) in MOVE_PARTS.items()
}
_MOVES = {text.lower().replace(" ", ""): move for move, text in MOVE_TEXT.items()}


def read_move(text: str) -> int | None:
    """The move that `text` names, in any letter case and spacing."""
    return _MOVES.get("".join(text.lower().split()))


def twin_lines(position: np.ndarray, line: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The line, and the same from each later factory that holds the same tiles."""
    yield line
    first, sources = SOURCE_NAMES.index(line[0][:2].strip()), position["sources"][0].tolist()
    for other in range(first + 1, len(sources)):
        if sources[other] == sources[first] and CENTRE not in (first, other):
            one, two = SOURCE_NAMES[first], SOURCE_NAMES[other]
            yield tuple({one: two, two: one}.get(move[:2], move[:2]) + move[2:] for move in line)
