"""Where the player to move expects the unseen cards to lie, from the auction and the play.

Players are counted clockwise from the mover, so 2 is partner.
"""

import math

import numpy as np

from ...compiler.jit import Record, inline, popcount, subroutine
from .table import AVERAGE, LEAST, MOST, SPREAD, holding

BELIEF = np.dtype(
    [
        ("left", np.int64),  # the cards that are still in the four hands
        ("unseen", np.int64),  # those of them that the mover cannot see
        ("hidden", np.uint8, 4),
        ("played", np.int64, 4),
        ("voids", np.uint8, (4, 4)),  # [player, suit] where the player has shown out
        ("lengths", np.float32, (4, 4, 14)),  # [player, suit] the chance of each length left
        ("length", np.float32, (4, 4)),  # their means
        ("owner", np.float32, (52, 4)),  # the chance that each player holds a card
        ("fit", np.float32, (4, 4, 14)),  # scratch space from here on
        ("ways", np.float32, (4, 14)),
        ("sums", np.float32, (4, 14)),
        ("tilt", np.float32, 4),
    ],
    align=True,
)
_CHOOSE = np.array([[math.comb(n, k) for k in range(14)] for n in range(14)], np.float32)
_ANY_LENGTH, _ANY_POINTS = (3.25, 1.86), (10.0, 17.1)  # the mean and variance of a random hand's
_OUT_OF_RANGE = 0.1  # the weight of a length that the calls deny, since they may be misread


@inline
def points_of(cards: int) -> int:
    aces = 1 | 1 << 13 | 1 << 26 | 1 << 39
    honours = 4 * popcount(cards & aces) + 3 * popcount(cards & aces << 1)
    return honours + 2 * popcount(cards & aces << 2) + popcount(cards & aces << 3)


@inline
def _evidence(shown: np.ndarray, anyones: tuple[float, float]) -> tuple[float, float]:
    """`a` and `b` such that the calls make a value `x` likelier by exp(a x - b x² / 2)."""
    variance = min(shown[SPREAD] + 0.1 * anyones[1], anyones[1])
    return shown[AVERAGE] / variance - anyones[0] / anyones[1], 1 / variance - 1 / anyones[1]


@subroutine
def _fit_lengths(t: Record, b: Record, player: int) -> None:
    """How well each number of cards left in each suit fits what a hidden player has shown."""
    for suit in range(4):
        shown, gone = t.shown[(t.to_play + player) % 4, 1 + suit], holding(b.played[player], suit)
        pull, firmness = _evidence(shown, _ANY_LENGTH)
        most = 0 if b.voids[player, suit] else popcount(holding(b.unseen, suit))
        for left in range(14):
            dealt, fit = left + popcount(gone), 0.0
            if left <= most:
                offset = dealt - shown[AVERAGE]
                exponent = offset * (pull - firmness * (dealt + shown[AVERAGE]) / 2)
                fit = math.exp(min(max(exponent, -5.0), 3.0))
                fit *= 1.0 if shown[LEAST] <= dealt <= shown[MOST] else _OUT_OF_RANGE
            b.fit[player, suit, left] = fit


@subroutine
def _count_ways(b: Record, player: int) -> None:
    """The weight of each length in each suit for one hidden player, with the others' fit."""
    first = second = -1
    for other in range(4):
        if b.hidden[other] and other != player:
            first, second = other, first
    for suit in range(4):
        unseen = popcount(holding(b.unseen, suit))
        for own in range(14):
            rest, ways = unseen - own, 0.0
            if rest >= 0 and second < 0:
                ways = b.fit[first, suit, rest]
            elif rest >= 0:
                for part in range(rest + 1):
                    both = b.fit[first, suit, part] * b.fit[second, suit, rest - part]
                    ways += _CHOOSE[rest, part] * both
            b.ways[suit, own] = ways * _CHOOSE[unseen, own] * b.fit[player, suit, own]


@subroutine
def _share_lengths(b: Record, player: int) -> None:
    """Turn the ways into chances, given that the four lengths add up to the hand's size."""
    size = 13 - popcount(b.played[player])
    for pair in range(2):
        for total in range(size + 1):
            ways = 0.0
            for part in range(total + 1):
                ways += b.ways[2 * pair, part] * b.ways[2 * pair + 1, total - part]
            b.sums[pair, total] = ways
    for suit in range(4):
        chances, whole = b.lengths[player, suit], 1e-30
        for own in range(min(size, popcount(holding(b.unseen, suit))) + 1):
            ways = 0.0
            for part in range(size - own + 1):
                ways += b.ways[suit ^ 1, part] * b.sums[1 - suit // 2, size - own - part]
            chances[own] = ways * b.ways[suit, own]
            whole += chances[own]
        for own in range(size + 1):
            chances[own] /= whole
            b.length[player, suit] += own * chances[own]


@subroutine
def _place_unseen(b: Record) -> None:
    """Each unseen card goes by the lengths, and an honour also by each player's `tilt`."""
    for card in range(52):
        if b.unseen >> card & 1:
            whole = 1e-30
            for player in range(4):
                share = b.length[player, card // 13] * b.hidden[player]
                for _ in range(4 - card % 13):
                    share *= b.tilt[player]
                b.owner[card, player] = share
                whole += share
            for player in range(4):
                b.owner[card, player] /= whole


@subroutine
def _tilt_to_points(t: Record, b: Record, player: int) -> None:
    """By how much each point makes an honour likelier in a hand, for it to have what it showed."""
    mean, variance = float(points_of(b.played[player])), 0.0
    for suit in range(4):
        for rank in range(4):
            chance = b.owner[13 * suit + rank, player]
            mean += (4 - rank) * chance
            variance += (4 - rank) ** 2 * chance * (1 - chance)
    pull, firmness = _evidence(t.shown[(t.to_play + player) % 4, 0], _ANY_POINTS)
    b.tilt[player] = math.exp((pull - firmness * mean) / (1 + firmness * variance))


@subroutine
def form_belief(t: Record, seen: int, b: Record) -> None:
    """`seen` has a bit for each seat whose hand may be looked at: one, two or all four."""
    b.left = (1 << 52) - 1
    for player in range(4):
        b.hidden[player] = not seen >> (t.to_play + player) % 4 & 1
        b.played[player], b.tilt[player] = 0, 1
        for suit in range(4):
            b.voids[player, suit], b.length[player, suit] = False, 0
            for count in range(14):
                b.lengths[player, suit, count] = 0
    for turn in range(t.turn):
        player, card, led = (t.seats[turn] - t.to_play) % 4, t.cards[turn], t.cards[turn & ~3] // 13
        b.played[player] |= 1 << card
        b.left ^= 1 << card
        b.voids[player, led] |= card // 13 != led
    b.unseen = b.left
    for player in range(4):
        hand = 0 if b.hidden[player] else t.hands[(t.to_play + player) % 4]
        b.unseen &= ~hand
        for card in range(52):
            b.owner[card, player] = hand >> card & 1
        for suit in range(0 if b.hidden[player] else 4):
            count = popcount(holding(hand, suit))
            b.length[player, suit], b.lengths[player, suit, count] = count, 1
    for player in range(4):
        if b.hidden[player]:
            _fit_lengths(t, b, player)
    for player in range(4):
        if b.hidden[player]:
            _count_ways(b, player)
            _share_lengths(b, player)
    _place_unseen(b)
    for player in range(4):
        if b.hidden[player]:
            _tilt_to_points(t, b, player)
    _place_unseen(b)
