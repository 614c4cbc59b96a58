"""Where the swings came from: by the first differing call, and by the call that settled them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...engines.bridge.laws.auction import PASS
from ...engines.bridge.pair import FLOOR, NETWORK
from ...runs.result import Metric, Section, Table
from .first_difference import FirstDifference, grouped, maker
from .swings import Swings

_SHOWN_GROUPS, _PRINTED_LEAKS = 15, 3
_KEYS = ("after", "candidate_call", "candidate_rule", "baseline_call", "baseline_rule")


class Share(NamedTuple):
    """The swings of some divergent boards."""

    boards: int
    gained: int
    lost: int
    mean: Metric

    @classmethod
    def of(cls, differences: Sequence[FirstDifference], swing: str, among: int) -> "Share":
        records = [difference.record for difference in differences]
        values = [record.swings[swing] for record in records]
        mean = Swings(swing, records).mean(among=among)
        gained = sum(value for value in values if value > 0)
        return cls(len(values), gained, gained - sum(values), mean)

    @property
    def net(self) -> int:
        return self.gained - self.lost

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"net": self.net, "mean": self.mean.to_json()}

    def cells(self) -> tuple[int | str, ...]:
        return self.boards, self.net, *self.mean.cells()[:2]


_SHARE_HEADER = ("boards", "total", "a board", "95% interval")
_LEAK_HEADER = ("leak after", "call", "baseline's", *_SHARE_HEADER)
_SPLIT_HEADER = ("settled by", "made by", *_SHARE_HEADER)


def settled_by(difference: FirstDifference) -> tuple[str, str]:
    """Whether the differing call or a later one was the candidate side's last action, and whether
    a rule, the floor or the network made that action."""
    first, *later = difference.arms[0][difference.turn :: 2]
    actions = [decision for decision in later if decision.call != PASS]
    source = (actions[-1] if actions else first).source
    return "continuation" if actions else "call", source if source in (FLOOR, NETWORK) else "rule"


def _group_of(difference: FirstDifference) -> tuple[str, ...]:
    ours, theirs = (made[difference.turn] for made in difference.arms)
    return difference.context, ours.call, maker(ours), theirs.call, maker(theirs)


class Forensics:
    """Divergent boards in groups. A swing is the candidate's gain."""

    def __init__(self, divergent: Sequence[FirstDifference], swing: str) -> None:
        self._divergent, self._swing = divergent, swing
        self._groups = grouped(divergent, _group_of)
        among = len(self._groups)  # the report shows the worst and the best of them
        self._shares = {key: Share.of(group, swing, among) for key, group in self._groups.items()}
        nets = {key: (share.net, -share.lost) for key, share in self._shares.items()}
        self._worst_first = ranked = sorted(nets, key=nets.__getitem__)
        self.leaks = [key for key in ranked if self._shares[key].net < 0][:_SHOWN_GROUPS]
        self.gains = [key for key in ranked[::-1] if self._shares[key].net > 0][:_SHOWN_GROUPS]

    def _split(self, differences: Sequence[FirstDifference]) -> dict[tuple[str, str], Share]:
        parts = grouped(differences, settled_by)
        among = 1 if differences is self._divergent else len(self._groups)
        return {part: Share.of(parts[part], self._swing, among) for part in sorted(parts)}

    def _split_json(self, differences: Sequence[FirstDifference]) -> list[dict[str, Any]]:
        return [
            {"settled_by": stage, "made_by": source} | share.to_json()
            for (stage, source), share in self._split(differences).items()
        ]

    def _group_json(self, key: tuple[str, ...]) -> dict[str, Any]:
        names = dict(zip(_KEYS, key, strict=True))
        return names | self._shares[key].to_json() | {"split": self._split_json(self._groups[key])}

    def details(self) -> dict[str, Any]:
        """`losses` has the groups with any losing board, and `gains` those that gain in all."""
        losing = [key for key in self._worst_first if self._shares[key].lost][:_SHOWN_GROUPS]
        return {
            "losses": [self._group_json(key) for key in losing],
            "gains": [self._group_json(key) for key in self.gains],
            "settled_by": self._split_json(self._divergent),
        }

    def sections(self) -> list[Section]:
        worst = [
            (key[0], key[1], key[3], *self._shares[key].cells())
            for key in self.leaks[:_PRINTED_LEAKS]
        ]
        whole = [(*part, *share.cells()) for part, share in self._split(self._divergent).items()]
        tables = [
            Table("The worst leaks", _LEAK_HEADER, worst, printed=True),
            Table("Swings by the call that settled them", _SPLIT_HEADER, whole),
            self._groups_table("Losses by the first differing call", self.leaks),
            self._groups_table("Gains by the first differing call", self.gains),
        ]
        return [table for table in tables if table.rows]

    def _groups_table(self, title: str, keys: Sequence[tuple[str, ...]]) -> Table:
        rows: list[Sequence[str | int]] = []
        for key in keys:
            rows.append((*key, "all", *self._shares[key].cells()))
            for (stage, source), share in self._split(self._groups[key]).items():
                rows.append((*[""] * len(key), f"{stage}, {source}", *share.cells()))
        header = ("after", "candidate", "by", "baseline", "by", "settled by", *_SHARE_HEADER)
        return Table(title, header, rows)
