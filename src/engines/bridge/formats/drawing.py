"""Deals and auctions as plain monospaced text."""

from collections.abc import Collection, Sequence

from ..laws.auction import Auction
from ..laws.cards import SEAT_NAMES, Board, Hand
from ..laws.play import Play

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


def draw_play(play: Play, costs: Sequence[int | None] = ()) -> str:
    """A trick a row, in columns from West. `>` marks its lead, and `-1` a trick that was lost."""
    rows = [["", *SEAT_NAMES[-1:], *SEAT_NAMES[:-1]]]
    for turn, (seat, card) in enumerate(zip(play.seats, play.cards, strict=True)):
        if turn % 4 == 0:
            rows.append([str(turn // 4 + 1), "", "", "", ""])
        mark = f" -{costs[turn]}" if costs and costs[turn] else ""
        rows[-1][1 + (seat + 1) % 4] = f"{'>' if turn % 4 == 0 else ' '}{card}{mark}"
    lines = ((f"{row[0]:3}" + "".join(f"{cell:8}" for cell in row[1:])).rstrip() for row in rows)
    return "\n".join([*lines, f"The declarer of {play.contract} has {play.won} tricks"])
