"""What the report shows beside the figures: the splits by vulnerability, and the worst boards."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from ...engines.bridge.formats.drawing import draw_auction, draw_board
from ...engines.bridge.laws.auction import PASS, Auction
from ...engines.bridge.laws.cards import SEAT_NAMES, VULNERABILITIES, Board, parse_deal, parse_seat
from ...engines.bridge.pbn import format_game
from ...runs.result import Drawing, Metric, Table
from .duplicate import SCORINGS, Record
from .first_difference import FirstDifference, decisions, maker
from .swings import PLAYED
from .tally import Tally, swings_of

Split = dict[str, dict[str, Metric]]


def by_vulnerability(tally: Tally) -> Split:
    """IMPs a board at each of the board's vulnerabilities."""
    return {
        name: _means([r for r in tally.whole if r["vulnerability"] == name], count)
        for name in VULNERABILITIES
        if (count := tally.played[name])
    }


def by_callers_vulnerability(differences: Sequence[FirstDifference]) -> Split:
    """IMPs a fired board, as the side that made the first differing call was vulnerable."""
    split = {}
    for name in ("neither", "they only", "we only", "both"):
        if fired := [
            difference.record for difference in differences if difference.vulnerability == name
        ]:
            split[name] = _means(fired, len(fired))
    return split


def _means(records: list[Record], boards: int) -> dict[str, Metric]:
    swings = [f"imps_{name}" for name in SCORINGS]
    return {s: swings_of(records, s, boards, boards).mean(PLAYED) for s in swings}


def split_json(split: Split) -> dict[str, Any]:
    return {key: {name: m.to_json() for name, m in means.items()} for key, means in split.items()}


def split_table(title: str, split: Split) -> Table:
    header = ("vulnerable", "deals", "plain", "95% interval", "perfect defence", "95% interval")
    rows = [
        (name, means["imps_plain"].n, *(cell for m in means.values() for cell in m.cells()[:2]))
        for name, means in split.items()
    ]
    return Table(title, header, rows)


def _replay(record: Record) -> tuple[Board, list[Auction]]:
    dealer, vulnerability = parse_seat(record["dealer"]), record["vulnerability"]
    auctions = [Auction(dealer, vulnerability, (*t["auction"].split(),)) for t in record["tables"]]
    return Board(record["board"], parse_deal(record["deal"]), dealer, vulnerability), auctions


def _notes(difference: FirstDifference, table: int) -> list[str]:
    """For each call, the rule that made it, or nothing if it is shared or an idle pass."""
    own, other = (decisions(difference.record["tables"][index]) for index in (table, 1 - table))
    notes = [""] * len(own)
    for turn, made in enumerate(own[difference.turn :], difference.turn):
        differs = turn < len(other) and other[turn].call != made.call
        answers = turn - 2 >= difference.turn and own[turn - 2].call != PASS
        if made.call != PASS or differs or answers:
            notes[turn] = maker(made) + (f" ({made.alert})" if made.alert else "")
    return notes


def draw(difference: FirstDifference, seats: Sequence[tuple[str, str]]) -> Drawing:
    """A board with both auctions. `seats` names North-South and East-West at each table."""
    record = difference.record
    board, auctions = _replay(record)
    columns, reasons = [], []
    for index, (table, auction) in enumerate(zip(record["tables"], auctions, strict=True)):
        notes = {turn: note for turn, note in enumerate(_notes(difference, index)) if note}
        result = (
            f"{table['contract']}, {table['tricks']} tricks" if auction.contract else "Passed out"
        )
        lead = f" on the {table['lead']} lead" if "lead" in table else ""
        heading = "Table {}: {} NS, {} EW".format(index + 1, *seats[index])
        outcome = [f"{result}{lead}", f"NS {table['ns_plain']:+}"]
        columns.append([heading, *outcome, "", *draw_auction(auction, notes).splitlines()])
        reasons += ["", f"Table {index + 1}"]
        reasons += [
            f"  {SEAT_NAMES[auction.seat(turn)]:6}{auction.calls[turn]:5}{note}"
            for turn, note in notes.items()
        ]
    both = (f"{left:44}{right}".rstrip() for left, right in zip_longest(*columns, fillvalue=""))
    title = "Board {board}: {imps_plain:+} IMPs plain, {imps_pd:+} with perfect defence"
    return Drawing(title.format_map(record), "\n".join([draw_board(board), "", *both, *reasons]))


def as_pbn(
    differences: Sequence[FirstDifference], seats: Sequence[tuple[str, str]], event: str
) -> str:
    """Each board twice: the first table as the open room, and the second as the closed."""
    games = []
    for difference in differences:
        board, auctions = _replay(difference.record)
        for index, table in enumerate(difference.record["tables"]):
            tags = {"Event": event} | dict(zip(SEAT_NAMES, seats[index] * 2, strict=True))
            tags |= {"Room": ("Open", "Closed")[index], "Score": f"NS {table['ns_plain']}"}
            swing = difference.record["imps_plain"]
            tags |= {"ScoreIMP": f"NS {-swing if index else swing}"}
            notes = _notes(difference, index)
            games.append(format_game(board, auctions[index], table["tricks"], tags, notes))
    return "% PBN 2.1\n% EXPORT\n" + "\n".join(games)
