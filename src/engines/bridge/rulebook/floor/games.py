"""The floor's rules for slams and games, and for the forcing bids that look for one."""

from ....compiler.jit import Record, int64, subroutine
from ...hand_sets.reading import LOW, POINTS
from ...hand_sets.valuation import SLAM_IN_VIEW
from . import reasons
from .plan import (
    ANY,
    CLUBS,
    DIAMONDS,
    HEARTS,
    NEVER,
    NO_VOID,
    NOTRUMP,
    SHAPELY,
    SHORT_SUIT,
    SPADES,
    both,
    cards,
    either,
    enough,
    fewest,
    for_notrump,
    hcp,
    likely,
    lowest_level,
    most,
    needed,
    no_shorter,
    other_shapes,
    supported,
    sure,
    trumps,
)
from .writing import (
    bid,
    cheapest_bid,
    rule,
    rule_with_aces,
    rule_with_stoppers,
    rule_without_stoppers,
)


@subroutine
def _no_major_fit(p: Record) -> int:
    return other_shapes(p, either(p, p.fit[SPADES], p.fit[HEARTS]))


@subroutine
def slams(p: Record, strain: int) -> None:
    if p.ours and p.level >= 6:
        return
    slam = needed(6, strain)
    values = sure(p, strain, slam - 3)
    if values != NEVER:
        values = both(p, values, likely(p, strain, slam))
    # Over partner's no-trump 4NT invites slam, unless there is room to agree a suit first.
    quantitative = p.ours and p.strain == NOTRUMP and p.level <= 3 and not p.partner_alerted
    quantitative &= p.level == 3 or not p.game_forced
    if strain == NOTRUMP:
        grand = sure(p, NOTRUMP, needed(7, NOTRUMP))
        rule(p, bid(7, NOTRUMP), grand, reasons.GRAND_SLAM_ON_POWER)
        rule_with_stoppers(p, bid(6, NOTRUMP), both(p, values, NO_VOID), reasons.SLAM_ON_POWER)
        if quantitative:
            hope = both(p, sure(p, NOTRUMP, slam - 3.5), likely(p, NOTRUMP, slam - 2))
            rule(p, bid(4, NOTRUMP), both(p, hope, _no_major_fit(p)), reasons.INVITES_SLAM)
    elif not quantitative and (p.free | p.forcing) >> bid(4, NOTRUMP) & 1:
        # With enough aces of our own, a low answer keeps us below slam in a minor.
        aces = 2 if strain == CLUBS else 1 if strain == DIAMONDS else 0
        when, excused = both(p, p.fit[strain], values), NEVER if aces else ANY
        rule_with_aces(p, bid(4, NOTRUMP), when, aces, excused, reasons.ASKS_FOR_ACES)
    else:  # as in `Outlook.aces_for_slam`
        when = both(p, both(p, p.fit[strain], values), likely(p, strain, slam + 1))
        partners = p.partner[POINTS, LOW]
        aces = 2 if partners >= 14 else 3
        excused = hcp(p, 33 - partners)
        rule_with_aces(p, bid(6, strain), when, aces, excused, reasons.SLAM_WITH_A_FIT)


@subroutine
def major_game(p: Record, suit: int) -> None:
    fit, lowest = p.fit[suit], lowest_level(p, suit)
    level = max(4, lowest)
    if p.in_game:
        if p.level == 3:
            rule(p, bid(4, suit), fit, reasons.PREFERS_THE_MAJOR)
    elif p.game_forced and level == 4:
        if lowest < 4 and supported(p, suit):
            extras = likely(p, suit, needed(6, suit) - 3)
            rule(p, bid(3, suit), both(p, fit, extras), reasons.SETS_TRUMPS)
        rule(p, bid(4, suit), fit, reasons.GAME_WITH_A_FIT)
    elif level <= 5:
        total = needed(level, suit) - 0.25 * p.vulnerable
        can_invite = lowest < (4 if p.ours else 3)
        values = enough(p, suit, total) if can_invite else likely(p, suit, total)
        rule(p, bid(level, suit), both(p, fit, values), reasons.GAME_WITH_A_FIT)


@subroutine
def _can_describe(p: Record, suit: int) -> bool:
    """Short of a game force, only a new suit at the three level forces."""
    if p.theirs[suit] or lowest_level(p, suit) > 3:
        return False
    is_new = max(fewest(p.me, suit), fewest(p.partner, suit)) < 4
    return p.game_forced or (lowest_level(p, suit) == 3 and is_new)


