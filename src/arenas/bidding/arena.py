"""The bidding arena's settings, and the course of a run."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.deals.deal_filter import DealFilter
from ...engines.bridge.deals.dealing import BLOCK, SeededBoards
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.laws.cards import SEATS, Board, format_deal, parse_seat, parse_vulnerability
from ...engines.bridge.natural import NaturalBidder, NaturalPair
from ...engines.bridge.pbn import load_pbn
from ...engines.bridge.scoring import SCORER_VERSION
from ...errors import RunError, UserError, between
from ...runs.console import progress
from ...runs.files import write_atomically
from ...runs.result import Histogram, Result
from ...runs.run import Job, Run
from ..match.settings import MAX_UNITS
from . import sections
from .biases import biases
from .change import Change
from .duplicate import DuplicatePlay, Harness, Seating
from .first_difference import FirstDifference
from .tally import Tally, deal_key
from .verdict import judge

WORST_BOARDS = "worst_boards.pbn"
_MOST_DRAWN = 10_000
_BARREN_DEALS = 10_000_000  # so many with none to keep, and the knob cannot fire


@dataclass(frozen=True, kw_only=True)
class BiddingArena(Job):
    extendable = ("boards",)
    reporting = ("scorer", "worst")

    candidate: Bidder
    baseline: Bidder
    harness: Harness = "seat_swap"
    reference: Bidder = field(default_factory=EPBot)
    """East-West at both tables under `harness=reference`."""
    boards: int = 2000
    """How many are bid; under a filter, how many are kept."""
    deals: Path | None = None
    """A PBN file, played whole in place of `boards` from the seed."""
    dealer: str | None = None
    vulnerability: str | None = None
    filter: bool | None = None
    """None filters when only rare knobs differ."""
    advertise: bool = True
    scorer: Literal["ns_score_contract", "ns_score_pd", "ns_score_bid", "single_dummy_leads"] = (
        "ns_score_contract"
    )
    worst: int = 10
    """How many of the worst boards are shown and written as PBN."""

    def __post_init__(self) -> None:
        between(1, MAX_UNITS, boards=self.boards)
        between(0, _MOST_DRAWN, worst=self.worst)
        if self.scorer == "ns_score_bid":
            raise UserError(
                "scorer=ns_score_bid prices a call and ignores the doubles that were made, so it "
                "cannot compare two bidders; use ns_score_contract or single_dummy_leads"
            )
        arms = (self.candidate, self.baseline)
        if self.filter and not all(isinstance(arm, NaturalBidder) for arm in arms):
            raise UserError("filter=true needs bridge_natural as both candidate and baseline")
        if self.harness == "reference" and self.reference == EPBot():
            raise UserError(
                "harness=reference needs its opponent: reference.library=PATH for EPBot, "
                "or engine@reference=bridge_natural"
            )
        self._file(self._seeded(0))
        self._seating.start()  # refuses a missing library, or a convention that it lacks
        if self._filtered and not self._deal_filter().can_fire(self._seeded(0)):
            knobs = " or ".join(Change(*arms).knobs)
            raise UserError(
                f"{knobs} can fire on no deal, so the filter would keep none: with the other "
                "knobs as they are, no auction reaches its rules"
            )

    @property
    def _filtered(self) -> bool:
        change = Change(self.candidate, self.baseline)
        wanted = change.rare if self.filter is None else self.filter
        return wanted and bool(change.knobs) and not self.deals

    @property
    def _seating(self) -> Seating:
        reference = self.reference if self.harness == "reference" else None
        return Seating(self.candidate, self.baseline, reference, self.advertise)

    def _seeded(self, seed: int) -> SeededBoards:
        dealer, vulnerability = self.dealer, self.vulnerability
        return SeededBoards(
            seed,
            None if dealer is None else parse_seat(dealer),
            None if vulnerability is None else parse_vulnerability(vulnerability),
        )

    def _file(self, seeded: SeededBoards) -> list[Board]:
        fixed = {"dealer": seeded.dealer, "vulnerability": seeded.vulnerability}
        changes: dict[str, Any] = {
            name: value for name, value in fixed.items() if value is not None
        }
        games = load_pbn(self.deals).games if self.deals else []
        return [game.board._replace(**changes) for game in games]

    def run(self, run: Run) -> Result:
        change, seeded = Change(self.candidate, self.baseline), self._seeded(run.seed)
        filtered = self._filtered
        if self.filter and not filtered:
            why = "a file of deals is played whole" if self.deals else "no knob differs"
            run.warn(f"filter=true is not applied, since {why}")
        if self.harness != "reference" and not isinstance(self.reference, EPBot):
            run.warn("the reference plays only under harness=reference")
        for message in load_pbn(self.deals).warnings if self.deals else ():
            run.warn(message)
        from_file = self._file(seeded)
        copies = Counter(deal_key(format_deal(board.deal)) for board in from_file)
        repeated = {deal for deal, times in copies.items() if times > 1}
        boards = from_file or (self._kept(seeded) if filtered else range(1, self.boards + 1))
        director = partial(DuplicatePlay, self._seating, boards, seeded, self._blind)
        tally, total = Tally(run.seed, filtered, repeated), 0
        seated = (self.candidate, self.baseline, self._seating.reference)
        isolate = any(isinstance(bidder, EPBot) for bidder in seated)
        with closing(run.records(director, len(boards), "boards", isolate=isolate)) as records:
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

    def _deal_filter(self) -> DealFilter:
        seating = self._seating
        (candidate, opponents), (baseline, _) = seating.start()
        sides: tuple[int, ...] = (0,)
        if not seating.reference:  # until the knob fires, everyone bids as the baseline does
            baseline = opponents = self.baseline.start(seating.told(self.baseline))
            sides = (0, 1)
        assert isinstance(candidate, NaturalPair)
        assert isinstance(baseline, NaturalPair)
        return DealFilter((candidate, baseline), opponents, sides)

    def _kept(self, seeded: SeededBoards) -> list[int]:
        """The numbers of the first `boards` deals of the seed on which the knob can fire."""
        deal_filter = self._deal_filter()
        kept: list[int] = []
        with progress("filtering", self.boards) as advance:
            for block in count():
                found = deal_filter.keep(seeded, block)[: self.boards - len(kept)]
                kept += found
                advance(len(found))
                if len(kept) == self.boards:
                    break
                if not kept and block * BLOCK > _BARREN_DEALS:
                    raise RunError(f"the knob can fire on none of {_BARREN_DEALS:,} deals")
        return kept

    def _title(self, change: Change) -> str:
        title = f"{change.label(self.candidate)} against {change.label(self.baseline)}"
        if self.harness == "reference":
            title += f", each meeting {change.label(self.reference)}"
        seeded = self._seeded(0)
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
            "by_callers_vulnerability": sections.by_callers_vulnerability(differences, run.seed),
        }
        losses = sections.losses(divergent, swing)
        counts = {"dealt": tally.dealt, "played": tally.played.total()}
        counts |= {"fired": len(differences), "divergent": len(divergent)}
        result = Result(
            title,
            metrics,
            verdict,
            notes,
            list(biases(metrics, differences, change, advertise=self.advertise, blind=self._blind)),
            scorer=f"{'single_dummy_leads' if self._blind else 'double_dummy'}/{SCORER_VERSION}",
            details={"boards": counts, "filtered": tally.filtered, "losses": losses}
            | {name: sections.split_json(split) for name, split in splits.items()},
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
                sections.losses_table(losses),
                *(sections.draw(difference, seats) for difference in worst),
            ]
        return result
