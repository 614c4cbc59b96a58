"""Whole deals that fit what the player to move has seen: the cards, the calls and the play.

A random walk swaps unseen cards between the hidden hands, and stays longest where they fit the
auction best. The deals that it finds are then weighed by the cards that those hands have chosen.
"""

from collections.abc import Sequence

import numpy as np

from ...compiler.jit import inline, kernel, popcount
from ..hand_sets.constraints import GRID, SHAPES, unpack
from ..hand_sets.reading import CHANCES, Reading
from ..laws.holdings import SHAPE_AT
from .beliefs import points_of
from .features import seen_by_mover
from .network import CardNetwork
from .table import NO_CARD, NOTRUMP, SUIT, holding, play_cards

_STEPS, _WARM_UP = 300, 10  # swaps between two deals, and deals that are passed over at first
_PER_POINT, _PER_CARD = 0.6, 1.6  # how fast a hand gets unlikely outside a reading's ranges
_UNRELATED = 0.15  # the chance that a range says nothing at all of the hand
_REVOKE = 100.0  # the walk's penalty for each card in a suit in which a hand has shown out
_TRUMP_FITS = np.log([0.01] * 6 + [0.03, 0.2] + [1.0] * 6)
"""Whatever their system, players seldom choose trumps with fewer than eight of them."""
_ODD_CARD = 0.15  # the chance that a player picks an option at random
_TOP_OF_RUN = 0.8  # the chance that a defender leads the top of equal cards


def fit_of(reading: Reading, trust: float) -> np.ndarray:
    """[hcp, shape] the log of how much likelier the calls make each kind of hand.

    With the chance `trust` the hand is inside the reading. Otherwise the reading loosens: its
    points and each length are only near their ranges, or now and then anywhere.
    """
    inside, loose = unpack(reading.cells), np.ones(GRID)
    measures = [(np.arange(GRID[0])[:, None], reading.hcp, _PER_POINT)]
    measures += [(SHAPES[:, s], held, _PER_CARD) for s, held in enumerate(reading.length.values())]
    for values, spread, rate in measures:
        near = np.exp(-rate * np.abs(values - values.clip(spread.min, spread.max)))
        loose *= (1 - _UNRELATED) * near / (near * CHANCES).sum() + _UNRELATED
    likelihood = trust * inside / CHANCES[inside].sum()
    return np.log(likelihood + (1 - trust) * loose / (loose * CHANCES).sum())


def draw_layouts(
    table: np.ndarray, fits: Sequence[np.ndarray], count: int, rng: np.random.Generator
) -> np.ndarray:
    """[count] copies of the [1] `table` with all four hands, given `fit_of` each seat."""
    t, seen = table[0], int(seen_by_mover(table)[0])
    played, barred = np.zeros((2, 4), np.int64)
    for turn, (seat, card) in enumerate(zip(t["seats"], t["cards"][: t["turn"]], strict=False)):
        played[seat] |= 1 << int(card)
        if card // 13 != (led := int(t["cards"][turn & ~3]) // 13):
            barred[seat] |= SUIT << 13 * led
    hands = played | t["hands"] * (seen >> np.arange(4) & 1)
    unseen = rng.permutation(np.flatnonzero(~np.bitwise_or.reduce(hands) >> np.arange(52) & 1))
    owners = np.repeat(np.arange(4), 13 - np.bitwise_count(hands))
    np.bitwise_or.at(hands, owners, 1 << unseen)
    dealt = np.empty((_WARM_UP + count, 4), np.int64)
    swaps = rng.integers(len(unseen), size=(len(dealt), _STEPS, 2), dtype=np.uint8)
    slack = rng.standard_exponential(swaps.shape[:2])
    _walk(table, np.array(fits), barred & ~played, hands, unseen, owners, swaps, slack, dealt)
    layouts = table.repeat(count)
    layouts["hands"] = dealt[_WARM_UP:] & ~played
    return layouts


