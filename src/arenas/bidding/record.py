"""A line of the bidding arena's records.jsonl, as its figures and its report read it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from ...engines.bridge.laws.auction import Auction
from ...engines.bridge.laws.cards import Board, parse_deal, parse_seat
from ...engines.bridge.pair import Decision
from ...engines.bridge.scoring import matchpoints
from .misreading import Counts
from .scales import SCORINGS


class TableRecord(NamedTuple):
    auction: str
    contract: str
    reasons: Collection[list[str]] = ()  # for each call, if the board fired
    tricks: int = 0  # this and the rest, if it diverged
    ns_plain: int = 0
    ns_pd: int = 0
    lead: str | None = None

    @property
    def decisions(self) -> list[Decision]:
        calls = self.auction.split()
        return [Decision(call, *reason) for call, reason in zip(calls, self.reasons, strict=True)]


@dataclass(frozen=True, slots=True)
class BoardRecord:
    forfeited: ClassVar[bool] = False
    key: ClassVar[None] = None  # the match loop drops no copy of a deal, since `Swings` pools them

    number: int
    dealt: int
    """The run's deals up to this one, with those that a filter dropped."""
    deal: str
    dealer: int
    vulnerability: str
    fired: bool
    divergent: bool
    tables: list[TableRecord]
    swings: dict[str, int]
    """The candidate's gain in each measure, such as `imps_plain`."""
    copy_of: str | None
    """The `deal_key` of a deal that is played more than once."""
    outside: Counts = field(default_factory=dict)

    @classmethod
    def read(
        cls, line: dict[str, Any], dealt: int, repeated: Collection[str] = ()
    ) -> "BoardRecord":
        swings = {name: line[name] for name in line if name.startswith(("imps_", "points_"))}
        swings |= {f"matchpoints_{name}": matchpoints(line[f"points_{name}"]) for name in SCORINGS}
        return cls(
            number=line["board"],
            dealt=dealt,
            deal=line["deal"],
            dealer=parse_seat(line["dealer"]),
            vulnerability=line["vulnerability"],
            fired=line["fired"],
            divergent=line["divergent"],
            tables=[TableRecord(**table) for table in line["tables"]],
            swings=swings,
            copy_of=key if repeated and (key := deal_key(line["deal"])) in repeated else None,
            outside=line.get("outside", {}),
        )

    @property
    def board(self) -> Board:
        return Board(self.number, parse_deal(self.deal), self.dealer, self.vulnerability)

    def auction(self, table: int) -> Auction:
        return Auction(self.dealer, self.vulnerability, tuple(self.tables[table].auction.split()))


def deal_key(deal: str) -> str:
    """What a deal in PBN notation has in common with its copies, however they are turned."""
    hands = deal[2:].split()
    return min(" ".join(hands[seat:] + hands[:seat]) for seat in range(4))
