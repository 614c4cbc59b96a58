"""Where the two auctions of a fired board part, and who made the calls there."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from ...engines.bridge.laws.auction import PASS
from ...engines.bridge.laws.cards import is_vulnerable
from ...engines.bridge.pair import FLOOR, Decision
from .record import BoardRecord

K = TypeVar("K", bound=Hashable)


class FirstDifference(NamedTuple):
    """A fired board, seen from the seat that made the first differing call."""

    record: BoardRecord
    turn: int
    seat: int
    arms: tuple[list[Decision], ...]  # the table where the candidate had that seat, then the other

    @classmethod
    def of(cls, record: BoardRecord, swapped: bool) -> "FirstDifference":
        """`swapped` says that the candidate sat East-West at the second table."""
        tables = [table.decisions for table in record.tables]
        turn = next(t for t, (a, b) in enumerate(zip(*tables, strict=False)) if a.call != b.call)
        seat = (record.dealer + turn) % 4
        return cls(record, turn, seat, tuple(tables[::-1] if swapped and seat % 2 else tables))

    @property
    def context(self) -> str:
        """The calls from the opening bid to the difference, with the opponents' in brackets."""
        calls = [decision.call for decision in self.arms[0][: self.turn]]
        opening = next((turn for turn, call in enumerate(calls) if call != PASS), self.turn)
        shown = (
            f"({c})" if (self.turn - t) % 2 else c for t, c in enumerate(calls) if t >= opening
        )
        return " ".join(shown) or "opening"

    @property
    def vulnerability(self) -> str:
        we, they = (is_vulnerable(self.record.vulnerability, self.seat + i) for i in range(2))
        return (("neither", "they only"), ("we only", "both"))[we][they]

    def floor_answered(self, arm: int, knobs: Iterable[str]) -> bool:
        """Whether that arm's floor answered the first of the knobs' calls, or an alerted one."""
        ours = self.arms[arm][self.turn :: 2]
        made = [turn for turn, decision in enumerate(ours[:-1]) if decision.source in knobs]
        return any(ours[t + 1].source == FLOOR for t in made if t == made[0] or ours[t].alert)


def maker(decision: Decision) -> str:
    """Which rule made a call."""
    return f"{decision.source}: {decision.rule}" if decision.rule else decision.source


def grouped(
    differences: Iterable[FirstDifference], key: Callable[[FirstDifference], K]
) -> dict[K, list[FirstDifference]]:
    groups = defaultdict(list)
    for difference in differences:
        groups[key(difference)].append(difference)
    return groups
