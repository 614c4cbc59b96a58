"""`arena=knob_sweep`: each value of one knob on the same deals, then the best on fresh ones."""

import functools
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.deals.dealing import BLOCK, SeededBoards
from ...engines.bridge.deals.double_dummy import TrickCache
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.natural import NaturalBidder
from ...engines.bridge.scoring import SCORER_VERSION
from ...errors import UserError, between, nearest
from ...runs.result import Chart, Metric, Result, Section, Series, Table
from ...runs.run import Run
from ..stats import intervals
from .arena import BiddingArena
from .boards import MAX_BOARDS, BoardSettings
from .change import Change
from .duplicate import SCORINGS, DuplicatePlay, Harness, Record, Seating
from .swings import mean_difference, mean_of_boards

MAX_VALUES = 100
_SCORING_NAMES = {"plain": "plain", "pd": "perfect defence"}


@dataclass(frozen=True, kw_only=True)
class KnobSweep(BoardSettings):
    """Each value makes one arm: `candidate` with `knob` at that value, against `baseline`."""

    extendable = ("boards", "confirm_boards")

    candidate: NaturalBidder
    baseline: Bidder
    knob: str
    values: tuple[bool | int | float, ...]
    confirm_boards: int | None = None
    """The fresh boards for the best value; by default as many as `boards`."""
    harness: Harness = "seat_swap"
    reference: Bidder = field(default_factory=EPBot)
    filter: bool | None = None
    advertise: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        between(1, MAX_BOARDS, confirm_boards=self.confirm_boards)
        if self.knob not in self.candidate.knobs:
            hint = nearest(self.knob, self.candidate.knobs)
            raise UserError(f"knob={self.knob} is not one of the candidate's; {hint}")
        if not 2 <= len(self.values) <= MAX_VALUES or len(set(self.values)) < len(self.values):
            raise UserError(
                f"values must list 2 to {MAX_VALUES} different values, such as [13,14,15]"
            )
        if len({self._arm(value).system for value in self.values}) == 1:
            raise UserError(f"knob={self.knob} has no effect, since its convention is off")
        for value in self.values:
            self._arena(value)  # refuses what arena=bidding would

    def _arm(self, value: float) -> NaturalBidder:
        return self.candidate.with_knobs({self.knob: value})

    def _arena(self, value: float) -> BiddingArena:
        return BiddingArena(
            candidate=self._arm(value),
            baseline=self.baseline,
            harness=self.harness,
            reference=self.reference,
            boards=self.confirm_boards or self.boards,
            dealer=self.dealer,
            vulnerability=self.vulnerability,
            filter=self.filter,
            advertise=self.advertise,
        )

    def run(self, run: Run) -> Result:
        values = sorted(self.values)
        arenas = [self._arena(value) for value in values]
        seatings = [arena.seating for arena in arenas]
        changed = [arena for arena in arenas if Change(arena.candidate, arena.baseline).knobs]
        filtered = bool(changed) and all(arena.filtered for arena in changed)
        numbers: Sequence[int] = range(1, self.boards + 1)
        if filtered:
            numbers = self.kept(run.seed, [arena.seating.deal_filter() for arena in changed])
        setup = functools.partial(_ArmsPlay, seatings, numbers, self.seeded(run.seed))
        isolate = seatings[0].has_epbot
        with closing(run.records(setup, len(numbers), "boards", isolate=isolate)) as records:
            rows = np.array([[r[f"imps_{name}"] for name in SCORINGS] for r in records], np.int8)
        swings = dict(
            zip(SCORINGS, rows.transpose(1, 2, 0).astype(int), strict=True)
        )  # [value, board]
        best = int(swings["plain"].sum(axis=1).argmax())
        confirmed = arenas[best].run(run.part(f"confirm_{_text(values[best])}"))
        result = self._report(values, swings, best, confirmed)
        result.details |= {"filtered": filtered, "dealt": numbers[-1]}
        if len(numbers) < numbers[-1]:
            result.warnings.append(
                f"the filter kept {len(numbers) / numbers[-1]:.2%} of the deals, and the curve is "
                "in IMPs a kept board"
            )
        return result

    def _report(
        self, values: list[float], swings: dict[str, np.ndarray], best: int, confirmed: Result
    ) -> Result:
        names = [_text(value) for value in values]
        means = {name: [mean_of_boards(row) for row in rows] for name, rows in swings.items()}
        behind = [mean_difference(row, swings["plain"][best]) for row in swings["plain"]]
        metrics = {f"confirmed_{name}": confirmed.metrics[f"imps_{name}"] for name in SCORINGS}
        printed = list(metrics)
        for scoring, row in means.items():
            metrics |= {f"imps_{scoring}/{name}": m for name, m in zip(names, row, strict=True)}

        winner, totals = f"{self.knob}={names[best]}", swings["plain"].sum(axis=1)
        warnings = [f"in confirm_{names[best]}, {warning}" for warning in confirmed.warnings]
        notes = [
            f"{winner} did best. The verdict and the confirmed figures are its own, on fresh deals."
        ]
        closing_notes = confirmed.notes
        if self._arm(values[best]) == self.baseline:
            notes = [f"{winner} did best. The baseline plays it, so there is no change to confirm."]
            closing_notes, warnings, printed = [], [], []
        if totals.min() == totals.max():
            notes[0] = f"Every value scored the same, so {winner} was taken. Try more boards."
        if close := [
            n for i, n in enumerate(names) if i != best and intervals.verdict(behind[i]) == "wash"
        ]:
            notes.append(f"These deals do not tell it apart from {', '.join(close)}.")
        numeric = not isinstance(values[0], bool)
        if numeric and totals[best] > totals.min() and totals[best] not in totals[1:-1]:
            warnings.insert(
                0,
                f"the best value, {names[best]}, is at the edge of the range: widen the range, and "
                "if it stays there suspect that the scorer favours that side",
            )
        header = [self.knob, "plain", "95% interval", "perfect defence", "95% interval"]
        header += ["plain, less the best's", "95% interval"]
        table = [
            [name, *(cell for column in (*means.values(), behind) for cell in _cells(column[i]))]
            for i, name in enumerate(names)
        ]
        curves = [_curve(_SCORING_NAMES[name], values, row) for name, row in means.items()]
        sections: list[Section] = [
            Chart("Each value against the baseline", self.knob, "IMPs a board", curves, rules=[0]),
            Table("IMPs a board against the baseline", header, table, printed=True),
            *(s._replace(printed=False) if isinstance(s, Table) else s for s in confirmed.sections),
        ]
        baseline = Change(self.candidate, self.baseline).label(self.baseline)
        return Result(
            f"{self.knob} at {', '.join(names)}, against {baseline}",
            metrics,
            confirmed.verdict,
            notes + closing_notes,
            warnings,
            scorer=f"double_dummy/{SCORER_VERSION}",
            details={
                "knob": self.knob,
                "values": values,
                "best": values[best],
                "behind_best": {n: m.to_json() for n, m in zip(names, behind, strict=True)},
                "confirmation": confirmed.details,
            },
            sections=sections,
            printed_metrics=printed,
        )


