"""A contract in play, as a record for compiled code.

A card is its place in `PACK`, so the lower of two numbers in a suit is the higher card. A set of
cards is 52 bits. Strains run from spades, with no-trump last.
"""

import functools
from collections.abc import Sequence

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, lowest_bit, subroutine
from ..hand_sets.reading import DISTRIBUTION, MAX, MEAN, MIN, VARIANCE, Reading
from ..laws.auction import HEIGHT, STRAINS_FROM_SPADES, Auction
from ..laws.cards import PACK, Hand
from ..laws.play import Play

SUIT, NOTRUMP, NO_CARD = 2**13 - 1, 4, -1
CARD_NUMBERS = {card: number for number, card in enumerate(PACK)}
LEAST, MOST, AVERAGE, SPREAD = range(4)
"""The last index of `shown`. The spread is a variance."""

TABLE = np.dtype(
    [
        ("hands", np.int64, 4),  # the cards that are left; none for a hand that is not known
        ("shown", np.float32, (4, 5, 4)),  # by seat: its points, then each suit's length
        ("bids", np.int8, (4, 5)),  # how often each seat has bid each strain
        ("cards", np.int8, 52),  # in the order played
        ("seats", np.int8, 52),  # from whose hand each came
        *((name, np.int8) for name in ("declarer", "trumps", "level", "doubles")),
        ("turn", np.int8),  # the number of cards played
        ("to_play", np.int8),
        ("won", np.int8),  # by the declarer
    ],
    align=True,
)


@functools.lru_cache(8)
def bits_of(hand: Hand | None) -> int:
    return sum(1 << CARD_NUMBERS[card] for card in hand.cards) if hand else 0


def shown_by(readings: Sequence[Reading]) -> np.ndarray:
    """A table's `shown`."""
    figures = np.array([reading.figures[:DISTRIBUTION] for reading in readings])
    return figures[..., [MIN, MAX, MEAN, VARIANCE]]


def new_table(
    hands: Sequence[Hand | None], auction: Auction, readings: Sequence[Reading]
) -> np.ndarray:
    """[1] the table before the opening lead."""
    assert auction.contract is not None
    level, strain, penalty, declarer = auction.contract
    table = np.zeros(1, TABLE)
    table["hands"], table["shown"] = [*map(bits_of, hands)], shown_by(readings)
    table["declarer"], table["trumps"] = declarer, STRAINS_FROM_SPADES.index(strain)
    table["level"], table["doubles"], table["to_play"] = level, len(penalty), (declarer + 1) % 4
    for turn, call in enumerate(auction.calls):
        if call in HEIGHT:
            table["bids"][0, auction.seat(turn), STRAINS_FROM_SPADES.index(call[1:])] += 1
    return table


def after_play(start: np.ndarray, hands: Sequence[Hand | None], play: Play) -> np.ndarray:
    """[1] the table `start` with these hands, given as dealt, once `play` has happened."""
    table, cards = start.copy(), [CARD_NUMBERS[card] for card in play.cards]
    t, gone = table[0], sum(1 << card for card in cards)
    t["hands"] = [bits_of(hand) & ~gone for hand in hands]
    t["cards"][: len(cards)], t["seats"][: len(cards)] = cards, play.seats
    t["turn"], t["to_play"], t["won"] = len(cards), play.to_play, play.won
    return table


@inline
def holding(cards: int, suit: int) -> int:
    return cards >> 13 * suit & SUIT


@inline
def beats(card: int, other: int, trumps: int) -> bool:
    """Whether `card` takes the trick from `other`, which was winning it."""
    return card < other if card // 13 == other // 13 else card // 13 == trumps


@subroutine
def winning_turn(t: Record, first: int, end: int) -> int:
    """The turn of the best card so far in the trick that began at turn `first`."""
    best = first
    for turn in range(first + 1, end):
        if beats(t.cards[turn], t.cards[best], t.trumps):
            best = turn
    return best


@subroutine
def played_before(t: Record, end: int) -> int:
    cards = 0
    for turn in range(end):
        cards |= 1 << t.cards[turn]
    return cards


@subroutine
def write_options(t: Record, out: np.ndarray) -> int:
    """Write one card for each run of equal legal cards, then `NO_CARD`, and give their number.

    By custom a run is led from the top, and otherwise played from the bottom.
    """
    first, legal = t.turn & ~3, t.hands[t.to_play]
    led = t.cards[first] // 13
    if t.turn > first and holding(legal, led):
        legal &= SUIT << 13 * led
    others = ~(legal | played_before(t, first))
    count, last = 0, NO_CARD
    while legal:
        card = lowest_bit(legal)
        legal &= legal - 1
        if not count or card // 13 != last // 13 or others & (1 << card) - (1 << last):
            out[count] = card
            count += 1
        elif t.turn > first:
            out[count - 1] = card
        last = card
    for place in range(count, len(out)):
        out[place] = NO_CARD
    return count


@kernel
def _write_all_options(tables: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(tables)):
        write_options(tables[row], out[row])


def options_of(tables: np.ndarray) -> np.ndarray:
    """[table, 13] the cards to choose between, as `write_options` gives them."""
    options = np.empty((len(tables), 13), np.int8)
    _write_all_options(tables, options)
    return options


@kernel
def play_cards(tables: np.ndarray, cards: np.ndarray) -> None:
    """Play one card at each table."""
    for row in range(len(tables)):
        t, card = tables[row], cards[row]
        t.hands[t.to_play] &= ~(1 << card)
        t.cards[t.turn], t.seats[t.turn] = card, t.to_play
        t.turn += 1
        if t.turn % 4:
            t.to_play = (t.to_play + 1) % 4
        else:
            t.to_play = t.seats[winning_turn(t, t.turn - 4, int64(t.turn))]
            t.won += t.to_play % 2 == t.declarer % 2
