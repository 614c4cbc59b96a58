"""One player's figures over many matches. A match is the unit of the intervals."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ...arenas.moves.grader import grader_of
from ...arenas.moves.judgement import Totals
from ...arenas.stats.intervals import ratio
from ...errors import UserError, closest
from ...runs.result import Metric
from .records import SPLITS, Summary
from .store import Library

KIND_NAMES = {"checker": "checker play", "double": "doubling", "take": "taking", "move": "moves"}
SPLIT_NAMES = {"kind": "kind of decision", "phase": "kind of position", "score": "score"}
_MOST_DAYS = 90
"""Matches are pooled by day if they span no more than this, and otherwise by month."""
_NAMES_OFFERED = 10


class Share(NamedTuple):
    """The decisions of one sort."""

    name: str
    decisions: int
    loss: float
    rate: Metric
    share: float  # of the player's whole loss


class Study(NamedTuple):
    summaries: list[Summary]  # of the player's matches
    rate: Metric  # the PR, or in a game without one the loss a decision
    totals: Totals
    course: list[tuple[datetime.date, Metric]]  # the rate by day, or by a month's first day
    splits: dict[str, list[Share]]  # by each of `SPLITS` that the game has; the most lost first

    @property
    def matches(self) -> int:
        return len(self.summaries)

    @property
    def advice(self) -> str:
        """Where the most is lost."""
        leading = [
            f"by {SPLIT_NAMES[field]}, {shares[0].name} ({shares[0].share:.0%})"
            for field, shares in self.splits.items()
            if len(shares) > 1 and shares[0].loss
        ]
        return f"Where the most is lost: {'; '.join(leading)}." if leading else ""


def players(library: Library, game: str, keys: Collection[str] | None = None) -> dict[str, int]:
    """Each name with its number of matches, the most first."""
    return _counted(library.summaries(game, keys))


def _counted(summaries: Iterable[Summary]) -> dict[str, int]:
    return dict(Counter(name for one in summaries for name in sorted({*one.names})).most_common())


def study(
    library: Library, game: str, names: Collection[str], keys: Collection[str] | None = None
) -> Study:
    """Of the player whose name has these spellings, in the reviews with `keys` or in all."""
    return study_of(library.summaries(game, keys), names)


def study_of(summaries: Sequence[Summary], names: Collection[str]) -> Study:
    own = [one for one in summaries if one.seats_of(names)]
    if not own:
        raise UserError(_nobody_called(names, list(_counted(summaries))))
    pr_scale = grader_of(own[0].game).pr_scale
    scale, seats = pr_scale or 1, [(one, seat) for one in own for seat in one.seats_of(names)]
    each = [one.totals[seat] for one, seat in seats]
    rate = _rate([(one.decisions, one.loss) for one in each], scale)
    sums = {
        name: sum(getattr(t, name) for t in each) for name in Totals.model_fields.keys() - {"pr"}
    }
    totals = Totals(**sums, pr=rate.value if pr_scale else None)
    splits = {
        field: shares
        for field in SPLITS
        if (shares := _shares([one.splits[seat][field] for one, seat in seats], scale))
    }
    dated = [(one.date, one.totals[seat]) for one, seat in seats if one.date]
    return Study(own, rate, totals, _course(dated, scale), splits)


def _nobody_called(names: Collection[str], known: Sequence[str]) -> str:
    close = next(filter(None, (closest(name, known) for name in names)), None)
    hint = f"did you mean {close}?" if close else f"there are {', '.join(known[:_NAMES_OFFERED])}"
    return f"no match has a player called {' or '.join(names)}" + (f"; {hint}" if known else "")


def _rate(matches: Sequence[tuple[int, float]], scale: float) -> Metric:
    """From each match's decisions and loss."""
    metric = ratio([scale * loss for _, loss in matches], [count for count, _ in matches])
    ci95 = metric.ci95 and (max(0, metric.ci95[0]), metric.ci95[1])
    return Metric(metric.value, ci95, metric.n, estimate=True)


def _shares(matches: Iterable[dict[str, tuple[int, float]]], scale: float) -> list[Share]:
    groups = defaultdict(list)
    for match in matches:
        for name, figures in match.items():
            groups[KIND_NAMES.get(name, name)].append(figures)
    losses = {name: sum(loss for _, loss in group) for name, group in groups.items()}
    whole = sum(losses.values()) or 1
    return [
        Share(name, sum(n for n, _ in groups[name]), loss, _rate(groups[name], scale), loss / whole)
        for name, loss in sorted(losses.items(), key=lambda item: -item[1])
    ]


def _course(
    dated: Sequence[tuple[datetime.date, Totals]], scale: float
) -> list[tuple[datetime.date, Metric]]:
    dates, periods = sorted(date for date, _ in dated), defaultdict(list)
    by_month = bool(dates) and (dates[-1] - dates[0]).days > _MOST_DAYS
    for date, totals in dated:
        periods[date.replace(day=1) if by_month else date].append((totals.decisions, totals.loss))
    return [(date, _rate(periods[date], scale)) for date in sorted(periods)]
