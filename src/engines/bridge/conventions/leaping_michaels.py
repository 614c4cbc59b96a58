"""Over a weak two, a jump to four of a minor shows a strong hand with two five-card suits.

Over 2H or 2S it is that minor and the other major. Over 2D, 4C is clubs and either major, and 4D
is both majors.
"""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, hcp, length, some
from ..hand_sets.valuation import best_suit, good_suit, needed
from ..laws.auction import DOUBLE, GAME_LEVEL, HEIGHT, PASS
from ..laws.cards import MAJORS, MINORS, SUIT_NAMES
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Convention, Rule

CONVENTION = Convention(default=True, rare=True, additive=True, card={"Leaping Michaels": True})
book, defence = CONVENTION.book, CONVENTION.defence

_NAME = "Leaping Michaels"
_OTHER = {"H": "S", "S": "H"}


def _after(opening: str, rest: str) -> list[str]:
    return [f"({opening}) {rest}", f"({opening}) Pass (Pass) {rest}"]


@book.after(*_after("2D|2M", ""))
def leap(p: Position) -> Iterator[Rule]:
    theirs, strong = p.calls[0][1], hcp >= 14
    five = {suit: held >= 5 for suit, held in length.items()}
    if theirs == "D":
        yield Rule("4D", strong & five["H"] & five["S"], _NAME, Force.GAME, "both majors")
        either = five["C"] & (five["H"] | five["S"])
        yield Rule("4C", strong & either, _NAME, Force.GAME, "clubs and a major")
        return
    major = _OTHER[theirs]
    for minor in MINORS:
        alert = f"{SUIT_NAMES[minor]} and {SUIT_NAMES[major]}"
        yield Rule(f"4{minor}", strong & five[minor] & five[major], _NAME, Force.GAME, alert)


@book.after(*_after("2M", "4m (*)"), *_after("2D", "4D (*)"))
def choose(p: Position) -> Iterator[Rule]:
    """Both suits are known. Ten tricks are easier than eleven, so a major gets the benefit."""
    us = Outlook(p)
    suits = [suit for suit, held in p.partner.length.items() if held.min >= 5]
    levels = {suit: max(GAME_LEVEL[suit], p.level(suit)) for suit in suits}
    for suit, best in us.best({suit: -1.0 * level for suit, level in levels.items()}).items():
        slam = us.trumps(suit) & us.likely(suit, needed(6, suit) + 0.5) & us.aces_for_slam
        yield Rule(f"6{suit}", best & slam, "slam with a fit", Force.CLOSE)
        worth = us.trumps(suit) & us.likely(suit, needed(levels[suit], suit) - 2)
        yield Rule(f"{levels[suit]}{suit}", best & (ANY if p.forced else worth), "chooses the game")
    yield Rule(DOUBLE, hcp >= 6, "penalty double")
    yield Rule(PASS, ANY, "no fit at this level")


@book.after(*_after("2D", "4C (*)"))
def find_the_major(p: Position) -> Iterator[Rule]:
    us = Outlook(p)
    slam = us.trumps("C", 9) & us.likely("C", needed(6, "C") + 0.5) & us.aces_for_slam
    yield Rule("6C", slam, "slam with a fit", Force.CLOSE)
    short = some(*(length[major] <= 1 for major in MAJORS))
    if p.calls[-1] not in HEIGHT or p.calls[-1] == "4D":
        yield Rule("5C", (length["C"] >= 4) & short, "chooses the game")
        yield Rule("4H", ANY, "pass or correct", alert="pass with hearts, or bid spades")
    yield Rule("5C", length["C"] >= 4, "chooses the game")
    yield Rule(DOUBLE, hcp >= 6, "penalty double")
    yield Rule(PASS, ANY, "no fit at this level")


@book.after(*_after("2D", "4C (Pass|X|4D) 4H (Pass|X)"))
def correct(p: Position) -> Iterator[Rule]:
    yield Rule(PASS, (length["H"] >= 5) & best_suit("H", MAJORS), "hearts it is")
    yield Rule("4S", ANY, "corrects to spades")


@book.after(*_after("2D", "4C (Pass|X|4D) 4H (bid)"))
def correct_overcalled(p: Position) -> Iterator[Rule]:
    """Partner has promised nothing, so it takes extra strength or length to act."""
    for suit in (*MAJORS, "C"):
        if p.level(suit) == 5 and suit != p.calls[-1][1:]:
            yield Rule(f"5{suit}", (length[suit] >= 6) & (hcp >= 16), "a sixth card")
    yield Rule(DOUBLE, hcp >= 18, "too strong to sell out", Force.CLOSE)
    yield Rule(PASS, ANY, "leaves it to partner")


@book.after(*_after("2D", "4C (Pass|X|4D) 4H (bid) Pass (Pass)"))
def major_still_unknown(p: Position) -> Iterator[Rule]:
    yield Rule(DOUBLE, hcp >= 6, "penalty double", Force.CLOSE)
    yield Rule(PASS, ANY, "no fit at this level")


@book.after(*_after("2D|2M", "4m (bid) Pass (Pass)"))
def reopen(p: Position) -> Iterator[Rule]:
    for major in MAJORS:
        yield Rule(f"4{major}", length[major] >= 5, "the major")
    yield Rule(DOUBLE, ANY, "too strong to sell out", Force.CLOSE)


@defence.after("2D|2M (4m)")
def against(p: Position) -> Iterator[Rule]:
    suit, minor, us = p.calls[0][1], p.calls[1][1], Outlook(p)
    fit = us.trumps(suit, 9 if suit in MAJORS and not p.vulnerable else 10)
    game = f"{GAME_LEVEL[suit]}{suit}"
    yield Rule(game, fit | (us.trumps(suit) & us.likely(suit, needed(4, suit) + 1)), "raises")
    if minor != suit:
        stack = (length[minor] >= 4) & good_suit(minor) & (hcp >= 12)
        yield Rule(DOUBLE, stack, "penalty double", Force.CLOSE)
    yield Rule(PASS, ANY, "nothing to say")
