"""analyze.py's `auction=` and `boards=`: each call explained, and each board reviewed."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.deals.double_dummy import Solved, solve_board
from ...engines.bridge.explanation import explain_auction, explain_board
from ...engines.bridge.formats.drawing import draw_auction, draw_board
from ...engines.bridge.laws.auction import Auction, Contract, parse_auction
from ...engines.bridge.laws.cards import SEATS, Board, format_deal, parse_seat, parse_vulnerability
from ...engines.bridge.pair import OUTSIDE, Pair
from ...engines.bridge.pbn import PbnFile, PbnGame, load_pbn
from ...engines.bridge.scoring import ns_score_contract
from ...errors import UserError
from ...runs.result import Drawing, Metric, Result, Section, Table
from ...runs.run import Job, Run
from ...settings import checked
from . import review

MAX_BOARDS = 10_000
_PRINTED_BOARDS = 4
Record = dict[str, Any]


@checked
class ExplainAuctions(Job):
    """All four players are taken to use the methods of `engine`."""

    engine: Bidder
    auction: str | tuple[str, ...] | None = None
    boards: Path | None = None
    dealer: str | None = None
    """Of `auction`; North by default."""
    vulnerability: str | None = None

    def __post_init__(self) -> None:
        if (self.auction is None) == (self.boards is None):
            raise UserError("give one of auction and boards")
        if self.boards is None:
            self._auction()
        elif self.dealer or self.vulnerability:
            raise UserError("dealer and vulnerability go with auction; boards have their own")

    def check_alone(self) -> None:
        _ = self.boards and self._file

    def _auction(self) -> Auction:
        text = self.auction if isinstance(self.auction, str) else " ".join(self.auction or ())
        dealer = parse_seat(self.dealer or "N")
        auction = parse_auction(text, dealer, parse_vulnerability(self.vulnerability or "None"))
        if not auction.calls:
            raise UserError('auction has no calls; write it as "1NT Pass 2C"')
        return auction

    @cached_property
    def _file(self) -> PbnFile:
        assert self.boards is not None
        return load_pbn(self.boards, MAX_BOARDS)

    def run(self, run: Run) -> Result:
        result = self._explain_boards(run) if self.boards else self._explain_auction()
        result.warnings += self.engine.warnings()
        return result

    def _explain_auction(self) -> Result:
        auction = self._auction()
        calls = [c.to_json() for c in explain_auction(self.engine.start(), auction)]
        known = {call["seat"]: call["shown"] for call in calls}
        shown = [f"{seat}  {known.get(seat, 'has not called')}" for seat in SEATS]
        contract = str(auction.contract or "Pass") if auction.is_over else None
        return Result(
            f"{auction}, as {self.engine.name} reads it",
            {"calls": Metric(len(calls))},
            notes=[f"Contract: {contract}"] if contract else [],
            details={"auction": str(auction), "calls": calls, "known": known, "contract": contract},
            sections=[
                Drawing("The auction", draw_auction(auction), printed=True),
                _calls_table("Each call", calls, printed=True),
                Drawing("What is known", "\n".join(["Known of each hand:", *shown]), printed=True),
            ],
            printed_metrics=[],
        )

    def _explain_boards(self, run: Run) -> Result:
        games, skipped, unread = self._file
        setup = partial(_start_boards, self.engine, games)
        with closing(run.records(setup, len(games), "boards")) as done:
            records = list(done)
        sections: list[Section] = []
        for place, (game, record) in enumerate(zip(games, records, strict=True)):
            sections += _board_sections(game.board, record, printed=place < _PRINTED_BOARDS)
        sections += [_summary(records), *review.sections(records)]
        compared = [r for r in records if r["file"] and r["file"]["contract"]]
        same = sum(r["file"]["contract"] == r["ours"]["contract"] for r in compared)
        notes = (
            [f"The contract is the file's on {same:,} of {len(compared):,} boards."]
            if compared
            else []
        )
        if len(records) > _PRINTED_BOARDS:
            notes.append(f"The first {_PRINTED_BOARDS} boards are shown; the report has them all.")
        return Result(
            f"The boards of {self.boards}, as {self.engine.name} bids them",
            {"boards": Metric(len(records))},
            notes=notes,
            warnings=skipped + unread + review.warnings(records),
            details={"boards": records, "players": review.players(records)},
            sections=sections,
            printed_metrics=[],
        )


def _start_boards(bidder: Bidder, games: Sequence[PbnGame]) -> Callable[[range], list[Record]]:
    pair = bidder.start()
    return lambda places: [_board_record(pair, games[place]) for place in places]


def _board_record(pair: Pair, game: PbnGame) -> Record:
    board, given, notes = game.board, game.auction, game.notes
    solved = solve_board(board)
    auction, calls = explain_board(pair, board)
    ours = _outcome(auction, solved) | {"calls": [call.to_json() for call in calls]}
    theirs = None
    if given:
        calls = explain_board(pair, board, given)[1][: len(given.calls)]
        costs = review.calls(game, solved.tricks)
        noted = [
            call.to_json() | {"note": notes.get(turn)} | cost
            for turn, (call, cost) in enumerate(zip(calls, costs, strict=True))
        ]
        theirs = _outcome(given, solved) | {"calls": noted}
    if game.result and not (given and given.is_over):
        contract = _scored(game.result.contract, solved, board.vulnerability)
        theirs = (theirs or {"auction": "", "calls": []}) | contract
    return {
        "board": board.number,
        "deal": format_deal(board.deal),
        "dealer": SEATS[board.dealer],
        "vulnerability": board.vulnerability,
        "ours": ours,
        "file": theirs,
        "played": review.review(game),
        "tricks": {s: dict(zip(SEATS, row, strict=True)) for s, row in solved.tricks.items()},
        "par": {"ns_score": solved.par_score, "contracts": [str(c) for c in solved.par_contracts]},
    }


def _outcome(auction: Auction, solved: Solved) -> Record:
    """An unfinished auction has no contract, tricks or score."""
    outcome = {"auction": str(auction), "contract": None, "tricks": None, "ns_score": None}
    if not auction.is_over:
        return outcome
    return outcome | _scored(auction.contract, solved, auction.vulnerability)


def _scored(contract: Contract | None, solved: Solved, vulnerability: str) -> Record:
    tricks = solved.tricks[contract.strain][contract.declarer] if contract else None
    score = ns_score_contract(contract, tricks or 0, vulnerability)
    return {"contract": str(contract or "Pass"), "tricks": tricks, "ns_score": score}


def _result_text(outcome: Record | None) -> str:
    if outcome is None or outcome["contract"] is None:
        return "unfinished" if outcome else ""
    if outcome["tricks"] is None:
        return "passed out" if outcome["contract"] == "Pass" else outcome["contract"]
    return "{contract}, {tricks} tricks, NS {ns_score:+}".format_map(outcome)


def _par_text(par: Record) -> str:
    return f"{' or '.join(par['contracts']) or 'passed out'}, NS {par['ns_score']:+}"


def _board_sections(board: Board, record: Record, printed: bool) -> list[Section]:
    outcomes = {"Our auction": record["ours"], "The file's auction": record["file"]}
    outcomes = {name: outcome for name, outcome in outcomes.items() if outcome}
    columns = []
    for name, outcome in outcomes.items():
        auction = Auction(board.dealer, board.vulnerability, tuple(outcome["auction"].split()))
        columns.append([name, _result_text(outcome), *draw_auction(auction).splitlines()])
    auctions = [
        "".join(f"{cell:36}" for cell in row).rstrip()
        for row in zip_longest(*columns, fillvalue="")
    ]
    tricks = ["Tricks" + "".join(f"{strain:>4}" for strain in record["tricks"])]
    for seat in SEATS:
        tricks.append(f"{seat:6}" + "".join(f"{row[seat]:4}" for row in record["tricks"].values()))
    lines = [draw_board(board), "", *tricks, f"Par: {_par_text(record['par'])}", "", *auctions]
    if played := record.get("played"):
        lines += ["", f"At the table: {_result_text(played)}", played["drawn"]]
    calls = {name: outcome["calls"] for name, outcome in outcomes.items() if outcome["calls"]}
    return [
        Drawing(f"Board {board.number}", "\n".join(lines).rstrip(), printed),
        *(_calls_table(name, made, printed) for name, made in calls.items()),
    ]


def _calls_table(title: str, calls: Sequence[Record], printed: bool) -> Table:
    columns = {
        "seat": [call["seat"] for call in calls],
        "call": [call["call"] for call in calls],
        "rule": [_rule_text(call) for call in calls],
        "alert": [call["alert"] or "" for call in calls],
        "known of the hand": [call["shown"] for call in calls],
        "we would call": [call["instead"]["call"] if call["instead"] else "" for call in calls],
        "cost in IMPs": [str(call.get("imps") or "") for call in calls],
        "the file's note": [call.get("note") or "" for call in calls],
    }
    used = {name: cells for name, cells in columns.items() if any(cells)}
    return Table(title, list(used), list(zip(*used.values(), strict=True)), printed)


def _rule_text(call: Record) -> str:
    rule = ": ".join(filter(None, (call["source"], call["rule"]))) or "no rule"
    return f"{rule}, {OUTSIDE}" if call.get("outside") else rule


def _summary(records: Sequence[Record]) -> Table:
    """The first two results are double dummy."""
    columns = {"ours": "ours", "file": "the file's"}
    if any(record.get("played") for record in records):
        columns["played"] = "at the table"
    rows = [
        (str(r["board"]), *(_result_text(r.get(key)) for key in columns), _par_text(r["par"]))
        for r in records
    ]
    return Table("All boards", ("board", *columns.values(), "par"), rows, printed=True)