@subroutine
def descriptions(p: Record) -> None:
    """With the values for game and no major to play it in, show what partner does not know."""
    if p.in_game or lowest_level(p, NOTRUMP) > 3:
        return
    values, slammish = p.game_values, likely(p, NOTRUMP, float(SLAM_IN_VIEW))
    if not p.game_forced:
        if not p.ours and (p.partner[POINTS, LOW] < 10 or p.partner_doubled):
            return  # a new suit only competes
        values = both(p, values, either(p, slammish, _no_major_fit(p)))
    # Each pair of suits is taken cheapest first.
    _describe_majors(p, (SPADES, HEARTS) if p.strain == HEARTS else (HEARTS, SPADES), values)
    for suit in (DIAMONDS, CLUBS) if p.strain == CLUBS else (CLUBS, DIAMONDS):
        if _can_describe(p, suit):
            shown, cheap = fewest(p.me, suit), lowest_level(p, suit) < 3
            news = cards(p, suit, max(shown, 3 if cheap else 4) + 1)
            if supported(p, suit) and shown < 3:
                news = either(p, news, trumps(p, suit, 8))
            call, excused = cheapest_bid(p, suit), ANY if cheap else either(p, SHAPELY, slammish)
            when = both(p, values, news)
            if not (p.ours or p.game_forced):  # there is no weaker way to show the suit
                long = both(p, cards(p, suit, int64(6)), likely(p, suit, needed(5, suit) - 1.5))
                when = either(p, when, both(p, long, _no_major_fit(p)))
            rule_without_stoppers(p, call, when, excused, reasons.MORE_OF_THE_SHAPE)


@subroutine
def _describe_majors(p: Record, majors: tuple[int, int], values: int) -> None:
    for suit in majors:
        if _can_describe(p, suit) and fewest(p.me, suit) < 4:
            five, other = cards(p, suit, int64(5)), SPADES + HEARTS - suit
            if _can_describe(p, other):
                five = both(p, five, no_shorter(p, suit, other))
            rule(p, cheapest_bid(p, suit), both(p, values, five), reasons.FIVE_CARD_MAJOR)
    for suit in majors:
        if _can_describe(p, suit) and fewest(p.me, suit) < 4 <= most(p.partner, suit):
            four = cards(p, suit, int64(4))
            rule(p, cheapest_bid(p, suit), both(p, values, four), reasons.FOUR_CARD_MAJOR)
    for suit in majors:
        if _can_describe(p, suit):
            shown, call = fewest(p.me, suit), cheapest_bid(p, suit)
            more = both(p, values, cards(p, suit, shown + 1))
            if shown >= 4 and most(p.partner, suit) + shown >= 7:
                rule(p, call, more, reasons.EXTRA_LENGTH)
            elif most(p.partner, suit) > fewest(p.partner, suit) >= 4 and suit != p.strain:
                rule(p, call, both(p, more, trumps(p, suit, 7)), reasons.DELAYED_SUPPORT)


@subroutine
def _minor_game(p: Record, suit: int) -> int:
    """The hands with a fit in `suit` and the values for eleven tricks."""
    when = both(p, p.fit[suit], sure(p, suit, 27.0))
    return when if when == NEVER else both(p, when, likely(p, suit, needed(5, suit) + 0.5))


@subroutine
def other_games(p: Record) -> None:
    minors = (DIAMONDS, _minor_game(p, DIAMONDS)), (CLUBS, _minor_game(p, CLUBS))
    for suit, game in minors:
        if game != NEVER:
            wild = both(p, both(p, SHORT_SUIT, trumps(p, suit, 9)), sure(p, suit, 29.0))
            rule(p, bid(5, suit), both(p, game, wild), reasons.GAME_IN_A_MINOR)
    notrump = p.game_values
    if p.game_forced:
        rule_with_stoppers(p, bid(2, NOTRUMP), ANY, reasons.KEEPS_ROOM)
    elif lowest_level(p, NOTRUMP) == 3:
        notrump = likely(p, NOTRUMP, for_notrump(p, 3) - 0.25)
    rule_with_stoppers(p, bid(3, NOTRUMP), notrump, reasons.GAME_IN_NOTRUMP)
    for suit, game in minors:
        rule(p, bid(5, suit), game, reasons.GAME_IN_A_MINOR)
    for suit in range(4):
        if p.theirs[suit] and lowest_level(p, suit) <= 3 and not p.partner_alerted:
            rule_without_stoppers(p, cheapest_bid(p, suit), p.game_values, NEVER, reasons.CUE_BID)
