"""How a hand is valued: the vocabulary that rules and the floor share."""

import functools

import numpy as np

from ....errors import UserError
from ..laws.cards import MAJORS, SUITS
from .constraints import ANY, SHAPES, Constraint, Measure, every, hcp, honours, length, some

_SORTED = -np.sort(-SHAPES)
longest, second_longest, shortest = (Measure(_SORTED[:, place]) for place in (0, 1, 3))

balanced = (shortest >= 2) & (longest + second_longest <= 8)
semi_balanced = (shortest >= 2) & (longest <= 6)
flat = shortest >= 3
"""4-3-3-3."""
four_card_major = some(*(length[major] >= 4 for major in MAJORS))
opening_values = (hcp >= 12) | ((hcp >= 10) & (hcp + longest + second_longest >= 20))


def _distribution(trumps: str) -> Measure:
    held = length[trumps].values
    ruffs = np.array([3.5, 2, 0.75, *[0] * 11])[np.delete(SHAPES, SUITS.index(trumps), axis=1)]
    usable = np.clip(held - 1, 0, 2) / 2  # ruffs need trumps
    return Measure(np.round(4 * (1.25 * (held - 4) + usable * ruffs.sum(axis=1))) / 4)


distribution = {suit: _distribution(suit) for suit in SUITS} | {
    "NT": Measure(np.clip(longest.values - 4, 0, 3) / 2)
}
points = {strain: hcp + extra for strain, extra in distribution.items()}
"""What the hand is worth in each strain: high cards, and trump length and ruffs or a long suit."""


def _support(trumps: str) -> Measure:
    held, sides = length[trumps].values, np.delete(SHAPES, SUITS.index(trumps), axis=1)
    with_three, with_four = (
        np.array([*short, *[0] * 11])[sides].sum(axis=1) for short in ((3, 2, 1), (5, 3, 1))
    )
    return hcp + Measure(np.select([held >= 4, held == 3], [with_four, with_three]))


support_points = {suit: _support(suit) for suit in SUITS}
"""High cards, and 5, 3 and 1 for a void, singleton and doubleton; 3, 2 and 1 with three trumps."""

_SUIT_POINTS = (18, 20.5, 23.25, 25.75, 28.75, 32, 36.5)
_NOTRUMP_POINTS = (20.5, 23, 25, 27.5, 30, 33, 37)
SLAM_IN_VIEW = 29
"""The two hands' `points` from which it pays to take the slow road to game."""


def needed(level: int, strain: str) -> float:
    """The two hands' `points` with which a contract makes about half the time."""
    return (_NOTRUMP_POINTS if strain == "NT" else _SUIT_POINTS)[min(level, 7) - 1]


@functools.cache
def best_suit(suit: str, among: tuple[str, ...] = SUITS) -> Constraint:
    """No suit of `among` is longer."""
    return every(*(length[suit] >= length[other] for other in among))


@functools.cache
def good_suit(suit: str) -> Constraint:
    """At least two of the top five honours, one of them the queen or better."""
    return honours(lambda hand: hand[suit][1:2] in tuple("KQJT") and hand[suit][0] in "AKQ")


def worth_a_jump(suit: str) -> Constraint:
    """Seven cards, or a good six."""
    return (length[suit] >= 7) | ((length[suit] >= 6) & good_suit(suit))


@functools.cache
def stopper(*suits: str) -> Constraint:
    """The ace, Kx, Qxx or Jxxx in each of `suits`."""

    def stops(holding: str) -> bool:
        return any(rank in holding and len(holding) > guards for guards, rank in enumerate("AKQJ"))

    held = honours(lambda hand: all(stops(hand[suit]) for suit in suits))
    return every(held, *(length[suit] >= 1 for suit in suits)) if suits else ANY


@functools.cache
def aces(*counts: int) -> Constraint:
    """The hand holds one of these numbers of aces."""
    return (hcp >= 4 * min(counts, default=0)) & honours(lambda h: str(h).count("A") in counts)


@functools.cache
def key_cards(trumps: str, *counts: int) -> Constraint:
    """The hand holds one of these numbers of the four aces and the king of `trumps`."""
    _check_suit(trumps)
    held = honours(lambda hand: str(hand).count("A") + ("K" in hand[trumps]) in counts)
    return (hcp >= 4 * min(counts, default=0) - 1) & held


@functools.cache
def trump_queen(trumps: str) -> Constraint:
    _check_suit(trumps)
    return (length[trumps] >= 1) & (hcp >= 2) & honours(lambda hand: "Q" in hand[trumps])


def _check_suit(trumps: str) -> None:
    if trumps not in SUITS:
        raise UserError(f"trumps must be one of S, H, D and C, not {trumps!r}")
