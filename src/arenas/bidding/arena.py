"""The bidding arena's settings, and the course of a run."""

from collections import Counter
from dataclasses import field
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...engines.bridge.cardplay.network import open_card_network
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.laws.cards import SEATS, Board, format_deal
from ...engines.bridge.laws.holdings import holdings_of
from ...engines.bridge.pbn import load_pbn
from ...engines.bridge.scoring import SCORER_VERSION
from ...engines.inference.module_network import ModuleNetwork
from ...errors import SettingError, UserError
from ...runs.files import write_atomically
from ...runs.result import Histogram, Result
from ...runs.run import Run
from ...settings import checked, loaded
from ..match.loop import Match
from ..stats.sprt import Sprt
from . import sections
from .biases import biases
from .boards import Boards
from .comparison import Comparison
from .duplicate import DuplicatePlay, Record
from .first_difference import FirstDifference
from .forensics import Forensics
from .record import BoardRecord, deal_key
from .tally import Tally
from .verdict import judge

WORST_BOARDS = "worst_boards.pbn"
_BLIND_NOTES = {
    "single_dummy": "Both scorings count the tricks when the card network plays all four hands.",
    "single_dummy_leads": "Both scorings count the tricks after a blind opening lead.",
}


@checked
class BiddingArena(Comparison):
    reporting = ("scorer", "scoring", "worst")

    deals: Path | None = None
    """A PBN or LIN file, played whole in place of `boards` from the seed."""
    scorer: Literal[
        "ns_score_contract", "ns_score_pd", "ns_score_bid", "single_dummy", "single_dummy_leads"
    ] = "ns_score_contract"
    sprt: Sprt = field(default_factory=Sprt)
    worst: Annotated[int, Field(ge=0, le=10_000)] = 10
    """How many of the worst boards are shown and written as PBN."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sprt.require("normalized", "points")
        if self.scorer == "ns_score_bid":
            raise UserError(
                "scorer=ns_score_bid prices a call and ignores the doubles that were made, so it "
                "cannot compare two bidders; use ns_score_contract or single_dummy"
            )
        if not self.swapped and self.reference == EPBot():
            raise UserError(
                "harness=reference needs its opponent: reference.library=PATH for EPBot, "
                "or engine@reference=bridge_natural"
            )
        if self.filter and not self.can_filter:
            raise UserError("filter=true needs bridge_natural as both candidate and baseline")
        if self.filtered and not self.deal_filter().can_fire(self.seeded(0)):
            raise UserError(
                f"{' or '.join(self.change.knobs)} can fire on no deal, so the filter would keep "
                "none: with the other knobs as they are, no auction reaches its rules"
            )
        self.start_tables()  # refuses a missing library, or a convention that it lacks
        _ = self._file

    @property
    def filtered(self) -> bool:
        return super().filtered and not self.deals

    @property
    def _blind(self) -> bool:
        return self.scorer in _BLIND_NOTES

    @loaded
    def card_network(self) -> ModuleNetwork | None:
        return open_card_network(None) if self.scorer == "single_dummy" else None

    @cached_property
    def _file(self) -> tuple[list[Board], list[str]]:
        """The boards of `deals` that meet `where`, and the warnings about them."""
        games, skipped, _ = load_pbn(self.deals) if self.deals else ([], [], [])
        boards = list(map(self.seeded(0).with_conditions, (game.board for game in games)))
        if boards and (where := self.condition):
            holdings = np.array([holdings_of(list(board.deal)) for board in boards])
            dealers = np.array([board.dealer for board in boards])
            if not (boards := list(compress(boards, where.meets(holdings, dealers)))):
                raise SettingError("where", f"holds for no board of {self.deals}")
        return boards, skipped

    def run(self, run: Run) -> Result:
        if self.filter and not self.filtered:
            why = "a file of deals is played whole" if self.deals else "no knob differs"
            run.warn(f"filter=true is not applied, since {why}")
        if self.swapped and not isinstance(self.reference, EPBot):
            run.warn("the reference plays only under harness=reference")
        from_file, skipped = self._file
        for message in skipped + self.candidate.warnings() + self.baseline.warnings():
            run.warn(message)
        if from_file:
            boards = Boards(self.seeded(run.seed), from_file, range(1, len(from_file) + 1))
        else:
            boards = self.deal(run.seed, [self.deal_filter()] if self.filtered else [])
        copies = Counter(deal_key(format_deal(board.deal)) for board in from_file)
        repeated = {deal for deal, times in copies.items() if times > 1}

        def read(line: Record) -> BoardRecord:
            return BoardRecord.read(line, boards.dealt[line["index"]], repeated)

        tally = partial(Tally, self.filtered, self.change.additive, self.scale)
        match = Match(tally, self.sprt, "boards")
        play = partial(DuplicatePlay, self, boards, self._blind, self.card_network)
        match.play(run, play, len(boards), read, isolate=self.needs_own_process)
        result = self._report(run, match)
        if len(copies) < len(from_file):
            result.warnings.append(
                f"the file repeats deals, and only {len(copies):,} of its {len(from_file):,} are "
                "distinct: the intervals, n and the verdict count a deal once"
            )
        return result

    def _title(self) -> str:
        label, seeded = self.change.label, self.seeded(0)
        title = f"{label(self.candidate)} against {label(self.baseline)}"
        if not self.swapped:
            title += f", each meeting {label(self.reference)}"
        conditions = {
            "advertise": None if self.advertise else "false",
            "dealer": None if seeded.dealer is None else SEATS[seeded.dealer],
            "vulnerability": seeded.vulnerability,
            "deals": self.deals,
        }
        return title + "".join(f", {key}={value}" for key, value in conditions.items() if value)

    def _report(self, run: Run, match: Match[Tally]) -> Result:
        scorer = self.scorer if self._blind else "double_dummy"
        tally = match.scorer
        result = match.result(self.titled(self._title()), f"{scorer}/{SCORER_VERSION}")
        metrics, change, scale = result.metrics, self.change, self.scale
        if not self.sprt:
            result.notes += judge(metrics, change.additive, scale)[1]
        if self._blind:
            result.notes.append(_BLIND_NOTES[self.scorer])
        if match.units == len(self._file[0]) and not self.where:
            result.notes.append(f"Every board of {self.deals} was played.")

        fired = [FirstDifference.of(record, self.swapped) for record in tally.fired]
        divergent = [difference for difference in fired if difference.record.divergent]
        swing = f"{scale.name}_pd" if self.scorer == "ns_score_pd" else scale.plain
        lost = (difference for difference in divergent if difference.record.swings[swing] < 0)
        worst = sorted(lost, key=lambda difference: difference.record.swings[swing])[: self.worst]
        opposite = ("baseline", "candidate") if self.swapped else ("reference", "reference")
        seats = list(zip(("candidate", "baseline"), opposite, strict=True))
        if run.folder:
            write_atomically(run.folder / WORST_BOARDS, sections.as_pbn(worst, seats, result.title))

        by_board, by_caller = sections.by_vulnerability(tally), sections.by_caller(fired, scale)
        forensics = Forensics(divergent, swing)
        counts = {"dealt": tally.dealt, "played": match.units}
        result.details = forensics.details() | {
            "boards": counts | {"fired": len(fired), "divergent": len(divergent)},
            "filtered": tally.filtered,
            "by_vulnerability": sections.split_json(by_board),
            "by_callers_vulnerability": sections.split_json(by_caller),
        }
        result.warnings += biases(
            metrics, fired, change, advertise=self.advertise, blind=self._blind, scale=scale
        )
        result.printed_metrics = [*list(metrics)[:2], *(["llr"] if self.sprt else [])]
        if self._blind:  # all a board, so that they compare
            beside = ["imps_plain", "imps_pd", *(n for n in metrics if "double_dummy" in n)]
            result.printed_metrics = list(dict.fromkeys([*result.printed_metrics, *beside]))
        result.printed_metrics += [name for name in metrics if "outside_rate" in name]
        result.sections.append(
            sections.split_table("The swing a board, by vulnerability", by_board)
        )
        if divergent:
            heading = "The swing a fired board, by the first differing caller's vulnerability"
            swings = [difference.record.swings[swing] for difference in divergent]
            result.sections += [
                sections.split_table(heading, by_caller),
                Histogram(
                    "Swings of the divergent boards", f"{scale.unit} to the candidate", swings
                ),
                *forensics.sections(),
                *(sections.draw(difference, seats, scale) for difference in worst),
            ]
        return result
