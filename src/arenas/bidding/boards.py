"""Which boards a run plays: the first of a seed, or the first on which a change can fire."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import Field

from ...engines.bridge.deals.deal_filter import DealFilter
from ...engines.bridge.deals.dealing import BLOCK, SeededBoards
from ...engines.bridge.laws.cards import Board, parse_seat, parse_vulnerability
from ...engines.bridge.pbn import MAX_BOARDS
from ...errors import RunError
from ...runs.console import progress
from ...runs.run import Job
from ...settings import checked
from .scales import SCALES, Scale

BoardCount: TypeAlias = Annotated[int, Field(ge=1, le=MAX_BOARDS)]
"""A run keeps its fired boards in memory, at about 4 kB each."""
_BARREN_DEALS = 10_000_000  # so many with none to keep, and the knob cannot fire


@dataclass(frozen=True)
class Boards:
    """The boards of a run, in order. A number names one of `seeded`."""

    seeded: SeededBoards
    chosen: Sequence[Board | int]

    def __len__(self) -> int:
        return len(self.chosen)

    def at(self, places: range) -> list[Board]:
        named = (self.chosen[place] for place in places)
        return [self.seeded.board(each) if isinstance(each, int) else each for each in named]

    @property
    def dealt(self) -> int:
        """Those that a filter dropped count too."""
        return last if isinstance(last := self.chosen[-1], int) else len(self)

    def warnings(self, figures: str) -> list[str]:
        kept = f"the filter kept {len(self) / self.dealt:.2%} of the deals"
        advice = f"{figures} for a kept board: multiply by that share for a board dealt"
        return [f"{kept}, and {advice}"] if len(self) < self.dealt else []


@checked
class BoardSettings(Job):
    """The settings that every bidding arena has."""

    extendable: ClassVar[tuple[str, ...]] = ("boards",)

    boards: BoardCount = 2000
    """How many are bid; under a filter, how many are kept."""
    dealer: str | None = None
    vulnerability: str | None = None
    scoring: Literal["imps", "matchpoints"] = "imps"

    def __post_init__(self) -> None:
        self.seeded(0)

    @property
    def scale(self) -> Scale:
        return SCALES[self.scoring]

    def seeded(self, seed: int) -> SeededBoards:
        return SeededBoards(
            seed,
            None if self.dealer is None else parse_seat(self.dealer),
            None if self.vulnerability is None else parse_vulnerability(self.vulnerability),
        )

    def deal(self, seed: int, filters: Sequence[DealFilter]) -> Boards:
        """The first `boards` deals of the seed; with `filters`, those that any of them keeps."""
        seeded, kept = self.seeded(seed), list[int]()
        if not filters:
            return Boards(seeded, range(1, self.boards + 1))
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
        return Boards(seeded, kept)
