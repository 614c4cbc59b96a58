"""The board as text."""

from typing import Any

from ..rules.state import COLOURS, LETTERS, SIZE

_LETTER = dict(zip(COLOURS, LETTERS, strict=True))
_WIDTH = 32


def draw(position: dict[str, Any]) -> str:
    """A position's JSON object, with the boards side by side."""
    factories = (f"F{n} {_tiles(tiles)}" for n, tiles in enumerate(position["factories"], 1))
    token = " + token" if position["tokenInCenter"] and not position["gameOver"] else ""
    turn = "game over" if position["gameOver"] else f"player {position['toMove']} to move"
    boards = zip(*(_board(position, seat) for seat in range(len(position["players"]))), strict=True)
    return "\n".join(
        [
            f"Round {position['round']}, {turn}",
            "   ".join(factories),
            f"C  {_tiles(position['center'])}{token}",
            "",
            *("".join(f"{part:{_WIDTH}}" for part in parts).rstrip() for parts in boards),
        ]
    )


def _tiles(tiles: list[str]) -> str:
    return "".join(_LETTER[tile] for tile in tiles) or "----"


def _board(position: dict[str, Any], seat: int) -> list[str]:
    player = position["players"][seat]
    rows = []
    for row, (line, wall) in enumerate(zip(player["lines"], player["wall"], strict=True)):
        tiles = _LETTER[line["color"]] * line["count"] if line else ""
        rows.append(
            f"{row + 1} {' '.join(tiles.rjust(row + 1, '_').rjust(SIZE))} | {' '.join(wall)}"
        )
    holds_token = not position["tokenInCenter"] and position["nextFirst"] == seat
    floor = f"floor {player['floor']}{', with the token' if holds_token else ''}"
    return [f"Player {seat}, score {player['score']}", *rows, floor]
