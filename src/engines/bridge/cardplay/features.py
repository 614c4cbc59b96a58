"""The card network's inputs: some of the table, some of each suit, and some of each option.

No input names a suit. An index of four is a player, clockwise from the mover, and one of three
leaves the mover out. What is hidden enters as a chance or a mean, from `beliefs`.
"""

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, popcount, subroutine
from ...inference.features import FeatureSet
from .beliefs import BELIEF, form_belief, points_of
from .table import NOTRUMP, beats, holding, winning_turn, write_options

UNIT = 64
"""The byte that stands for 1."""
_TOP_CARDS, _LONGEST = 8, 5


def _bytes(**sizes: int | tuple[int, int]) -> np.dtype:
    return np.dtype([(name, np.uint8, () if size == 1 else size) for name, size in sizes.items()])


OF_TABLE = _bytes(
    place_in_trick=4, tricks_left=1, is_opening_lead=1, is_hidden=3, is_declarer=4, notrump=1,
    level=1, doubles=1, won=1, points=4, trumps=4, top_tricks=2, is_winning=3, is_ruffed=1,
    can_beat_winner=3,
)  # fmt: skip
OF_SUIT = _bytes(
    is_trumps=1, is_led=1, owners=(_TOP_CARDS, 4), length=4, longer_than=(4, _LONGEST), left=1,
    bids=4, leads=4, discards=4, led_last=1, top_tricks=2, long_tricks=2, ruffs=4, entries=4,
)  # fmt: skip
OF_OPTION = _bytes(
    suit=4, place=7, rank=1, equals=1, own_higher=1, own_lower=1, is_highest=1, is_lowest=1,
    gap_above=1, gap_below=1, higher=3, any_higher=3, any_lower=3, only_higher=3, can_beat=3,
    is_ruff=1, is_discard=1, takes_lead=1, holds=1, side_wins=1,
)  # fmt: skip
"""`suit` only says which suit's inputs go with the option. It is all zeros in an unused place."""


def _labels(part: str, kind: np.dtype) -> list[str]:
    return [f"{part}_{name}_{i}" for name in kind.names or () for i in range(kind[name].itemsize)]


_LABELS = (
    *_labels("table", OF_TABLE),
    *(label for suit in range(4) for label in _labels(f"suit{suit}", OF_SUIT)),
    *(label for option in range(13) for label in _labels(f"option{option}", OF_OPTION)),
)
CARD_INPUTS = FeatureSet(
    "bridge_cards", "cards", _LABELS, (255,) * len(_LABELS), (float(UNIT),) * len(_LABELS)
)


def seen_by_mover(tables: np.ndarray) -> np.ndarray:
    """[table] a bit for each seat whose cards are seen by whoever chooses the next card."""
    seat, dummy = tables["to_play"], (tables["declarer"] + 2) % 4
    other = np.where(seat == dummy, tables["declarer"], dummy)
    return 1 << seat | (tables["turn"] > 0) << other


def card_features(tables: np.ndarray, seen: np.ndarray | None = None) -> np.ndarray:
    """[table, feature]. `seen` is as `seen_by_mover` gives, which is the default."""
    count = len(tables)
    parts = [
        np.zeros((count, n), kind) for n, kind in ((1, OF_TABLE), (4, OF_SUIT), (13, OF_OPTION))
    ]
    seen = seen_by_mover(tables) if seen is None else seen
    _write(tables, seen.astype(np.int64), np.empty(1, BELIEF), np.empty(13, np.int8), *parts)
    return np.concatenate([part.view(np.uint8) for part in parts], axis=1)


@inline
def _byte(value: float) -> int:
    return int(min(value * UNIT + 0.5, 255.0))


