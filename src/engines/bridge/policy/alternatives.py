"""The calls that the network may choose in place of the rules' own.

The network brings judgement and no new agreements. Partner and opponents read each call alike, by
the rules, so a call is open only to hands that are close to what the rules say it shows.
"""

import functools
from collections.abc import Iterator

import numpy as np

from ..hand_sets.constraints import GRID, SHAPES, Cells, pack
from ..hand_sets.reading import Reading
from ..hand_sets.valuation import needed
from ..laws.auction import DOUBLE, GAME_LEVEL, PASS, STRAINS_FROM_SPADES
from ..pair import FLOOR, Decision
from ..rulebook.floor import ACE_ASK
from ..rulebook.position import Force, Meaning, Position
from ..rulebook.tree import Node
from .hand_view import LOW, NOTRUMP, HandView

HCP_LEEWAY = 3
"""A hand may be this many points, and one card of shape, from what its call shows."""
_SACRIFICE_TRUMPS = 8.5  # with so many expected, outbidding them promises no points


@functools.lru_cache(maxsize=4096)
def nearby(hcp: int, shape: tuple[int, ...]) -> Cells:
    """The hands within the leeway of one with these points and this shape."""
    rows = range(max(hcp - HCP_LEEWAY, 0), min(hcp + HCP_LEEWAY + 1, GRID[0]))
    return sum(_nearby_shapes(shape) << row * GRID[1] for row in rows)


@functools.cache
def _nearby_shapes(shape: tuple[int, ...]) -> int:
    return pack(np.abs(SHAPES - shape).sum(axis=1) <= 2) & (1 << GRID[1]) - 1


class Alternatives:
    """For each hand of `view`, the calls worth comparing with its `ruled` decision."""

    def __init__(self, node: Node, view: HandView, ruled: list[Decision]) -> None:
        self.explained: dict[str, tuple[Meaning, Reading]] = {}
        """The meaning of each of these calls, and of the ruled calls that they compete with."""
        self.pairs: list[tuple[int, str]] = []
        """A hand's index, and a call."""
        free = np.array([may_depart(node.position, decision) for decision in ruled])
        for call, plausible, sacrifice in _plausible(view):
            hands = [i for i in np.flatnonzero(plausible & free).tolist() if ruled[i].call != call]
            if not hands or call not in node.position.auction.legal_calls:
                continue
            meaning, shown = node.explain(call)
            if meaning.alert and meaning.name != ACE_ASK:
                continue
            agreed = any(option.source != FLOOR for option in node.options_for(call))
            unlimited = sacrifice & (not agreed and meaning.force == Force.NONE)
            self.explained[call] = meaning, shown
            self.pairs += [
                (index, call)
                for index in hands
                if unlimited[index]
                or shown.cells & nearby(view.hands[index].hcp, view.hands[index].shape)
            ]
        for call in sorted({ruled[i].call for i, _ in self.pairs} - self.explained.keys()):
            self.explained[call] = node.explain(call)


def may_depart(position: Position, ruled: Decision) -> bool:
    """Whether the network is asked. It always is in place of the floor.

    An agreed call stands if it is artificial or answers one that is, and until the bidding has left
    the one level: rollouts from there are long, and the system knows those auctions best.
    """
    if position.contract is None:
        return False
    if ruled.source == FLOOR:
        return True
    return position.contract.level > 1 and not (ruled.alert or position.said(2).alert)


def _plausible(view: HandView) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Calls, each with the hands for which it is not absurd, and for which it is a sacrifice."""
    p, nobody = view.position, np.zeros(len(view.hands), bool)
    if p.contract is None:
        return
    if not p.forced:
        yield PASS, ~nobody, nobody
    if not p.ours:
        yield DOUBLE, (view.hcp >= 7) & (view.our_hcp >= 21 - p.contract.level), nobody
    for index, strain in enumerate(STRAINS_FROM_SPADES):
        if strain in p.their_suits:
            continue
        cheapest, points = p.level(strain), view.points[:, index]
        fit, trumps = view.lengths.min(axis=1) >= 1, np.zeros(len(view.hands))
        if index != NOTRUMP:
            trumps, partners = view.trumps[:, index], view.shown[2, 1 + index, LOW]
            own = view.lengths[:, index] >= (4 if cheapest == 1 else 5)
            fit = (trumps >= 7) & (own | (partners >= 4) | (view.lengths[:, index] + partners >= 7))
        for level in sorted({cheapest, min(cheapest + 1, 3), GAME_LEVEL[strain], 6}):
            if not cheapest <= level <= 7 or (strain == "NT" and level in (4, 5)):
                continue
            outbids = not p.ours and (level == cheapest or level == GAME_LEVEL[strain] == 4)
            sacrifice = fit & outbids & (trumps >= max(_SACRIFICE_TRUMPS, level + 4.5))
            short = 3 if strain == "NT" or level >= 6 else 4 + outbids
            strong = points >= needed(level, strain) - short
            yield f"{level}{strain}", sacrifice | (fit & strong), sacrifice
    if p.ours:
        yield "4NT", view.points.max(axis=1) >= needed(6, "S") - 3, nobody
