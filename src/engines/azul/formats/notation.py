"""Moves as text: `F2 red->3`, `C blue->floor`."""

from ..rules.state import CENTRE, COLOURS, FLOOR, SIZE

MOVE_TEXT = {
    source << 6 | colour << 3 | row: (
        f"{'C' if source == CENTRE else f'F{source + 1}'} "
        f"{COLOURS[colour]}->{'floor' if row == FLOOR else row + 1}"
    )
    for source in range(SIZE + 1)
    for colour in range(SIZE)
    for row in range(SIZE + 1)
}
_MOVES = {text.lower().replace(" ", ""): move for move, text in MOVE_TEXT.items()}


def read_move(text: str) -> int | None:
    """The move that `text` names, in any letter case and spacing."""
    return _MOVES.get("".join(text.lower().split()))
