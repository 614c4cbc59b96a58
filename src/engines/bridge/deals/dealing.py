"""The endless run of boards that a seed stands for, dealt a block at a time."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..hand_sets.constraints import GRID, SHAPES
from ..laws.cards import HIGH_CARD_POINTS, PACK, RANKS, VULNERABILITIES, Board, Deal, Hand, rotation
from ..laws.holdings import hand_of

BLOCK = 4096
"""Boards a block; a multiple of 16, so that every block has the same rotation."""

# Cards are 0 to 51, from the ace of spades. Summed over a hand, these keys spell its cell.
_SUIT_KEYS = np.array([14**2, 14, 1, 0])
_KEYS = np.array(
    [key + HIGH_CARD_POINTS.get(rank, 0) * 14**3 for key in _SUIT_KEYS for rank in RANKS], np.int32
)
_RANK_BITS, _SUIT_SHIFTS = 1 << np.arange(52), 13 * np.arange(4)
_CELLS = np.zeros((GRID[0], 14**3), np.int32)
_CELLS[:, SHAPES @ _SUIT_KEYS] = np.arange(GRID[0] * GRID[1]).reshape(GRID)


def cells_of(cards: np.ndarray) -> np.ndarray:
    """The cell of each hand in an array whose last dimension is a hand's 13 cards."""
    return _CELLS.ravel()[np.einsum("...c->...", _KEYS[cards])]


def deal_of(cards: np.ndarray) -> Deal:
    """The hands with these [seat, 13] cards."""
    return tuple(map(hand_of, _holdings(cards)))


def _holdings(cards: np.ndarray) -> np.ndarray:
    return _RANK_BITS[cards].sum(axis=-1)[..., None] >> _SUIT_SHIFTS & 0x1FFF


def deal_rest(hands: Sequence[Hand | None], rng: np.random.Generator) -> Deal:
    """A random deal with those of `hands` that are given."""
    seen = [PACK.index(card) for hand in hands if hand for card in hand.cards]
    others = iter(deal_of(rng.permutation(np.setdiff1d(range(52), seen)).reshape(-1, 13)))
    return tuple(hand or next(others) for hand in hands)


@dataclass(frozen=True)
class SeededBoards:
    """Boards numbered from 1. Dealer and vulnerability rotate unless they are fixed."""

    seed: int
    dealer: int | None = None
    vulnerability: str | None = None

    def block(self, index: int) -> np.ndarray:
        """[BLOCK, seat, 13] the cards of the boards from number `index * BLOCK + 1`."""
        return _shuffle(self.seed, index)

    def holdings(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """The same block as [BLOCK, seat, suit] holdings, and its [BLOCK] dealers."""
        dealers = [self.conditions(number)[0] for number in range(1, 5)]
        return _holdings(self.block(index)), np.tile(dealers, BLOCK // 4)

    def conditions(self, number: int) -> tuple[int, str]:
        dealer, vulnerability = rotation(number)
        return dealer if self.dealer is None else self.dealer, self.vulnerability or vulnerability

    def with_conditions(self, board: Board) -> Board:
        """A board from elsewhere, with the dealer and the vulnerability that are fixed here."""
        dealer = board.dealer if self.dealer is None else self.dealer
        return board._replace(
            dealer=dealer, vulnerability=self.vulnerability or board.vulnerability
        )

    def board(self, number: int) -> Board:
        index, row = divmod(number - 1, BLOCK)
        return Board(number, deal_of(self.block(index)[row]), *self.conditions(number))


@functools.lru_cache(maxsize=2)
def _shuffle(seed: int, index: int) -> np.ndarray:
    packs = np.tile(np.arange(52), (BLOCK, 1))
    return np.random.default_rng([seed, index]).permuted(packs, axis=1).reshape(BLOCK, 4, 13)


def random_board(rng: np.random.Generator) -> Board:
    """One to train on. North deals, at any vulnerability."""
    deal = deal_of(rng.permutation(52).reshape(4, 13))
    return Board(1, deal, 0, VULNERABILITIES[rng.integers(4)])