def _text(value: float) -> str:
    return str(value).lower()


def _cells(metric: Metric) -> tuple[str, str]:
    """A value that never differs is exactly 0, and needs no interval."""
    return ("0", "") if metric.value == 0 and metric.ci95 is None else metric.cells()[:2]


def _curve(label: str, values: list[float], means: list[Metric]) -> Series:
    centres = [mean.value or 0 for mean in means]
    ends = [mean.ci95 or (centre, centre) for mean, centre in zip(means, centres, strict=True)]
    return Series(label, values, centres, [low for low, _ in ends], [high for _, high in ends])


class _ArmsPlay:
    """Plays a board with every arm. No contract is solved twice, and an arm is not even bid on a
    deal that its filter rules out."""

    def __init__(
        self, seatings: list[Seating], numbers: Sequence[int], seeded: SeededBoards
    ) -> None:
        self._numbers, self._seeded = numbers, seeded
        self._plays = [DuplicatePlay(seating, numbers, seeded, blind=False) for seating in seatings]
        self._filters = [s.deal_filter() if s.can_filter else None for s in seatings]
        self._kept = functools.lru_cache(maxsize=1)(self._kept_in)

    def _kept_in(self, block: int) -> list[set[int] | None]:
        return [set(each.keep(self._seeded, block)) if each else None for each in self._filters]

    def __call__(self, indices: range) -> list[Record]:
        boards = [self._seeded.board(self._numbers[index]) for index in indices]
        tricks = {board.number: TrickCache(board.deal) for board in boards}
        arms = [self._kept((board.number - 1) // BLOCK) for board in boards]
        played: list[dict[int, Record]] = []
        for arm, play in enumerate(self._plays):
            kept = [b for b, sets in zip(boards, arms, strict=True) if _keeps(sets[arm], b.number)]
            records = play.play(kept, [tricks[board.number] for board in kept])
            played.append({record["board"]: record for record in records})
        return [
            {"board": number}
            | {
                f"imps_{name}": [
                    arm[number][f"imps_{name}"] if number in arm else 0 for arm in played
                ]
                for name in SCORINGS
            }
            for number in tricks
        ]


def _keeps(kept: set[int] | None, number: int) -> bool:
    return kept is None or number in kept
