"""`bridge_natural`: the system, the conventions that its knobs switch on, and the floor."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from ...errors import UserError, nearest
from .bidder import Bidder
from .conventions import conventions
from .hand_sets.reading import Reading
from .laws.auction import Auction
from .laws.cards import Hand
from .pair import Decision, Pair
from .rulebook import convention_files
from .rulebook.agreements import Played, System
from .rulebook.convention_files import ConventionFile
from .rulebook.rules import Convention, Knob
from .rulebook.tree import Node, Side, tree
from .system import BOOKS

_NOTRUMP_KNOBS = {"notrump_min": Knob(15, 10, 19), "notrump_max": Knob(17, 10, 19)}

# The system as EPBot would put it. What is not named here stays as on EPBot's own 2/1 card.
_PLAYED = ("Blackwood 0123", "Blackwood without K and Q", "Weak Jump Shifts 3")
_NOT_PLAYED = (
    *("Blackwood 0314", "BROMAD", "Drury", "Forcing 1NT", "Gerber", "Lebensohl after 1NT"),
    *("Lebensohl after 1m", "Lebensohl after double", "Michaels Cuebid", "Multi-Landy", "Namyats"),
    *("Reverse Bergen", "SMOLEN", "Splinter", "Support double redouble", "Texas"),
    *("1N-2S transfer to clubs", "1N-3C transfer to diamonds", "Transfers if RHO doubles"),
    *("Transfers if RHO bids clubs", "Minor Suit Transfers after 2NT", "Fit showing jumps"),
)
_EPBOT_RANGES = (12, 13, 14, 15)


@dataclass(frozen=True)
class NaturalBidder(Bidder):
    """A knob that `knobs` leaves out has its default."""

    follows_rules: ClassVar[bool] = True
    """Every call is the rules' own."""

    knobs: dict[str, bool | int | float] = field(default_factory=dict)
    convention_files: tuple[Path | ConventionFile, ...] = ()
    """The user's own conventions. One with the name of a shipped convention takes its place."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "convention_files", self._files())
        declared = self.declared_knobs
        for name, value in self.knobs.items():
            if name not in declared:
                raise UserError(f"there is no knob called {name}; {nearest(name, declared)}")
            declared[name].check(name, value)
        defaults = {name: knob.default for name, knob in declared.items()}
        object.__setattr__(self, "knobs", defaults | self.knobs)
        low, high = self.system.notrump
        if low > high:
            raise UserError(f"notrump_min, {low}, is above notrump_max, {high}")
        for played in self.system.conventions:
            for rival in played.convention.rivals:
                if self.knobs.get(rival):
                    raise UserError(f"{played.name} and {rival} use the same calls: turn one off")

    def _files(self) -> tuple[ConventionFile, ...]:
        files: dict[str, ConventionFile] = {}
        for given in self.convention_files:
            file = given if isinstance(given, ConventionFile) else ConventionFile.read(given)
            if file.name in files:
                raise UserError(f"convention_files has two files called {file.name}")
            files[file.name] = file
        return tuple(files.values())

    @property
    def name(self) -> str:
        return "bridge_natural"

    @property
    def own_conventions(self) -> dict[str, Convention]:
        return {file.name: convention_files.load(file) for file in self._files()}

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
        played = tuple(
            Played(name, convention, tuple((key, self.knobs[key]) for key in convention.knobs))
            for name, convention in self.conventions.items()
            if self.knobs[name]
        )
        return System(
            BOOKS, played, (int(self.knobs["notrump_min"]), int(self.knobs["notrump_max"]))
        )

    @property
    def card(self) -> Mapping[str, bool]:
        card = dict.fromkeys(_NOT_PLAYED, False) | dict.fromkeys(_PLAYED, True)
        for name, convention in self.conventions.items():
            if not self.knobs[name]:
                card |= {entry: not on for entry, on in convention.card.items()}
        for played in self.system.conventions:
            card |= played.convention.card
        middle = sum(self.system.notrump) / 2
        closest = min(_EPBOT_RANGES, key=lambda low: abs(low + 1 - middle))
        return card | {f"1NT opening range {n}-{n + 2}": n == closest for n in _EPBOT_RANGES}

    def with_knobs(self, changes: Mapping[str, bool | int | float]) -> "NaturalBidder":
        return replace(self, knobs={**self.knobs, **changes})

    def concealed(self) -> "NaturalBidder":
        return self.with_knobs(
            {name: False for name, c in self.conventions.items() if not c.natural}
        )

    def start(self, opponents: Bidder) -> "NaturalPair":
        return NaturalPair(self.system, self._side_of(opponents))

    def _side_of(self, opponents: Bidder) -> Side:
        return opponents.system if isinstance(opponents, NaturalBidder) else opponents.start(self)


class NaturalPair(Pair):
    """A system, and what its players take the opponents to be playing."""

    follows_rules: ClassVar[bool] = True

    def __init__(self, system: System, opponents: Side) -> None:
        self.system = system
        self._trees = (tree(system, opponents), tree(opponents, system))  # we deal, they deal

    def node(self, auction: Auction, side: int) -> Node:
        """The auction as this pair understands it when it sits as `side`."""
        return self._trees[(auction.dealer + side) % 2].node(auction)

    def decide(self, hand: Hand, auction: Auction) -> Decision:
        return self._trees[len(auction.calls) % 2].node(auction).decide(hand)

    def decide_many(self, hands: list[Hand], auction: Auction) -> list[Decision]:
        """The decision with each of several hands."""
        node = self.node(auction, auction.to_call % 2)
        return [node.decide(hand) for hand in hands]

    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        readings = self.node(auction, side).position.readings
        return tuple(readings[(seat - auction.dealer) % 4] for seat in range(4))

    def describe(self, auction: Auction, call: str) -> Decision:
        node = self.node(auction, auction.to_call % 2)
        meaning, _ = node.explain(call)
        sources = [o.source for o in node.options_for(call) if o.rule.name == meaning.name]
        return Decision(call, sources[0] if sources else "", meaning.name, meaning.alert)
