"""Which boards a run plays: the first of a seed, or the first on which a change can fire."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import ClassVar

from ...engines.bridge.deals.deal_filter import DealFilter
from ...engines.bridge.deals.dealing import BLOCK, SeededBoards
from ...engines.bridge.laws.cards import parse_seat, parse_vulnerability
from ...errors import RunError, between
from ...runs.console import progress
from ...runs.run import Job

MAX_BOARDS = 1_000_000
"""A run keeps its fired boards in memory, at about 4 kB each."""
_BARREN_DEALS = 10_000_000  # so many with none to keep, and the knob cannot fire


@dataclass(frozen=True, kw_only=True)
class BoardSettings(Job):
    """The settings that every bidding arena has."""

    extendable: ClassVar[tuple[str, ...]] = ("boards",)

    boards: int = 2000
    """How many are bid; under a filter, how many are kept."""
    dealer: str | None = None
    vulnerability: str | None = None

    def __post_init__(self) -> None:
        between(1, MAX_BOARDS, boards=self.boards)
        self.seeded(0)

    def seeded(self, seed: int) -> SeededBoards:
        return SeededBoards(
            seed,
            None if self.dealer is None else parse_seat(self.dealer),
            None if self.vulnerability is None else parse_vulnerability(self.vulnerability),
        )

    def kept(self, seed: int, filters: Sequence[DealFilter]) -> list[int]:
        """The numbers of the first `boards` deals of the seed that any of `filters` keeps."""
        seeded, kept = self.seeded(seed), list[int]()
        with progress("filtering", self.boards) as advance:
            for block in count():
                passed = {number for each in filters for number in each.keep(seeded, block)}
                found = sorted(passed)[: self.boards - len(kept)]
                kept += found
                advance(len(found))
                if len(kept) == self.boards:
                    break
                if not kept and block * BLOCK > _BARREN_DEALS:
                    raise RunError(f"the knob can fire on none of {_BARREN_DEALS:,} deals")
        return kept