@subroutine
def _any_of(b: Record, player: int, first: int, end: int) -> float:
    """The chance that a player has one of the cards from `first` to before `end`."""
    none = 1.0
    for card in range(first, end):
        none *= 1 - b.owner[card, player]
    return min(1 - none, 1 - b.lengths[player, first // 13, 0]) if first < end else 0.0


@subroutine
def _can_beat(t: Record, b: Record, player: int, card: int, led: int) -> float:
    """The chance that a player who has still to play to the trick can take it from `card`."""
    if player + t.turn % 4 > 3:
        return 0.0
    suit, is_void = card // 13, b.lengths[player, led, 0]
    higher = _any_of(b, player, 13 * suit, card)
    if suit != led:
        return is_void * higher
    if t.trumps == NOTRUMP or t.trumps == suit:
        return higher
    return higher + is_void * (1 - b.lengths[player, t.trumps, 0])


@subroutine
def _write_history(t: Record, suits: np.ndarray) -> None:
    for turn in range(t.turn):
        player, suit = (t.seats[turn] - t.to_play) % 4, t.cards[turn] // 13
        if turn % 4 == 0:
            suits[suit].leads[player] = UNIT
        elif suit != t.cards[turn & ~3] // 13:
            suits[suit].discards[player] = UNIT
    if t.turn >= 4:
        suits[t.cards[(t.turn & ~3) - 4] // 13].led_last = UNIT
    if t.turn % 4:
        suits[t.cards[t.turn & ~3] // 13].is_led = UNIT


@subroutine
def _write_suit(t: Record, b: Record, suit: int, out: Record) -> None:
    out.is_trumps, out.left = _byte(suit == t.trumps), _byte(popcount(holding(b.left, suit)) / 6)
    for player in range(4):
        longer = 1.0
        for count in range(_LONGEST):
            longer -= b.lengths[player, suit, count]
            out.longer_than[player, count] = _byte(max(longer, 0.0))
        out.length[player] = _byte(b.length[player, suit] / 3)
        out.bids[player] = _byte(min(t.bids[(t.to_play + player) % 4, suit], 2) / 2)
        if t.trumps != NOTRUMP and suit != t.trumps:
            shorter = max(b.length[player ^ 2, suit] - b.length[player, suit], 0.0)
            out.ruffs[player] = _byte(min(shorter, b.length[player, t.trumps]) / 2)
    for side in range(2):
        longest = max(b.length[side, suit], b.length[side + 2, suit])
        theirs = max(b.length[1 - side, suit], b.length[3 - side, suit])
        place, run, tricks, near, far = 0, 1.0, 0.0, 0.0, 0.0
        for card in range(13 * suit, 13 * suit + 13):
            if b.left >> card & 1 and place < _TOP_CARDS:
                out.owners[place, side] = _byte(b.owner[card, side])
                out.owners[place, side + 2] = _byte(b.owner[card, side + 2])
                near, far = near + run * b.owner[card, side], far + run * b.owner[card, side + 2]
                run *= b.owner[card, side] + b.owner[card, side + 2]
                tricks, place = tricks + run, place + 1
        out.top_tricks[side] = _byte(min(tricks, longest) / 2)
        out.long_tricks[side] = _byte(max(longest - max(theirs, tricks), 0.0) / 2)
        out.entries[side] = _byte(min(near, b.length[side + 2, suit]) / 2)
        out.entries[side + 2] = _byte(min(far, b.length[side, suit]) / 2)


@subroutine
def _write_table(t: Record, b: Record, suits: np.ndarray, out: Record) -> None:
    out.place_in_trick[t.turn % 4] = out.is_declarer[(t.declarer - t.to_play) % 4] = UNIT
    out.tricks_left, out.is_opening_lead = _byte((13 - t.turn // 4) / 6), _byte(t.turn == 0)
    out.notrump, out.level = _byte(t.trumps == NOTRUMP), _byte(t.level / 3)
    out.doubles, out.won = _byte(t.doubles), _byte(t.won / 6)
    for player in range(4):
        points = 0.0
        for suit in range(4):
            for card in range(13 * suit, 13 * suit + 4):
                points += points_of(1 << card) * b.owner[card, player]
        out.points[player] = _byte(points / 10)
        if t.trumps != NOTRUMP:
            out.trumps[player] = suits[t.trumps].length[player]
        if player:
            out.is_hidden[player - 1] = _byte(b.hidden[player])
    for suit in range(4):
        for side in range(2):
            out.top_tricks[side] += suits[suit].top_tricks[side] // 3
    if t.turn % 4:
        best, led = winning_turn(t, t.turn & ~3, int64(t.turn)), t.cards[t.turn & ~3] // 13
        out.is_winning[(t.seats[best] - t.to_play) % 4 - 1] = UNIT
        out.is_ruffed = _byte(t.cards[best] // 13 != led)
        for player in range(1, 4):
            chance = _can_beat(t, b, player, int64(t.cards[best]), led)
            out.can_beat_winner[player - 1] = _byte(chance)


@subroutine
def _write_standing(t: Record, b: Record, card: int, out: Record) -> None:
    """Where a card stands among those that are left in its suit."""
    suit, hand = card // 13, t.hands[t.to_play]
    first, end, top, bottom = 13 * suit, 13 * suit + 13, card, card
    others = b.left & ~hand
    while top > first and not others >> top - 1 & 1:
        top -= 1
    while bottom + 1 < end and not others >> bottom + 1 & 1:
        bottom += 1
    above, below = (1 << top) - (1 << first), (1 << end) - (2 << bottom)
    out.suit[suit] = out.place[min(popcount(b.left & above), 6)] = UNIT
    out.rank = _byte((end - card) / 13)
    out.equals = _byte(popcount(hand & (2 << bottom) - (1 << top)) / 2)
    out.own_higher, out.is_highest = _byte(popcount(hand & above) / 2), _byte(not hand & above)
    out.own_lower, out.is_lowest = _byte(popcount(hand & below) / 2), _byte(not hand & below)
    for other in range(first, top):  # the cards between this one and the next of the mover's
        out.gap_above = (
            0 if hand >> other & 1 else out.gap_above + UNIT // 4 * (others >> other & 1)
        )
    for other in range(end - 1, bottom, -1):
        out.gap_below = (
            0 if hand >> other & 1 else out.gap_below + UNIT // 4 * (others >> other & 1)
        )
    for player in range(1, 4):
        higher, lower = 0.0, _any_of(b, player, card, end)
        for other in range(first, top):
            higher += b.owner[other, player]
        out.higher[player - 1], out.any_lower[player - 1] = _byte(higher / 2), _byte(lower)
        out.any_higher[player - 1] = _byte(_any_of(b, player, first, card))
        out.only_higher[player - 1] = _byte(max(1 - lower - b.lengths[player, suit, 0], 0.0))


@subroutine
def _write_prospects(t: Record, b: Record, card: int, out: Record) -> None:
    """What may become of the trick after a card."""
    winner, led, is_ours = card, card // 13, True
    if t.turn % 4:
        best, led = winning_turn(t, t.turn & ~3, int64(t.turn)), t.cards[t.turn & ~3] // 13
        if not beats(card, t.cards[best], t.trumps):
            winner, is_ours = t.cards[best], t.seats[best] % 2 == t.to_play % 2
    out.is_ruff = _byte(card // 13 != led and card // 13 == t.trumps)
    out.is_discard = _byte(card // 13 != led and card // 13 != t.trumps)
    stands = 1.0
    for player in range(1, 4):
        chance = _can_beat(t, b, player, winner, led)
        out.can_beat[player - 1] = _byte(chance)
        stands *= 1.0 if player == 2 else max(1 - chance, 0.0)
    out.takes_lead, out.holds = _byte(winner == card), _byte(stands * (winner == card))
    out.side_wins = _byte(stands * is_ours)


@kernel
def _write(
    tables: np.ndarray,
    seen: np.ndarray,
    belief: np.ndarray,
    cards: np.ndarray,
    of_table: np.ndarray,
    of_suits: np.ndarray,
    of_options: np.ndarray,
) -> None:
    b = belief[0]
    for row in range(len(tables)):
        t, suits = tables[row], of_suits[row]
        form_belief(t, seen[row], b)
        _write_history(t, suits)
        for suit in range(4):
            _write_suit(t, b, suit, suits[suit])
        _write_table(t, b, suits, of_table[row, 0])
        for place in range(write_options(t, cards)):
            _write_standing(t, b, int64(cards[place]), of_options[row, place])
            _write_prospects(t, b, int64(cards[place]), of_options[row, place])
