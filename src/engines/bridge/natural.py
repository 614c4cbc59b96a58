"""`bridge_natural`: the system, the conventions that its knobs switch on, and the floor."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, TypeAlias

from ...errors import UserError, nearest
from ...settings import checked, loaded
from .batch.bidding import bid_by_rules
from .bidder import Bidder
from .conventions import conventions
from .hand_sets.reading import Reading
from .laws.auction import Auction
from .laws.cards import Board, Hand
from .pair import NETWORK, BidBoard, Decision, Pair
from .rulebook import convention_files
from .rulebook.agreements import Played, System
from .rulebook.convention_files import ConventionFile
from .rulebook.rules import Convention, Knob
from .rulebook.tree import Methods, Node, Side, tree
from .system import BOOKS

KnobSettings: TypeAlias = dict[str, bool | int | float]

_NOTRUMP_KNOBS = {"notrump_min": Knob(15, 10, 19), "notrump_max": Knob(17, 10, 19)}

# The system as EPBot would put it. What is not named here stays as on EPBot's own 2/1 card.
_PLAYED = (
    *("Blackwood 0123", "Blackwood without K and Q", "Inviting Jump Shifts"),
    *("Fourth suit game force", "Responsive double"),
)
_NOT_PLAYED = (
    *("Blackwood 0314", "BROMAD", "Drury", "Forcing 1NT", "Gerber", "Lebensohl after 1NT"),
    *("Lebensohl after 1m", "Lebensohl after double", "Michaels Cuebid", "Multi-Landy", "Namyats"),
    *("Reverse Bergen", "SMOLEN", "Support 1NT", "Mixed raise", "Exclusion", "Unusual 1NT"),
    *("1N-2S transfer to clubs", "1N-3C transfer to diamonds", "Transfers if RHO doubles"),
    *("Transfers if RHO bids clubs", "Minor Suit Transfers after 2NT", "Fit showing jumps"),
    *("Unusual 4NT", "Two way game tries"),
)
_EPBOT_RANGES = (12, 13, 14, 15)


@checked(kw_only=False)
class NaturalBidder(Bidder):
    """A knob that `knobs` leaves out has its default."""

    name = "bridge_natural"
    follows_rules: ClassVar[bool] = True
    """Every call is the rules' own."""

    knobs: KnobSettings = field(default_factory=dict)
    convention_files: tuple[Path | ConventionFile, ...] = ()
    """The user's own conventions. One with the name of a shipped convention takes its place."""

    def __post_init__(self) -> None:
        declared = self.declared_knobs
        for name, value in self.knobs.items():
            if name not in declared:
                raise UserError(f"there is no knob called {name}; {nearest(name, declared)}")
            declared[name].check(name, value)
        low, high = self.system.notrump
        if low > high:
            raise UserError(f"notrump_min, {low}, is above notrump_max, {high}")
        for played in self.system.conventions:
            for rival in played.convention.rivals:
                if self.all_knobs.get(rival):
                    raise UserError(f"{played.name} and {rival} use the same calls: turn one off")

    @loaded
    def files(self) -> tuple[ConventionFile, ...]:
        files: dict[str, ConventionFile] = {}
        for given in self.convention_files:
            file = given if isinstance(given, ConventionFile) else ConventionFile.read(given)
            if files.setdefault(file.name, file) is not file:
                raise UserError(f"convention_files has two files called {file.name}")
        return tuple(files.values())

    @cached_property
    def all_knobs(self) -> KnobSettings:
        return {name: knob.default for name, knob in self.declared_knobs.items()} | self.knobs

    @property
    def own_conventions(self) -> dict[str, Convention]:
        return {file.name: convention_files.load(file) for file in self.files}

    @property
    def conventions(self) -> dict[str, Convention]:
        """Those that it knows, on or off, by name. The user's come first, and so win a tie."""
        own = self.own_conventions
        return own | {name: shipped for name, shipped in conventions().items() if name not in own}

    @property
    def declared_knobs(self) -> dict[str, Knob]:
        """The no-trump range, each convention's switch, and the knobs that conventions declare."""
        declared = dict(_NOTRUMP_KNOBS)
        for name, convention in self.conventions.items():
            for key, knob in [(name, Knob(convention.default)), *convention.declared.items()]:
                if key in declared:
                    raise UserError(f"the convention {name} needs the knob {key}, which is taken")
                declared[key] = knob
        return declared

    @property
    def system(self) -> System:
        knobs = self.all_knobs
        played = tuple(
            Played(name, convention, tuple((key, knobs[key]) for key in convention.knobs))
            for name, convention in self.conventions.items()
            if knobs[name]
        )
        return System(BOOKS, played, (int(knobs["notrump_min"]), int(knobs["notrump_max"])))

    @property
    def card(self) -> Mapping[str, bool]:
        card = dict.fromkeys(_NOT_PLAYED, False) | dict.fromkeys(_PLAYED, True)
        for name, convention in self.conventions.items():
            if not self.all_knobs[name]:
                card |= {entry: not on for entry, on in convention.card.items()}
        for played in self.system.conventions:
            card |= played.convention.card
        middle = sum(self.system.notrump) / 2
        closest = min(_EPBOT_RANGES, key=lambda low: abs(low + 1 - middle))
        return card | {f"1NT opening range {n}-{n + 2}": n == closest for n in _EPBOT_RANGES}

    def with_knobs(self, changes: KnobSettings) -> "NaturalBidder":
        return replace(self, knobs=self.knobs | changes, convention_files=self.files)

    def concealed(self) -> "NaturalBidder":
        hidden = {name: False for name, c in self.conventions.items() if not c.natural}
        return NaturalBidder(self.knobs | hidden, self.files)

    def bids_as(self, other: Bidder) -> bool:
        return isinstance(other, NaturalBidder) and self._methods == other._methods

    def notable_settings(self, knobs: Collection[str] = ()) -> dict[str, object]:
        declared, always = self.declared_knobs, {*knobs, *self.own_conventions}
        return {k: v for k, v in self.all_knobs.items() if k in always or v != declared[k].default}

    def warnings(self) -> list[str]:
        return [
            f"knobs.{key} has no effect, since {name} is off"
            for name, convention in self.conventions.items()
            for key, knob in convention.declared.items()
            if not self.all_knobs[name] and self.all_knobs[key] != knob.default
        ]

    @property
    def _methods(self) -> Methods:
        return Methods(self.system)

    def start(self, opponents: Bidder | None = None) -> "NaturalPair":
        return NaturalPair(self._methods, self._side_of(opponents or self))

    def _side_of(self, opponents: Bidder) -> Side:
        return opponents._methods if isinstance(opponents, NaturalBidder) else opponents.start(self)


