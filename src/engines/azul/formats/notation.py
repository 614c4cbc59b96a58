"""Moves as text: `F2 red->3`, `C blue->floor`."""

from ..rules.state import COLOURS, SIZE

FACTORY_NAMES = [f"F{number}" for number in range(1, SIZE + 1)]
MOVE_TEXT = {
    source << 6 | colour << 3 | row: f"{origin} {tile}->{place}"  # as `pack_move` numbers them
    for source, origin in enumerate([*FACTORY_NAMES, "C"])
    for colour, tile in enumerate(COLOURS)
    for row, place in enumerate([*range(1, SIZE + 1), "floor"])
}
_MOVES = {text.lower().replace(" ", ""): move for move, text in MOVE_TEXT.items()}


def read_move(text: str) -> int | None:
    """The move that `text` names, in any letter case and spacing."""
    return _MOVES.get("".join(text.lower().split()))
