"""`arena=knob_sweep`: each value of one knob on the same deals, then the best on fresh ones."""

import functools
import math
from contextlib import closing
from dataclasses import fields

import numpy as np

from ...engines.bridge.deals.double_dummy import TrickCache
from ...engines.bridge.natural import NaturalBidder
from ...engines.bridge.scoring import SCORER_VERSION
from ...errors import UserError, nearest
from ...runs.result import Chart, Metric, Result, Section, Series, Table
from ...runs.run import Run
from ...settings import checked
from ..stats import intervals
from .arena import BiddingArena
from .boards import BoardCount, Boards
from .comparison import Comparison
from .duplicate import DuplicatePlay, Record
from .scales import SCORINGS
from .sections import SCORINGS_HEADER, cells
from .swings import mean_difference, mean_of_boards

MAX_VALUES = 100
_SCORING_NAMES = {"plain": "plain", "pd": "perfect defence"}


@checked
class KnobSweep(Comparison):
    """Each value makes one arm: `candidate` with `knob` at that value, against `baseline`."""

    extendable = ("boards", "confirm_boards")

    candidate: NaturalBidder
    knob: str
    values: tuple[bool | int | float, ...]
    confirm_boards: BoardCount | None = None
    """The fresh boards for the best value; by default as many as `boards`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.knob not in self.candidate.all_knobs:
            hint = nearest(self.knob, self.candidate.all_knobs)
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
        shared = {field.name: getattr(self, field.name) for field in fields(Comparison)}
        shared.update(candidate=self._arm(value), boards=self.confirm_boards or self.boards)
        return BiddingArena(**shared)

    def run(self, run: Run) -> Result:
        values = sorted(self.values)
        arenas = [self._arena(value) for value in values]
        changed = [arena for arena in arenas if arena.change.knobs]
        filtered = bool(changed) and all(arena.filtered for arena in changed)
        boards = self.deal(run.seed, [arena.deal_filter() for arena in changed if filtered])
        setup, isolate = functools.partial(_ArmsPlay, arenas, boards), self.needs_own_process
        with closing(run.records(setup, len(boards), "boards", isolate=isolate)) as records:
            rows = np.array(
                [[record[name] for name in self.scale.swings] for record in records], np.int8
            )
        by_scoring = rows.transpose(1, 2, 0).astype(int)  # each [value, board]
        swings = dict(zip(SCORINGS, by_scoring, strict=True))
        best = int(swings["plain"].sum(axis=1).argmax())
        confirmed = arenas[best].run(run.part(f"confirm_{_text(values[best])}"))
        result = self._report(values, swings, best, confirmed)
        result.details |= {"filtered": filtered, "dealt": boards.dealt[-1]}
        result.warnings += boards.warnings("the curve is")
        return result

    def _report(
        self, values: list[float], swings: dict[str, np.ndarray], best: int, confirmed: Result
    ) -> Result:
        names, scale = [_text(value) for value in values], self.scale
        means = {
            name: [mean_of_boards(row, scale) for row in rows] for name, rows in swings.items()
        }
        plain, pairs = swings["plain"], math.comb(len(values), 2)  # any value could have been best
        behind = [mean_difference(row, plain[best], scale, pairs) for row in plain]
        metrics = {
            f"confirmed_{name}": confirmed.metrics[f"{scale.name}_{name}"] for name in SCORINGS
        }
        printed = list(metrics)
        for scoring, row in means.items():
            metrics |= {f"{scale.name}_{scoring}/{n}": m for n, m in zip(names, row, strict=True)}

        winner, totals = f"{self.knob}={names[best]}", swings["plain"].sum(axis=1)
        warnings = [f"in confirm_{names[best]}, {warning}" for warning in confirmed.warnings]
        notes = [
            f"{winner} did best. The verdict and the confirmed figures are its own, on fresh deals."
        ]
        closing_notes = confirmed.notes
        if self._arm(values[best]).bids_as(self.baseline):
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
        header = [self.knob, *SCORINGS_HEADER, "plain, less the best's", "95% interval"]
        rows = zip(names, *means.values(), behind, strict=True)
        table = [[name, *cells(row)] for name, *row in rows]
        curves = [_curve(_SCORING_NAMES[name], values, row) for name, row in means.items()]
        unit = f"{scale.unit} a board"
        sections: list[Section] = [
            Chart("Each value against the baseline", self.knob, unit, curves, rules=[0]),
            Table(f"{unit} against the baseline", header, table, printed=True),
            *(s._replace(printed=False) if isinstance(s, Table) else s for s in confirmed.sections),
        ]
        baseline = self.change.label(self.baseline)
        return Result(
            self.titled(f"{self.knob} at {', '.join(names)}, against {baseline}"),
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


def _curve(label: str, values: list[float], means: list[Metric]) -> Series:
    centres = [mean.value or 0 for mean in means]
    ends = [mean.ci95 or (centre, centre) for mean, centre in zip(means, centres, strict=True)]
    return Series(label, values, centres, [low for low, _ in ends], [high for _, high in ends])


class _ArmsPlay:
    """Plays a board with every arm. No contract is solved twice, and an arm is not even bid on a
    deal that its filter rules out."""

    def __init__(self, arenas: list[BiddingArena], boards: Boards) -> None:
        self._boards, self._scale = boards, arenas[0].scale
        self._arms = [(DuplicatePlay(a, boards), a.can_filter and a.deal_filter()) for a in arenas]

    def __call__(self, places: range) -> list[Record]:
        boards, names = self._boards.at(places), self._scale.swings
        tricks = {board.number: TrickCache(board.deal) for board in boards}
        swings = {number: {name: [0] * len(self._arms) for name in names} for number in tricks}
        for arm, (play, deal_filter) in enumerate(self._arms):
            kept = deal_filter.among(boards) if deal_filter else boards
            for record in play.play(kept, [tricks[board.number] for board in kept]):
                for name, scoring in zip(names, SCORINGS, strict=True):
                    swings[record["board"]][name][arm] = self._scale.of(record[f"points_{scoring}"])
        return [{"board": number} | by_name for number, by_name in swings.items()]
