"""The auctions between two sides, as a tree: at each node, who makes which call and what it shows.

All of this is public, so a node is worked out once and serves every deal that reaches it.
"""

import functools
from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

from ..hand_sets.constraints import ALL, Cells, length
from ..hand_sets.reading import POSSIBLE, Reading, reading
from ..laws.auction import Auction
from ..laws.cards import SUITS, VULNERABILITIES, Hand, is_vulnerable
from ..pair import Decision, Pair
from .agreed_rules import AgreedRules, Option
from .agreements import Indices, System, TableIndex
from .options import Options, find_options
from .position import Force, KnobValues, Meaning, Position

_NODES_KEPT = 2**10  # at 25 to 90 kB each; a worker that grows by 300 MB is restarted


class Departures(ABC):
    """The calls that replace the rules' own in one position."""

    @abstractmethod
    def decide(self, hand: Hand, ruled: Decision) -> Decision:
        """The call with `hand`, for which the rules give `ruled`."""

    @abstractmethod
    def shown_by(self, call: str) -> Cells | None:
        """Those of the caller's possible hands that may now make `call`; None if none does."""


class Judge(ABC):
    """Something that has the last word on a side's calls, such as a network. It can be hashed."""

    @abstractmethod
    def departures(self, node: "Node") -> Departures | None:
        """None if the rules stand for every hand."""


class Methods(NamedTuple):
    """How one of our own bidders chooses its calls."""

    system: System
    judge: Judge | None = None


Side: TypeAlias = Methods | Pair
"""One of our bidders, or an outside one that is asked what its calls mean."""


@functools.cache
def vulnerability_from_dealer(dealer: int, vulnerability: str) -> str:
    """The vulnerability once the table is turned to make the dealer seat 0."""
    dealers, others = is_vulnerable(vulnerability, dealer), is_vulnerable(vulnerability, dealer + 1)
    return VULNERABILITIES[dealers + 2 * others]


class Node:
    """A position with the rules that apply in it. The dealer is seat 0, whoever dealt."""

    def __init__(self, position: Position, tree: "Tree", indices: Indices) -> None:
        self.position, self.tree, self.indices = position, tree, indices
        self._side = tree.sides[len(position.meanings) % 2]
        self.is_ours = isinstance(self._side, Methods)
        """Whether the caller is one of our own bidders."""

    @functools.cached_property
    def agreed_rules(self) -> AgreedRules:
        return self.indices.by_side[len(self.position.meanings) % 2].rules(self.position)

    @functools.cached_property
    def options(self) -> Options:
        """The rules for the hands that the caller has shown."""
        return find_options(self.position, self.agreed_rules, self.position.me.cells)

    @property
    def any_hand_options(self) -> Options:
        """The same for every hand, since an auction that was given need not fit the cards."""
        return _any_hand_options(self)

    @functools.cached_property
    def departures(self) -> Departures | None:
        judge = self._side.judge if isinstance(self._side, Methods) else None
        return judge.departures(self) if judge else None

    def decide(self, hand: Hand) -> Decision:
        ruled = self.decide_by_rules(hand)
        return self.departures.decide(hand, ruled) if self.departures else ruled

    def decide_by_rules(self, hand: Hand) -> Decision:
        decision = self.options.choose(hand) or self.any_hand_options.choose(hand)
        assert decision, "the floor covers every hand"
        return decision

    def options_for(self, call: str) -> list[tuple[Option, Cells]]:
        """The rules that make `call`, or failing that those that would with another hand."""
        return self.options.making(call) or self.any_hand_options.making(call)

    def explain(self, call: str) -> tuple[Meaning, Reading]:
        """What `call` would mean here, and all that it would leave known of the caller's hand."""
        if isinstance(self._side, Pair):
            auction = self.position.auction.then(call)
            force = Force.ROUND if self._side.is_forcing(auction) else Force.NONE
            return Meaning(call, force=force), self._side.read_caller(auction)
        meaning, shown = self.explain_rules(call)
        if self.departures and (cells := self.departures.shown_by(call)) is not None:
            return meaning, Reading(cells)
        if not self.is_outside(call):
            return meaning, shown
        # What was shown stands. Of the call, only its shapes are believed, if any is possible.
        cells = self.position.me.cells * (shown.cells != 0)
        return meaning, Reading(cells) if cells.any() else self.position.me

    def is_outside(self, call: str) -> bool:
        """Whether the system makes `call` with none of the hands that the caller has shown."""
        if not self.is_ours or call in self.options.calls:
            return False
        return not self.departures or self.departures.shown_by(call) is None

    def explain_rules(self, call: str) -> tuple[Meaning, Reading]:
        """The hands with which the rules alone make `call`: those that the caller has shown, or
        failing that any. The policy network has been trained on these readings."""
        rules, shown = self.options.rules, self.position.me
        if len(rules) == 1 and rules[0].meaning.call == call:  # every hand makes it
            return rules[0].meaning, shown
        options = self.options_for(call)
        if not options:  # not a call of this system: a suit is taken at its word
            suit = (length[call[1:]] >= 4).may if call[1:] in SUITS else ALL
            cells = shown.cells & suit
            return Meaning(call), reading(cells if cells.any() else suit)
        (_, meaning, _), cells = options[0]
        for (_, other, _), more in options[1:]:
            cells = cells | more
            if (bool(other.alert), other.force) > (bool(meaning.alert), meaning.force):
                meaning = other
        return meaning, Reading(cells.copy())

    def child(self, call: str) -> "Node":
        knobs = self.tree.knobs[(len(self.position.meanings) + 1) % 2]
        position = self.position.after(*self.explain(call), knobs)
        return Node(position, self.tree, self.indices.after(call))


@functools.lru_cache(maxsize=16)  # they are large, and seldom needed for long
def _any_hand_options(node: Node) -> Options:
    return find_options(node.position, node.agreed_rules, POSSIBLE)


class Tree:
    """The auctions in which `sides[0]` deals."""

    def __init__(self, sides: tuple[Side, Side]) -> None:
        self.sides = sides
        self.follows_rules = all(isinstance(side, Methods) and not side.judge for side in sides)
        systems = [side.system if isinstance(side, Methods) else None for side in sides]
        self.knobs = [system.knobs if system else KnobValues() for system in systems]
        first, second = (
            TableIndex.at_opening(ours, theirs) if ours else TableIndex([])
            for ours, theirs in (systems, systems[::-1])
        )
        self.indices = Indices((first, second))

    def node(self, auction: Auction) -> Node:
        vulnerability = vulnerability_from_dealer(auction.dealer, auction.vulnerability)
        return _node(self, vulnerability, auction.calls)


@functools.lru_cache(maxsize=128)
def tree(dealers: Side, others: Side) -> Tree:
    """One tree for all the pairs that take the two sides to play these methods."""
    return Tree((dealers, others))


@functools.lru_cache(maxsize=_NODES_KEPT)
def _node(of: Tree, vulnerability: str, calls: tuple[str, ...]) -> Node:
    if calls:
        return _node(of, vulnerability, calls[:-1]).child(calls[-1])
    position = Position(Auction(0, vulnerability), (reading(ALL),) * 4, (), of.knobs[0])
    return Node(position, of, of.indices)
