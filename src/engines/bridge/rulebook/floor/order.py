"""The order in which the floor writes its rules."""

import math

import numpy as np

from ....compiler.jit import Record, highest_bit, subroutine
from ...hand_sets.reading import FIGURES_SHAPE, MEAN, MIN, partners_points
from ..facts import LHO, ME, PARTNER, PASS, RHO
from . import reasons
from .games import descriptions, major_game, other_games, slams
from .partscores import compelled, competition, doubles, invitations, preferences
from .plan import (
    ANY,
    FIXED_ROWS,
    HEARTS,
    NEVER,
    NOTRUMP,
    SHAPE_COUNT,
    SPADES,
    both,
    cards,
    either,
    enough,
    for_notrump,
    rank,
    ranks_first,
    start_ranking,
    supported,
    trumps,
)
from .writing import rule

_partners_points = subroutine(partners_points)


@subroutine
def _learn(p: Record, f: Record, figures: np.ndarray, hands: np.ndarray) -> None:
    p.level, p.strain, p.doubled, p.ours = f.level, f.strain_number, f.doubled, f.ours
    p.in_game, p.game_forced, p.forced = f.in_game, f.game_forced, f.forced
    p.partner_acted, p.partner_alerted = f.partner_acted, f.partner_alerted
    p.vulnerable, p.needs_stopper = f.vulnerable, f.needs_stopper
    p.partner_doubled = f.partner_doubled
    for suit in range(4):
        p.theirs[suit] = f.their_suit_bits >> suit & 1
    for row in range(FIGURES_SHAPE[0]):
        for column in range(FIGURES_SHAPE[1]):
            p.me[row, column] = figures[ME, row, column]
            p.partner[row, column] = figures[PARTNER, row, column]
    p.their_trumps = figures[LHO, 1 + p.strain, MIN] + figures[RHO, 1 + p.strain, MIN]
    p.partners_share, p.partners_mean = _partners_points(figures)
    for shape in range(SHAPE_COUNT):
        p.too_many[shape] = highest_bit(hands[shape]) + 1


@subroutine
def _find_fits(p: Record) -> None:
    """The hands with eight trumps in each suit, where it is our better major or our best suit.
    A suit of six cards or more is a fit opposite what partner has on average."""
    start_ranking(p)
    for first in range(0, 4, 2):  # the majors, and then the minors as well
        for suit in range(first, first + 2):
            if not p.theirs[suit]:
                rank(p, suit, 0.0)
        for suit in range(first, first + 2):
            alone = cards(p, suit, max(6, math.ceil(7.75 - p.partner[1 + suit, MEAN])))
            eight = NEVER if p.theirs[suit] else either(p, trumps(p, suit, 8), alone)
            p.fit[suit] = both(p, eight, ranks_first(p, suit))


@subroutine
def _slams_and_major_games(p: Record, agreed: bool) -> None:
    """In the suits that partner has shown if `agreed`, or else in the other strains."""
    for suit in range(4):
        if not p.theirs[suit] and supported(p, suit) == agreed:
            slams(p, suit)
    if not agreed:
        slams(p, NOTRUMP)
    for suit in (SPADES, HEARTS):
        if not p.theirs[suit] and supported(p, suit) == agreed:
            major_game(p, suit)


@subroutine
def write_rules(
    p: Record, f: Record, figures: np.ndarray, hands: np.ndarray, reserved: int
) -> None:
    """Fill `p.rules` with rules that cover all `hands`, and make none of the `reserved` calls."""
    p.row_count, p.rule_count, p.free, p.forcing = FIXED_ROWS, 0, f.legal & ~reserved, 0
    if f.level and not f.closed:
        _learn(p, f, figures, hands)
        _find_fits(p)
        p.game_values = ANY if p.game_forced else enough(p, NOTRUMP, for_notrump(p, 3) - 0.25)
        for agreed in (True, False):
            _slams_and_major_games(p, agreed)
            if agreed:
                descriptions(p)
        if not p.in_game:
            other_games(p)
            doubles(p)
            invitations(p)
            if p.ours and not p.forced:
                preferences(p)
            elif not p.forced:
                competition(p)
        if p.forced:
            compelled(p)
    rule(p, PASS, ANY, reasons.NOTHING_TO_ADD)
