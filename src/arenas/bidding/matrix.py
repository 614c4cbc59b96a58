"""`arena=matrix`: methods against counter-methods on shared deals, solved as a zero-sum game."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from ...engines.bridge.deals.double_dummy import TrickCache
from ...engines.bridge.laws.auction import Auction
from ...engines.bridge.laws.cards import Board, format_deal
from ...engines.bridge.natural import KnobSettings, NaturalBidder
from ...engines.bridge.scoring import SCORER_VERSION
from ...errors import UserError
from ...runs.result import HeatMap, Result, Section, Table
from ...runs.run import Run
from ...settings import checked
from ..stats import intervals
from . import equilibrium
from .boards import Boards, BoardSettings
from .deal_filter import DealFilter
from .duplicate import Record
from .scales import SCORINGS, Scale
from .sections import SCORINGS_HEADER, cells
from .swings import mean_difference, mean_of_boards

Method: TypeAlias = str | KnobSettings
"""`natural`, conventions to switch on with `+` between them, or a mapping of knobs."""
NATURAL = "natural"
MAX_METHODS = 20
_SCORING_OF = {"ns_score_contract": "plain", "ns_score_pd": "pd"}


@checked
class MethodMatrix(BoardSettings):
    """North-South play a row and East-West a column, and each side is told the other's method.

    A cell's swing is North-South's gain over their score with the first row and first column.
    """

    reporting = ("scorer",)

    engine: NaturalBidder
    """What every method is a change to."""
    rows: tuple[Method, ...]
    columns: tuple[Method, ...]
    filter: bool = True
    """Keep only deals on which some cell can differ from the first."""
    scorer: Literal["ns_score_contract", "ns_score_pd"] = "ns_score_contract"

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, methods in (("rows", self.rows), ("columns", self.columns)):
            if not 1 <= len(methods) <= MAX_METHODS:
                raise UserError(f"{key} must list 1 to {MAX_METHODS} methods")
            if len({bidder.system for bidder in self._bidders(methods)}) < len(methods):
                raise UserError(f"{key} has two methods that are the same")
        if len(self.rows) == len(self.columns) == 1:
            raise UserError("rows or columns must list a second method")
        if self.filter and not self.engine.follows_rules:
            raise UserError("filter=true needs bridge_natural as the engine")

    def _bidders(self, methods: Sequence[Method]) -> list[NaturalBidder]:
        return [self.engine.with_knobs(_knobs(method)) for method in methods]

    def _filters(self) -> list[DealFilter]:
        """A cell can differ from the first only if its row does in the first column, or if its
        column does from the first in that row."""
        rows, columns = self._bidders(self.rows), self._bidders(self.columns)
        changes = [(row, rows[0], columns[0], 0) for row in rows[1:]]
        changes += [(column, columns[0], row, 1) for row in rows for column in columns[1:]]
        return [
            DealFilter((new.start(other), old.start(other)), other.start(old), (side,))
            for new, old, other, side in changes
        ]

    def run(self, run: Run) -> Result:
        boards = self.deal(run.seed, self._filters() if self.filter else [])
        sides = self._bidders(self.rows), self._bidders(self.columns)
        setup = partial(_CellsPlay, *sides, boards, self.scale)
        with closing(run.records(setup, len(boards), "boards")) as records:
            swings = np.array([[r[name] for name in self.scale.swings] for r in records], np.int8)
        result = self._report(dict(zip(SCORINGS, swings.swapaxes(0, 1), strict=True)), run.seed)
        result.details |= {"filtered": self.filter, "dealt": boards.dealt[-1]}
        result.warnings += boards.warnings("the payoffs are")
        if len(boards) < intervals.FEW_UNITS:
            result.warnings.append(f"{len(boards)} boards are too few to trust any of this")
        return result

    def _report(self, by_scoring: dict[str, np.ndarray], seed: int) -> Result:
        rows, columns = ([_name(method) for method in side] for side in (self.rows, self.columns))
        scoring, scale = _SCORING_OF[self.scorer], self.scale
        swings = by_scoring[scoring]  # [board, row, column]
        payoff = swings.mean(axis=0)
        solved = equilibrium.solve(payoff)
        row_rates, column_rates = equilibrium.support_rates(swings, seed)
        against_columns = swings @ solved.columns  # [board, row]
        against_rows = solved.rows @ swings
        metrics = {"value": equilibrium.value(swings, scale)}
        each_cell = []
        for r, c in np.ndindex(payoff.shape):
            means = {
                name: mean_of_boards(each[:, r, c], scale) for name, each in by_scoring.items()
            }
            metrics |= {f"{scale.name}_{n}/{rows[r]}/{columns[c]}": m for n, m in means.items()}
            if r or c:
                each_cell.append([rows[r], columns[c], *cells(means.values())])

        mixes = []
        for side, names, mix, rates, outcomes in (
            ("row", rows, solved.rows, row_rates, against_columns),
            ("column", columns, solved.columns, column_rates, -against_rows),
        ):
            for i, name in enumerate(names):
                cost = mean_difference(outcomes[:, i], outcomes @ mix, scale, len(names))
                shown = ("0", "") if mix[i] > 1 - 1e-9 else cost.cells()[:2]
                mixes.append([side, name, f"{mix[i]:.0%}", f"{rates[i]:.0%}", *shown])
        title = f"{scale.unit} a board for the row, over the first row against the first column"
        matrix = [[name, *(f"{cell:+.2f}" for cell in payoff[r])] for r, name in enumerate(rows)]
        mix_header = ("side", "method", "played", "in resamples", "against the mix", "95% interval")
        sections: list[Section] = [
            HeatMap(title, f"{scale.unit} a board", rows, columns, payoff.tolist()),
            Table(title, ["", *columns], matrix, printed=True),
            Table("The equilibrium", mix_header, mixes, printed=True),
            Table("Each cell", ("row", "column", *SCORINGS_HEADER), each_cell),
        ]
        return Result(
            self.titled(f"{', '.join(rows)} against {', '.join(columns)}"),
            metrics,
            notes=[
                f"Payoffs are {scale.unit} for the row, over {rows[0]} against {columns[0]}. "
                '"In resamples" is how often a method is in the equilibrium when the deals are '
                "drawn again."
            ],
            scorer=f"double_dummy/{SCORER_VERSION}",
            details={
                "rows": rows,
                "columns": columns,
                "payoff": payoff.tolist(),
                **{f"payoff_{name}": by_scoring[name].mean(axis=0).tolist() for name in SCORINGS},
                "equilibrium": {
                    "rows": solved.rows.tolist(),
                    "columns": solved.columns.tolist(),
                    "value": solved.value,
                },
                "support": {"rows": row_rates.tolist(), "columns": column_rates.tolist()},
            },
            sections=sections,
            printed_metrics=["value"],
        )


def _knobs(method: Method) -> KnobSettings:
    if isinstance(method, dict):
        return method
    return {} if method == NATURAL else {name.strip(): True for name in method.split("+")}


def _name(method: Method) -> str:
    parts = [k if v is True else f"{k}={str(v).lower()}" for k, v in _knobs(method).items()]
    return "+".join(parts) or NATURAL


class _CellsPlay:
    """Bids a board in every cell, and solves each of its contracts once."""

    def __init__(
        self, rows: list[NaturalBidder], columns: list[NaturalBidder], boards: Boards, scale: Scale
    ) -> None:
        self._tables = [(ns.start(ew), ew.start(ns)) for ns in rows for ew in columns]
        self._shape, self._boards, self._scale = (len(rows), len(columns)), boards, scale

    def __call__(self, places: range) -> list[Record]:
        boards = self._boards.at(places)
        by_cell = [row.bid_against(column, boards) for row, column in self._tables]
        return [
            self._record(board, [auction for auction, _ in bid])
            for board, *bid in zip(boards, *by_cell, strict=True)
        ]

    def _record(self, board: Board, auctions: list[Auction]) -> Record:
        contracts, tricks = [auction.contract for auction in auctions], TrickCache(board.deal)
        record: Record = {"board": board.number, "deal": format_deal(board.deal)}
        record["auctions"] = np.reshape([str(each) for each in auctions], self._shape).tolist()
        for name, scorer in SCORINGS.items():
            swings = [0] * len(contracts)
            if len(set(contracts)) > 1:
                scores = [scorer(c, tricks.of(c), board.vulnerability) for c in contracts]
                swings = [self._scale.of(score - scores[0]) for score in scores]
            record[f"{self._scale.name}_{name}"] = np.reshape(swings, self._shape).tolist()
        return record
