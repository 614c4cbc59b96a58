"""The bidding arena's settings, and the course of a run."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.deals.dealing import SeededBoards
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.laws.cards import SEATS, Board, format_deal
from ...engines.bridge.natural import idle_knobs
from ...engines.bridge.pbn import load_pbn
from ...engines.bridge.scoring import SCORER_VERSION
from ...errors import UserError, between
from ...runs.files import write_atomically
from ...runs.result import Histogram, Result
from ...runs.run import Run
from . import sections
from .biases import biases
from .boards import BoardSettings
from .change import Change
from .duplicate import SCORINGS, DuplicatePlay, Harness, Seating
from .first_difference import FirstDifference
from .forensics import Forensics
from .tally import Tally, deal_key
from .verdict import judge

WORST_BOARDS = "worst_boards.pbn"
_MOST_DRAWN = 10_000


@dataclass(frozen=True, kw_only=True)
class BiddingArena(BoardSettings):
    reporting = ("scorer", "worst")

    candidate: Bidder
    baseline: Bidder
    harness: Harness = "seat_swap"
    reference: Bidder = field(default_factory=EPBot)
    """East-West at both tables under `harness=reference`."""
    deals: Path | None = None
    """A PBN file, played whole in place of `boards` from the seed."""
    filter: bool | None = None
    """None filters when only rare knobs differ."""
    advertise: bool = True
    scorer: Literal["ns_score_contract", "ns_score_pd", "ns_score_bid", "single_dummy_leads"] = (
        "ns_score_contract"
    )
    worst: int = 10
    """How many of the worst boards are shown and written as PBN."""

    def __post_init__(self) -> None:
        super().__post_init__()
        between(0, _MOST_DRAWN, worst=self.worst)
        if self.scorer == "ns_score_bid":
            raise UserError(
                "scorer=ns_score_bid prices a call and ignores the doubles that were made, so it "
                "cannot compare two bidders; use ns_score_contract or single_dummy_leads"
            )
        arms = (self.candidate, self.baseline)
        if self.filter and not self.seating.can_filter:
            raise UserError("filter=true needs bridge_natural as both candidate and baseline")
        if self.harness == "reference" and self.reference == EPBot():
            raise UserError(
                "harness=reference needs its opponent: reference.library=PATH for EPBot, "
                "or engine@reference=bridge_natural"
            )
        self._file(self.seeded(0))
        self.seating.start()  # refuses a missing library, or a convention that it lacks
        if self.filtered and not self.seating.deal_filter().can_fire(self.seeded(0)):
            knobs = " or ".join(Change(*arms).knobs)
            raise UserError(
                f"{knobs} can fire on no deal, so the filter would keep none: with the other "
                "knobs as they are, no auction reaches its rules"
            )

    @property
    def filtered(self) -> bool:
        change = Change(self.candidate, self.baseline)
        wanted = change.rare if self.filter is None else self.filter
        return wanted and bool(change.knobs) and not self.deals

    @property
    def seating(self) -> Seating:
        reference = self.reference if self.harness == "reference" else None
        return Seating(self.candidate, self.baseline, reference, self.advertise)

    def _file(self, seeded: SeededBoards) -> list[Board]:
        fixed = {"dealer": seeded.dealer, "vulnerability": seeded.vulnerability}
        changes: dict[str, Any] = {
            name: value for name, value in fixed.items() if value is not None
        }
        games = load_pbn(self.deals).games if self.deals else []
        return [game.board._replace(**changes) for game in games]

    def run(self, run: Run) -> Result:
        change, seeded = Change(self.candidate, self.baseline), self.seeded(run.seed)
        filtered = self.filtered
        if self.filter and not filtered:
            why = "a file of deals is played whole" if self.deals else "no knob differs"
            run.warn(f"filter=true is not applied, since {why}")
        if self.harness != "reference" and not isinstance(self.reference, EPBot):
            run.warn("the reference plays only under harness=reference")
        for message in load_pbn(self.deals).warnings if self.deals else ():
            run.warn(message)
        for message in idle_knobs(self.candidate) + idle_knobs(self.baseline):
            run.warn(message)
        from_file = self._file(seeded)
        copies = Counter(deal_key(format_deal(board.deal)) for board in from_file)
        repeated = {deal for deal, times in copies.items() if times > 1}
        boards: Sequence[Board | int] = from_file or range(1, self.boards + 1)
        if filtered:
            boards = self.kept(run.seed, [self.seating.deal_filter()])
        play = partial(DuplicatePlay, self.seating, boards, seeded, self._blind)
        tally, total = Tally(filtered, repeated), 0
        isolate = self.seating.has_epbot
        with closing(run.records(play, len(boards), "boards", isolate=isolate)) as records:
            for n, record in enumerate(records, 1):
                tally.add(record)
                total += record["imps_plain"]
                run.status = f"{len(tally.divergent):,} divergent, {total:+,} IMPs"
                if n == len(boards) or n % (1 + len(boards) // 100) == 0:
                    figures = {"imps_plain": total / n, "divergent": len(tally.divergent)}
                    run.tracker.log(figures, "boards", n)
        result = self._report(run, tally, change)
        if repeated:
            result.warnings.append(
                f"the file repeats deals, and only {len(copies):,} of its {len(from_file):,} are "
                "distinct: all were played, but the intervals, n and the verdict count a deal once"
            )
        return result

    @property
    def _blind(self) -> bool:
        return self.scorer == "single_dummy_leads"

    def _title(self, change: Change) -> str:
        title = f"{change.label(self.candidate)} against {change.label(self.baseline)}"
        if self.harness == "reference":
            title += f", each meeting {change.label(self.reference)}"
        seeded = self.seeded(0)
        conditions = {
            "advertise": None if self.advertise else "false",
            "dealer": None if seeded.dealer is None else SEATS[seeded.dealer],
            "vulnerability": seeded.vulnerability,
            "deals": self.deals,
        }
        return title + "".join(f", {key}={value}" for key, value in conditions.items() if value)

    def _report(self, run: Run, tally: Tally, change: Change) -> Result:
        swapped, title = self.harness == "seat_swap", self._title(change)
        metrics = tally.metrics(self._blind)
        verdict, notes = judge(metrics, change.additive)
        if self._blind:
            notes.append("Both scorings count the tricks after a blind opening lead.")
        if self.deals:
            notes.append(f"Every board of {self.deals} was played.")

        differences = [FirstDifference.of(record, swapped) for record in tally.fired]
        divergent = [difference for difference in differences if difference.record["divergent"]]
        swing = "imps_pd" if self.scorer == "ns_score_pd" else "imps_plain"
        lost = (difference for difference in divergent if difference.record[swing] < 0)
        worst = sorted(lost, key=lambda difference: difference.record[swing])[: self.worst]
        opposite = ("baseline", "candidate") if swapped else ("reference", "reference")
        seats = list(zip(("candidate", "baseline"), opposite, strict=True))
        if run.folder:
            write_atomically(run.folder / WORST_BOARDS, sections.as_pbn(worst, seats, title))

        splits = {
            "by_vulnerability": sections.by_vulnerability(tally),
            "by_callers_vulnerability": sections.by_callers_vulnerability(differences),
        }
        forensics = Forensics(divergent, swing)
        counts = {"dealt": tally.dealt, "played": tally.played.total()}
        counts |= {"fired": len(differences), "divergent": len(divergent)}
        result = Result(
            title,
            metrics,
            verdict,
            notes,
            list(biases(metrics, differences, change, advertise=self.advertise, blind=self._blind)),
            scorer=f"{'single_dummy_leads' if self._blind else 'double_dummy'}/{SCORER_VERSION}",
            details={"boards": counts, "filtered": tally.filtered}
            | forensics.details()
            | {name: sections.split_json(split) for name, split in splits.items()},
            printed_metrics=list(metrics)[: len(SCORINGS)],
            sections=[
                sections.split_table("IMPs a board by vulnerability", splits["by_vulnerability"])
            ],
        )
        if divergent:
            heading = "IMPs a fired board, as the side with the first differing call is vulnerable"
            swings = [difference.record[swing] for difference in divergent]
            result.sections += [
                sections.split_table(heading, splits["by_callers_vulnerability"]),
                Histogram("Swings of the divergent boards", "IMPs to the candidate", swings),
                *forensics.sections(),
                *(sections.draw(difference, seats) for difference in worst),
            ]
        return result
