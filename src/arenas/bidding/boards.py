"""Which boards a run plays: the first of a seed, or the first on which a change can fire."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Annotated, ClassVar, Literal, TypeAlias

import numpy as np
from pydantic import Field

from ...engines.bridge.deals.dealing import BLOCK, SeededBoards
from ...engines.bridge.deals.where import Where
from ...engines.bridge.laws.cards import Board, parse_seat, parse_vulnerability
from ...engines.bridge.pbn import MAX_BOARDS
from ...errors import RunError, SettingError, UserError
from ...runs.console import progress
from ...runs.run import Job
from ...settings import checked
from .deal_filter import DealFilter
from .scales import SCALES, Scale

BoardCount: TypeAlias = Annotated[int, Field(ge=1, le=MAX_BOARDS)]
"""A run keeps its fired boards in memory, at about 4 kB each."""
_BARREN_DEALS = 10_000_000  # so many with none to keep, and there will be none


@dataclass(frozen=True)
class Boards:
    """The boards of a run, in order. A number names one of `seeded`."""

    seeded: SeededBoards
    chosen: Sequence[Board | int]
    dealt: Sequence[int]
    """For each, how many deals have met `where` so far, with those that a filter dropped."""

    def __len__(self) -> int:
        return len(self.chosen)

    def at(self, places: range) -> list[Board]:
        named = (self.chosen[place] for place in places)
        return [self.seeded.board(each) if isinstance(each, int) else each for each in named]

    def warnings(self, figures: str) -> list[str]:
        kept = f"the filter kept {len(self) / self.dealt[-1]:.2%} of the deals"
        advice = f"{figures} for a kept board: multiply by that share for a board dealt"
        return [f"{kept}, and {advice}"] if len(self) < self.dealt[-1] else []


@checked
class BoardSettings(Job):
    """The settings that every bidding arena has."""

    extendable: ClassVar[tuple[str, ...]] = ("boards",)

    boards: BoardCount = 2000
    """How many are bid; under a filter, how many are kept."""
    dealer: str | None = None
    vulnerability: str | None = None
    where: str | None = None
    """A condition that the deals must meet."""
    scoring: Literal["imps", "matchpoints"] = "imps"

    def __post_init__(self) -> None:
        self.seeded(0)
        _ = self.condition

    @property
    def condition(self) -> Where | None:
        try:
            return None if self.where is None else Where(self.where)
        except UserError as error:
            raise SettingError.inside("where", error) from None

    def titled(self, title: str) -> str:
        return f"{title}, where {self.where}" if self.where else title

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
        """The first `boards` deals of the seed that meet `where`, and that any filter keeps."""
        seeded, where = self.seeded(seed), self.condition
        if not filters and not where:
            return Boards(seeded, range(1, self.boards + 1), range(1, self.boards + 1))
        kept, dealt, met = list[int](), list[int](), 0
        with progress("filtering" if filters else "dealing", self.boards) as advance:
            for block in count():
                numbers = np.arange(block * BLOCK, (block + 1) * BLOCK) + 1
                numbers = numbers[where.meets(*seeded.holdings(block))] if where else numbers
                passed = [n for each in filters for n in each.keep(seeded, block)]
                places = np.flatnonzero(np.isin(numbers, passed if filters else numbers))
                places = places[: self.boards - len(kept)]
                kept += numbers[places].tolist()
                dealt += (met + places + 1).tolist()
                met += len(numbers)
                advance(len(places))
                if len(kept) == self.boards:
                    break
                if not kept and block * BLOCK > _BARREN_DEALS:
                    what = "the knob can fire on" if met else "where= holds for"
                    raise RunError(f"{what} none of {met or _BARREN_DEALS:,} deals")
        return Boards(seeded, kept, dealt)
