"""Deals and auctions as plain monospaced text."""

from collections.abc import Collection

from ..laws.auction import Auction
from ..laws.cards import SEAT_NAMES, Board, Hand

_PIPS = "♠♥♦♣"
_COLUMN = 16


def _lines(hand: Hand) -> list[str]:
    return [f"{pip} {holding or '-'}" for pip, holding in zip(_PIPS, hand.holdings, strict=True)]


def draw_hand(hand: Hand) -> str:
    return "  ".join(_lines(hand))


def draw_board(board: Board) -> str:
    """The four hands round the table, North at the top."""
    north, east, south, west = map(_lines, board.deal)
    label = [f"Board {board.number}", f"Dealer {SEAT_NAMES[board.dealer]}"]
    label += [f"Vul {board.vulnerability}", ""]
    rows = [
        *(f"{left:{_COLUMN}}{middle}" for left, middle in zip(label, north, strict=True)),
        *(f"{left:{2 * _COLUMN}}{right}" for left, right in zip(west, east, strict=True)),
        *(" " * _COLUMN + middle for middle in south),
    ]
    return "\n".join(rows)


def draw_auction(auction: Auction, marked: Collection[int] = ()) -> str:
    """The calls in columns from West. Those whose indices are `marked` get a star."""
    cells = [*SEAT_NAMES[-1:], *SEAT_NAMES[:-1], *[""] * ((auction.dealer + 1) % 4)]
    cells += [call + "*" * (turn in marked) for turn, call in enumerate(auction.calls)]
    rows = ("".join(f"{cell:7}" for cell in cells[i : i + 4]) for i in range(0, len(cells), 4))
    return "\n".join(row.rstrip() for row in rows)