def play_weights(layouts: np.ndarray, network: CardNetwork) -> np.ndarray:
    """[layout] chances in proportion to that of the hidden hands playing as they have."""
    t, seen = layouts[0], int(seen_by_mover(layouts[:1])[0])
    cards, seats = t["cards"][: t["turn"]].tolist(), t["seats"][: t["turn"]].tolist()
    earlier, weights = layouts.copy(), np.ones(len(layouts))
    for seat, card in zip(seats, cards, strict=True):
        earlier["hands"][:, seat] |= 1 << card
    earlier["turn"], earlier["won"], earlier["to_play"] = 0, 0, (t["declarer"] + 1) % 4
    for turn, (seat, card) in enumerate(zip(seats, cards, strict=True)):
        if not seen >> seat & 1:
            is_lead = turn % 4 == 0
            weights *= _chance_of(card, earlier, network, is_lead, seat != t["declarer"])
        play_cards(earlier, np.full(len(earlier), card, np.int8))
    return weights / weights.sum()


def _chance_of(
    card: int, tables: np.ndarray, network: CardNetwork, is_lead: bool, defends: bool
) -> np.ndarray:
    """The chance of the card's run of equals at each table, shared among the cards of that run."""
    opinion, rows = network.judge(tables), np.arange(len(tables))
    options, is_open = opinion.options, opinion.options != NO_CARD
    chances = (1 - _ODD_CARD) * opinion.chances + _ODD_CARD / is_open.sum(axis=1, keepdims=True)
    suit = np.arange(13) + card // 13 * 13
    # A run's option is its top card on lead, and otherwise its bottom card.
    if is_lead:
        places = (is_open[:, None] & (options[:, None] <= suit[:, None])).sum(axis=2) - 1
    else:
        places = (is_open[:, None] & (options[:, None] < suit[:, None])).sum(axis=2)
    place, held = places[:, card % 13], tables["hands"][:, tables["to_play"][0], None] >> suit & 1
    equals = (held * (places == place[:, None])).sum(axis=1)
    share = 1 / equals
    if is_lead and defends and card % 13 < 5:
        share = (1 - _TOP_OF_RUN) * share + _TOP_OF_RUN * (options[rows, place] == card)
    return chances[rows, place] * share


@inline
def _hand_fit(hand: int, fit: np.ndarray, barred: int) -> float:
    spades, hearts = popcount(holding(hand, 0)), popcount(holding(hand, 1))
    shape = SHAPE_AT[spades, hearts, popcount(holding(hand, 2))]
    return float(fit[points_of(hand), shape] - _REVOKE * popcount(hand & barred))


@kernel
def _walk(
    table: np.ndarray,
    fits: np.ndarray,
    barred: np.ndarray,
    hands: np.ndarray,
    cards: np.ndarray,
    owners: np.ndarray,
    swaps: np.ndarray,
    slack: np.ndarray,
    out: np.ndarray,
) -> None:
    """Metropolis's walk: a swap stands unless it lowers the fit by more than its `slack`."""
    t, before = table[0], -np.inf
    for layout in range(len(out)):
        for step in range(swaps.shape[1]):
            first, second = swaps[layout, step, 0], swaps[layout, step, 1]
            a, b, both = owners[first], owners[second], 1 << cards[first] | 1 << cards[second]
            if a == b:
                continue
            hands[a] ^= both
            hands[b] ^= both
            after = 0.0
            for seat in range(4):
                after += _hand_fit(hands[seat], fits[seat], barred[seat])
            if t.trumps != NOTRUMP:
                declaring = hands[t.declarer] | hands[t.declarer ^ 2]
                after += _TRUMP_FITS[popcount(holding(declaring, t.trumps))]
            if after + slack[layout, step] > before:
                owners[first], owners[second], before = b, a, after
            else:
                hands[a] ^= both
                hands[b] ^= both
        for seat in range(4):
            out[layout, seat] = hands[seat]
