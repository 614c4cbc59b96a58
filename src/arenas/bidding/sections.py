"""What the report shows beside the figures: the splits by vulnerability, and the worst boards."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from ...engines.bridge.formats.drawing import draw_auction, draw_board
from ...engines.bridge.laws.auction import PASS
from ...engines.bridge.laws.cards import SEAT_NAMES, VULNERABILITIES
from ...engines.bridge.pbn import format_game
from ...runs.result import Drawing, Metric, Table
from .first_difference import FirstDifference, grouped, maker
from .scales import Scale
from .swings import PLAYED, Swings
from .tally import Tally

Split = dict[str, dict[str, Metric]]
SCORINGS_HEADER = ("plain", "95% interval", "perfect defence", "95% interval")


def by_vulnerability(tally: Tally) -> Split:
    """The swing a board at each of the board's vulnerabilities."""
    split = tally.by_vulnerability
    return {name: _means(split[name]) for name in VULNERABILITIES if name in split}


def by_caller(differences: Sequence[FirstDifference], scale: Scale) -> Split:
    """The swing a fired board, as the side that made the first differing call was vulnerable."""
    groups = grouped(differences, lambda difference: difference.vulnerability)
    return {
        name: _means(
            Swings(swing, (each.record for each in groups[name])) for swing in scale.swings
        )
        for name in ("neither", "they only", "we only", "both")
        if name in groups
    }


def _means(by_scoring: Iterable[Swings]) -> dict[str, Metric]:
    return {swings.name: swings.mean(PLAYED) for swings in by_scoring}


def cells(metrics: Iterable[Metric]) -> list[str]:
    """Each value and its interval. A figure that is always exactly 0 needs none."""
    shown = (("0", "") if m.value == 0 and not m.ci95 else m.cells()[:2] for m in metrics)
    return [cell for pair in shown for cell in pair]


def split_json(split: Split) -> dict[str, Any]:
    return {key: {name: m.to_json() for name, m in means.items()} for key, means in split.items()}


def split_table(title: str, split: Split) -> Table:
    by_name = {name: list(means.values()) for name, means in split.items()}
    rows = [(name, means[0].n, *cells(means)) for name, means in by_name.items()]
    return Table(title, ("vulnerable", "deals", *SCORINGS_HEADER), rows)


def _notes(difference: FirstDifference, table: int) -> list[str]:
    """For each call, the rule that made it, or nothing if it is shared or an idle pass."""
    own, other = (difference.record.tables[index].decisions for index in (table, 1 - table))
    notes = [""] * len(own)
    for turn, made in enumerate(own[difference.turn :], difference.turn):
        differs = turn < len(other) and other[turn].call != made.call
        answers = turn - 2 >= difference.turn and own[turn - 2].call != PASS
        if made.call != PASS or differs or answers:
            notes[turn] = maker(made) + (f" ({made.alert})" if made.alert else "")
    return notes


def draw(difference: FirstDifference, seats: Sequence[tuple[str, str]], scale: Scale) -> Drawing:
    """A board with both auctions. `seats` names North-South and East-West at each table."""
    record, columns, reasons = difference.record, [], []
    for index, table in enumerate(record.tables):
        auction = record.auction(index)
        notes = {turn: note for turn, note in enumerate(_notes(difference, index)) if note}
        result = f"{table.contract}, {table.tricks} tricks" if auction.contract else "Passed out"
        lead = f" on the {table.lead} lead" if table.lead else ""
        heading = "Table {}: {} NS, {} EW".format(index + 1, *seats[index])
        outcome = [f"{result}{lead}", f"NS {table.ns_plain:+}"]
        columns.append([heading, *outcome, "", *draw_auction(auction, notes).splitlines()])
        reasons += ["", f"Table {index + 1}"]
        reasons += [
            f"  {SEAT_NAMES[auction.seat(turn)]:6}{auction.calls[turn]:5}{note}"
            for turn, note in notes.items()
        ]
    both = (f"{left:44}{right}".rstrip() for left, right in zip_longest(*columns, fillvalue=""))
    plain, pd = (record.swings[name] for name in scale.swings)
    swings = f"{plain:+} {scale.unit} plain, {pd:+} with perfect defence"
    lines = [draw_board(record.board), "", *both, *reasons]
    return Drawing(f"Board {record.number}: {swings}", "\n".join(lines))


def as_pbn(
    differences: Sequence[FirstDifference], seats: Sequence[tuple[str, str]], event: str
) -> str:
    """Each board twice: the first table as the open room, and the second as the closed."""
    games = []
    for difference in differences:
        record, swing = difference.record, difference.record.swings["imps_plain"]
        for index, table in enumerate(record.tables):
            tags = {"Event": event} | dict(zip(SEAT_NAMES, seats[index] * 2, strict=True))
            tags |= {"Room": ("Open", "Closed")[index], "Score": f"NS {table.ns_plain}"}
            tags |= {"ScoreIMP": f"NS {-swing if index else swing}"}
            notes = _notes(difference, index)
            games.append(
                format_game(record.board, record.auction(index), table.tricks, tags, notes)
            )
    return "% PBN 2.1\n% EXPORT\n" + "\n".join(games)
