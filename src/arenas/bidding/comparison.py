"""Two bidders to compare: who sits where, what differs, and on which deals that can matter."""

from dataclasses import field
from typing import Literal, TypeGuard

from ...engines.bridge.bidder import Bidder
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.natural import NaturalBidder, NaturalPair
from ...engines.bridge.pair import Pair
from ...settings import checked
from .boards import BoardSettings
from .deal_filter import DealFilter


class Change:
    """What its author has declared of the difference. It is empty unless both follow the rules."""

    def __init__(self, candidate: Bidder, baseline: Bidder) -> None:
        self.knobs: list[str] = []
        """The conventions that differ in any way, and the ends of the no-trump range that do."""
        self.rare = self.obstructive = self.additive = False
        if not (_follows_rules(candidate) and _follows_rules(baseline)):
            return
        ours, theirs = candidate.system, baseline.system
        changed = set(ours.conventions) ^ set(theirs.conventions)
        ranges = [name for name, value in ours.knobs.items() if value != theirs.knobs[name]]
        self.knobs = sorted({played.name for played in changed}) + ranges
        self.obstructive = any(played.convention.obstructive for played in changed)
        if changed and not ranges:
            self.rare = all(played.convention.rare for played in changed)
            only_added = changed <= set(ours.conventions)
            self.additive = only_added and all(played.convention.additive for played in changed)

    def label(self, bidder: Bidder) -> str:
        """A bidder's name, with the changed knobs and whatever else is not at its default."""
        settings = bidder.notable_settings(self.knobs)
        shown = ", ".join(f"{key}={str(value).lower()}" for key, value in settings.items())
        return f"{bidder.name} ({shown})" if shown else bidder.name


def _follows_rules(bidder: Bidder) -> TypeGuard[NaturalBidder]:
    """Whether the rules alone make its calls, and so say on which deals a knob can fire."""
    return isinstance(bidder, NaturalBidder) and bidder.follows_rules


@checked
class Comparison(BoardSettings):
    """The candidate is North-South at the first table, and the baseline at the second."""

    candidate: Bidder
    baseline: Bidder
    harness: Literal["seat_swap", "reference"] = "seat_swap"
    """East-West are the other arm, or else `reference` at both tables."""
    reference: Bidder = field(default_factory=EPBot)
    filter: bool | None = None
    """None filters when only rare knobs differ."""
    advertise: bool = True

    @property
    def change(self) -> Change:
        return Change(self.candidate, self.baseline)

    @property
    def swapped(self) -> bool:
        return self.harness == "seat_swap"

    @property
    def can_filter(self) -> bool:
        return _follows_rules(self.candidate) and _follows_rules(self.baseline)

    @property
    def filtered(self) -> bool:
        wanted = self.change.rare if self.filter is None else self.filter
        return wanted and bool(self.change.knobs)

    @property
    def needs_own_process(self) -> bool:
        bidders = [self.candidate, self.baseline, *([] if self.swapped else [self.reference])]
        return any(bidder.needs_own_process for bidder in bidders)

    def _told(self, arm: Bidder) -> Bidder:
        """What its opponents take an arm to be playing."""
        return arm if self.advertise else arm.concealed()

    def start_tables(self) -> list[tuple[Pair, Pair]]:
        """North-South and East-West at each table."""
        arms, reference = (self.candidate, self.baseline), self.reference
        if not self.swapped:
            return [(arm.start(reference), reference.start(self._told(arm))) for arm in arms]
        first, second = arms[0].start(self._told(arms[1])), arms[1].start(self._told(arms[0]))
        return [(first, second), (second, first)]

    def deal_filter(self) -> DealFilter:
        """Keeps every deal on which the two tables could bid differently. It needs `can_filter`."""
        (candidate, opponents), (baseline, _) = self.start_tables()
        if self.swapped:  # until the knob fires, everyone bids as the baseline does
            baseline = opponents = self.baseline.start(self._told(self.baseline))
        assert isinstance(candidate, NaturalPair) and isinstance(baseline, NaturalPair)
        return DealFilter((candidate, baseline), opponents, (0, 1) if self.swapped else (0,))
