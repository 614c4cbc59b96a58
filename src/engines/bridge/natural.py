"""`bridge_natural`: the system, the conventions that its knobs switch on, and the floor."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...errors import UserError, between, nearest
from .auction import Auction
from .bidder import Bidder, Decision, Pair
from .cards import Hand
from .conventions import conventions
from .position import Position, System, position
from .reading import Reading
from .system import BOOKS

NOTRUMP_KNOBS = {"notrump_min": 15, "notrump_max": 17}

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

    knobs: dict[str, bool | int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        defaults = {name: c.default for name, c in conventions().items()} | NOTRUMP_KNOBS
        for name, value in self.knobs.items():
            if name not in defaults:
                raise UserError(f"there is no knob called {name}; {nearest(name, defaults)}")
            if type(value) is not type(defaults[name]):
                kind = "a whole number" if name in NOTRUMP_KNOBS else "true or false"
                raise UserError(f"knobs.{name} must be {kind}, not {value}")
        object.__setattr__(self, "knobs", defaults | self.knobs)
        low, high = self.system.notrump
        between(10, 19, notrump_min=low, notrump_max=high)
        if low > high:
            raise UserError(f"notrump_min, {low}, is above notrump_max, {high}")

    @property
    def name(self) -> str:
        return "bridge_natural"

    @property
    def system(self) -> System:
        playing = tuple(item for item in conventions().items() if self.knobs[item[0]])
        return System(BOOKS, playing, (self.knobs["notrump_min"], self.knobs["notrump_max"]))

    @property
    def card(self) -> Mapping[str, bool]:
        card = dict.fromkeys(_NOT_PLAYED, False) | dict.fromkeys(_PLAYED, True)
        for name, convention in conventions().items():
            card |= {entry: on == self.knobs[name] for entry, on in convention.card.items()}
        middle = sum(self.system.notrump) / 2
        closest = min(_EPBOT_RANGES, key=lambda low: abs(low + 1 - middle))
        return card | {f"1NT opening range {n}-{n + 2}": n == closest for n in _EPBOT_RANGES}

    def concealed(self) -> "NaturalBidder":
        hidden = {name: False for name, c in conventions().items() if not c.natural}
        return replace(self, knobs=self.knobs | hidden)

    def start(self, opponents: Bidder) -> "NaturalPair":
        theirs = opponents.system if isinstance(opponents, NaturalBidder) else opponents.start(self)
        return NaturalPair(self.system, theirs)


class NaturalPair(Pair):
    """A system, and what its players take the opponents to be playing."""

    def __init__(self, system: System, opponents: System | Pair) -> None:
        self.system = system
        self._sides = (system, opponents)

    def position(self, auction: Auction, side: int) -> Position:
        return position(auction, self._sides[side], self._sides[1 - side])

    def decide(self, hand: Hand, auction: Auction) -> Decision:
        return self.position(auction, auction.to_call % 2).decide(hand)

    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        readings = self.position(auction, side).readings
        return tuple(readings[(seat - auction.dealer) % 4] for seat in range(4))
