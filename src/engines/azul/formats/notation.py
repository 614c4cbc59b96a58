"""Moves as text: `F2 red->3`, `C blue->floor`."""

from itertools import product

from ..rules.state import COLOURS, SIZE

FACTORY_NAMES = [f"F{number}" for number in range(1, SIZE + 1)]
_SOURCES, _PLACES = [*FACTORY_NAMES, "C"], [*range(1, SIZE + 1), "floor"]
MOVE_PARTS = {
    source << 6 | colour << 3 | row: (source, colour, row)  # as `pack_move` numbers them
    for source, colour, row in product(range(SIZE + 1), range(SIZE), range(SIZE + 1))
}
MOVE_TEXT = {
    move: f"{_SOURCES[source]} {COLOURS[colour]}->{_PLACES[row]}"
    for move, (source, colour, row) in MOVE_PARTS.items()
}
_MOVES = {text.lower().replace(" ", ""): move for move, text in MOVE_TEXT.items()}


def read_move(text: str) -> int | None:
    """The move that `text` names, in any letter case and spacing."""
    return _MOVES.get("".join(text.lower().split()))