class NaturalPair(Pair):
    """A side's methods, and what its players take the opponents to be playing."""

    def __init__(self, ours: Methods, opponents: Side) -> None:
        self.system, self.follows_rules = ours.system, ours.judge is None
        self._trees = (tree(ours, opponents), tree(opponents, ours))  # we deal, they deal

    def node(self, auction: Auction, side: int) -> Node:
        """The auction as this pair understands it when it sits as `side`."""
        return self._trees[(auction.dealer + side) % 2].node(auction)

    def decide(self, hand: Hand, auction: Auction) -> Decision:
        return self._trees[len(auction.calls) % 2].node(auction).decide(hand)

    def bid_against(self, east_west: Pair, boards: Sequence[Board]) -> list[BidBoard]:
        read_alike = isinstance(east_west, NaturalPair) and self._trees == east_west._trees[::-1]
        if read_alike and self._trees[0].follows_rules:
            return bid_by_rules(self._trees, boards)
        return super().bid_against(east_west, boards)

    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        readings = self.node(auction, side).position.readings
        return tuple(readings[(seat - auction.dealer) % 4] for seat in range(4))

    def is_outside(self, auction: Auction, call: str) -> bool:
        return self.node(auction, auction.to_call % 2).is_outside(call)

    def describe(self, auction: Auction, call: str) -> Decision:
        node = self.node(auction, auction.to_call % 2)
        meaning, _ = node.explain(call)
        sources = [o.decision.source for o, _ in node.options_for(call) if o.meaning == meaning]
        is_judged = node.departures and node.departures.shown_by(call) is not None
        if is_judged and not node.options.making(call):
            return Decision(call, NETWORK, meaning.name or "natural", meaning.alert)
        return Decision(call, sources[0] if sources else "", meaning.name, meaning.alert)
