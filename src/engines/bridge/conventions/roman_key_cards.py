"""Roman Key Card Blackwood: 4NT asks for the four aces, the king of trumps and its queen.

The answers are 5C for none or three, 5D for one or four, 5H for two or five, and 5S for two or five
with the queen. After 5C or 5D the next bid asks for the queen, if it is below five of the suit.
"""

from collections.abc import Iterator

from ..convention import (
    ACE_ASK,
    ANY,
    MAJORS,
    NEVER,
    PASS,
    SUIT_NAMES,
    SUITS,
    Constraint,
    Convention,
    Force,
    Outlook,
    Position,
    Rule,
    hcp,
    key_cards,
    needed,
    some,
    trump_queen,
)

CONVENTION = Convention(
    default=True,
    card={"Blackwood 0314": True, "Blackwood 0123": False, "Blackwood without K and Q": False},
)
book = CONVENTION.book

_FEWEST = {"5C": 0, "5D": 1, "5H": 2, "5S": 2}
_ANSWERS = {f"key cards in {SUIT_NAMES[suit]}": suit for suit in SUITS}
_QUEEN_ASKS = {f"asks for the queen of {SUIT_NAMES[suit]}": suit for suit in SUITS}
_STRONG = 13  # from so many points, 5C is always taken for three
_NO_OTHER_POINTS = 28  # in the two hands, which then leave few besides three key cards
_SIGN_OFF = "two key cards may be missing"


def _overcalled(p: Position) -> bool:
    return p.calls[-1][0].isdigit()


def _is_fit(p: Position, suit: str) -> bool:
    return p.me.length[suit].low + p.partner.length[suit].low >= 8


def _trumps(p: Position) -> str:
    """The fit that the auction has shown, the ask included, or else the likeliest one."""

    def merit(suit: str) -> tuple[bool, bool, float]:
        cards = p.me.length[suit].mean + p.partner.length[suit].mean
        return suit not in p.their_suits, _is_fit(p, suit), cards + 0.6 * (suit in MAJORS)

    return max(SUITS, key=merit)


@book.answering(ACE_ASK)
def answers(p: Position) -> Iterator[Rule]:
    if _overcalled(p):
        return
    suit = _trumps(p)
    name, queen = f"key cards in {SUIT_NAMES[suit]}", _has_queen(p, suit)
    yield Rule("5C", key_cards(suit, 0, 3), name, Force.ROUND, "none or three")
    yield Rule("5D", key_cards(suit, 1, 4), name, Force.ROUND, "one or four")
    yield Rule("5H", key_cards(suit, 2, 5) & ~queen, name, Force.ROUND, "two, and no queen")
    yield Rule("5S", key_cards(suit, 2, 5), name, Force.ROUND, "two, and the queen")


def _has_queen(p: Position, suit: str) -> Constraint:
    """Ten trumps are as good."""
    return trump_queen(suit) | Outlook(p).trumps(suit, 10)


def _together(p: Position, trumps: str, total: int) -> Constraint:
    """We have `total` key cards. Of the answer's two counts, the higher is believed if the asker's
    own leave room for it and partner is strong. Else partner will go on over a sign-off."""
    fewest, strength = _FEWEST[p.calls[-2]], p.partner.hcp.low
    no_second_chance = p.calls[-2][1] == trumps

    def with_own(own: int) -> Constraint:
        least = (10 if own < 2 or no_second_chance else _STRONG) + 5 * fewest
        higher = ANY if strength >= least else hcp >= _NO_OTHER_POINTS - strength + 4 * fewest
        higher = higher if own + fewest <= 2 else NEVER
        believed = {fewest: ~higher, fewest + 3: higher}.get(total - own, NEVER)
        return key_cards(trumps, own) & believed

    return some(*map(with_own, range(6)))


@book.answering(*_ANSWERS)
def decision(p: Position) -> Iterator[Rule]:
    if _overcalled(p):
        return
    us, answer, trumps = Outlook(p), p.calls[-2], _ANSWERS[p.said(2).name]
    all_five, four = _together(p, trumps, 5), _together(p, trumps, 4)
    queen = ANY if answer == "5S" else _has_queen(p, trumps)
    ask = {"5C": "5D", "5D": "5H"}.get(answer, "")
    if not (ask and _is_fit(p, trumps) and SUITS.index(ask[1]) > SUITS.index(trumps)):
        ask = ""
    # The asker may have another suit in mind than the one that partner answered for.
    for suit, best in us.best({s: 0 for s in SUITS if s not in p.their_suits}).items():
        solid = queen if suit == trumps else _has_queen(p, suit)
        grand = solid & us.likely(suit, needed(7, suit) - 1)
        slam = all_five | (four & (solid | us.trumps(suit, 9)))
        if answer != "5H":  # which has denied the queen
            grand |= us.likely(suit, needed(7, suit))
        yield Rule(f"7{suit}", best & all_five & grand, "grand slam", Force.CLOSE)
        if ask and suit == trumps:
            name = f"asks for the queen of {SUIT_NAMES[suit]}"
            yield Rule(ask, best & four & ~slam, name, Force.ROUND, name)
        elif answer != "5H" or suit != trumps:
            slam = all_five | four
        yield Rule(f"6{suit}", best & slam, "at most one key card is missing", Force.CLOSE)
        stop = PASS if answer[1] == suit else p.bid(suit, p.bid(suit) == ask)
        yield Rule(stop, best, _SIGN_OFF, Force.CLOSE)


@book.answering(*_QUEEN_ASKS)
def queen_answers(p: Position) -> Iterator[Rule]:
    suit = _QUEEN_ASKS[p.said(2).name]
    yield Rule(f"6{suit}", trump_queen(suit) | Outlook(p).trumps(suit, 9), "the queen", Force.CLOSE)
    yield Rule(f"5{suit}", ANY, "no queen", Force.CLOSE)


@book.answering(_SIGN_OFF)
def the_higher_count(p: Position) -> Iterator[Rule]:
    """The asker took the answer for the lower of its two counts."""
    if p.calls[-2][0] == "5" and (trumps := _ANSWERS.get(p.said(4).name)):
        more = key_cards(trumps, *range(3 if p.me.hcp.low < _STRONG else 4, 6))
        yield Rule(f"6{p.calls[-2][1:]}", more, "three or more", Force.CLOSE)
