"""The auctions between two sides, as a tree: at each node, who makes which call and what it shows.

All of this is public, so a node is worked out once and serves every deal that reaches it.
"""

import functools
from typing import NamedTuple, TypeAlias

from ..hand_sets.constraints import ALL, Cells, length
from ..hand_sets.reading import POSSIBLE, Reading, reading
from ..laws.auction import PASS, Auction
from ..laws.cards import SUITS, VULNERABILITIES, Hand, is_vulnerable
from ..pair import FLOOR, Decision, Pair
from .agreements import System, TableIndex
from .floor import floor
from .position import Force, KnobValues, Meaning, Position
from .rules import Rule

Side: TypeAlias = System | Pair
"""A system of ours, or an outside bidder that is asked what its calls mean."""

_NODES_KEPT = 2**11  # at about 40 kB each; a worker that grows by 300 MB is restarted
_NATURAL_GAMES = frozenset(("3NT", "4H", "4S", "5C", "5D"))
_FROM_DEALER = {
    (dealer, name): VULNERABILITIES[
        is_vulnerable(name, dealer) + 2 * is_vulnerable(name, dealer + 1)
    ]
    for dealer in range(4)
    for name in VULNERABILITIES
}


class Option(NamedTuple):
    """A rule that some hand can reach in a position."""

    rule: Rule
    source: str
    cells: Cells  # the hands that it stands for


class Node:
    """A position with the rules that apply in it. The dealer is seat 0, whoever dealt."""

    __slots__ = ("_any_hand_options", "_indices", "_options", "_side", "position")

    def __init__(self, position: Position, side: Side, indices: tuple[TableIndex, ...]) -> None:
        self.position, self._side, self._indices = position, side, indices
        self._options: list[Option] | None = None
        self._any_hand_options: list[Option] | None = None

    @property
    def options(self) -> list[Option]:
        """The rules for the hands that the caller has shown, in the order of trying."""
        if self._options is None:
            self._options = self._find_options(self.position.me.cells)
        return self._options

    @property
    def any_hand_options(self) -> list[Option]:
        """The same for every hand. One lies outside its reading if it did not follow the rules."""
        if self._any_hand_options is None:
            self._any_hand_options = self._find_options(POSSIBLE)
        return self._any_hand_options

    def decide(self, hand: Hand) -> Decision:
        cell = hand.cell
        for rule, source, cells in (
            self.options if self.position.me.cells & cell else self.any_hand_options
        ):
            if cells & cell and rule.when.holds(hand):
                return Decision(rule.call, source, rule.name, rule.alert)
        raise AssertionError("the floor covers every hand")

    def options_for(self, call: str) -> list[Option]:
        """The rules that make `call`, or failing that those that would with another hand."""
        options = [option for option in self.options if option.rule.call == call]
        return options or [option for option in self.any_hand_options if option.rule.call == call]

    def explain(self, call: str) -> tuple[Meaning, Reading]:
        """What `call` would mean here, and all that it would leave known of the caller's hand."""
        if not isinstance(self._side, System):
            return Meaning(call), self._side.read_caller(self.position.auction.then(call))
        options = self.options_for(call)
        if not options:  # not a call of this system: a suit is taken at its word
            shown = (length[call[1:]] >= 4).may if call[1:] in SUITS else ALL
            return Meaning(call), reading(self.position.me.cells & shown or shown)
        rule, _, cells = options[0]
        for other in options[1:]:
            cells |= other.cells
            if (bool(other.rule.alert), other.rule.force) > (bool(rule.alert), rule.force):
                rule = other.rule
        return Meaning(call, rule.name, rule.force, rule.alert), reading(cells)

    def _find_options(self, left: Cells) -> list[Option]:
        """Each rule stands for the hands that meet it and that no earlier rule is sure to take."""
        position, options, unread = self.position, [], left
        agreed, idle_sources = self._indices[len(position.meanings) % 2].rules(position)
        legal = position.auction.legal_calls
        for rule, source in agreed:
            if (cells := rule.when.may & unread) and rule.call in legal:
                options.append(Option(rule, source, cells))
                taken = cells & rule.when.must if rule.when.test else cells
                if source not in idle_sources:
                    unread ^= taken
                left = left ^ (left & taken) if idle_sources else unread
                if not left:
                    return options
        reserved = {rule.call for rule, _ in agreed if not _open_to_all(rule)}
        for rule in floor(position, reserved, unread):
            if (cells := rule.when.may & unread) and rule.call in legal:
                options.append(Option(rule, FLOOR, cells))
                taken = cells & rule.when.must if rule.when.test else cells
                unread ^= taken
                left = left ^ (left & taken) if idle_sources else unread
                if not left:
                    break
        return options

    def child(self, call: str, next_side: Side, knobs: KnobValues) -> "Node":
        meaning, shown = self.explain(call)
        position = self.position.after(meaning, shown, knobs)
        first, second = self._indices
        if position.calls:  # patterns leave out the passes before the opening
            first, second = first.after(call), second.after(call)
        return Node(position, next_side, (first, second))


def _open_to_all(rule: Rule) -> bool:
    """A pass, or a natural bid of game, which the floor may make with other hands as well."""
    natural = not rule.alert and rule.force <= Force.NONE
    return rule.call == PASS or (natural and rule.call in _NATURAL_GAMES)


class Tree:
    """The auctions in which `sides[0]` deals."""

    def __init__(self, sides: tuple[Side, Side]) -> None:
        self.sides = sides
        systems = [side if isinstance(side, System) else None for side in sides]
        self.knobs = [system.knobs if system else KnobValues() for system in systems]
        self.indices = tuple(
            TableIndex.at_opening(ours, theirs) if ours else TableIndex([])
            for ours, theirs in (systems, systems[::-1])
        )

    def node(self, auction: Auction) -> Node:
        return _node(self, _FROM_DEALER[auction.dealer, auction.vulnerability], auction.calls)


@functools.lru_cache(maxsize=128)
def tree(dealers: Side, others: Side) -> Tree:
    """One tree for all the pairs that take the two sides to play these methods."""
    return Tree((dealers, others))


@functools.lru_cache(maxsize=_NODES_KEPT)
def _node(of: Tree, vulnerability: str, calls: tuple[str, ...]) -> Node:
    side = len(calls) % 2
    if calls:
        before = _node(of, vulnerability, calls[:-1])
        return before.child(calls[-1], of.sides[side], of.knobs[side])
    position = Position(Auction(0, vulnerability), (reading(ALL),) * 4, (), of.knobs[0])
    return Node(position, of.sides[0], of.indices)
