"""The calls that the network may choose in place of the rules' own, and with which hands.

They are natural: a bid names a strain in which a fit is likely, and a double shows values.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..hand_sets.constraints import (
    ALL,
    ANY,
    NEVER,
    NO_CELLS,
    SHAPES,
    Cells,
    Constraint,
    hcp,
    length,
    pack,
    some,
    unpack,
)
from ..hand_sets.reading import CHANCES, Reading
from ..hand_sets.valuation import needed, shortest, worth_a_jump
from ..laws.auction import DOUBLE, GAME_LEVEL, PASS, STRAINS_FROM_SPADES
from ..laws.cards import Hand
from ..pair import FLOOR, Decision
from ..rulebook.floor.reasons import ACE_ASK
from ..rulebook.outlook import Outlook
from ..rulebook.position import Meaning, Position
from ..rulebook.tree import Node

HCP_LEEWAY = 3
"""An agreed call is open to hands this many points, and one card of shape, from what it shows."""
_RARE = 2.0**-16  # a cell with less of the reading's chance is left to the rules, to save time
_SACRIFICE_TRUMPS = 8.5  # with so many expected, outbidding them needs no points
_NEAR = np.abs(SHAPES[:, None] - SHAPES).sum(axis=2) <= 2
_NEIGHBOURS = np.array([np.resize(np.flatnonzero(row), 13) for row in _NEAR]).T
"""[13, shape] the shape itself and those that are one card from it."""


class Choice(NamedTuple):
    """A call that the network is to value, for some hands."""

    meaning: Meaning
    shown: Reading  # by the rules alone
    cells: Cells
    ruled: bool = False  # the rules make it with these hands
    by_floor: bool = False
    honours: Callable[[Hand], bool] | None = None  # a test that a hand of `cells` must also pass


def choices(node: Node) -> list[Choice]:
    """The alternatives to the rules' calls, and then those of the rules' calls that have any."""
    p = node.position
    ruled: dict[tuple[str, bool], Cells] = {}
    for (decision, _, _), cells in node.options.pairs():
        if may_depart(p, decision):
            key = decision.call, decision.source == FLOOR
            ruled[key] = ruled.get(key, NO_CELLS) | cells
    if not ruled:
        return []
    common = _common(math.ceil(math.log2(CHANCES[unpack(p.me.cells)].sum())))
    others = []
    for call, plausible in _plausible(p):
        rivals = [cells for (made, _), cells in ruled.items() if made != call]
        if not rivals or not p.auction.allows(call):
            continue
        cells = _union(rivals) & plausible.may & common
        if cells.any() and (choice := _alternative(node, call, cells)):
            others.append(choice._replace(honours=plausible.holds) if plausible.test else choice)
    own = []
    for (call, by_floor), cells in ruled.items():
        cells = cells & _union([other.cells for other in others if other.meaning.call != call])
        if cells.any():
            own.append(Choice(*node.explain_rules(call), cells, True, by_floor))
    return others + own


def may_depart(position: Position, ruled: Decision) -> bool:
    """Whether the network is asked. Openings, agreed artificial calls and their answers stand,
    and so does partner's verdict on a slam."""
    if position.contract is None:
        return False
    if position.facts.closed and position.ours and position.contract.level >= 5:
        return False
    return ruled.source == FLOOR or not (ruled.alert or position.said(2).alert)


def _alternative(node: Node, call: str, cells: Cells) -> Choice | None:
    meaning, shown = node.explain_rules(call)
    if meaning.name == ACE_ASK:
        us = Outlook(node.position)
        fits = (us.trumps(suit) | (length[suit] >= 7) for suit in length)
        cells = cells & some(*fits).may
    elif meaning.alert or (call == "4NT" and not meaning.name):
        return None
    agreed = any(option.decision.source != FLOOR for option, _ in node.options_for(call))
    if agreed and call != PASS:
        cells = cells & nearby(shown.cells)
    return Choice(meaning, shown, cells) if cells.any() else None


def nearby(cells: Cells) -> Cells:
    """The hands within the leeway of these."""
    cells = np.bitwise_or.reduce(cells[_NEIGHBOURS])
    for _ in range(HCP_LEEWAY):
        cells = cells | cells << 1 | cells >> 1
    return cells & ALL


def _union(sets: list[Cells]) -> Cells:
    return functools.reduce(np.bitwise_or, sets, NO_CELLS)


@functools.cache
def _common(log_chance: int) -> Cells:
    """The cells that are not rare in a reading whose chance is 2 to this power."""
    return pack(_RARE * 2.0**log_chance <= CHANCES)


def _plausible(p: Position) -> Iterator[tuple[str, Constraint]]:
    """Calls, each with the hands for which it is not absurd."""
    assert p.contract is not None
    us = Outlook(p)
    if not p.forced or (p.contract.penalty == DOUBLE and not p.ours):
        level, strain, _, _ = p.contract
        passes_out = p.calls[1:] == (PASS, PASS) and level == 1 and strain != "NT"
        yield PASS, (hcp <= 12) | (length[strain] >= 4) if passes_out else ANY
    if not p.ours:
        yield DOUBLE, (hcp >= 5) & us.likely(None, 20 - p.contract.level)
    for strain in STRAINS_FROM_SPADES:
        if strain not in p.their_suits:
            yield from _plausible_bids(p, us, strain)
    if p.ours:
        yield "4NT", some(*(us.likely(each, needed(6, each) - 4) for each in STRAINS_FROM_SPADES))


def _plausible_bids(p: Position, us: Outlook, strain: str) -> Iterator[tuple[str, Constraint]]:
    cheapest = p.level(strain)
    slam = 6 if p.acted(4) or cheapest >= 4 else cheapest  # not as a first call, with room to ask
    levels = sorted({cheapest, min(cheapest + 1, 3), GAME_LEVEL[strain], slam})
    levels = [level for level in levels if cheapest <= level <= 7]
    if strain == "NT":
        for level in (level for level in levels if level not in (4, 5)):
            short = 0.5 if level >= 6 else 3.5  # with less, it invites a slam
            yield f"{level}NT", (shortest >= 1) & us.likely("NT", needed(level, "NT") - short)
        return
    held, partners = length[strain], p.partner.length[strain]
    own_suit = 4 if cheapest == 1 else 5
    fewest = 0 if partners.low >= 4 else min(own_suit, 7 - partners.low)
    fit = held >= max(fewest, math.ceil(6.75 - partners.mean))
    for level in levels:
        outbids = not p.ours and (level == cheapest or level == GAME_LEVEL[strain] == 4)
        trumps = max(_SACRIFICE_TRUMPS, level + 4.5)
        sacrifice = held >= math.ceil(trumps - partners.mean) if outbids else NEVER
        short = 3.5 if level >= 6 else 5 if outbids else 4
        when = fit & (sacrifice | us.likely(strain, needed(level, strain) - short))
        if cheapest < level < 4 and max(partners.low, p.me.length[strain].low) < 3:
            when &= worth_a_jump(strain)
        if level >= 6 or (p.game_forced and p.said(2).call[1:] == strain and level < 4):
            when &= us.trumps(strain) | (held >= 6)  # partner will count on eight trumps
        yield f"{level}{strain}", when
