"""Over 1NT or 2NT, diamonds show hearts and hearts show spades, so the strong hand declares.

At the four level they show six cards, and responder then passes or asks for aces. So a raise to
game after the lower transfer invites slam.
"""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, hcp, length
from ..hand_sets.valuation import best_suit, good_suit, needed, points, shortest
from ..laws.auction import DOUBLE, PASS
from ..laws.cards import MAJORS, MINORS, SUIT_NAMES
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Convention, Rule
from ..system.notrump import after_notrump, stayman, strength

CONVENTION = Convention(
    default=True, card={"1NT opening natural": False, "1NT opening NT style": True, "Texas": True}
)
book, defence = CONVENTION.book, CONVENTION.defence

_SHOWS = {"D": "H", "H": "S"}
_TEXAS = "Texas transfer"


def _after_transfer(rest: str) -> list[str]:
    return after_notrump(f"(Pass) 2D|2H {rest}", f"(Pass) 3D|3H {rest}")


@book.after(*after_notrump("(Pass)", "(Pass)"))
def transfer(p: Position) -> Iterator[Rule]:
    if p.level("C") == 3:  # a transfer to spades would leave no room for hearts below 3NT
        five_four = length["S"].between(5, 5) & length["H"].between(4, 4)
        yield stayman(p, five_four & strength(p).game)
    us = Outlook(p)
    for named in ("H", "D"):
        major = _SHOWS[named]
        six = (length[major] >= 6) & best_suit(major, MAJORS) & us.enough(major, needed(4, major))
        in_doubt = us.possible(major, needed(6, major) - 1) & ~us.likely(major, needed(6, major))
        yield Rule(f"4{named}", six & ~in_doubt, _TEXAS, Force.ROUND, f"six {SUIT_NAMES[major]}")
        five = (length[major] >= 5) & best_suit(major, MAJORS)
        yield Rule(p.bid(named), five, "transfer", Force.ROUND, f"five or more {SUIT_NAMES[major]}")


@book.after(*after_notrump("(Pass) 4D|4H (Pass|X)", "(Pass) 4D|4H (Pass|X)"))
def complete_texas(p: Position) -> Iterator[Rule]:
    yield Rule(f"4{_SHOWS[p.calls[-2][1]]}", ANY, "completes the transfer")


@book.after(*_after_transfer("(Pass|X)"))
def complete(p: Position) -> Iterator[Rule]:
    major = _SHOWS[p.calls[-2][1]]
    best = (length[major] >= 4) & (points[major] >= p.me.hcp.high + 0.5)
    yield Rule(p.bid(major, 1), best, "four trumps and a maximum")
    if p.calls[-1] == DOUBLE:
        yield Rule(PASS, length[major] <= 2, "only two trumps")
    yield Rule(p.bid(major), ANY, "completes the transfer")


@book.after(*_after_transfer("(bid)"))
def overcalled(p: Position) -> Iterator[Rule]:
    major, theirs = _SHOWS[p.calls[-2][1]], p.calls[-1][1:]
    if p.level(major) <= 3:
        yield Rule(p.bid(major), length[major] >= p.level(major) + 1, "support")
    if theirs in length:
        stack = (length[theirs] >= 4) & good_suit(theirs) & (length[major] <= 2)
        yield Rule(DOUBLE, stack, "penalty double")
    yield Rule(PASS, ANY, "leaves it to partner")


@book.after(*_after_transfer("(Pass|X) 2M|3M (Pass)"), *_after_transfer("(X) Pass (Pass|XX)"))
def describe(p: Position) -> Iterator[Rule]:
    """Responder's second call. Hands worth a slam, or facing a jump, are the floor's."""
    major, us = _SHOWS[p.calls[-4][1]], Outlook(p)
    if p.partner.length[major].min >= 3:
        return
    six, no_slam = length[major] >= 6, ~us.likely(major, needed(6, major) - 1)
    game, slam_try = strength(p).game, us.possible("NT", needed(6, "NT") - 0.5)
    yield Rule(f"4{major}", six & us.enough(major, needed(4, major)), "invites slam with six")
    for suit in (*MAJORS, *MINORS):
        if suit != major and p.level(suit) in ((2, 3) if suit in MAJORS else (3,)):
            shapely = (length[suit] >= 4) & (ANY if suit in MAJORS else (shortest <= 1) | slam_try)
            yield Rule(p.bid(suit), game & ~six & shapely, "second suit", Force.GAME)
    yield Rule("3NT", game & ~six & ~slam_try, "choice of games")
    yield Rule("4NT", slam_try & ~us.likely("NT", needed(6, "NT")), "invites 6NT")
    if int(p.calls[-4][0]) == 2:
        yield Rule(
            f"3{major}", six & us.possible(major, needed(4, major)) & no_slam, "invites with six"
        )
        yield Rule(
            "2NT", us.possible("NT", needed(3, "NT") + 0.5) & ~game & ~six, "invites with five"
        )
    stop = p.bid(major) if p.calls[-2] == PASS else PASS
    yield Rule(stop, ~game & no_slam, "to play", Force.CLOSE)


@defence.after("(1NT) Pass (2D|2H)")
def against(p: Position) -> Iterator[Rule]:
    named = p.calls[-1][1]
    suit = (length[named] >= 5) & good_suit(named) & (hcp >= 9)
    yield Rule(DOUBLE, suit, "shows the suit doubled")
